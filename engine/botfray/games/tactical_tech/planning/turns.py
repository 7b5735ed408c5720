"""A beam search over a whole turn, which is repeated with a wider beam while there is time."""

from collections.abc import Callable
from typing import Final

from botfray.games.tactical_tech.board import NOWHERE
from botfray.games.tactical_tech.cards import NO_CARDS
from botfray.games.tactical_tech.planning.evaluator import VICTORY, Evaluator, Verdict
from botfray.games.tactical_tech.planning.moves import Move, MoveLister
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE, Position

_WIDEST: Final = 64
_REPLY_SHARE: Final = 0.5  # of a turn's worth, which is judged after the opponent's best reply
_MARGIN: Final = 2.5  # cards. A turn that is further behind the best is not checked for replies.


class OutOfTimeError(Exception):
    pass


class Line:
    """The moves of a turn so far, and how the position after them is judged."""

    def __init__(self, move: Move, verdict: Verdict) -> None:
        self.move = move
        self.worth = verdict.worth
        self.hope = verdict.worth + verdict.promise


class TurnSearch:
    """Plans the rest of the current phase, which must have no active Unit and nothing to place.

    `may_go_on` is asked before each position is judged.
    """

    def __init__(
        self,
        position: Position,
        round_limit: int,
        may_go_on: Callable[[], bool],
        *,
        free_placement: bool,
    ) -> None:
        self._position = position
        self._round_limit = round_limit
        self._may_go_on = may_go_on
        self._free_placement = free_placement
        self._evaluator = Evaluator(position, round_limit)
        self._verdicts: dict[int, Verdict] = {}
        self._replies: dict[int, float] = {}
        self.width = 0  # of the widest beam that was finished

    def best_move(self, may_widen: Callable[[], bool]) -> Move | None:
        """Returns the actions to play before ending the phase, or None if it had no time at all.

        Once the narrowest beam has an answer, `may_widen` is asked in place of `may_go_on`.
        """
        best: Move | None = None
        width, judged = 1, -1
        try:
            # A wider beam that finds no new position has seen them all.
            while width <= _WIDEST and judged < len(self._verdicts):
                judged = len(self._verdicts)
                best, self.width = self._search(width), width
                width, self._may_go_on = 2 * width, may_widen
        except OutOfTimeError:
            pass
        return best

    def _search(self, width: int) -> Move:
        lines = self._beam(self._position, width)
        if self._position.phase == PURCHASE or lines[0].worth == VICTORY:
            return lines[0].move
        # Only the Activation phase is returned, but it is chosen for the purchases that it allows.
        turns = [self._beam(_at_purchases(line.move.position), 1 + width // 4)[0] for line in lines]
        worths = [turn.worth for turn in turns]
        if width > 1 and len(self._position.sides) == 2:
            least = max(worths) - _MARGIN
            worths = [
                self._after_reply(turn) if turn.worth >= least else -VICTORY for turn in turns
            ]
        return lines[worths.index(max(worths))].move

    def _beam(self, position: Position, width: int) -> list[Line]:
        """Returns the best ways to play the phase, the best first."""
        beam = [self._line(Move(position, ()), _key(position))]
        lines, seen = beam.copy(), {_key(position)}
        while beam:
            found: list[Line] = []
            for line in beam:
                if line.worth == VICTORY:
                    return [line]
                for move in self._moves(line, width):
                    key = _key(move.position)
                    if key not in seen:
                        seen.add(key)
                        found.append(self._line(move, key))
            lines += found
            beam = sorted(found, key=_hope_of, reverse=True)[:width]
        return sorted(lines, key=_worth_of, reverse=True)[: 2 * width]

    def _moves(self, line: Line, width: int) -> list[Move]:
        lister = MoveLister(self._evaluator, line.move, 1 + 2 * width)
        if line.move.position.phase == ACTIVATION:
            return lister.activations()
        return lister.purchases(free_placement=self._free_placement)

    def _line(self, move: Move, key: int) -> Line:
        verdict = self._verdicts.get(key)
        if verdict is None:
            if not self._may_go_on():
                raise OutOfTimeError
            verdict = self._verdicts[key] = self._evaluator.judge(move.position)
        return Line(move, verdict)

    def _after_reply(self, turn: Line) -> float:
        """Returns a turn's worth, allowing for the opponent's best Activation phase in a duel."""
        key = _key(turn.move.position)
        if key not in self._replies:
            position = turn.move.position.clone()
            own = position.factions[position.seat]
            cards = self._evaluator.values.hand(own, own.hand, has_mineral=True)
            position.round += position.seat
            if position.round > self._round_limit:
                return turn.worth
            position.seat, position.phase, position.spent = (
                1 - position.seat,
                ACTIVATION,
                frozenset(),
            )
            rival = position.factions[position.seat]
            position.activations_left = rival.activations()
            rival.hand = own.hand = NO_CARDS
            reply = TurnSearch(position, self._round_limit, self._may_go_on, free_placement=True)
            # The opponent could still buy its way out of a threat to its Command.
            self._replies[key] = min(cards - reply._beam(position, 1)[0].worth, turn.worth + 10)
        return turn.worth + _REPLY_SHARE * (self._replies[key] - turn.worth)


def _at_purchases(position: Position) -> Position:
    position = position.clone()
    position.phase, position.active, position.activations_left = PURCHASE, NOWHERE, 0
    position.spent = frozenset()
    return position


def _key(position: Position) -> int:
    """Returns a hash of all that a turn can change."""
    pieces = [
        square << 12 | piece.seat << 8 | piece.kind << 4 | piece.upgrade
        for square, piece in position.pieces.items()
    ]
    faction = position.factions[position.seat]
    cards = (faction.hand, tuple(faction.owned))
    return hash((tuple(sorted(pieces)), position.spent, position.closed, position.phase, cards))


def _hope_of(line: Line) -> float:
    return line.hope


def _worth_of(line: Line) -> float:
    return line.worth
