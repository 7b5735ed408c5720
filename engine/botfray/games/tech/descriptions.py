"""A legal action, in words and as a message."""

from typing import Any, Final

from botfray.games.tech import actions
from botfray.games.tech.grid import NOWHERE
from botfray.games.tech.position import Position
from botfray.games.tech.units import NO_UNIT, name_units
from botfray.v1.tech_pb2 import TechAction

_Message: Final[Any] = TechAction  # its enum fields take the rules' plain ints

_WORDING: Final = {
    actions.PICK: "Secretly pick {target} for {units}",
    actions.RELOCATE: "Relocate {units} to {target}",
    actions.DEPLOY: "Deploy {units} on {target}",
    actions.MOVE: "Move {units} from {origin} to {target}",
    actions.CAPTURE: "Capture on {target} with {units} from {origin}",
    actions.STACK: "Stack {units} from {origin} on {target}",
    actions.KILL: "Kill on {target} with the Archer on {origin}",
    actions.PASS: "Pass",
}


def action_message(action: int) -> Any:
    kind, what, origin, target = actions.unpack(action)
    places = kind in actions.PLACEMENTS
    return _Message(
        kind=kind,
        unit=what if places else NO_UNIT,
        count=0 if places else what,
        origin=NOWHERE if places or kind == actions.PASS else origin,
        target=NOWHERE if kind == actions.PASS else target,
    )


def describe(position: Position, action: int) -> str:
    kind, what, origin, target = actions.unpack(action)
    mover = None if kind in actions.PLACEMENTS else position.board[origin]
    units = name_units(mover.unit, what) if mover else name_units(what)
    names = position.terms.grid.names
    return _WORDING[kind].format(units=units, origin=names[origin], target=names[target])
