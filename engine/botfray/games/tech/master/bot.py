"""The bot that runs the search, and keeps it to the clock."""

import json
import math
import time
from functools import cache
from pathlib import Path

from botfray.games.tech.config import MatchConfig
from botfray.games.tech.master.bitboards import Geometry
from botfray.games.tech.master.mcts import TreeSearch
from botfray.games.tech.master.model import model_of
from botfray.games.tech.master.policy import Policy
from botfray.games.tech.observation import position_from
from botfray.rules.setup import Setup
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.budget import seconds_for_turn

WEIGHTS = Path(__file__).with_name("weights.json")

TURNS_IN_ROUND = 2  # the picks, and the action or the bonus action that replaces them
MOST_PLAYOUTS = 200_000  # which bounds the tree's memory


@cache
def trained_weights() -> dict[str, list[list[list[float]]]]:
    """Returns the policy's weights by variant. Those of one play the other badly."""
    weights: dict[str, list[list[list[float]]]] = json.loads(WEIGHTS.read_text())
    return weights


def geometry_of(setup: Setup) -> Geometry:
    assert setup.pack is not None
    pack = setup.pack.data
    return Geometry(getattr(pack.board_size, setup.variant), pack.archer_range)


class TechMaster(Bot):
    """Searches for as long as its clock allows.

    With `playouts`, it makes that many for each decision whatever the clock, so its play repeats.
    """

    def __init__(self, *, playouts: int | None = None) -> None:
        self._playouts = playouts
        self._weights = trained_weights()

    def start(self, match: Match) -> None:
        self._config = MatchConfig(match.setup)
        self._geometry = geometry_of(match.setup)
        self._policy = Policy(self._weights[match.variant], self._config, match.rng.getrandbits(32))

    def act(self, turn: Turn) -> int:
        began = time.process_time()
        position = position_from(self._config, turn.observation)
        if self._playouts is None:
            turns_left = TURNS_IN_ROUND * (self._config.rounds + 1 - position.round)
            playouts, deadline = MOST_PLAYOUTS, began + seconds_for_turn(turn, turns_left)
        else:
            playouts, deadline = self._playouts, math.inf
        search = TreeSearch(model_of(position, self._geometry), self._policy)
        action = search.best_action(turn.seat, playouts, deadline, turn.rng)
        turn.note(f"{search.playouts} playouts")
        return action
