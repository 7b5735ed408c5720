"""Encodes actions as ints, and describes them in words and as messages.

The encoding is decimal, so that it can be read: 420712 is a MOVE of 2 units from square 7 to 12.
"""

from typing import Any, Final

from botfray.games.tech.config import NOWHERE
from botfray.games.tech.position import Position
from botfray.games.tech.units import NO_UNIT, name_units
from botfray.v1.tech_pb2 import TechAction

# The values of TechAction.Kind.
PICK: Final = 1
RELOCATE: Final = 2
DEPLOY: Final = 3
MOVE: Final = 4
CAPTURE: Final = 5
STACK: Final = 6
KILL: Final = 7
PASS: Final = 8

PLACEMENTS: Final = (PICK, RELOCATE, DEPLOY)

_Message: Final[Any] = TechAction  # its enum fields take the rules' plain ints

_WORDING: Final = {
    PICK: "Secretly pick {target} for {units}",
    RELOCATE: "Relocate {units} to {target}",
    DEPLOY: "Deploy {units} on {target}",
    MOVE: "Move {units} from {origin} to {target}",
    CAPTURE: "Capture on {target} with {units} from {origin}",
    STACK: "Stack {units} from {origin} on {target}",
    KILL: "Kill on {target} with the Archer on {origin}",
    PASS: "Pass",
}


def pack(kind: int, what: int = 0, origin: int = 0, target: int = 0) -> int:
    """Encodes an action. `what` is the unit that is placed, or the number of units that move."""
    return kind * 100_000 + what * 10_000 + origin * 100 + target


def unpack(action: int) -> tuple[int, int, int, int]:
    """Returns an action's kind, `what`, origin and target, as `pack` takes them."""
    return action // 100_000, action // 10_000 % 10, action // 100 % 100, action % 100


def action_message(action: int) -> Any:
    kind, what, origin, target = unpack(action)
    places = kind in PLACEMENTS
    return _Message(
        kind=kind,
        unit=what if places else NO_UNIT,
        count=0 if places else what,
        origin=NOWHERE if places or kind == PASS else origin,
        target=NOWHERE if kind == PASS else target,
    )


def describe(position: Position, action: int) -> str:
    kind, what, origin, target = unpack(action)
    mover = None if kind in PLACEMENTS else position.board[origin]
    units = name_units(mover.unit, what) if mover else name_units(what)
    names = position.config.grid.names
    return _WORDING[kind].format(units=units, origin=names[origin], target=names[target])
