"""The bot that runs the search: it sets the budget, watches the clock and plays out long moves."""

import time

from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.guide import Guide
from botfray.search.tree import Search

# The seconds that are never spent on searching. They pay for the messages and for the guide.
RESERVE = 0.5
SHARE_OF_CLOCK = 0.05  # of the rest, for one decision


class SearchBot(Bot):
    """Plays by tree search. A subclass sets `guide` for its game.

    Its budget is a count of playouts, so its play repeats unless its clock runs low. `effort`
    multiplies that count. The house bots, at 1, are meant to be cheap to host.
    """

    guide: Guide

    def __init__(self, effort: float = 1.0) -> None:
        self._playouts = round(effort * self.guide.playouts)
        self._plan: list[int] = []

    def start(self, match: Match) -> None:
        self._plan = []

    def act(self, turn: Turn) -> int:
        if not (self._plan and self._plan[0] in turn.legal_actions):
            self._plan = self._think(turn)
        return self._plan.pop(0)

    def _think(self, turn: Turn) -> list[int]:
        if len(turn.legal_actions) == 1:
            return turn.legal_actions.copy()
        deadline = time.process_time() + SHARE_OF_CLOCK * (turn.time_left - RESERVE)
        search = Search(self.guide, turn.seat, turn.sample_state, turn.rng)
        move = search.best_move(self._playouts, lambda: time.process_time() < deadline)
        if search.playouts:
            turn.note(f"{search.playouts} playouts")
        return list(move)
