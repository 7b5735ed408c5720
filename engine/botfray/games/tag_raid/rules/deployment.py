"""Initial Deployment, Respawn and Controlled Respawn."""

from typing import Final

from botfray.games.tag_raid.actions import ROLL, Choice, Verb, pack, with_every_facing
from botfray.games.tag_raid.grid.board import AccessPoint
from botfray.games.tag_raid.grid.cells import distance, hexagon_of
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.neomaterial import receive, take_from_cargo

RESPAWN_FEE: Final = 2


def arrive(raid: Raid, task: Task) -> None:
    """Rolls a seat's first Access Point. One that an enemy stands on is rolled again."""
    points, occupied = raid.board.access_points, {unit.cell for unit in raid.units}
    roomy = _points_with_room(raid, task.seat)
    _roll_for_point(
        raid, task.seat, [each for each in roomy if occupied.isdisjoint(points[each].cells)]
    )


def call_respawns(raid: Raid, task: Task) -> None:
    if raid.waiting:
        raid.schedule(*[Task(Step.RESPAWN, seat) for seat in raid.timeline if _waiting(raid, seat)])


def list_respawns(raid: Raid, task: Task) -> list[int]:
    if raid.cargo[task.seat].total < RESPAWN_FEE:
        return [ROLL]
    return [ROLL] + [pack(Verb.ACCESS, point) for point in _points_with_room(raid, task.seat)]


def respawn(raid: Raid, task: Task, choice: Choice) -> None:
    if choice.verb == Verb.ROLL:
        _roll_for_point(raid, task.seat, _points_with_room(raid, task.seat))
        return
    raid.record(EventKind.ACCESS_BOUGHT, seat=task.seat, value=choice.number)
    _deploy_at(raid, task.seat, choice.number)
    raid.schedule(*[Task(Step.PAY, task.seat)] * RESPAWN_FEE)


def list_payees(raid: Raid, task: Task) -> list[int]:
    return [pack(Verb.PAY, seat) for seat in raid.timeline if seat != task.seat]


def pay(raid: Raid, task: Task, choice: Choice) -> None:
    load = take_from_cargo(raid, task.seat, raid.cargo[task.seat].cheapest(1))
    raid.record(EventKind.PAYMENT, seat=task.seat, value=choice.number, load=load)
    receive(raid, choice.number, load)


def list_places(raid: Raid, task: Task) -> list[int]:
    point = raid.board.access_points[task.number]
    cells = _room_at(raid, point, for_tag=raid.unit(task.unit).is_tag)
    if not cells:
        taken = raid.taken_cells()
        free = [cell for cell in raid.board.heights if cell not in taken]
        cells = [
            min([(distance(cell, point.cells[0]), cell) for cell in _passable(raid, free) or free])[
                1
            ]
        ]
    return with_every_facing(Verb.PLACE, cells)


def place(raid: Raid, task: Task, choice: Choice) -> None:
    miner = raid.unit(task.unit)
    raid.waiting.remove(miner)
    raid.put_on_table(miner, choice.cell)
    miner.facing = choice.number
    raid.record(
        EventKind.DEPLOYMENT, miner, card=miner.profile.id, cell=miner.cell, value=miner.facing
    )


def _waiting(raid: Raid, seat: int) -> list[Unit]:
    return [miner for miner in raid.waiting if miner.seat == seat]


def _passable(raid: Raid, cells: list[int]) -> list[int]:
    return [cell for cell in cells if hexagon_of(cell) not in raid.impassable]


def _room_at(raid: Raid, point: AccessPoint, *, for_tag: bool) -> list[int]:
    taken = raid.taken_cells()
    cells = list(point.cells) if for_tag else raid.board.landing(point)
    return _passable(raid, [cell for cell in cells if cell not in taken])


def _points_with_room(raid: Raid, seat: int) -> list[int]:
    miners = _waiting(raid, seat)
    return [
        number
        for number, point in enumerate(raid.board.access_points)
        if _room_at(raid, point, for_tag=miners[0].is_tag)
        and (len(miners) == 1 or len(_room_at(raid, point, for_tag=False)) >= len(miners))
    ]


def _roll_for_point(raid: Raid, seat: int, allowed: list[int]) -> None:
    """Rolls until an allowed point comes up. If there is none, the first roll stands."""
    dice: tuple[int, ...] = ()
    while True:
        dice += raid.roll(1)
        for number, point in enumerate(raid.board.access_points):
            if point.first <= dice[-1] <= point.last and (number in allowed or not allowed):
                raid.record(EventKind.ACCESS_ROLL, seat=seat, value=number, dice=dice)
                _deploy_at(raid, seat, number)
                return


def _deploy_at(raid: Raid, seat: int, point: int) -> None:
    raid.schedule(*[Task(Step.DEPLOY, seat, miner.id, point) for miner in _waiting(raid, seat)])
