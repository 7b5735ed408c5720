"""Wounds and States that are dealt at the same moment, and then take effect together."""

from botfray.games.tag_raid.dice.damage import failed_saves, saving_rolls
from botfray.games.tag_raid.dice.rolls import Hits
from botfray.games.tag_raid.position.agenda import NOBODY
from botfray.games.tag_raid.position.neomaterial import Load
from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.cargo import gain
from botfray.games.tag_raid.rules.death import die
from botfray.games.tag_raid.rules.states import inflict
from botfray.games.tag_raid.rules.two_sided import escape


class Harm:
    """Lives only within one step of the sequence, so it is never part of a position."""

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
        """`damage` is the Attack Damage. At 0, no Saving Roll can fail, so none is rolled."""
        if damage > 0:
            dice = self._raid.roll(saving_rolls(hits, ammunition))
            failed = failed_saves(dice, damage)
            self._raid.tell(
                News.SAVING_ROLL, victim, cell=victim.cell, value=damage, dice=dice, amount=failed
            )
            self.wound(victim, failed, seat)

    def take_effect(self) -> None:
        """Every seat collects its Teseum first. Then Miners die, in Timeline order."""
        raid = self._raid
        victims = [unit for unit in raid.units if unit.id in self._wounds]
        for victim in victims:
            caused, had = self._wounds[victim.id], victim.wounds
            lost = min(sum(caused.values()), had)
            victim.damage += lost
            raid.tell(News.WOUND, victim, cell=victim.cell, amount=lost, value=victim.wounds)
            for seat in sorted(caused):
                if victim.is_miner and seat != NOBODY:
                    gain(raid, seat, Load(min(caused[seat], had) * raid.mode.bounty))
        for victim in victims:
            if victim.wounds <= 0 and not escape(raid, victim):
                die(raid, victim)
        for victim, state in self._states:
            if victim in raid.units:
                inflict(raid, victim, state)
