"""An alpha-beta search, with a chance node at each attack on or by a face-down enemy.

A value is the change in the evaluation from here on, for the side that is to move. Below the root
it plays only attacks, steps and plain swaps, and of the last two only those that look best.
"""

from random import Random
from time import process_time
from typing import Final

from mypy_extensions import i64

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import FANTASY
from botfray.games.tactigonium.grid import CLOSING_ROUNDS, COLUMNS, LAST_ROUND, SQUARES, depth_of
from botfray.games.tactigonium.master.board import (
    ALL_NEIGHBOURS,
    EMPTY,
    OURS,
    STRAIGHT_NEIGHBOURS,
    THEIRS,
    Move,
    bit,
    first_square,
)
from botfray.games.tactigonium.master.evaluation import Evaluation
from botfray.games.tactigonium.position import Position

INFINITY: Final = 10_000.0
EPSILON: Final = 1e-6
MOST_DEPTH: Final = 20
QUIESCENCE: Final = 3  # the plies past the depth in which attacks are still played
WIDTH: Final = 8  # the quiet moves that are searched at a node
FULL_DEPTH_MOVES: Final = 3  # the others must first do well in a shallower search
REDUCTION: Final = 2  # plies, for those moves and for the results of a gamble
RARE: Final = 0.04  # a result with less chance than this is not searched
UNLIKELY: Final = 0.15  # at the root, a result with less chance than this gets a ply less
# At the root, a share of what an action gains at once is added, or it could put that off for ever.
HASTE: Final = 0.1
NOISE: Final = 0.01
END_TURN_BONUS: Final = 0.05  # an action in full-army must gain this much to be worth its time

LISTING_COST: Final = 8  # listing quiet moves takes about as long as this many nodes
NODES_BETWEEN_CHECKS: Final = 128


class Candidate:
    """An action at the root."""

    def __init__(self, action: int, value: float, bonus: float) -> None:
        self.action = action
        self.value = value  # which orders the candidates
        self.bonus = bonus


