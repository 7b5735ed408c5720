"""The position in which an Order ends, and what each result of its dice would change there."""

from typing import Final

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.data.cards import Skill
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.planning.atlas import Atlas
from botfray.games.tag_raid.planning.dice import Odds
from botfray.games.tag_raid.planning.evaluator import Evaluator
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules import beast_combat
from botfray.games.tag_raid.rules.crews import can_flip, flip
from botfray.games.tag_raid.rules.damage import PendingDamage, remove_loot
from botfray.games.tag_raid.rules.effects import apply_effects
from botfray.games.tag_raid.rules.movement import allowance
from botfray.games.tag_raid.rules.neomaterial import can_handle_tokens, gain, receive
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.rules.tools import use_up
from botfray.games.tag_raid.tactics.prices import sheet_worth

STATES: Final = ("blocked", "corrosive", "frozen", "slowed")

# The kinds of result. `result_of` packs one with its details.
WOUND: Final = 0
AFFLICT: Final = 1
HUNT: Final = 2
DIG: Final = 3
USE_SKILL: Final = 4
USE_UP_WEAPON: Final = 5

# What a Move picks up, as bits.
TESEUM: Final = 1
LOOT: Final = 2
CARD: Final = 4


def result_of(kind: int, unit: int = 0, seat: int = 0) -> int:
    """Returns a result as a number. Add its amount, or the number of its State, Skill or weapon."""
    return kind << 24 | unit << 16 | (seat + 1) << 12


class Stop:
    """Where the Active Miner ends its Order, before any die is rolled.

    The results of different dice are valued apart, and their gains are added.
    """

    def __init__(self, evaluator: Evaluator, raid: Raid, picked_up: int, bonus: float) -> None:
        self._evaluator = evaluator
        self.raid = raid
        self.seat = raid.active.seat
        self.picked_up = picked_up
        self.bonus = bonus  # for a card that is drawn on the way, which `raid` does not hold
        self.worth = evaluator.worth(raid, self.seat)
        self.gains: dict[int, float] = {}  # by result

    def gain(self, result: int) -> float:
        found = self.gains.get(result)
        if found is not None:
            return found
        change = self._evaluator.worth(self.after(result), self.seat) - self.worth
        self.gains[result] = change
        return change

    def expect(self, result: int, odds: Odds, cap: int) -> float:
        """Returns the gain to expect of a result whose amount has these odds, up to `cap`."""
        total = 0.0
        for amount in range(1, len(odds.amounts)):
            chance = odds.at_least(cap) if amount == cap else odds.amounts[amount]
            if chance > 0:
                total += chance * self.gain(result + amount)
            if amount == cap:
                break
        return total

    def after(self, result: int) -> Raid:
        raid = self.raid.clone()
        kind, unit, number = result >> 24, result >> 16 & 255, result & 4095
        miner, pending = raid.active, PendingDamage(raid)
        if kind == WOUND:
            pending.wound(raid.unit(unit), number, (result >> 12 & 15) - 1)
        elif kind == AFFLICT:
            pending.afflict(raid.unit(unit), STATES[number])
        elif kind == HUNT:
            assert raid.beast is not None
            beast_combat.wound(raid, raid.beast, miner, number, pending)
        elif kind == DIG:
            miner.has_extracted = True
            gain(raid, miner.seat, Load(number))
        elif kind == USE_SKILL:
            use_skill(raid, miner, raid.catalogue.pack.skills[number])
        else:
            use_up(raid, miner, Verb.ATTACK, raid.catalogue.pack.weapons[number].id)
        pending.take_effect()
        return raid


def use_skill(raid: Raid, miner: Unit, skill: Skill) -> None:
    """Applies a Skill that a Miner uses on itself, as if any roll for it had succeeded."""
    if skill.uses:
        miner.used += (skill.id,)
    for effect in skill.effects:
        if effect.do == "flip" and can_flip(raid, miner):
            flip(raid, miner)
        elif effect.do not in ("flip", "deploy", "load", "unload"):
            apply_effects(raid, [effect], PendingDamage(raid), miner)
    use_up(raid, miner, Verb.USE, skill.id)


def best_facing(atlas: Atlas, raid: Raid, seat: int, cell: int) -> int:
    """Returns the facing on a cell that is hardest for the seat's rivals to get behind."""
    totals = [0.0] * 6
    for foe in raid.units:
        if foe.seat != seat and foe.is_digger and foe.cell != NOWHERE:
            exposures = atlas.exposures(cell, foe.cell, allowance(foe, 0))
            for facing in range(6):
                totals[facing] += exposures[facing]
    return totals.index(min(totals))


def pick_up(raid: Raid, miner: Unit) -> int:
    """Takes the Teseum and Loot beside the Miner, or else opens a container. Says which it did."""
    beside, picked_up = raid.board.contacts[miner.cell], 0
    if not can_handle_tokens(Scene(raid, miner, miner.cell)):
        return 0
    if not miner.has_extracted and not beside.isdisjoint(raid.extraction_points):
        miner.has_extracted, picked_up = True, TESEUM
        gain(raid, miner.seat, Load(1 + miner.sheet.extraction))
    for loot in raid.loot:
        if loot.cell in beside:
            remove_loot(raid, loot)
            receive(raid, miner.seat, loot.load)
            for tool in loot.tools:
                take_card(raid, miner, tool)
            return picked_up | LOOT
    for box in raid.board.containers:
        if box in beside and box not in miner.searched:
            miner.searched += (box,)
            return picked_up | CARD
    return picked_up


def take_card(raid: Raid, miner: Unit, card: str) -> None:
    """Gives a Miner a Tool. With no slot free, it drops whichever `greedy` thinks least of."""
    effects, tools = raid.catalogue.tools[card].effects, miner.tools
    if effects:
        apply_effects(raid, effects, PendingDamage(raid), miner)
        return
    slots = [tools.index("")] if "" in tools else list(range(len(tools)))
    choices = [(*tools[:slot], card, *tools[slot + 1 :]) for slot in slots]
    if "" not in tools:
        choices.append(tools)
        worths = [sheet_worth(raid.sheet_with(miner, each)) for each in choices]
        choices = [choices[worths.index(max(worths))]]
    miner.tools = choices[0]
    raid.refresh_sheet(miner)
