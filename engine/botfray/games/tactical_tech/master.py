"""The `master` house bot. `planning` searches its turns, and this module plays them out."""

import time
from collections.abc import Callable
from itertools import count

from botfray.games.tactical_tech import actions, greedy
from botfray.games.tactical_tech.board import NOWHERE
from botfray.games.tactical_tech.cards import NO_CARDS
from botfray.games.tactical_tech.items import COMMAND
from botfray.games.tactical_tech.planning.evaluator import Evaluator
from botfray.games.tactical_tech.planning.moves import Move, place
from botfray.games.tactical_tech.planning.turns import TurnSearch
from botfray.games.tactical_tech.planning.values import CARD
from botfray.games.tactical_tech.position import ACTIVATION, SELLING, Position
from botfray.games.tactical_tech.sampling import known_position
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.budget import seconds_for_turn

RESERVE = 0.4  # seconds that are never spent on searching
TURNS_AHEAD = 20  # It always allows for this many, since a match's length is not known.
_PURCHASE_SHARE = 0.2  # of a turn's time


class TacticalTechMaster(Bot):
    """Searches each phase once, for as long as its clock allows.

    With `effort`, it judges up to that many positions for a phase and ignores its clock, so that
    its play repeats. Where that is too few to finish the narrowest search, it plays as `greedy`.
    """

    def __init__(self, effort: int | None = None) -> None:
        self._effort = effort
        self._phase = (0, 0)  # the round and the phase that the plan is for
        self._plan: list[int] = []

    def start(self, match: Match) -> None:
        self._phase, self._plan = (0, 0), []

    def act(self, turn: Turn) -> int:
        legal, seen = turn.legal_actions, turn.observation
        if len(legal) == 1:
            return legal[0]
        if self._phase != (seen.round, seen.phase):
            self._plan = []
        # The rules place a piece without asking if it has only one site.
        if self._plan and actions.kind_of(self._plan[0]) == actions.PLACE and not seen.placing:
            self._plan.pop(0)
        if not (self._plan and self._plan[0] in legal):
            self._phase, self._plan = (seen.round, seen.phase), self._think(turn)
        return self._plan.pop(0)

    def _think(self, turn: Turn) -> list[int]:
        position, legal, setup = _position_of(turn), turn.legal_actions, turn.match.setup
        round_limit = setup.number("round_limit")
        is_hurried = self._effort is None and turn.time_left < RESERVE
        if is_hurried or position.placing == COMMAND or position.active != NOWHERE:
            return [greedy.choose(position, legal, turn.rng)]
        if position.placing or position.phase == SELLING:
            evaluator = Evaluator(position, round_limit)
            # The jitter varies its set-up.
            worths = [_worth(evaluator, position, each) + turn.rng.random() / 5 for each in legal]
            return [legal[worths.index(max(worths))]]
        share = 1 - _PURCHASE_SHARE if position.phase == ACTIVATION else _PURCHASE_SHARE
        may_go_on, may_widen = self._budgets(turn, share)
        free_placement = setup.flag("free_placement")
        search = TurnSearch(position, round_limit, may_go_on, free_placement=free_placement)
        move = search.best_move(may_widen)
        if move is None:
            return [greedy.choose(position, legal, turn.rng)]
        turn.note(f"A beam of {search.width}")
        return [*move.actions, actions.END]

    def _budgets(self, turn: Turn, share: float) -> tuple[Callable[[], bool], Callable[[], bool]]:
        """Returns whether it may go on with the narrowest search, and whether with wider ones."""
        if (effort := self._effort) is not None:
            judged = count()
            return (lambda: next(judged) < effort,) * 2
        # The narrowest search may overrun its share, since playing with no plan costs far more.
        most = seconds_for_turn(turn, 1, RESERVE)
        return _lasting(most), _lasting(share * seconds_for_turn(turn, TURNS_AHEAD, RESERVE))


def _lasting(seconds: float) -> Callable[[], bool]:
    deadline = time.process_time() + seconds
    return lambda: time.process_time() < deadline


def _position_of(turn: Turn) -> Position:
    """Returns what the seat sees. The other hands have their true sizes, but are all Iron."""
    position = known_position(turn.match.setup, turn.seat, turn.observation)
    for seat, faction in enumerate(position.factions):
        if seat != turn.seat:
            faction.hand = (turn.observation.factions[seat].hand_size, *NO_CARDS[1:])
    return position


def _worth(evaluator: Evaluator, position: Position, action: int) -> float:
    """Returns the worth of a placement, of a sale, or of ending the Sell phase."""
    if action == actions.END:
        return evaluator.judge(position).worth
    if position.placing:
        placed = place(Move(position, ()), position.placing, actions.target_of(action))
        return evaluator.judge(placed.position).worth
    sold = position.clone()
    sold.remove(actions.target_of(action))
    return evaluator.judge(sold).worth + CARD / 2
