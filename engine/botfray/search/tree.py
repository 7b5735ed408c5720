"""Information-set Monte Carlo tree search, shaped for a small budget.

A node stands for the moves that led to it, whatever the hidden cards and dice, and each playout
runs in one sampled world (Cowling, Powley and Whitehouse, 2012). At the root, rival moves are
tried in the same worlds, so that luck cancels, and the worse half is dropped after each round.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from botfray.results import share_of_points
from botfray.rules.state import State
from botfray.search.guide import Guide, Idea, Move


@dataclass
class Record:
    """How one seat's move has done at one node."""

    offers: int = 0  # it may not be on the shortlist in every world
    visits: int = 0
    total: float = 0.0


class Node:
    """The statistics of one position in the tree.

    They are kept by seat, so seats that are due together choose apart, and none can answer
    another's secret pick.
    """

    def __init__(self) -> None:
        self.visits = 0
        self.records: dict[tuple[int, Move], Record] = defaultdict(Record)  # by seat and move
        self.shortlists: dict[int, list[Idea]] = {}  # by seat
        self.children: dict[tuple[Move, ...], Node] = defaultdict(Node)


class Search:
    """The search for one decision of one seat.

    `sample` returns a state that the seat could be in.
    """

    def __init__(self, guide: Guide, seat: int, sample: Callable[[], State], rng: Random) -> None:
        self.playouts = 0
        self._guide = guide
        self._seat = seat
        self._sample = sample
        self._rng = rng
        self._root = Node()

    def best_move(self, playouts: int, has_time: Callable[[], bool]) -> Move:
        """Returns the move that does best in the playouts, or the best hunch if there are none."""
        world = self._sample()
        rivals = self._guide.shortlist(world, self._seat, self._rng)
        rounds = math.ceil(math.log2(len(rivals)))
        for _ in range(rounds if playouts else 0):
            for _ in range(max(1, playouts // (rounds * len(rivals)))):
                if not has_time():
                    break
                world, luck = self._sample(), self._rng.getrandbits(64)
                for idea in rivals:
                    self._play_out(world.clone(), idea.move, Random(luck))
            rivals.sort(key=lambda idea: -self._promise(self._root, self._seat, idea))
            rivals = rivals[: math.ceil(len(rivals) / 2)]
        return rivals[0].move

    def _play_out(self, state: State, first: Move, rng: Random) -> None:
        self.playouts += 1
        end = _turns_begun(state) + self._guide.horizon
        node, path = self._root, []
        while state.outcome is None and _turns_begun(state) < end:
            moves = {
                seat: first
                if node is self._root and seat == self._seat
                else self._select(node, state, seat, rng)
                for seat in state.to_act()
            }
            for seat, move in moves.items():
                path.append((seat, node.records[seat, move]))
                _carry_out(state, seat, move)
            node.visits += 1
            node = node.children[tuple(moves.values())]
        results = self._results(state)
        for seat, record in path:
            record.visits += 1
            record.total += results[state.setup.sides[seat]]

    def _select(self, node: Node, state: State, seat: int, rng: Random) -> Move:
        """Picks a seat's move by its upper confidence bound, among more ideas as visits add up."""
        if self._guide.has_secrets or seat not in node.shortlists:
            node.shortlists[seat] = self._guide.shortlist(state, seat, rng)
        ideas = node.shortlists[seat][: 1 + math.isqrt(node.visits)]
        for idea in ideas:
            node.records[seat, idea.move].offers += 1

        def upper_bound(idea: Idea) -> float:
            record = node.records[seat, idea.move]
            if not record.visits:
                return math.inf
            exploration = math.sqrt(math.log(record.offers) / record.visits)
            return self._promise(node, seat, idea) + self._guide.curiosity * exploration

        return max(ideas, key=upper_bound).move

    def _promise(self, node: Node, seat: int, idea: Idea) -> float:
        """Returns a move's mean result, with a pull towards its hunch that fades with playouts."""
        record = node.records[seat, idea.move]
        return (record.total + self._guide.trust * idea.hunch) / max(1, record.visits)

    def _results(self, state: State) -> list[float]:
        """Returns each side's lead over the best of the others, with a bonus for a win."""
        worths, sides = self._guide.worths(state), state.setup.sides
        leads = [own - max(worths[:side] + worths[side + 1 :]) for side, own in enumerate(worths)]
        if state.outcome is not None:
            for side in range(len(leads)):
                share = share_of_points(state.outcome.ranks, sides, sides.index(side))
                leads[side] += self._guide.victory * (2 * share - 1)
        return leads


def _turns_begun(state: State) -> int:
    return sum(map(state.turns, range(state.setup.seats)))


def _carry_out(state: State, seat: int, move: Move) -> None:
    """Applies a move's actions, and stops at the first that is not legal in this state."""
    for action in move:
        if action not in state.legal_actions(seat):
            return
        state.apply(seat, action)
