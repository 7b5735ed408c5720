"""Turns a position between two Orders into the network's inputs. All of them are public."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.evaluation.threats import beast_prospects, duel_prospects
from botfray.games.tag_raid.grid.cells import NOWHERE, distance, hexagon_distance
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import EMPTY_SLOT, Unit, lead_of
from botfray.games.tag_raid.rules.movement import allowance
from botfray.games.tag_raid.rules.rounds import WINNING_SCORE, ending_after_round
from botfray.games.tag_raid.tactics.prices import digging_power, sheet_worth
from botfray.games.tag_raid.tactics.routes import steps_to_touch

_FAR = 30
_NEARNESS = [0.85**steps for steps in range(_FAR + 1)]


class Pair(NamedTuple):
    """Two seats' lead Miners. `mover` is the one whose seat spends an Order sooner."""

    mover: Unit
    other: Unit


def pair_of(raid: Raid, seat: int, rival: int) -> Pair:
    first, second = raid.unit(lead_of(min(seat, rival))), raid.unit(lead_of(max(seat, rival)))
    if _orders(raid, second.seat) and not _orders(raid, first.seat):
        return Pair(second, first)
    return Pair(first, second)


def features(raid: Raid, pair: Pair) -> list[float]:
    mover, other = pair
    own, theirs = raid.neomaterial(mover.seat), raid.neomaterial(other.seat)
    lead, orders = own.total - theirs.total, _orders(raid, mover.seat)
    is_ending = ending_after_round(raid) != ""
    has_reply = _orders(raid, other.seat) > 0
    beast = raid.beast
    wounds = 0 if beast is None or not beast.is_present else beast.wounds
    return [
        lead / 4,
        max(-2, min(lead + 0.5 * ((own.bezoar > theirs.bezoar) - (own.bezoar < theirs.bezoar)), 2))
        / 2,
        is_ending,
        is_ending * lead / 4,
        orders == 0,
        orders == 1,
        orders > 2,
        has_reply,
        raid.round / 4,
        len(raid.extraction_points) < 2,
        raid.mode.bounty - 1,
        beast is not None and beast.hole == NOWHERE,
        wounds / 6,
        wounds == 1,
        wounds == 2,
        wounds == 3,
        wounds == 4,
        distance(mover.cell, other.cell) / 10 if mover.cell and other.cell else 1,
        *_side(raid, mover, other, is_rested=orders == 0),
        *_side(raid, other, mover, is_rested=not has_reply),
    ]


def _orders(raid: Raid, seat: int) -> int:
    return sum([unit.orders for unit in raid.units + raid.waiting if unit.seat == seat])


def _side(raid: Raid, miner: Unit, foe: Unit, *, is_rested: bool) -> list[float]:
    """Returns the inputs that describe one lead Miner.

    `is_rested` means that its next Order is in a new round, when it may extract and search again.
    """
    total, at_stake = raid.neomaterial(miner.seat).total, raid.cargo[miner.seat].total // 2
    move = allowance(miner, 0)
    stride = move + allowance(miner, 1)
    extraction_point = _steps(raid, miner, raid.extraction_points)
    can_dig = is_rested or not miner.has_extracted
    unsearched = [each for each in raid.board.containers if is_rested or each not in miner.searched]
    box = _steps(raid, miner, unsearched)
    loot = [
        (each.load.total + len(each.tools) / 2, _steps(raid, miner, [each.cell]))
        for each in raid.loot
    ]
    wounds, kill, reply = duel_prospects(raid, miner, foe, move)
    return [
        total / 8,
        max(0, min(total, WINNING_SCORE) - 8) / 4,
        total >= WINNING_SCORE,
        at_stake / 4,
        miner.cell == NOWHERE,
        miner.wounds == 1,
        miner.wounds == 2,
        at_stake / miner.wounds / 2,
        miner.blocked,
        miner.corrosive > 0,
        miner.frozen or miner.slowed,
        *_equipment(miner.sheet),
        EMPTY_SLOT in miner.tools,
        sum([skill.uses > 0 and skill.id not in miner.used for skill in miner.sheet.skills]),
        *_crew(raid, miner, foe),
        _NEARNESS[extraction_point],
        can_dig and extraction_point <= move,
        can_dig and extraction_point <= stride,
        can_dig and extraction_point <= stride + move,
        _NEARNESS[box],
        box <= move,
        box <= stride,
        sum([worth for worth, steps in loot if steps <= stride]) / 4,
        sum([worth * _NEARNESS[steps] for worth, steps in loot]) / 4,
        wounds,
        kill * (1 + raid.cargo[foe.seat].total // 2) / 2,
        reply,
        *_hunting(raid, miner, move, stride, 0 if is_rested else miner.orders),
    ]


def _hunting(raid: Raid, miner: Unit, move: int, stride: int, orders: int) -> list[float]:
    beast = raid.present_beast
    if beast is None or miner.cell == NOWHERE:
        return [0] * 6
    bezoar = beast_prospects(raid, miner, move) / 2
    return [
        bezoar,
        bezoar * (orders != 1),
        beast_prospects(raid, miner, stride + move) / 2,
        _NEARNESS[min(beast.range_to(miner.cell), _FAR)],
        hexagon_distance(beast.hole, miner.cell) == 1,
        bezoar * (orders > 0 and not beast.is_looking_at(miner.cell)),
    ]


def _crew(raid: Raid, lead: Unit, foe: Unit) -> list[float]:
    crew = [unit for unit in raid.units if unit.seat == lead.seat and unit is not lead]
    if not crew:
        return [0] * 7
    miners = [unit for unit in crew if unit.is_miner]
    extraction_sites = [
        _steps(raid, unit, raid.extraction_points) for unit in miners if unit.is_digger
    ]
    return [
        len(miners) / 2,
        len(crew) - len(miners),
        sum([unit.damage for unit in miners]),
        sum([unit.orders for unit in miners]),
        sum([_NEARNESS[steps] for steps in extraction_sites]),
        sum([duel_prospects(raid, unit, foe, allowance(unit, 0))[0] for unit in miners]),
        max([duel_prospects(raid, foe, unit, allowance(foe, 0))[0] for unit in miners], default=0),
    ]


def _steps(raid: Raid, miner: Unit, places: Sequence[int]) -> int:
    """Returns the fewest steps that bring the Miner into contact with one of the places."""
    steps = [steps_to_touch(raid.board, place).get(miner.cell, _FAR) for place in places]
    return min([_FAR, *steps])


@lru_cache(maxsize=4_096)
def _equipment(sheet: Sheet) -> tuple[float, ...]:
    digging = digging_power(sheet) + sheet.extraction
    return sheet_worth(sheet) - digging - 2, digging - 1, (sheet.armor - 6) / 2, sheet.secured
