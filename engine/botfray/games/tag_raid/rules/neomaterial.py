"""Neomaterial: mining it at Extraction Points, and moving it to Cargo Zones and Warehouses."""

from typing import Final

from botfray.games.tag_raid.actions import PASS, Choice, Verb, pack
from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.dice.rolls import Hits, saving_rolls
from botfray.games.tag_raid.grid.board import EXTRACTION_SPACING
from botfray.games.tag_raid.grid.cells import hexagon_distance
from botfray.games.tag_raid.position.components import WAREHOUSE_CAP, Load, stow
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Task
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.sight import Scene

MOST_FROM_AN_ATTACK: Final = 3


def gain(raid: Raid, seat: int, load: Load) -> None:
    """Gives a seat a load from the reserve."""
    if load.total:
        raid.record(EventKind.GAIN, seat=seat, load=load)
        receive(raid, seat, load)


def receive(raid: Raid, seat: int, load: Load) -> None:
    raid.cargo[seat], raid.warehouse[seat], excess = stow(
        raid.cargo[seat], raid.warehouse[seat], load
    )
    return_to_reserve(raid, seat, excess)


def take_from_cargo(raid: Raid, seat: int, load: Load) -> Load:
    raid.cargo[seat] = raid.cargo[seat].minus(load)
    return load


def return_to_reserve(raid: Raid, seat: int, load: Load) -> None:
    if load.total:
        raid.record(EventKind.LOSS, seat=seat, load=load)


def warehouse_room(raid: Raid, seat: int) -> int:
    return WAREHOUSE_CAP - raid.warehouse[seat].total


def store(raid: Raid, seat: int, load: Load) -> None:
    """Puts a load into a seat's Warehouse, which must have room for it."""
    if load.total:
        raid.warehouse[seat] = raid.warehouse[seat].plus(load)
        raid.record(EventKind.STORAGE, seat=seat, load=load)


def list_sites(raid: Raid, task: Task) -> list[int]:
    extraction_sites, taken = raid.board.extraction_sites, raid.taken_cells()
    hexagons = list(extraction_sites)
    for point in raid.extraction_points:
        hexagons = [
            each for each in hexagons if hexagon_distance(each, point) >= EXTRACTION_SPACING
        ]
    return [
        pack(Verb.PLACE_EXTRACTION, 0, cell)
        for hexagon in hexagons
        for cell in extraction_sites[hexagon]
        if cell not in taken
    ]


def place_point(raid: Raid, task: Task, choice: Choice) -> None:
    raid.extraction_points += (choice.cell,)
    raid.record(EventKind.EXTRACTION_POINT, seat=task.seat, cell=choice.cell)


def can_handle_tokens(scene: Scene) -> bool:
    """Says whether the mover may use Extraction Points, Tool Containers and Loot."""
    miner = scene.mover
    return miner.is_digger and not miner.blocked and not scene.foes_touching(miner)


def points_within_reach(scene: Scene) -> list[int]:
    points = [point for point in scene.raid.extraction_points if scene.touches(scene.mover, point)]
    return points if points and can_handle_tokens(scene) else []


def can_attack_extraction_point(scene: Scene) -> bool:
    order = scene.raid.order
    is_same_extraction = order is not None and order.is_extracting
    if scene.mover.has_extracted and not is_same_extraction:
        return False
    return len(points_within_reach(scene)) > 0


def list_extractions(raid: Raid, task: Task) -> list[int]:
    miner = raid.active
    points = [] if miner.has_extracted else points_within_reach(Scene(raid, miner, miner.cell))
    return [pack(Verb.EXTRACT, 0, point) for point in points] + [PASS]


def extract_by_moving(raid: Raid, task: Task, choice: Choice) -> None:
    if choice.verb == Verb.EXTRACT:
        raid.spent_order.is_extracting = True
        _extract(raid, raid.active, 1 + raid.active.sheet.extraction)


def extract_by_attacking(raid: Raid, miner: Unit, weapon: Weapon, hits: Hits) -> None:
    _extract(raid, miner, min(MOST_FROM_AN_ATTACK, saving_rolls(hits, weapon.ammunition)))


def _extract(raid: Raid, miner: Unit, teseum: int) -> None:
    if teseum:  # A missed swing leaves the round's extraction unspent.
        miner.has_extracted = True
    raid.record(EventKind.EXTRACTION, miner, cell=miner.cell, amount=teseum)
    gain(raid, miner.seat, Load(teseum))
