"""The Move Skill, one Segment at a time, and the Segment that a successful Evade allows."""

from botfray.games.tag_raid.actions import STEPS, STOPS, Choice, Verb, with_every_facing
from botfray.games.tag_raid.grid.cells import STEPS as CELL_STEPS
from botfray.games.tag_raid.grid.cells import hexagon_of
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import Unit


class MovementMap:
    """Works out where a Miner can walk while everything else stands still."""

    def __init__(self, raid: Raid, mover: Unit) -> None:
        self._raid = raid
        self._occupied = [unit.cell for unit in raid.units if unit is not mover]
        self._miners = [unit.cell for unit in raid.units if unit is not mover and unit.is_miner]
        self.tokens = raid.tokens()

    def exits(self, cell: int) -> list[tuple[int, int]]:
        """Lists each step's direction and cell. Impassable Terrain may be left, not entered."""
        exits = [step for step in self._raid.board.exits[cell] if step[1] not in self._occupied]
        if not self._raid.impassable:
            return exits
        closed = [hexagon for hexagon in self._raid.impassable if hexagon != hexagon_of(cell)]
        return [step for step in exits if hexagon_of(step[1]) not in closed]

    def steps_left_after(self, origin: int, cell: int, steps_left: int) -> int:
        """Returns the steps left after one more.

        A newly made contact with a Miner or the MegaBeast ends the Move.
        """
        contacts = self._raid.board.contacts
        for miner in self._miners:
            if miner in contacts[cell] and miner not in contacts[origin]:
                return 0
        beast = self._raid.beast
        if beast is not None and beast.touches(cell) and not beast.touches(origin):
            return 0
        return steps_left - 1

    def steps(self, cell: int, steps_left: int) -> list[tuple[int, int]]:
        """Lists the exits that have no token, or lead on to a cell with none in the steps left."""
        if steps_left == 0:
            return []
        return [
            step
            for step in self.exits(cell)
            if step[1] not in self.tokens
            or self.steps(step[1], self.steps_left_after(cell, step[1], steps_left))
        ]


def allowance(miner: Unit, move: int) -> int:
    """Returns the Segments of the Order's first Move (0) or second Move (1)."""
    if miner.blocked:
        return 0
    return min(miner.sheet.move[move], 1) if miner.slowed else miner.sheet.move[move]


def begin_move(raid: Raid, miner: Unit, move: int) -> None:
    raid.spent_order.steps_left = allowance(miner, move)
    raid.spent_order.has_stepped = False
    raid.schedule(Task(Step.MOVE, miner.seat, miner.id))


def list_steps(raid: Raid, task: Task) -> list[int]:
    miner, steps_left = raid.active, raid.spent_order.steps_left
    if steps_left == 0:
        return list(STOPS)
    movement = MovementMap(raid, miner)
    actions = [STEPS[direction] for direction, _ in movement.steps(miner.cell, steps_left)]
    if miner.cell not in movement.tokens:
        actions += STOPS
    return actions


def step_or_stop(raid: Raid, task: Task, choice: Choice) -> None:
    order, miner = raid.spent_order, raid.active
    miner.facing = choice.number
    if choice.verb == Verb.STOP:
        order.steps_left = 0
        order.rested = order.rested or not order.has_stepped
        raid.record(EventKind.STOP, miner, cell=miner.cell, value=miner.facing)
        if not raid.board.contacts[miner.cell].isdisjoint(raid.tokens()):
            raid.schedule(
                Task(Step.EXTRACT, miner.seat, miner.id), Task(Step.SEARCH, miner.seat, miner.id)
            )
        return
    origin = miner.cell
    miner.cell += CELL_STEPS[choice.number]
    order.path += (miner.cell,)
    order.has_stepped = True
    order.steps_left = MovementMap(raid, miner).steps_left_after(
        origin, miner.cell, order.steps_left
    )
    raid.record(EventKind.STEP, miner, origin=origin, cell=miner.cell, value=choice.number)
    raid.schedule(task)


def list_dodges(raid: Raid, task: Task) -> list[int]:
    miner = raid.unit(task.unit)
    beside = [cell for _, cell in MovementMap(raid, miner).steps(miner.cell, 1)]
    return with_every_facing(Verb.PLACE, [miner.cell, *beside])


def dodge(raid: Raid, task: Task, choice: Choice) -> None:
    miner = raid.unit(task.unit)
    raid.record(EventKind.DODGE, miner, origin=miner.cell, cell=choice.cell, value=choice.number)
    miner.cell, miner.facing = choice.cell, choice.number
