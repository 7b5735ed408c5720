"""The bot that runs the search: it sets up, watches the enemy's cards and keeps to its clock."""

import json
import math
import time
from functools import cache
from pathlib import Path
from random import Random

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import FANTASY, GENERAL
from botfray.games.tactigonium.greedy import set_up
from botfray.games.tactigonium.grid import COLUMNS, LAST_ROUND
from botfray.games.tactigonium.master.alpha_beta import AlphaBeta
from botfray.games.tactigonium.master.beliefs import beliefs
from botfray.games.tactigonium.master.clues import Clues
from botfray.games.tactigonium.master.evaluation import Evaluation
from botfray.games.tactigonium.position import LEADER, PLACEMENT, Position
from botfray.games.tactigonium.sampling import position_from
from botfray.games.tactigonium.state import FULL_ARMY
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.budget import RESERVE, seconds_for_turn

WEIGHTS = Path(__file__).with_name("weights.json")

# The strongest army. A card is placed further forward the higher it ranks, give or take the noise.
ARMY = (GENERAL, 9, 9, 8, 8, 7, 7, 6, 6, 5, 5, 4, 4, 3, 3)
RANKS = {GENERAL: 7.8, 9: 8.1}  # any other card ranks by its number
PLACEMENT_NOISE = 1.6

DECISIONS_IN_FULL_TURN = 5  # about, in full-army
NO_NODE_LIMIT = 2**60
END_TURN = actions.pack(actions.END_TURN)


@cache
def trained_weights() -> list[list[float]]:
    weights: list[list[float]] = json.loads(WEIGHTS.read_text())
    return weights


class TactigoniumMaster(Bot):
    """Searches for as long as its clock allows.

    With `nodes`, it searches that many for each decision whatever the clock, so its play repeats.
    """

    def __init__(self, *, nodes: int | None = None) -> None:
        self._nodes = nodes
        self._weights = trained_weights()

    def start(self, match: Match) -> None:
        self._army = plan_army(match.rng)
        self._is_full_army = match.variant == FULL_ARMY
        self.clues = Clues(match.seat)

    def act(self, turn: Turn) -> int:
        began = time.process_time()
        position = position_from(turn.observation)
        self.clues.follow(turn.events, position)
        if position.phase == LEADER:
            return actions.pack(actions.CHOOSE_LEADER, FANTASY)
        if position.phase == PLACEMENT:
            return set_up(turn, self._army)
        legal = self._distinct(turn.legal_actions, position)
        if len(legal) == 1:
            return legal[0]
        if self._nodes is not None:
            return self._search(turn, position, legal, self._nodes, math.inf)
        if turn.time_left < 2 * RESERVE and END_TURN in legal:
            return END_TURN
        if turn.time_left < RESERVE / 4:
            # Even the evaluation takes too long now. Attacks are the actions that can lose at once.
            return min(legal, key=lambda action: actions.unpack(action)[0] in actions.ATTACKS)
        seconds = seconds_for_turn(turn, LAST_ROUND + 1 - position.round)
        if self._is_full_army:
            seconds /= DECISIONS_IN_FULL_TURN
        return self._search(turn, position, legal, NO_NODE_LIMIT, began + seconds)

    def _search(
        self, turn: Turn, position: Position, legal: list[int], nodes: int, deadline: float
    ) -> int:
        chances = beliefs(position, 1 - turn.seat, self.clues, self._weights)
        evaluation = Evaluation(position, turn.seat, chances)
        search = AlphaBeta(position, turn.seat, evaluation, nodes, deadline)
        action = search.best_action(legal, turn.rng)
        turn.note(f"Depth {search.depth}, {search.nodes} nodes")
        return action

    def _distinct(self, legal: list[int], position: Position) -> list[int]:
        """Returns the actions, with one of the two ways to make each swap.

        In full-army the weaker card acts, so that the stronger can still attack. In classic that
        would only tell the enemy which is which.
        """

        def order(square: int) -> tuple[int, int]:
            card = position.squares[square]
            return (card.number if card and self._is_full_army else 0, square)

        def is_repeat(action: int) -> bool:
            kind, origin, target = actions.unpack(action)
            if kind != actions.SWAP or order(origin) < order(target):
                return False
            return actions.pack(kind, target, origin) in legal

        return [action for action in legal if not is_repeat(action)]


def plan_army(rng: Random) -> list[int]:
    """Returns the army in order of placement. Strong cards tend to be in front, in any column."""

    def noisy_rank(number: int) -> float:
        return rng.gauss(RANKS.get(number, number), PLACEMENT_NOISE)

    ranked = sorted(ARMY, key=noisy_rank)
    rows = [ranked[start : start + COLUMNS] for start in range(0, len(ranked), COLUMNS)]
    return [number for row in rows for number in rng.sample(row, COLUMNS)]
