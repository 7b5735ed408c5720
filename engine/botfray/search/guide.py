"""What the search must be told about a game."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from random import Random
from typing import Any, ClassVar, NamedTuple

Move = tuple[int, ...]  # actions that belong together, such as the steps of one route


class Idea(NamedTuple):
    """A candidate move, with a quick estimate of its value."""

    hunch: float  # how good it looks without searching
    move: Move


class Guide(ABC):
    """A game's part of the search: it proposes moves, evaluates states and sets the parameters.

    Hunches, worths and the parameters below are all in one unit, such as the game's points.
    """

    playouts: ClassVar[int] = 16  # for one decision
    horizon: ClassVar[int] = 3  # game turns that a playout lasts, over all seats
    width: ClassVar[int] = 4  # the most ideas that are searched at one node
    margin: ClassVar[float] = math.inf  # ideas this far behind the best are dropped
    trust: ClassVar[float] = 0.5  # the number of playouts that a hunch counts for
    curiosity: ClassVar[float] = 2.0  # about how far the results of playouts spread
    victory: ClassVar[float] = 10.0  # added for a win, and taken off for a loss
    has_secrets: ClassVar[bool] = True  # or dice: the same moves may lead to different states

    @abstractmethod
    def ideas(self, state: Any, seat: int, rng: Random) -> Iterable[Idea]:
        """Returns at least one candidate move, in any order, using only what `seat` can see."""

    @abstractmethod
    def worths(self, state: Any) -> list[float]:
        """Returns how well each side stands in this state."""

    def shortlist(self, state: Any, seat: int, rng: Random) -> list[Idea]:
        """Returns the ideas worth searching, best first, with each hunch relative to the best."""
        ideas = sorted(self.ideas(state, seat, rng), reverse=True)[: self.width]
        best = ideas[0].hunch
        return [Idea(hunch - best, move) for hunch, move in ideas if hunch >= best - self.margin]
