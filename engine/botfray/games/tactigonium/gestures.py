"""Turns a person's legal actions into clicks on the board."""

from collections.abc import Iterator
from typing import Final

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import FANTASY, LEADER_NAMES, STEAMPUNK, title
from botfray.games.tactigonium.grid import SQUARE_NAMES
from botfray.games.tactigonium.position import LEADER, PLACEMENT
from botfray.sdk.choices import Choice, button
from botfray.sdk.turn import Turn

_POWERS: Final = {FANTASY: "Once, attack diagonally", STEAMPUNK: "Once, take two steps"}
_LABELS: Final = {
    actions.MOVE: "Move",
    actions.DASH: "Use the Leader",
    actions.SWAP: "Swap",
    actions.MANEUVER: "Maneuver",
    actions.SENTRY_SWAP: "Sentry swap",
    actions.ATTACK: "Attack",
    actions.DIAGONAL_ATTACK: "Use the Leader",
}


def is_setting_up(turn: Turn) -> bool:
    return turn.observation.phase in (LEADER, PLACEMENT)


def choices(turn: Turn) -> Iterator[Choice]:
    # In order of kind, so that a plain swap comes before one that shows what the card is.
    for action in sorted(turn.legal_actions):
        kind, first, target = actions.unpack(action)
        played, text = (action,), turn.describe(action)
        if kind == actions.CHOOSE_LEADER:
            leader = button(f"{LEADER_NAMES[first]} Leader", _POWERS[first])
            yield Choice(played, text, (leader,), is_instant=True)
        elif kind == actions.PLACE:
            # The rules fix the order of the squares, so only the card is left to pick.
            yield Choice(played, text, (_card(first),), is_instant=True)
        elif kind == actions.REVIVE:
            yield Choice(played, text, (_card(first), SQUARE_NAMES[target]))
        elif kind == actions.REVEAL_GENERAL:
            yield Choice(played, text, (SQUARE_NAMES[first], button("Reveal the General")))
        elif kind in _LABELS:
            squares = (SQUARE_NAMES[first], SQUARE_NAMES[target])
            yield Choice(played, text, squares, _LABELS[kind], route=squares)
        else:
            yield Choice(played, text)


def _card(number: int) -> str:
    return button(str(number), title(number).partition(" ")[0].capitalize())
