"""Tactigonium's state machine: set-up, turns, revivals, closing rows and the end."""

from collections.abc import Sequence
from typing import Any, Final

from botfray.games.tactigonium import actions, effects, events, legal, observation
from botfray.games.tactigonium.cards import ARMY_SIZE, BOTH_FALL, GENERAL, Card
from botfray.games.tactigonium.events import EventRecord
from botfray.games.tactigonium.grid import HOME_SQUARES, LAST_ROUND, depth_of
from botfray.games.tactigonium.position import (
    BATTLE,
    LEADER,
    NOBODY,
    OVER,
    PLACEMENT,
    REVIVAL,
    Position,
)
from botfray.games.tactigonium.text import position_text
from botfray.rules.chance import Stream
from botfray.rules.setup import RANDOM_OPENING, Setup
from botfray.rules.state import State
from botfray.rules.viewers import EVERYTHING, all_but, only
from botfray.v1.tactigonium_pb2 import TactigoniumObservation

FULL_ARMY: Final = "full-army"
BACKWARD_MANEUVER: Final = "backward_maneuver"
OPENING_ROUNDS: Final = 2

_SEATS: Final = (0, 1)
_UNDECIDED: Final = 0


class TactigoniumState(State):
    """A match of Tactigonium. Make one with `start` or `resume`."""

    def __init__(self, setup: Setup, seed: int, position: Position) -> None:
        super().__init__(setup)
        self.position = position
        self._seed = seed
        self._full_army = setup.variant == FULL_ARMY
        self._backward_maneuver = setup.flag(BACKWARD_MANEUVER)
        # By seat. In set-up, an action waits here until the other seat has decided too.
        self._picks: tuple[int, ...] = (_UNDECIDED, _UNDECIDED)

    def clone(self) -> "TactigoniumState":
        twin = TactigoniumState(self.setup, self._seed, self.position.clone())
        twin._copy_base(self)
        twin._picks = self._picks
        return twin

    def frames(self) -> list[bytes]:
        return observation.frames(self.position)

    def _observe(self, viewer: int) -> Any:
        return TactigoniumObservation.FromString(self.frames()[viewer - EVERYTHING])

    def _text(self, viewer: int) -> str:
        return position_text(viewer, self._observe(viewer))

    def _event(self, entry: Any) -> Any:
        return events.event_message(entry)

    def _describe(self, seat: int, action: int) -> str:
        return actions.describe(self.position.squares, action)

    def _action_detail(self, seat: int, action: int) -> Any:
        return actions.action_message(action)

    def _due(self) -> Sequence[int]:
        position = self.position
        if position.phase == BATTLE:
            return (position.active,)
        if position.phase == REVIVAL:
            return (position.reviving,)
        return [seat for seat in _SEATS if self._picks[seat] == _UNDECIDED]

    def _list_actions(self, seat: int) -> list[int]:
        position = self.position
        if position.phase == BATTLE:
            found = legal.card_actions(position, seat, self._backward_maneuver)
            if position.acted:
                found.append(actions.pack(actions.END_TURN))
            return found or [actions.pack(actions.PASS)]
        if position.phase == REVIVAL:
            return [*legal.revivals(position, seat), actions.pack(actions.DECLINE_REVIVAL)]
        if position.phase == LEADER:
            return legal.leader_choices()
        return legal.placements(position, seat)

    def _must_ask(self, seat: int) -> bool:
        # Being left with one action would show where the General or the Bombs are. A pass is
        # public anyway.
        passes = self._list_actions(seat) == [actions.pack(actions.PASS)]
        return self.position.has_face_down_card(seat) and not passes

    def _play(self, seat: int, action: int) -> None:
        position = self.position
        if position.phase <= PLACEMENT:
            self._pick(seat, action)
            return
        kind, first, target = actions.unpack(action)
        if position.phase == REVIVAL:
            self._settle_revival(seat, kind, first, target)
        elif kind == actions.END_TURN:
            self._record(EventRecord(kind, position.round, seat))
            self._end_turn()
        elif kind == actions.PASS:
            effects.note_pass(position, seat, self._backward_maneuver)
            self._record(EventRecord(kind, position.round, seat))
            self._end_turn()
        else:
            self._act(kind, first, target)

    def _forfeit(self, seats: tuple[int, ...], reason: str) -> None:
        self._leave(seats)
        for seat in seats:
            record = EventRecord(events.LEFT, self.position.round, seat)
            record.reason = reason
            self._record(record)
        self._end_match(reason, [0, 0])

    # Set-up.

    def _pick(self, seat: int, action: int) -> None:
        picks = (action, self._picks[1]) if seat == 0 else (self._picks[0], action)
        if _UNDECIDED in picks:
            self._picks = picks
            return
        self._picks = (_UNDECIDED, _UNDECIDED)
        position = self.position
        chosen = [actions.unpack(pick)[1] for pick in picks]
        if position.phase == LEADER:
            position.leaders = tuple(chosen)
            position.phase = PLACEMENT
            for each in _SEATS:
                self._record(self._leader_record(actions.CHOOSE_LEADER, each), only(each))
            return
        for each in _SEATS:
            self._place(each, chosen[each])
        if len(position.armies[0]) == ARMY_SIZE:
            self._begin_battle()

    def _place(self, seat: int, number: int) -> None:
        placed = len(self.position.armies[seat])
        card = Card(seat * ARMY_SIZE + placed, number, HOME_SQUARES[seat][placed])
        self.position.put(card)
        secret = EventRecord(actions.PLACE, 0, seat).about(card)
        public = EventRecord(actions.PLACE, 0, seat).about(card)
        secret.number = number
        secret.target = public.target = card.square
        self._record(secret, only(seat))
        self._record(public, all_but(seat))

    def _leader_record(self, kind: int, seat: int) -> EventRecord:
        record = EventRecord(kind, self.position.round, seat)
        record.leader = self.position.leaders[seat]
        return record

    def _begin_battle(self) -> None:
        self.position.phase = BATTLE
        self.position.set_round(1)
        for seat in _SEATS:
            self._record(self._leader_record(events.LEADER_SHOWN, seat))
        self._begin_turn(0)
        if self.setup.flag(RANDOM_OPENING.name):
            self._play_random_opening()

    def _play_random_opening(self) -> None:
        """Plays one random step in each opening turn, or a Scout's slide if there is no step."""
        position, stream = self.position, Stream.of(self._seed, "opening")
        while position.round <= OPENING_ROUNDS:
            choices = [actions.unpack(action) for action in self._list_actions(position.active)]
            moves = [(origin, target) for kind, origin, target in choices if kind == actions.MOVE]
            steps = [move for move in moves if move[1] in position.terrain.reach[move[0]].straight]
            if not steps:
                effects.note_no_step(position, position.active)
            origin, target = stream.choice(steps or moves)
            self._record(effects.move(position, actions.MOVE, origin, target))
            self._end_turn()

    # Battle.

    def _act(self, kind: int, origin: int, target: int) -> None:
        position = self.position
        if kind in actions.SWAPS:
            record = effects.swap(position, kind, origin, target)
        elif kind in actions.MOVES:
            record = effects.move(position, kind, origin, target)
        elif kind in actions.ATTACKS:
            self._attack(kind, origin, target)
            return
        else:
            record = effects.reveal_general(position, origin)
        self._note_action(record)
        self._offer_revival(record.seat if kind == actions.REVEAL_GENERAL else NOBODY)

    def _attack(self, kind: int, origin: int, target: int) -> None:
        position = self.position
        unmasked = NOBODY
        for card in (position.squares[origin], position.squares[target]):
            if card and card.number == GENERAL and not card.revealed:
                unmasked = card.seat
        record = effects.attack(position, kind, origin, target)
        self._note_action(record)
        if record.number == GENERAL and record.result == BOTH_FALL:
            # The attacker loses even if it took the other General along. Otherwise any seat
            # could force a draw.
            merits = [int(seat != record.seat) for seat in _SEATS]
            cause = events.ATTACKED_GENERAL if record.other_number == GENERAL else ""
            self._end_match(events.GENERAL_DEFEATED, merits, cause)
        else:
            self._offer_revival(unmasked)

    def _note_action(self, record: EventRecord) -> None:
        self._record(record)
        self.position.acted += (record.card,)

    def _offer_revival(self, seat: int) -> None:
        """Lets a seat whose General was just revealed revive a card. `seat` may be NOBODY."""
        if seat != NOBODY and legal.revivals(self.position, seat):
            self.position.phase = REVIVAL
            self.position.reviving = seat
        elif not self._full_army:
            self._end_turn()

    def _settle_revival(self, seat: int, kind: int, number: int, target: int) -> None:
        position = self.position
        if kind == actions.REVIVE:
            self._record(effects.revive(position, seat, number, target))
        else:
            self._record(EventRecord(kind, position.round, seat))
        position.phase = BATTLE
        position.reviving = NOBODY
        if not self._full_army:
            self._end_turn()

    def _end_turn(self) -> None:
        position = self.position
        position.acted = ()
        if position.active == 1:
            self._end_round()
        if self.outcome is None:
            position.active = 1 - position.active
            self._begin_turn(position.active)

    def _end_round(self) -> None:
        position = self.position
        if position.round == LAST_ROUND:
            self._end_match(events.ROUND_LIMIT, [position.strength(seat) for seat in _SEATS])
            return
        was_closing = position.terrain.extent.closing
        position.set_round(position.round + 1)
        if was_closing:
            self._close_back_rows()
        elif position.terrain.extent.closing:
            self._record(EventRecord(events.ROWS_CLOSING, position.round))

    def _close_back_rows(self) -> None:
        position = self.position
        self._record(EventRecord(events.ROWS_CLOSED, position.round))
        for square, occupant in enumerate(position.squares):
            if occupant and depth_of(square) < position.terrain.extent.closed:
                card = position.edit(square)
                card.reveal()
                position.send_to_infirmary(card)
                record = EventRecord(events.STRANDED, position.round, card.seat).about(card)
                record.origin = square
                self._record(record)
        standing = [int(position.has_general(seat)) for seat in _SEATS]
        if 1 not in standing:
            strengths = [position.strength(seat) for seat in _SEATS]
            self._end_match(events.GENERAL_DEFEATED, strengths, events.BOTH_STRANDED)
        elif 0 in standing:
            self._end_match(events.GENERAL_DEFEATED, standing)

    # The end.

    def _end_match(self, reason: str, merits: list[int], cause: str = "") -> None:
        """Ends the match. `cause` picks the last event's text where a reason has several."""
        position = self.position
        position.phase = OVER
        position.reviving = NOBODY
        strengths = [position.strength(seat) for seat in _SEATS]
        self._finish(reason, strengths, [(merit,) for merit in merits])
        winners = self.outcome.winners if self.outcome else ()
        record = EventRecord(events.MATCH_OVER, position.round, winners[0] if winners else NOBODY)
        record.reason = cause or reason
        self._record(record)


def start(setup: Setup, seed: int) -> TactigoniumState:
    state = resume(setup, seed, Position())
    for seat in _SEATS:
        state._begin_turn(seat)  # the whole of set-up is one game turn
    return state


def resume(setup: Setup, seed: int, position: Position) -> TactigoniumState:
    """Returns a match that goes on from a position. The match will change that position."""
    state = TactigoniumState(setup, seed, position)
    state._settle()
    return state
