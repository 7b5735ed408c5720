"""Tactical Tech's state machine: set-up, the four phases of a turn, defeat and the end."""

from collections.abc import Sequence
from typing import Any

from botfray.games.tactical_tech import actions, events, legal, observation
from botfray.games.tactical_tech.board import NOWHERE
from botfray.games.tactical_tech.cards import (
    NO_CARDS,
    ONE_CARD,
    SECRET_PASSAGE,
    Cards,
    Deck,
    count_of,
    minus,
    plus,
)
from botfray.games.tactical_tech.events import COMMAND_DESTROYED, ROUND_LIMIT, EventRecord
from botfray.games.tactical_tech.items import (
    COMMAND,
    FIGHTER,
    MINER,
    NOTHING,
    PORTAL,
    RESEARCH,
    SHIELD,
    UPGRADES,
)
from botfray.games.tactical_tech.layouts import RANDOM_LAYOUT
from botfray.games.tactical_tech.position import (
    ACTIVATION,
    OVER,
    PURCHASE,
    SELLING,
    SET_UP,
    Faction,
    Piece,
    Position,
)
from botfray.games.tactical_tech.random_layout import random_layout
from botfray.games.tactical_tech.reach import destinations
from botfray.games.tactical_tech.shuffles import Shuffle, most_recent
from botfray.games.tactical_tech.specs import specs_of
from botfray.games.tactical_tech.text import position_text
from botfray.rules.chance import Stream
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.rules.viewers import all_but, only


