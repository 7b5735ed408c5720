"""Tech's state machine: picks and clashes, relocation, actions, bonus actions and the end."""

from collections.abc import Sequence
from random import Random
from typing import Any, Final

from botfray.games.tech import actions, events, legal
from botfray.games.tech.config import NOWHERE, Grid, MatchConfig
from botfray.games.tech.effects import carry_out
from botfray.games.tech.events import EventRecord
from botfray.games.tech.observation import observe, position_from
from botfray.games.tech.position import ACTION, BONUS, OVER, PICKING, RELOCATION, Position
from botfray.games.tech.text import position_text
from botfray.games.tech.units import LOST, NO_UNIT, SHIELD, TIED, WON, resolve_clash
from botfray.rules.chance import Stream
from botfray.rules.setup import RANDOM_OPENING, Setup
from botfray.rules.state import State
from botfray.rules.viewers import all_viewers

ATTEMPTS: Final = 3


class TechState(State):
    """A match of Tech. Make one with `start` or `resume`."""

    def __init__(self, setup: Setup, position: Position) -> None:
        super().__init__(setup)
        self.position = position
        # By seat. A pick waits here, unseen, until the last seat has made its own.
        self._picks: dict[int, int] = {}
        # Kept for a whole attempt, since one seat's pick does not change another's choices.
        self._pick_lists: dict[int, list[int]] = {}

    def clone(self) -> "TechState":
        twin = TechState(self.setup, self.position.clone())
        twin._copy_base(self)
        twin._picks = self._picks.copy()
        return twin

    def frames(self) -> list[bytes]:
        return [observe(self.position).SerializeToString()] * len(all_viewers(self.setup.seats))

    def _observe(self, viewer: int) -> Any:
        return observe(self.position)

    def _text(self, viewer: int) -> str:
        return position_text(self.setup, viewer, self._observe(viewer))

    def _event(self, entry: Any) -> Any:
        return events.event_message(entry, self.position.config)

    def _describe(self, seat: int, action: int) -> str:
        return actions.describe(self.position, action)

    def _action_detail(self, seat: int, action: int) -> Any:
        return actions.action_message(action)

    def _due(self) -> Sequence[int]:
        if self.position.phase == PICKING:
            return [seat for seat in sorted(self.position.queue) if seat not in self._picks]
        return self.position.queue[:1]

    def _list_actions(self, seat: int) -> list[int]:
        position = self.position
        if position.phase == PICKING:
            if seat not in self._pick_lists:
                self._pick_lists[seat] = legal.deployments(position, seat, actions.PICK)
            return self._pick_lists[seat]
        if position.phase == RELOCATION:
            return legal.relocations(position, seat)
        return legal.turn_actions(position, seat)

    def _play(self, seat: int, action: int) -> None:
        position = self.position
        if position.phase == PICKING:
            self._picks[seat] = action
            if len(self._picks) == len(position.queue):
                self._show_picks()
            return
        for record in carry_out(position, seat, action):
            self._record(record)
        if position.phase == RELOCATION:
            self._end_relocation(seat)
            self._next_relocation()
            return
        position.queue = position.queue[1:]
        if position.phase == BONUS:
            position.players[seat].has_bonus = False
        elif action != actions.pack(actions.PASS):
            position.anyone_acted = True
        self._next_turn()

    def _forfeit(self, seats: tuple[int, ...], reason: str) -> None:
        sides = self.setup.sides
        beaten = [sides[seat] for seat in seats]
        self._leave([seat for seat, side in enumerate(sides) if side in beaten])
        for seat in seats:
            self._record(EventRecord(events.LEFT, self.position.round, seat, reason))
        self._end_match(reason, None)

    # The simultaneous phase.

    def _begin_round(self) -> None:
        position = self.position
        position.round += 1
        position.anyone_acted = False
        order = position.turn_order()
        self._record(EventRecord(events.ROUND_BEGINS, position.round, order[0]))
        pickers: list[int] = []
        for seat in order:
            if legal.can_deploy(position, seat):
                self._begin_turn(seat)
                pickers.append(seat)
            else:
                has_room = None in position.board
                self._grant_bonus(seat, events.SUPPLY_EMPTY if has_room else events.BOARD_FULL)
        self._call_for_picks(pickers)

    def _call_for_picks(self, seats: list[int]) -> None:
        position = self.position
        if seats:
            position.phase = PICKING
            position.attempt += 1
            position.queue = seats
            return
        position.phase = RELOCATION
        position.attempt = 0
        position.queue = [
            seat for seat in position.turn_order() if position.players[seat].beaten_unit != NO_UNIT
        ]
        self._next_relocation()

    def _show_picks(self) -> None:
        position, picks = self.position, self._picks
        self._picks, self._pick_lists = {}, {}
        results = _clash_results(position, picks)
        tied: list[int] = []
        for seat in position.queue:
            _, unit, _, square = actions.unpack(picks[seat])
            result = results[seat]
            if result in (LOST, TIED):
                records = [EventRecord(actions.PICK, position.round, seat)]
                records[0].unit, records[0].target = unit, square
            else:
                records = carry_out(position, seat, picks[seat])
            records[0].result = result
            for record in records:
                self._record(record)
            if result == LOST:
                position.players[seat].beaten_unit = unit
                position.players[seat].lost_square = square
            elif result == TIED:
                tied.append(seat)
        if position.attempt == ATTEMPTS:
            for seat in tied:
                self._grant_bonus(seat, events.THREE_TIES)
            tied = []
        # The square of a tie stays empty, so these seats always have something to pick.
        self._call_for_picks(tied)

    def _next_relocation(self) -> None:
        position = self.position
        while position.queue:
            seat = position.queue[0]
            if legal.relocations(position, seat):
                return
            has_room = None in position.board
            self._grant_bonus(seat, events.ONLY_LOST_SQUARE if has_room else events.BOARD_FULL)
            self._end_relocation(seat)
        position.phase = ACTION
        position.queue = position.turn_order()
        self._next_turn()

    def _end_relocation(self, seat: int) -> None:
        position = self.position
        position.players[seat].beaten_unit = NO_UNIT
        position.players[seat].lost_square = NOWHERE
        position.queue = position.queue[1:]

    def _grant_bonus(self, seat: int, reason: str) -> None:
        self.position.players[seat].has_bonus = True
        self._record(EventRecord(events.BONUS_EARNED, self.position.round, seat, reason))

    # The Action phase and the Bonus phase.

    def _next_turn(self) -> None:
        position = self.position
        if not position.queue and position.phase == ACTION:
            if not position.anyone_acted:
                self._score_match(events.NO_ACTIONS)
                return
            position.phase = BONUS
            position.queue = [
                seat for seat in position.turn_order() if position.players[seat].has_bonus
            ]
        if position.queue:
            self._begin_turn(position.queue[0])
        elif position.round < position.config.rounds:
            self._begin_round()
        else:
            self._score_match(events.ROUND_LIMIT)

    # The end.

    def _score_match(self, reason: str) -> None:
        scores = self.position.side_scores()
        merits: list[tuple[int, ...]] = [
            (score, self.position.units_on_board(side)) for side, score in enumerate(scores)
        ]
        self._end_match(reason, merits)

    def _end_match(self, reason: str, merits: list[tuple[int, ...]] | None) -> None:
        position = self.position
        position.phase = OVER
        position.attempt = 0
        position.queue = []
        scores = position.side_scores()
        self._finish(reason, [scores[side] for side in self.setup.sides], merits)
        record = EventRecord(events.MATCH_OVER, position.round, events.NOBODY)
        record.outcome = self.outcome
        self._record(record)


