"""The class that a bot extends."""

from abc import ABC, abstractmethod
from typing import Final

from botfray.rules.outcome import Outcome
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn

# Return this from `act` to give up the match. Not -1, which a bug could return by accident.
RESIGN: Final = -(2**31)


class Bot(ABC):
    """A bot, of which only `act` is required.

    Load weights and tables in `__init__`, where the time counts as start-up and not against the
    clock.
    """

    def start(self, match: Match) -> None:  # noqa: B027
        """Called as a match begins. One bot may play several in a row, so reset its memory here."""

    @abstractmethod
    def act(self, turn: Turn) -> int:
        """Returns one of `turn.legal_actions`, or `RESIGN`."""

    def end(self, outcome: Outcome) -> None:  # noqa: B027
        """Called when the match is over. The process then has one second left to tidy up."""
