"""Extraction Points: placing them, and mining them."""

from typing import Final

from botfray.games.tag_raid.actions import PASS, Choice, Verb, pack
from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.dice.damage import saving_rolls
from botfray.games.tag_raid.dice.rolls import Hits
from botfray.games.tag_raid.grid.board import EXTRACTION_SPACING
from botfray.games.tag_raid.grid.cells import hexagon_distance
from botfray.games.tag_raid.position.agenda import Task
from botfray.games.tag_raid.position.neomaterial import Load
from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.cargo import gain
from botfray.games.tag_raid.rules.sight import Scene

MOST_FROM_AN_ATTACK: Final = 3


def list_sites(raid: Raid, task: Task) -> list[int]:
    veins, taken = raid.board.veins, raid.taken_cells()
    hexagons = list(veins)
    for point in raid.extraction_points:
        hexagons = [
            each for each in hexagons if hexagon_distance(each, point) >= EXTRACTION_SPACING
        ]
    return [
        pack(Verb.PLACE_EXTRACTION, 0, cell)
        for hexagon in hexagons
        for cell in veins[hexagon]
        if cell not in taken
    ]


def place_point(raid: Raid, task: Task, choice: Choice) -> None:
    raid.extraction_points += (choice.cell,)
    raid.tell(News.EXTRACTION_POINT, seat=task.seat, cell=choice.cell)


def can_handle_tokens(scene: Scene) -> bool:
    """What Extraction Points, Tool Containers and Loot all ask of a Miner."""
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
    raid.tell(News.EXTRACTION, miner, cell=miner.cell, amount=teseum)
    gain(raid, miner.seat, Load(teseum))
