"""Turns a position into a TagRaidObservation."""

from functools import lru_cache
from typing import Any

from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import Deck, Load
from botfray.games.tag_raid.position.order import Order
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.market import oceanas_left, on_sale
from botfray.v1.tag_raid_pb2 import TagRaidLoad, TagRaidObservation


def public_view(raid: Raid) -> Any:
    tasks = [_task(it.step, it.seat, it.unit, it.number, it.card) for it in raid.tasks[::-1]]
    units = sorted(raid.units + raid.waiting, key=lambda unit: unit.id)
    return TagRaidObservation(
        round=raid.round,
        decision=tasks[0] if tasks else None,
        seats=[_seat(raid, seat) for seat in range(len(raid.cargo))],
        units=[_unit(unit) for unit in units],
        order=None if raid.order is None else _order(raid.order),
        beast=None if raid.beast is None else _beast(raid.beast),
        extraction_points=raid.extraction_points,
        containers=raid.board.containers,
        loot=[
            TagRaidObservation.Loot(
                owner=loot.owner, cell=loot.cell, load=load_message(loot.load), tools=loot.tools
            )
            for loot in raid.loot
        ],
        difficult=raid.difficult,
        impassable=raid.impassable,
        events=_deck(raid.events),
        events_in_force=raid.events_in_force,
        tools=_deck(raid.tools),
        market=on_sale(raid) if raid.shoppers else (),
        agenda=tasks[1:],
    )


def secrets_view(raid: Raid) -> Any:
    """Returns the order of the decks, which the view of everything adds to the public one."""
    secrets = TagRaidObservation.Secrets(
        events=raid.events.hidden[::-1], tools=raid.tools.hidden[::-1]
    )
    if raid.beast is not None:
        secrets.beast_events.extend(raid.beast.events.hidden[::-1])
        secrets.attacks.extend(raid.beast.attacks.hidden[::-1])
    return TagRaidObservation(secrets=secrets)


# The cached messages are only ever copied into others, never handed out.


@lru_cache(maxsize=256)
def load_message(load: Load) -> Any:
    return TagRaidLoad(teseum=load.teseum, bezoar=load.bezoar)


@lru_cache(maxsize=1024)
def _task(step: Any, seat: int, unit: int, number: int, card: str) -> Any:
    return TagRaidObservation.Task(step=step, seat=seat, unit=unit, number=number, card=card)


@lru_cache(maxsize=256)
def _deck(deck: Deck) -> Any:
    return TagRaidObservation.Deck(hidden=len(deck.hidden), discards=deck.discards)


@lru_cache(maxsize=256)
def _sheet(sheet: Sheet) -> Any:
    return TagRaidObservation.Sheet(
        first_move=sheet.move[0],
        second_move=sheet.move[1],
        close=sheet.close,
        ranged=sheet.ranged,
        evade=sheet.evade,
        will=sheet.will,
        armor=sheet.armor,
        wounds=sheet.wounds,
        orders=sheet.orders,
        secured=sheet.secured,
        hackable=sheet.hackable,
        weapons=[weapon.id for weapon in sheet.weapons],
        skills=[skill.id for skill in sheet.skills],
        burst=sheet.burst,
        ranged_damage=sheet.ranged_damage,
        close_damage=sheet.close_damage,
        extraction=sheet.extraction,
        traits=sorted(sheet.traits),
        immune=sorted(sheet.immune),
    )


def _seat(raid: Raid, seat: int) -> Any:
    return TagRaidObservation.Seat(
        playing=seat in raid.timeline,
        neomaterial=raid.neomaterial(seat).total,
        cargo=load_message(raid.cargo[seat]),
        warehouse=load_message(raid.warehouse[seat]),
        shopping=seat in raid.shoppers,
        oceanas=oceanas_left(raid, seat) if seat in raid.shoppers else 0,
    )


def _unit(unit: Unit) -> Any:
    kind: Any = "KIND_" + unit.kind.upper()
    return TagRaidObservation.Unit(
        id=unit.id,
        seat=unit.seat,
        kind=kind,
        profile=unit.profile.id,
        cell=unit.cell,
        facing=unit.facing,
        wounds=unit.wounds,
        orders=unit.orders,
        sheet=_sheet(unit.sheet),
        blocked=unit.blocked,
        frozen=unit.frozen,
        slowed=unit.slowed,
        corrosive=unit.corrosive,
        cards=unit.cards,
        tools=unit.tools,
        used_skills=unit.used,
        searched=unit.searched,
        has_extracted=unit.has_extracted,
        carried=load_message(unit.carried),
    )


def _order(order: Order) -> Any:
    message: Any = TagRaidObservation.Order(
        unit=order.unit,
        path=order.path,
        steps_left=order.steps_left,
        has_stepped=order.has_stepped,
        rested=order.rested,
        extracting=order.is_extracting,
        beast_reacted=order.beast_reacted,
        attack_card=order.attack_card,
    )
    for find in order.finds:
        message.finds.add(tool=find.tool, place=find.place)
    for each in order.declarations:
        message.declarations.add(
            unit=each.unit,
            kind=int(each.verb),
            means=each.means,
            cell=each.cell,
            targets=each.targets,
        )
    return message


def _beast(beast: Beast) -> Any:
    return TagRaidObservation.Beast(
        species=beast.species.id,
        level=LEVELS[beast.age],
        wounds=beast.wounds,
        rage=beast.rage,
        present=beast.is_present,
        cell=beast.hole,
        facing=beast.facing,
        threats=beast.threats() if beast.is_present else (),
        sides_in_view=sorted(beast.sides_in_view(beast.facing)) if beast.is_present else (),
        events=_deck(beast.events),
        attacks=_deck(beast.attacks),
    )
