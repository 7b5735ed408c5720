"""What the search must be told about a game."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from random import Random
from typing import Any, ClassVar, NamedTuple

Move = tuple[int, ...]  # actions that belong together, such as the steps of one route


class Idea(NamedTuple):
    hunch: float  # how good it looks without searching
    move: Move


class Guide(ABC):
    """Hunches, worths and the figures below are all in one unit, such as the game's points."""

    playouts: ClassVar[int] = 16  # for one decision
    horizon: ClassVar[int] = 3  # game turns that a playout lasts, over all seats
    width: ClassVar[int] = 4  # ideas that are looked into
    margin: ClassVar[float] = math.inf  # an idea that looks this much worse than the best is not
    trust: ClassVar[float] = 0.5  # the number of playouts that a hunch counts for
    curiosity: ClassVar[float] = 2.0  # about how far the results of playouts spread
    victory: ClassVar[float] = 10.0  # added for a win, and taken off for a loss
    has_secrets: ClassVar[bool] = True  # or dice. If not, the same moves lead to the same state

    @abstractmethod
    def ideas(self, state: Any, seat: int, rng: Random) -> Iterable[Idea]:
        """At least one, in any order. They must rest only on what that seat can see."""

    @abstractmethod
    def worths(self, state: Any) -> list[float]:
        """By side: how well it stands."""

    def shortlist(self, state: Any, seat: int, rng: Random) -> list[Idea]:
        """Best first, with each hunch as its distance from the best."""
        ideas = sorted(self.ideas(state, seat, rng), reverse=True)[: self.width]
        best = ideas[0].hunch
        return [Idea(hunch - best, move) for hunch, move in ideas if hunch >= best - self.margin]