class TacticalTechState(State):
    """A match of Tactical Tech. Make one with `start` or `resume`."""

    def __init__(self, setup: Setup, position: Position) -> None:
        super().__init__(setup)
        self.position = position
        self._free_placement = setup.flag("free_placement")

    @staticmethod
    def start(setup: Setup, seed: int) -> "TacticalTechState":
        specs = specs_of(setup)
        layout = specs.layouts[setup.seats]
        if setup.choice("layout") == RANDOM_LAYOUT:
            layout = random_layout(specs, setup.seats, Stream.of(seed, "layout"))
        deck = Deck(specs.deck, NO_CARDS, specs.deck, Stream.of(seed, "deck"))
        factions = [Faction() for _ in setup.sides]
        state = TacticalTechState(setup, Position(specs, layout, setup.sides, deck, factions))
        for seat in range(setup.seats):
            state._draw(seat, specs.starting_cards, events.DREW)
        state._settle()
        return state

    @staticmethod
    def resume(
        setup: Setup, position: Position, departures: tuple[int, ...], ending: str = ""
    ) -> "TacticalTechState":
        """Returns a match that goes on from `position`, with an empty history."""
        state = TacticalTechState(setup, position)
        state._departures = departures
        if ending:
            state._end_match(ending)
        state._settle()
        return state

    def clone(self) -> "TacticalTechState":
        twin = TacticalTechState(self.setup, self.position.clone())
        twin._copy_base(self)
        return twin

    def frames(self) -> list[bytes]:
        return observation.frames(self.position, self._departures, self.outcome)

    def _observe(self, viewer: int) -> Any:
        return observation.observe(self.position, self._departures, self.outcome, viewer)

    def _text(self, viewer: int) -> str:
        return position_text(self.setup, viewer, self._observe(viewer))

    def _event(self, entry: Any) -> Any:
        return events.message(entry)

    def _describe(self, seat: int, action: int) -> str:
        return actions.describe(self.position, action)

    def _action_detail(self, seat: int, action: int) -> Any:
        return actions.detail(self.position, action)

    def _due(self) -> Sequence[int]:
        return [self.position.seat]

    def _list_actions(self, seat: int) -> list[int]:
        return legal.legal_actions(self.position, self._free_placement)

    def _must_ask(self, seat: int) -> bool:
        return legal.depend_on_hand(self.position)

    def _play(self, seat: int, action: int) -> None:
        kind = actions.kind_of(action)
        if kind == actions.END_PHASE:
            self._end_phase(seat)
        elif kind == actions.PLACE:
            self._place(seat, actions.target_of(action))
        elif kind == actions.ACTIVATE:
            self._activate(seat, actions.source_of(action))
        elif kind == actions.MOVE:
            self._move(seat, actions.target_of(action))
        elif kind == actions.ATTACK:
            self._attack(seat, actions.source_of(action), actions.target_of(action))
        elif kind == actions.OPEN_PASSAGE:
            self._open_passage(seat, actions.target_of(action))
        elif kind == actions.BUY:
            self._buy(seat, actions.item_bought(action), actions.payment_of(action))
        else:
            self._sell(seat, actions.target_of(action))

    # Turns.

    def _end_phase(self, seat: int) -> None:
        position = self.position
        if position.phase == ACTIVATION:
            position.end_activation()
            position.activations_left = 0
            position.phase = PURCHASE
        elif position.phase == PURCHASE:
            position.phase = SELLING
        else:
            faction = position.factions[seat]
            faction.earned += self._draw(seat, faction.income(), events.EARNED)
            self._pass_turn()

    def _pass_turn(self) -> None:
        position = self.position
        playing = [seat for seat in range(self.setup.seats) if self.is_playing(seat)]
        later = [seat for seat in playing if seat > position.seat]
        if not later:
            if position.round == self.setup.number("round_limit"):
                self._end_match(ROUND_LIMIT)
                return
            if position.phase == SET_UP and self._next_set_up_piece():
                position.placing = self._next_set_up_piece()
            else:
                position.round += 1
        position.seat = (later or playing)[0]
        if position.round:
            self._start_turn(position.seat)

    def _next_set_up_piece(self) -> int:
        placed = self.position.placing
        if placed == COMMAND:
            return MINER
        if placed == MINER:
            return FIGHTER
        return PORTAL if placed == FIGHTER and self.setup.flag("starting_portal") else NOTHING

    def _start_turn(self, seat: int) -> None:
        position = self.position
        position.phase = ACTIVATION
        position.placing = NOTHING
        position.spent = frozenset()
        position.end_activation()
        position.activations_left = position.factions[seat].activations()
        self._begin_turn(seat)
        self._record(EventRecord(events.TURN_BEGAN, seat, round=position.round))

    # The Activation phase.

    def _activate(self, seat: int, square: int) -> None:
        position = self.position
        unit = position.pieces[square]
        position.activations_left -= 1
        position.spent |= {square}
        position.active = square
        position.steps_left = position.movement(unit)
        position.may_move = position.may_attack = True
        self._record(EventRecord(events.ACTIVATED, seat, unit.kind, square))

    def _move(self, seat: int, target: int) -> None:
        position = self.position
        source = position.active
        unit = position.pieces[source]
        if position.splits_move(unit):
            position.steps_left -= destinations(position, source, position.steps_left)[target]
        else:
            position.steps_left = 0
        position.pieces[target] = position.pieces.pop(source)
        position.spent = position.spent - {source} | {target}
        position.active = target
        position.may_move = False
        if not position.steps_left and not position.may_attack:
            position.end_activation()
        self._record(EventRecord(events.MOVED, seat, unit.kind, source, target))

    def _attack(self, seat: int, source: int, target: int) -> None:
        position = self.position
        if source == position.active and position.steps_left:
            position.may_attack = False
            position.may_move = True
        else:
            position.end_activation()
        position.spent |= {source}
        victim = position.pieces[target]
        lost = victim.upgrade or victim.kind
        if victim.upgrade:
            position.set_upgrade(target, NOTHING)
        else:
            position.remove(target)
        position.factions[seat].destroyed += position.specs.worth[lost]
        self._record(
            EventRecord(events.ATTACKED, seat, position.pieces[source].kind, source, target, victim)
        )
        if lost == COMMAND:
            self._forfeit((victim.seat,), COMMAND_DESTROYED)

    def _open_passage(self, seat: int, square: int) -> None:
        position = self.position
        self._discard(seat, ONE_CARD[SECRET_PASSAGE])
        position.closed -= {square}
        if position.active != NOWHERE and position.splits_move(position.pieces[position.active]):
            position.may_move = position.steps_left > 0
        else:
            position.end_activation()
        self._record(EventRecord(events.PASSAGE_OPENED, seat, target=square))

    # Buying, placing and selling.

    def _buy(self, seat: int, item: int, payment: Cards) -> None:
        self._discard(seat, payment)
        if item in RESEARCH:
            self.position.factions[seat].owned[item] = 1
        else:
            self.position.placing = item
        self._record(EventRecord(events.BOUGHT, seat, item, cards=payment))

    def _place(self, seat: int, square: int) -> None:
        position = self.position
        item = position.placing
        if item in UPGRADES:
            position.set_upgrade(square, item)
        else:
            position.put(square, Piece(seat, item, SHIELD if item == COMMAND else NOTHING))
        self._record(EventRecord(events.PLACED, seat, item, target=square))
        if position.phase == SET_UP:
            self._pass_turn()
        else:
            position.placing = NOTHING

    def _sell(self, seat: int, square: int) -> None:
        piece = self.position.remove(square)
        self._record(EventRecord(events.SOLD, seat, piece.kind, target=square))
        self._draw(seat, 1, events.DREW)

    # Cards.

    def _draw(self, seat: int, count: int, event: int) -> int:
        """Draws cards for a seat, shuffling if need be, and returns how many it got."""
        deck = self.position.deck
        drawn = self._take_from_deck(seat, count)
        if count_of(drawn) < count and deck.discards != NO_CARDS:
            self._shuffle()
            drawn = plus(drawn, self._take_from_deck(seat, count - count_of(drawn)))
        self._record(EventRecord(event, seat, cards=drawn), only(seat))
        self._record(EventRecord(event, seat, face_down=count_of(drawn)), all_but(seat))
        return count_of(drawn)

    def _take_from_deck(self, seat: int, count: int) -> Cards:
        faction = self.position.factions[seat]
        drawn = self.position.deck.draw(count)
        faction.hand = plus(faction.hand, drawn)
        faction.drawn_since_shuffle = plus(faction.drawn_since_shuffle, drawn)
        return drawn

    def _shuffle(self) -> None:
        position = self.position
        position.deck.shuffle_discards()
        for faction in position.factions:
            faction.drawn_since_shuffle = NO_CARDS
        # In a duel each shuffle shows the rival's whole hand, so there is nothing to remember.
        if self.setup.seats > 2:
            hands = [faction.hand for faction in position.factions]
            shuffle = Shuffle(position.deck.cards, hands, [[] for _ in hands])
            position.shuffles = most_recent((*position.shuffles, shuffle), position.specs.deck)
        self._record(EventRecord(events.SHUFFLED, cards=position.deck.cards))

    def _discard(self, seat: int, cards: Cards) -> None:
        position = self.position
        faction = position.factions[seat]
        faction.hand = minus(faction.hand, cards)
        position.deck.discard(cards)
        if position.shuffles:
            drawn = sum(faction.drawn_since_shuffle)
            latest = position.shuffles[-1].after_discard(seat, drawn, cards)
            position.shuffles = (*position.shuffles[:-1], latest)

    # Defeat and the end.

    def _forfeit(self, seats: tuple[int, ...], reason: str) -> None:
        """Takes out defeated seats, whether they forfeited, surrendered or lost their Command."""
        position = self.position
        self._leave(seats)
        for seat in seats:
            faction = position.factions[seat]
            self._record(EventRecord(events.DEFEATED, seat, cards=faction.hand, reason=reason))
            self._discard(seat, faction.hand)
            for square in position.squares_of(seat):
                position.remove(square)
            for item in faction.research():
                faction.owned[item] = 0
        if self._sides_playing() < 2:
            self._end_match(reason)
        elif position.seat in seats:
            self._pass_turn()

    def _end_match(self, reason: str) -> None:
        position = self.position
        position.phase = OVER
        position.placing = NOTHING
        position.activations_left = 0
        position.end_activation()
        merits: list[tuple[int, ...]] = [(0, 0)] * self.setup.side_count
        for side, faction in zip(position.sides, position.factions, strict=True):
            merits[side] = (merits[side][0] + faction.destroyed, merits[side][1] + faction.earned)
        self._finish(reason, [faction.destroyed for faction in position.factions], merits)
        assert self.outcome is not None
        self._record(EventRecord(events.MATCH_ENDED, reason=reason, winners=self.outcome.winners))
