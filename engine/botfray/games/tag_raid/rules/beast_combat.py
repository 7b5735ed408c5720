"""The MegaBeast's ARO, its Attacks, and the wounds and rage that it suffers."""

from typing import Final

from botfray.games.tag_raid.data.beasts import BeastAttack
from botfray.games.tag_raid.data.vocabulary import Boost
from botfray.games.tag_raid.dice.rolls import Hits, attack_damage
from botfray.games.tag_raid.grid.cells import hexagon_distance
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Task
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.beast_movement import pursue
from botfray.games.tag_raid.rules.damage import PendingDamage
from botfray.games.tag_raid.rules.effects import apply_effects, would_reach
from botfray.games.tag_raid.rules.neomaterial import gain
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order

TROPHY: Final = 3


def declare_aro(raid: Raid, task: Task) -> None:
    beast, order, miner = raid.present_beast, raid.spent_order, raid.active
    if beast is None or beast.behavior is None or order.beast_reacted or not miner.is_digger:
        return
    if not [scene for scene in scenes_of_order(raid) if scene.is_seen_by_beast()]:
        return
    order.beast_reacted = True
    if beast.behavior.moves:
        pursue(raid, beast, miner)
    if beast.behavior.uses_skill:
        raid.record(EventKind.BEAST_SKILL, victim=miner, card=beast.species.id, cell=beast.hole)
    else:
        beast.attacks = beast.attacks.refilled(raid.shuffles).turned_over()
        order.attack_card = beast.attacks.discards[-1]
        raid.record(EventKind.BEAST_ATTACK, victim=miner, card=order.attack_card, cell=beast.hole)


def attack_of(raid: Raid, beast: Beast, card_id: str) -> tuple[BeastAttack, list[Boost]]:
    """Returns the Attack that a card gives, and its boosts.

    With no card it is the first Attack, which answers a failed attack from out of its sight.
    """
    species = beast.species
    if not card_id:
        return species.first, beast.boosts()
    card = raid.catalogue.attack_cards[card_id]
    attacks = {"first": species.first, "second": species.second, "special": species.special}
    return attacks[card.attack], [*beast.boosts(), card.boost]


def cells_in_reach(raid: Raid, beast: Beast, card_id: str, cells: list[int]) -> list[int]:
    attack, boosts = attack_of(raid, beast, card_id)
    nearest, farthest = attack.reach[0], attack.reach[1] + sum([boost.reach for boost in boosts])
    return [cell for cell in cells if nearest <= hexagon_distance(beast.hole, cell) <= farthest]


def is_threatening(raid: Raid) -> bool:
    """Says whether the MegaBeast's ARO will affect the Active Miner, unless that Miner beats it."""
    beast, order = raid.present_beast, raid.spent_order
    if beast is None or not order.beast_reacted:
        return False
    if not order.attack_card:
        return would_reach(raid, beast.species.skill.effects, raid.active)
    return len(cells_in_reach(raid, beast, order.attack_card, order.cells)) > 0


def win_exchange(raid: Raid, beast: Beast, pending: PendingDamage) -> None:
    """Carries out the MegaBeast's ARO or, if it declared none, hits back at its attacker."""
    order, miner = raid.spent_order, raid.active
    if order.beast_reacted and not order.attack_card:
        apply_effects(raid, beast.species.skill.effects, pending, miner)
        return
    cells = cells_in_reach(raid, beast, order.attack_card, list(order.path))
    if not cells:
        return
    attack, boosts = attack_of(raid, beast, order.attack_card)
    hits = Hits(1 + sum([boost.hits for boost in boosts]), 0)
    raid.record(
        EventKind.BEAST_HIT,
        victim=miner,
        card=attack.name,
        origin=beast.hole,
        cell=cells[0],
        amount=hits.total,
    )
    if attack.damage:
        force = attack.damage + sum([boost.damage for boost in boosts])
        armor = Scene(raid, miner, cells[0]).sheet(miner).armor
        damage = attack_damage(force, attack.ammunition, armor, frozen=miner.frozen)
        pending.force_saves(miner, hits, attack.ammunition, damage)
    pending.afflict(miner, attack.state)


def wound(raid: Raid, beast: Beast, hunter: Unit, wounds: int, pending: PendingDamage) -> None:
    wounds = min(wounds, beast.wounds)
    beast.wounds -= wounds
    raid.record(EventKind.BEAST_WOUND, hunter, cell=beast.hole, amount=wounds, value=beast.wounds)
    gain(raid, hunter.seat, Load(0, wounds))
    if beast.wounds == 0:
        beast.is_present = False
        raid.record(EventKind.BEAST_DEATH, hunter, cell=beast.hole)
        gain(raid, hunter.seat, Load(0, TROPHY))
        return
    lost = beast.level.wounds - beast.wounds
    for rage in beast.level.rage[beast.rage :]:
        if lost >= rage.after:
            beast.rage += 1
            raid.record(
                EventKind.BEAST_RAGE,
                card=beast.species.id,
                cell=beast.hole,
                amount=beast.rage,
                value=beast.age,
            )
            apply_effects(raid, rage.effects, pending, hunter)
