"""Roughly what a Miner could hit with its next Order. Models are taken to block nothing."""

from functools import lru_cache
from typing import NamedTuple

from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.dice.damage import COVER, Strike, attack_damage
from botfray.games.tag_raid.grid.board import Board
from botfray.games.tag_raid.grid.cells import NOWHERE, distance, is_in_front
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.attacks import PENALTY, burst_of
from botfray.games.tag_raid.tactics.worth import hunt_worth, outlook

_CONTACT = -1  # in place of a range band
_NO_DUEL = (0.0, 0.0, 0.0)


class Opening(NamedTuple):
    band: int
    has_cover: bool  # the target
    is_unseen: bool  # so the target can only Evade


def duel_prospects(raid: Raid, miner: Unit, foe: Unit, steps: int) -> tuple[float, float, float]:
    """The Wounds that it expects to deal, its chance to kill, and the Wounds of the reply."""
    if NOWHERE in (miner.cell, foe.cell) or miner.blocked:
        return _NO_DUEL
    bands = tuple(raid.catalogue.pack.ranges)
    openings = _openings(raid.board, bands, miner.cell, steps, foe.cell, foe.facing)
    duels = [
        _duel(miner.sheet, foe.sheet, foe.wounds, each, can_react=not foe.blocked)
        for each in openings
    ]
    return max(duels, key=lambda each: each[0] - each[2], default=_NO_DUEL)


def beast_prospects(raid: Raid, miner: Unit, steps: int) -> float:
    """The T-Bezoar that it expects from one Attack, after that many steps."""
    beast = raid.present_beast
    if beast is None or miner.cell == NOWHERE or miner.blocked:
        return 0
    ranges = tuple(raid.catalogue.pack.ranges)
    bands = _beast_bands(raid.board, ranges, miner.cell, steps, beast.hole)
    return _hunt(miner.sheet, bands, beast.frontal_threat, beast.wounds)


@lru_cache(maxsize=4_096)
def _within(board: Board, cell: int, steps: int) -> frozenset[int]:
    if not steps:
        return frozenset([cell])
    inner = _within(board, cell, steps - 1)
    return inner.union([beside for each in inner for _, beside in board.exits[each]])


def _band(bands: tuple[int, ...], cells: int) -> int:
    return (cells > bands[0]) + (cells > bands[1]) + (cells > bands[2])


@lru_cache(maxsize=20_000)
def _openings(
    board: Board, bands: tuple[int, ...], start: int, steps: int, target: int, facing: int
) -> tuple[Opening, ...]:
    shots = _shots_at(board, bands, target, facing)
    is_watched = start in shots and not shots[start].is_unseen
    found = {shots[cell] for cell in _within(board, start, steps) if cell in shots}
    if is_watched:
        found = {Opening(band, has_cover, False) for band, has_cover, _ in found}
    return tuple(sorted(found))


@lru_cache(maxsize=2_048)
def _shots_at(board: Board, bands: tuple[int, ...], target: int, facing: int) -> dict[int, Opening]:
    """By each cell that has a line to the target."""
    shots = {
        cell: Opening(
            _band(bands, distance(cell, target)), line.cover, not is_in_front(target, facing, cell)
        )
        for cell in board.heights
        if cell != target and (line := board.line(cell, target)) is not None
    }
    return shots | dict.fromkeys(board.contacts[target], Opening(_CONTACT, False, False))


@lru_cache(maxsize=20_000)
def _beast_bands(
    board: Board, bands: tuple[int, ...], start: int, steps: int, hole: int
) -> frozenset[int]:
    ranges = [
        distance(hole, cell) - 1
        for cell in _within(board, start, steps)
        if board.beast_lines(hole, cell)
    ]
    return frozenset([_band(bands, each) for each in ranges] + [_CONTACT] * (1 in ranges))


def _values(sheet: Sheet, band: int) -> list[tuple[Weapon, int]]:
    """Each weapon that reaches, with its Success Value."""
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
    sheet: Sheet, foe: Sheet, wounds: int, opening: Opening, *, can_react: bool
) -> tuple[float, float, float]:
    replies = _strikes(foe, sheet, opening.band, cover=False, reacting=True)
    reply = max(replies) if replies and can_react and not opening.is_unseen else None
    evade = (foe.evade - PENALTY * opening.is_unseen, int(can_react))
    opposed = evade if reply is None else (reply.value, reply.burst)
    return max(
        [
            (
                *outlook(strike, opposed, wounds)[1:],
                0 if reply is None else outlook(reply, strike[:2], sheet.wounds)[1],
            )
            for strike in _strikes(
                sheet, foe, opening.band, cover=opening.has_cover, reacting=False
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
