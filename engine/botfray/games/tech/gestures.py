"""Turns a person's legal actions into clicks on the board."""

from collections.abc import Iterator
from typing import Final

from botfray.games.tech import actions
from botfray.games.tech.config import MatchConfig
from botfray.games.tech.units import ARCHER, SHIELD, SWORDSMAN, UNIT_NAMES
from botfray.sdk.choices import Choice, button
from botfray.sdk.turn import Turn

_BEATS: Final = {SWORDSMAN: SHIELD, SHIELD: ARCHER, ARCHER: SWORDSMAN}


def is_setting_up(turn: Turn) -> bool:
    """Returns False, since a match begins with an empty board."""
    return False


def choices(turn: Turn) -> Iterator[Choice]:
    names = MatchConfig(turn.match.setup).grid.names
    for action in sorted(turn.legal_actions, key=_whole_stacks_first):
        kind, what, origin, target = actions.unpack(action)
        played, text = (action,), turn.describe(action)
        if kind == actions.PICK:
            unit = button(UNIT_NAMES[what], f"beats {UNIT_NAMES[_BEATS[what]]}")
            yield Choice(played, text, (unit, names[target]))
        elif kind == actions.DEPLOY:
            yield Choice(played, text, (button(UNIT_NAMES[what], "deploy"), names[target]))
        elif kind == actions.RELOCATE:
            yield Choice(played, text, (names[target],))
        elif kind == actions.PASS:
            yield Choice(played, text)
        else:
            squares = (names[origin], names[target])
            yield Choice(played, text, squares, f"{what} of the stack", route=squares)


def _whole_stacks_first(action: int) -> int:
    kind, what, _, _ = actions.unpack(action)
    return what if kind in actions.PLACEMENTS else -what
