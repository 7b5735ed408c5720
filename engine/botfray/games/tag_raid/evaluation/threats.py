"""Estimates what a Miner could hit with its next Order. For speed, no model blocks a line here."""

from functools import lru_cache
from typing import NamedTuple

from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.dice.rolls import COVER, Strike, attack_damage
from botfray.games.tag_raid.grid.board import Board
from botfray.games.tag_raid.grid.cells import NOWHERE, distance, is_in_front
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.attacks import PENALTY, Ranges, burst_of, range_band
from botfray.games.tag_raid.tactics.prices import hunt_worth, strike_odds

_CONTACT = -1  # in place of a range band
_NO_DUEL = (0.0, 0.0, 0.0)


class FiringLine(NamedTuple):
    band: int
    has_cover: bool  # whether the target has Partial Cover
    is_unseen: bool  # whether it comes from behind the target, which can then only Evade


def duel_prospects(raid: Raid, miner: Unit, foe: Unit, steps: int) -> tuple[float, float, float]:
    """Returns the Wounds that the Miner expects to deal, its chance to kill, and those it takes."""
    if NOWHERE in (miner.cell, foe.cell) or miner.blocked:
        return _NO_DUEL
    ranges = raid.catalogue.pack.ranges
    firing_lines = _firing_lines(raid.board, ranges, miner.cell, steps, foe.cell, foe.facing)
    duels = [
        _duel(miner.sheet, foe.sheet, foe.wounds, each, can_react=not foe.blocked)
        for each in firing_lines
    ]
    return max(duels, key=lambda each: each[0] - each[2], default=_NO_DUEL)


def beast_prospects(raid: Raid, miner: Unit, steps: int) -> float:
    """Returns the T-Bezoar that the Miner expects from one Attack, after that many steps."""
    beast = raid.present_beast
    if beast is None or miner.cell == NOWHERE or miner.blocked:
        return 0
    ranges = raid.catalogue.pack.ranges
    bands = _beast_bands(raid.board, ranges, miner.cell, steps, beast.hole)
    return _hunt(miner.sheet, bands, beast.frontal_threat, beast.wounds)


@lru_cache(maxsize=4_096)
def _within(board: Board, cell: int, steps: int) -> frozenset[int]:
    if not steps:
        return frozenset([cell])
    inner = _within(board, cell, steps - 1)
    return inner.union([beside for each in inner for _, beside in board.exits[each]])


@lru_cache(maxsize=20_000)
def _firing_lines(
    board: Board, ranges: Ranges, start: int, steps: int, target: int, facing: int
) -> tuple[FiringLine, ...]:
    shots = _shots_at(board, ranges, target, facing)
    is_watched = start in shots and not shots[start].is_unseen
    found = {shots[cell] for cell in _within(board, start, steps) if cell in shots}
    if is_watched:
        found = {FiringLine(band, has_cover, False) for band, has_cover, _ in found}
    return tuple(sorted(found))


@lru_cache(maxsize=2_048)
def _shots_at(board: Board, ranges: Ranges, target: int, facing: int) -> dict[int, FiringLine]:
    """Returns the firing line from each cell that has one to the target."""
    shots = {
        cell: FiringLine(
            range_band(ranges, distance(cell, target)),
            line.cover,
            not is_in_front(target, facing, cell),
        )
        for cell in board.heights
        if cell != target and (line := board.line(cell, target)) is not None
    }
    return shots | dict.fromkeys(board.contacts[target], FiringLine(_CONTACT, False, False))


@lru_cache(maxsize=20_000)
def _beast_bands(board: Board, ranges: Ranges, start: int, steps: int, hole: int) -> frozenset[int]:
    distances = [
        distance(hole, cell) - 1
        for cell in _within(board, start, steps)
        if board.beast_lines(hole, cell)
    ]
    return frozenset(
        [range_band(ranges, each) for each in distances] + [_CONTACT] * (1 in distances)
    )


def _values(sheet: Sheet, band: int) -> list[tuple[Weapon, int]]:
    """Lists each weapon that reaches that range band, with its Success Value."""
    if band == _CONTACT:
        return [(each, sheet.close) for each in sheet.weapons if each.kind == "close"]
    guns = [each for each in sheet.weapons if each.kind == "ranged" and band < len(each.ranges)]
    return [(gun, sheet.ranged + gun.ranges[band]) for gun in guns]


def _strikes(sheet: Sheet, foe: Sheet, band: int, *, cover: bool, reacting: bool) -> list[Strike]:
    penalty = COVER * cover + PENALTY * (band != _CONTACT and "ranged-attack-3" in foe.traits)
    bonus = sheet.close_damage if band == _CONTACT else sheet.ranged_damage
    return [
        Strike(
            value - penalty,
            burst_of(sheet, weapon, reacting=reacting),
            attack_damage(
                weapon.damage + bonus,
                weapon.ammunition,
                0 if "armor-0" in weapon.traits else foe.armor,
                cover=cover,
            ),
            weapon.ammunition,
        )
        for weapon, value in _values(sheet, band)
    ]


@lru_cache(maxsize=50_000)
def _duel(
    sheet: Sheet, foe: Sheet, wounds: int, firing_line: FiringLine, *, can_react: bool
) -> tuple[float, float, float]:
    replies = _strikes(foe, sheet, firing_line.band, cover=False, reacting=True)
    reply = max(replies) if replies and can_react and not firing_line.is_unseen else None
    evade = (foe.evade - PENALTY * firing_line.is_unseen, int(can_react))
    opposed = evade if reply is None else (reply.value, reply.burst)
    return max(
        [
            (
                *strike_odds(strike, opposed, wounds)[1:],
                0 if reply is None else strike_odds(reply, strike[:2], sheet.wounds)[1],
            )
            for strike in _strikes(
                sheet, foe, firing_line.band, cover=firing_line.has_cover, reacting=False
            )
        ],
        default=_NO_DUEL,
    )


@lru_cache(maxsize=20_000)
def _hunt(sheet: Sheet, bands: frozenset[int], threat: int, wounds: int) -> float:
    strikes = [
        Strike(value, burst_of(sheet, weapon, reacting=False), 0, weapon.ammunition)
        for band in bands
        for weapon, value in _values(sheet, band)
    ]
    return max([hunt_worth(strike, threat, wounds)[0] for strike in strikes], default=0)
