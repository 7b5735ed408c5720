"""Turns a position into the plain values of its observation, which the learning arrays take."""

from functools import lru_cache
from typing import Any, Final

from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import Deck
from botfray.games.tag_raid.position.order import Order
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.market import oceanas_left, on_sale
from botfray.v1.tag_raid_pb2 import TagRaidObservation

_KINDS: Final[dict[str, int]] = {
    name.removeprefix("KIND_").lower(): number for name, number in TagRaidObservation.Kind.items()
}


def plain_view(raid: Raid) -> tuple[Any, ...]:
    tasks = raid.tasks[::-1]
    due = tasks[0] if tasks else None
    return (
        raid.round,
        None if due is None else (due.step, due.seat, due.unit, due.number, due.card),
        [_seat(raid, seat) for seat in range(len(raid.cargo))],
        {unit.id: _unit(unit) for unit in raid.units + raid.waiting},
        None if raid.order is None else _order(raid.order),
        None if raid.beast is None else _beast(raid.beast),
        raid.extraction_points,
        raid.loot,
        raid.difficult,
        raid.impassable,
        _deck(raid.events),
        raid.events_in_force,
        _deck(raid.tools),
        on_sale(raid) if raid.shoppers else (),
        [(task.step, task.seat, task.unit, task.number) for task in tasks[1:]],
    )


def _deck(deck: Deck) -> Any:
    return len(deck.hidden), deck.discards


def _seat(raid: Raid, seat: int) -> Any:
    return (
        seat in raid.timeline,
        raid.cargo[seat].total + raid.warehouse[seat].total,
        raid.cargo[seat],
        raid.warehouse[seat],
        seat in raid.shoppers,
        oceanas_left(raid, seat) if seat in raid.shoppers else 0,
    )


def _unit(unit: Unit) -> Any:
    return (
        _KINDS[unit.kind],
        unit.profile.id,
        unit.cell,
        unit.facing,
        unit.wounds,
        unit.orders,
        _sheet(unit.sheet),
        unit.blocked,
        unit.frozen,
        unit.slowed,
        unit.corrosive,
        unit.cards,
        unit.tools,
        unit.used,
        unit.searched,
        unit.has_extracted,
        unit.carried,
    )


@lru_cache(maxsize=256)
def _sheet(sheet: Sheet) -> Any:
    return (
        sheet.move[0],
        sheet.move[1],
        sheet.close,
        sheet.ranged,
        sheet.evade,
        sheet.will,
        sheet.armor,
        sheet.wounds,
        sheet.orders,
        sheet.secured,
        sheet.hackable,
        [weapon.id for weapon in sheet.weapons],
        [skill.id for skill in sheet.skills],
        sheet.burst,
        sheet.ranged_damage,
        sheet.close_damage,
        sheet.extraction,
        sheet.traits,
        sheet.immune,
    )


def _order(order: Order) -> Any:
    return (
        order.unit,
        order.path,
        order.steps_left,
        order.has_stepped,
        order.rested,
        order.is_extracting,
        order.finds,
        order.declarations,
        order.beast_reacted,
        order.attack_card,
    )


def _beast(beast: Beast) -> Any:
    return (
        beast.species.id,
        LEVELS[beast.age],
        beast.wounds,
        beast.rage,
        beast.is_present,
        beast.hole,
        beast.facing,
        beast.threats() if beast.is_present else (),
        beast.sides_in_view(beast.facing) if beast.is_present else (),
        _deck(beast.events),
        _deck(beast.attacks),
    )
