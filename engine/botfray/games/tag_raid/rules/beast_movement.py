"""How the MegaBeast enters, moves, turns and leaves."""

from botfray.games.tag_raid.actions import Choice, Verb, pack, with_every_facing
from botfray.games.tag_raid.grid.cells import HEXAGON_STEPS, NOWHERE, distance, sides_towards
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.sight import Scene


def summon(raid: Raid, task: Task) -> None:
    """Brings the MegaBeast on: where the last seat places it, or later at its Exit Token."""
    beast = raid.beast
    if beast is None or beast.is_present or beast.wounds == 0:
        return
    if beast.hole == NOWHERE:
        raid.schedule(Task(Step.PLACE_BEAST, raid.timeline[-1]))
    else:
        _enter(raid, beast)


def list_entries(raid: Raid, task: Task) -> list[int]:
    """Lists the MegaBeast's possible holes and facings.

    It must face a TAG or Prospector that it has a line to, if there is any.
    """
    assert raid.beast is not None
    beast_holes = raid.board.beast_holes[raid.beast.species.movement]
    scenes = [Scene(raid, unit, unit.cell) for unit in raid.units if unit.is_digger]
    entries = {
        pack(Verb.PLACE_BEAST, side, hole)
        for hole in beast_holes
        for scene in scenes
        if scene.has_line_to_hole(hole)
        for side in sides_towards(hole, scene.cell)
    }
    return sorted(entries) or with_every_facing(Verb.PLACE_BEAST, list(beast_holes))


def place(raid: Raid, task: Task, choice: Choice) -> None:
    assert raid.beast is not None
    raid.beast.hole, raid.beast.facing = choice.cell, choice.number
    _enter(raid, raid.beast)


def leave(raid: Raid, beast: Beast) -> None:
    beast.is_present = False
    raid.record(EventKind.BEAST_EXIT, cell=beast.hole)


def pursue(raid: Raid, beast: Beast, prey: Unit) -> None:
    """Moves the MegaBeast to the hole nearest to a Miner, facing it, unless it is already there."""
    beast_holes = raid.board.beast_holes[beast.species.movement]
    least = min([distance(hole, prey.cell) for hole in beast_holes])
    if distance(beast.hole, prey.cell) == least:
        return
    nearest = [hole for hole in beast_holes if distance(hole, prey.cell) == least]
    origin = beast.hole
    beast.hole, beast.facing = _best_stance(raid, beast, nearest, prey)
    raid.record(
        EventKind.BEAST_MOVE, victim=prey, origin=origin, cell=beast.hole, value=beast.facing
    )


def turn_towards(raid: Raid, beast: Beast, prey: Unit) -> None:
    _, facing = _best_stance(raid, beast, [beast.hole], prey)
    if facing != beast.facing:
        beast.facing = facing
        raid.record(EventKind.BEAST_TURN, victim=prey, cell=beast.hole, value=facing)


def _enter(raid: Raid, beast: Beast) -> None:
    beast.is_present = True
    raid.record(EventKind.BEAST_ENTRY, card=beast.species.id, cell=beast.hole, value=beast.facing)


def _best_stance(raid: Raid, beast: Beast, holes: list[int], prey: Unit) -> tuple[int, int]:
    """Returns the hole and facing that have the prey in view, and then the most Miners.

    Ties go to the lowest cell.
    """
    stances: list[tuple[int, int, int, int]] = []
    for hole in holes:
        prey_sides = sides_towards(hole, prey.cell)
        others = [sides_towards(hole, unit.cell) for unit in raid.units if unit.is_digger]
        for facing in range(6):
            in_view = beast.sides_in_view(facing)
            if _overlap(prey_sides, in_view):
                seen = len([sides for sides in others if _overlap(sides, in_view)])
                stances.append((-seen, hole, hole + HEXAGON_STEPS[facing], facing))
    best = min(stances)
    return best[1], best[3]


def _overlap(towards: list[int], in_view: list[int]) -> bool:
    return towards[0] in in_view or towards[-1] in in_view
