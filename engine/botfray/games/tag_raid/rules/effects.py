"""Applies the effects of Events, Tools, Skills and MegaBeasts.

The effects that only a Skill can have are in `skills`.
"""

from collections.abc import Sequence

from botfray.games.tag_raid.data.vocabulary import Effect
from botfray.games.tag_raid.dice.rolls import Hits, Roll, attack_damage, hits_kept
from botfray.games.tag_raid.grid.cells import hexagon_distance, hexagon_of
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules import beast_movement, neomaterial
from botfray.games.tag_raid.rules.attacks import PENALTY
from botfray.games.tag_raid.rules.damage import PendingDamage, recover
from botfray.games.tag_raid.rules.sight import Scene


def apply_effects(
    raid: Raid, effects: Sequence[Effect], pending: PendingDamage, subject: Unit | None = None
) -> None:
    for effect in effects:
        if effect.do == "event":
            raid.schedule(Task(Step.EVENT))
        elif effect.do == "difficult":
            raid.difficult = _with_terrain(raid, raid.difficult, effect)
        elif effect.do == "impassable":
            raid.impassable = _with_terrain(raid, raid.impassable, effect)
        elif effect.do in ("hunt", "regrow", "leave"):
            _apply_to_beast(raid, effect, subject)
        else:
            for miner in _chosen(raid, effect, subject):
                if not (effect.evade and _evades(raid, miner)):
                    _apply_to_miner(raid, effect, pending, miner)


def would_reach(raid: Raid, effects: Sequence[Effect], subject: Unit) -> bool:
    return len([effect for effect in effects if subject in _chosen(raid, effect, subject)]) > 0


def _with_terrain(raid: Raid, hexagons: tuple[int, ...], effect: Effect) -> tuple[int, ...]:
    more = [hexagon for hexagon, kind in raid.board.terrain.items() if kind == effect.terrain]
    return tuple(sorted({*hexagons, *more}))


def _chosen(raid: Raid, effect: Effect, subject: Unit | None) -> list[Unit]:
    miners = [unit for unit in raid.units if unit.is_miner]
    if effect.who == "subject":
        miners = [miner for miner in miners if miner is subject]
    elif effect.who != "all":
        miners = [miner for miner in miners if miner.is_tag]
    if effect.who in ("richest", "poorest"):
        totals = [raid.neomaterial(seat).total for seat in raid.timeline]
        wanted = max(totals) if effect.who == "richest" else min(totals)
        miners = [miner for miner in miners if raid.neomaterial(miner.seat).total == wanted]
    if effect.terrain is not None:
        terrain = raid.board.terrain
        miners = [miner for miner in miners if terrain[hexagon_of(miner.cell)] == effect.terrain]
    if effect.within is not None:
        beast = raid.present_beast
        if beast is None:
            return []
        return [each for each in miners if hexagon_distance(beast.hole, each.cell) <= effect.within]
    return miners


def _evades(raid: Raid, miner: Unit) -> bool:
    """Rolls Evade against an effect. It is a Normal Roll, and a success allows no movement."""
    if miner.blocked:
        return False
    penalty = PENALTY if Scene(raid, miner, miner.cell).is_outnumbered(miner) else 0
    roll = Roll(miner.sheet.evade - penalty, raid.roll(1))
    passed = hits_kept(roll).total
    raid.record(
        EventKind.EVADE_ROLL,
        miner,
        cell=miner.cell,
        value=roll.value,
        dice=roll.dice,
        amount=passed,
    )
    return passed > 0


def _apply_to_miner(raid: Raid, effect: Effect, pending: PendingDamage, miner: Unit) -> None:
    seat, amount = miner.seat, effect.amount
    if effect.do == "teseum":
        neomaterial.gain(raid, seat, Load(amount, 0))
    elif effect.do == "bezoar":
        neomaterial.gain(raid, seat, Load(0, amount))
    elif effect.do == "lose":
        lost = neomaterial.take_from_cargo(raid, seat, raid.cargo[seat].cheapest(amount))
        neomaterial.return_to_reserve(raid, seat, lost)
    elif effect.do == "store":
        load = raid.cargo[seat].best(min(amount, neomaterial.warehouse_room(raid, seat)))
        neomaterial.store(raid, seat, neomaterial.take_from_cargo(raid, seat, load))
    elif effect.do == "heal":
        healed = min(amount, miner.damage)
        if healed:
            miner.damage -= healed
            raid.record(
                EventKind.HEALING, miner, cell=miner.cell, amount=healed, value=miner.wounds
            )
    elif effect.do == "order":
        miner.orders += amount
        raid.record(EventKind.EXTRA_ORDER, miner, amount=amount)
    elif effect.do == "cleanse":
        recover(raid, miner)
    else:
        armor, ammunition = miner.sheet.armor, effect.ammunition
        damage = attack_damage(effect.damage, ammunition, armor, frozen=miner.frozen)
        pending.force_saves(miner, Hits(amount, 0), ammunition, damage)
        pending.afflict(miner, effect.state)


def _apply_to_beast(raid: Raid, effect: Effect, subject: Unit | None) -> None:
    beast = raid.present_beast
    if beast is None:
        return
    if effect.do == "leave":
        beast_movement.leave(raid, beast)
    elif effect.do == "hunt":
        for prey in _chosen(raid, effect, subject)[:1]:
            beast_movement.pursue(raid, beast, prey)
            if not beast.is_looking_at(prey.cell):
                beast_movement.turn_towards(raid, beast, prey)
    else:
        regained = min(effect.amount, beast.level.wounds - beast.wounds)
        if regained:
            beast.wounds += regained
            raid.record(
                EventKind.BEAST_HEALING, cell=beast.hole, amount=regained, value=beast.wounds
            )
