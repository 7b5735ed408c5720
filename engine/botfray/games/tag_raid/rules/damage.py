"""What damage does to a unit: Wounds, States, death, and the Loot that death leaves."""

from collections.abc import Sequence

from botfray.games.tag_raid.dice.rolls import Hits, failed_saves, halved, saving_rolls
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.position.components import EMPTY, Load
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import NOBODY
from botfray.games.tag_raid.position.units import Loot, Unit
from botfray.games.tag_raid.rules.crews import escape, rebuild
from botfray.games.tag_raid.rules.neomaterial import gain, return_to_reserve, take_from_cargo


class PendingDamage:
    """Collects Wounds and States that are dealt at one moment, so that they take effect together.

    It lives only within one step of the sequence, so it is never part of a position.
    """

    def __init__(self, raid: Raid) -> None:
        self._raid = raid
        self._wounds: dict[int, dict[int, int]] = {}  # by victim, then by the seat that caused them
        self._states: list[tuple[Unit, str]] = []

    def wound(self, victim: Unit, wounds: int, seat: int = NOBODY) -> None:
        if wounds:
            caused = self._wounds.setdefault(victim.id, {})
            caused[seat] = caused.get(seat, 0) + wounds

    def afflict(self, victim: Unit, state: str | None) -> None:
        if state is not None:
            self._states.append((victim, state))

    def force_saves(
        self, victim: Unit, hits: Hits, ammunition: str, damage: int, seat: int = NOBODY
    ) -> None:
        """Rolls the victim's Saving Rolls against the Attack Damage. At 0, none is rolled."""
        if damage > 0:
            dice = self._raid.roll(saving_rolls(hits, ammunition))
            failed = failed_saves(dice, damage)
            self._raid.record(
                EventKind.SAVING_ROLL,
                victim,
                cell=victim.cell,
                value=damage,
                dice=dice,
                amount=failed,
            )
            self.wound(victim, failed, seat)

    def take_effect(self) -> None:
        """Applies the damage. Seats collect their Teseum first, and States begin last."""
        raid = self._raid
        victims = [unit for unit in raid.units if unit.id in self._wounds]
        for victim in victims:
            caused, had = self._wounds[victim.id], victim.wounds
            lost = min(sum(caused.values()), had)
            victim.damage += lost
            raid.record(EventKind.WOUND, victim, cell=victim.cell, amount=lost, value=victim.wounds)
            for seat in sorted(caused):
                if victim.is_miner and seat != NOBODY:
                    gain(raid, seat, Load(min(caused[seat], had) * raid.mode.bounty))
        for victim in victims:  # in Timeline order
            if victim.wounds <= 0 and not escape(raid, victim):
                die(raid, victim)
        for victim, state in self._states:
            if victim in raid.units:
                inflict(raid, victim, state)


def inflict(raid: Raid, miner: Unit, state: str) -> None:
    """Puts a Miner into a State, unless it is already in it.

    Corrosive rules out Frozen, and Blocked rules out Slowed.
    """
    if not miner.is_miner or state in miner.sheet.immune:
        return
    if state == "blocked" and not miner.blocked:
        miner.blocked, miner.slowed = True, False
    elif state == "corrosive" and not miner.corrosive:
        miner.corrosive, miner.frozen = 1, False
    elif state == "frozen" and not miner.frozen and not miner.corrosive:
        miner.frozen = True
    elif state == "slowed" and not miner.slowed and not miner.blocked:
        miner.slowed = True
    else:
        return
    raid.record(EventKind.STATE, miner, card=state, cell=miner.cell)


def recover(raid: Raid, miner: Unit) -> None:
    if miner.has_a_state:
        clear_states(miner)
        raid.record(EventKind.RECOVERY, miner, cell=miner.cell)


def clear_states(miner: Unit) -> None:
    miner.blocked = miner.frozen = miner.slowed = False
    miner.corrosive = 0


def die(raid: Raid, unit: Unit) -> None:
    """Takes a unit off the table. A Miner drops Loot, and waits to respawn with its Orders."""
    raid.record(EventKind.DEATH, unit, cell=unit.cell)
    raid.units.remove(unit)
    if not unit.is_miner:
        return
    _drop_loot(raid, unit)
    unit.cell, unit.facing, unit.damage = NOWHERE, 0, 0
    clear_states(unit)
    rebuild(raid, unit)
    raid.refresh_sheet(unit)
    raid.waiting.append(unit)


def discard_tools(raid: Raid, seat: int, tools: Sequence[str]) -> None:
    cards = [tool for tool in tools if tool]
    raid.tools = raid.tools.discarding(cards)
    for card in cards:
        raid.record(EventKind.TOOL_DISCARDED, seat=seat, card=card)


def remove_loot(raid: Raid, loot: Loot) -> None:
    raid.loot = tuple([other for other in raid.loot if other.owner != loot.owner])


def _drop_loot(raid: Raid, miner: Unit) -> None:
    for old in raid.loot:
        if old.owner == miner.id:
            remove_loot(raid, old)
            return_to_reserve(raid, miner.seat, old.load)
            discard_tools(raid, miner.seat, old.tools)
    load = take_from_cargo(raid, miner.seat, _spilled(raid.cargo[miner.seat], miner))
    load = load.plus(miner.carried)
    secured = miner.sheet.secured
    tools = tuple([tool for tool in miner.tools[secured:] if tool])
    miner.tools, miner.carried = miner.tools[:secured], EMPTY
    if load.total or tools:
        raid.loot += (Loot(miner.id, miner.cell, load, tools),)
        raid.record(EventKind.LOOT_DROPPED, miner, cell=miner.cell, load=load, amount=len(tools))


def _spilled(cargo: Load, miner: Unit) -> Load:
    if miner.is_tag:
        return cargo.cheapest(cargo.total - halved(cargo.total))
    return cargo.cheapest(1) if miner.kind == "prospector" else EMPTY