class AlphaBeta:
    """The search for one decision. It stops at `most_nodes`, or at a `deadline` in CPU time."""

    def __init__(
        self,
        position: Position,
        seat: int,
        evaluation: Evaluation,
        most_nodes: int,
        deadline: float,
    ) -> None:
        self.nodes: i64 = 0
        self.depth = 0  # of the last search that was finished
        self._evaluation = evaluation
        self._board = evaluation.board
        self._most_nodes: i64 = most_nodes
        self._deadline = deadline
        self._next_check: i64 = 0
        self._is_stopped = False
        self._diagonals: i64 = 0  # a bit for each side that still has the Fantasy Leader
        for side, each in ((OURS, seat), (THEIRS, 1 - seat)):
            if position.leaders[each] == FANTASY and not position.leaders_used[each]:
                self._diagonals |= 1 << side
        # It looks no further than the next closing, by when the evaluation has written off what
        # is in those rows.
        closed = position.terrain.extent.closed
        last = CLOSING_ROUNDS[closed] if closed < len(CLOSING_ROUNDS) else LAST_ROUND
        self._horizon: i64 = 2 * (last - position.round) + 2 - seat
        self._open: i64 = _squares_from_depth(closed)
        self._open_at_last: i64 = _squares_from_depth(min(closed + 1, len(CLOSING_ROUNDS)))

    def best_action(self, legal: list[int], rng: Random) -> int:
        """Deepens the search until it is stopped, and returns the best action that it found."""
        candidates: list[Candidate] = []
        for action in legal:
            value = self._try(action, -QUIESCENCE, -INFINITY)
            bonus = HASTE * value + NOISE * rng.random()
            if actions.unpack(action)[0] == actions.END_TURN:
                bonus += END_TURN_BONUS
            candidates.append(Candidate(action, value + bonus, bonus))
        candidates.sort(key=_worst_last)
        for depth in range(1, min(MOST_DEPTH, int(self._horizon)) + 1):
            self._search_root(candidates, depth)
            if self._is_stopped:
                break
            self.depth = depth
        return candidates[0].action

    def _search_root(self, candidates: list[Candidate], depth: int) -> None:
        """Moves the best candidate to the front. One that is stopped midway still counts."""
        alpha, best = -INFINITY, 0
        for index, each in enumerate(candidates[: 24 if depth <= 3 else 12]):
            value = self._try(each.action, depth, alpha - each.bonus) + each.bonus
            if self._is_stopped:
                break
            if depth == 1:
                each.value = value
            if value > alpha:
                alpha, best = value, index
        candidates[best].value = INFINITY * depth
        candidates.sort(key=_worst_last)

    def _try(self, action: int, depth: int, alpha: float) -> float:
        """Returns the value of any of our actions. It is exact only above `alpha`."""
        kind, first, target = actions.unpack(action)
        if kind in actions.ATTACKS:
            return self._attack(OURS, first, target, depth, 0, alpha, INFINITY)
        board, evaluation = self._board, self._evaluation
        origin = target if kind == actions.REVIVE else first
        piece, other = board.pieces[origin], board.pieces[target]
        gain = -evaluation.leader_worth if kind == actions.DASH else 0.0
        if kind == actions.REVIVE:
            gain += board.replace(target, evaluation.face_up(OURS, first))
        elif kind == actions.REVEAL_GENERAL:
            gain += board.replace(origin, evaluation.face_up(OURS, piece.number))
        elif kind in actions.MOVES or kind in actions.SWAPS:
            shows = piece.is_face_down and kind in (actions.MANEUVER, actions.SENTRY_SWAP)
            moved = evaluation.face_up(OURS, piece.number) if shows else piece
            gain += board.replace(origin, other) + board.replace(target, moved)
        value = gain - self._search(THEIRS, depth - 1, 1, -INFINITY, gain - alpha)
        board.put(target, other)
        board.put(origin, piece)
        return value

    def _search(self, side: i64, depth: i64, ply: i64, alpha: float, beta: float) -> float:
        if ply >= self._horizon or depth <= -QUIESCENCE or self._must_stop():
            return 0.0
        best = 0.0 if depth <= 0 else -INFINITY
        if best >= beta:
            return best
        open_squares = self._open_at_last if ply >= self._horizon - 2 else self._open
        best = self._best_attack(side, depth, ply, open_squares, best, alpha, beta)
        if depth <= 0 or best >= beta:
            return best
        self.nodes += LISTING_COST
        board = self._board
        floor = max(alpha, best)
        # On the last ply, the answer to a move can only lower its gain.
        moves = board.quiet_moves(side, open_squares, floor if depth == 1 else -INFINITY)
        if depth == 1 and alpha > -INFINITY / 2:
            # Unlisted moves may come up to alpha. Rounding must not make that look like more.
            best = max(best, alpha - EPSILON)
        elif not moves and (depth > 1 or best == -INFINITY):
            return max(best, 0.0)  # it has to pass
        tried: i64 = 0
        while moves and tried < WIDTH and best < beta:
            move = _take_best(moves)
            gain, floor = move.gain, max(alpha, best)
            if depth == 1 and gain <= floor:
                break
            piece, other = board.pieces[move.origin], board.pieces[move.target]
            board.put(move.origin, other)
            board.put(move.target, piece)
            value, limit = INFINITY, gain - floor
            if depth > REDUCTION and tried >= FULL_DEPTH_MOVES:
                shallow = depth - 1 - REDUCTION
                value = gain - self._search(1 - side, shallow, ply + 1, limit - EPSILON, limit)
            if value > floor:
                value = gain - self._search(1 - side, depth - 1, ply + 1, gain - beta, limit)
            board.put(move.origin, piece)
            board.put(move.target, other)
            best = max(best, value)
            tried += 1
        return best

    def _best_attack(
        self,
        side: i64,
        depth: i64,
        ply: i64,
        open_squares: i64,
        best: float,
        alpha: float,
        beta: float,
    ) -> float:
        """Returns the value of the side's best promising attack, or `best` if that is more."""
        board = self._board
        reaches = ALL_NEIGHBOURS if self._diagonals & bit(side) else STRAIGHT_NEIGHBOURS
        least = -0.5 if depth > 0 and side == OURS else 0.05
        attackers, enemies = board.squares_of(side), board.squares_of(1 - side)
        while attackers:
            origin = first_square(attackers)
            attackers &= attackers - 1
            targets: i64 = reaches[origin]
            targets &= enemies
            while targets:
                target = first_square(targets)
                targets &= targets - 1
                appetite = board.pieces[origin].appetites[board.pieces[target].index]
                needed = self._evaluation.leader_worth if _is_diagonal(origin, target) else least
                can_enter = (
                    open_squares & bit(target) != 0 or origin // COLUMNS == target // COLUMNS
                )
                if appetite > needed and can_enter:
                    self.nodes += 1
                    value = self._attack(side, origin, target, depth, ply, max(alpha, best), beta)
                    best = max(best, value)
                    if best >= beta:
                        return best
        return best

    def _attack(
        self, side: i64, origin: i64, target: i64, depth: i64, ply: i64, alpha: float, beta: float
    ) -> float:
        """Returns the expected value of an attack."""
        board, diagonals = self._board, self._diagonals
        attacker, defender = board.pieces[origin], board.pieces[target]
        results = self._evaluation.results(attacker, defender)
        sign, cost = 1.0 if side == OURS else -1.0, 0.0
        if _is_diagonal(origin, target):
            self._diagonals &= ~bit(side)
            cost = self._evaluation.leader_worth
        # No window applies to one result among several, so those are searched less deeply.
        rest = depth - 2 if depth <= 0 else depth - 1 - (REDUCTION if ply else 0)
        removal = board.replace(origin, EMPTY) + board.replace(target, EMPTY)
        total = 0.0
        for result in results:
            change = board.replace(origin, result.at_origin) + board.replace(
                target, result.at_target
            )
            value = sign * (removal + change + result.bonus) - cost
            if result.chance > 0.99 and not result.ends_match:
                value -= self._search(1 - side, depth - 1, ply + 1, value - beta, value - alpha)
            elif result.chance > RARE and not result.ends_match:
                plies = rest - 1 if ply == 0 and result.chance < UNLIKELY else rest
                if depth > 0 and plies < 0:
                    plies = 0
                value -= self._search(1 - side, plies, ply + 1, -INFINITY, INFINITY)
            total += result.chance * value
            board.put(origin, EMPTY)
            board.put(target, EMPTY)
        board.put(origin, attacker)
        board.put(target, defender)
        self._diagonals = diagonals
        return total

    def _must_stop(self) -> bool:
        """Counts a node, and says whether the budget is spent."""
        self.nodes += 1
        if self.nodes >= self._next_check and not self._is_stopped:
            self._next_check = self.nodes + NODES_BETWEEN_CHECKS
            self._is_stopped = self.nodes > self._most_nodes or process_time() > self._deadline
        return self._is_stopped


def _worst_last(candidate: Candidate) -> float:
    return -candidate.value


def _take_best(moves: list[Move]) -> Move:
    """Removes and returns the move with the most gain. Few are taken, so a sort would be slower."""
    best: i64 = 0
    most = -INFINITY
    for index in range(i64(len(moves))):
        if moves[index].gain > most:
            best, most = index, moves[index].gain
    move = moves[best]
    moves[best] = moves[-1]
    moves.pop()
    return move


def _is_diagonal(origin: i64, target: i64) -> bool:
    straight: i64 = STRAIGHT_NEIGHBOURS[origin]
    return straight & bit(target) == 0


def _squares_from_depth(depth: int) -> int:
    return sum([1 << square for square in range(SQUARES) if depth_of(square) >= depth])