def start(setup: Setup, seed: int) -> TechState:
    state = TechState(setup, Position.empty(MatchConfig(setup)))
    state._begin_round()
    if setup.flag(RANDOM_OPENING.name):
        squares = _squares_apart(
            state.position.config.grid, setup.seats, Stream.of(seed, "opening")
        )
        for seat, square in enumerate(squares):
            state._play(seat, actions.pack(actions.PICK, SHIELD, 0, square))
    state._settle()
    return state


def resume(setup: Setup, position: Position) -> TechState:
    """Returns a match that goes on from a position. The match will change that position."""
    state = TechState(setup, position)
    state._settle()
    return state


def sample(setup: Setup, seat: int, observation: Any, rng: Random) -> TechState:
    """Rebuilds a state from an observation.

    Only the current picks are ever secret, so nothing is drawn at random: in the sample, all the
    seats that pick together are still due.
    """
    return resume(setup, position_from(MatchConfig(setup), observation))


def _clash_results(position: Position, picks: dict[int, int]) -> dict[int, int]:
    """Returns, for each seat, whether its pick is unopposed, wins, loses or ties."""
    contenders: dict[int, list[int]] = {}
    for pick in picks.values():
        _, unit, _, square = actions.unpack(pick)
        contenders.setdefault(square, []).append(unit)
    results: dict[int, int] = {}
    ties: dict[int, list[int]] = {}  # by square, in turn order
    for seat in position.queue:
        _, unit, _, square = actions.unpack(picks[seat])
        results[seat] = resolve_clash(unit, contenders[square])
        if results[seat] == TIED:
            ties.setdefault(square, []).append(seat)
    # If partners picked again, they could tie on purpose and trade their picks for bonus actions.
    if not position.config.partner_ties:
        for tied in ties.values():
            if len(tied) == 2 and not position.config.opponents[tied[0]][tied[1]]:
                results[tied[0]], results[tied[1]] = WON, LOST
    return results


def _squares_apart(grid: Grid, count: int, stream: Stream) -> list[int]:
    """Draws squares of which no two touch. Even the smallest board has four: its corners."""
    squares: list[int] = []
    while len(squares) < count:
        square = stream.below(len(grid.names))
        crowded = square in squares or any(each in squares for each in grid.neighbours[square])
        squares = [] if crowded else [*squares, square]
    return squares
