"""Counts what each of the enemy's face-down cards has done that hints at its number.

A card that walks up to a face-up 8 is probably stronger, and one that stands beside a face-up 5
without attacking is probably not. `beliefs` has a learned weight for each clue and number.
"""

import math
from collections.abc import Iterable
from typing import Any, Final

from botfray.games.tactigonium import actions, events
from botfray.games.tactigonium.cards import (
    ARMY_SIZE,
    ATTACKER_WINS,
    BOTH_FALL,
    DEFENDER_WINS,
    UNKNOWN,
    Card,
)
from botfray.games.tactigonium.grid import (
    COLUMNS,
    HOME_ROWS,
    SQUARES,
    column_of,
    depth_of,
    row_of,
)
from botfray.games.tactigonium.position import Position
from botfray.games.tactigonium.state import OPENING_ROUNDS

# The first three clues are the home rows in which a card can be placed. "In" is towards the middle
# rows, and "out" is away from them.
PLACED_AT_EDGE: Final = 3
STEPPED_IN: Final = 4
STEPPED_IN_MIDDLE: Final = 5
STEPPED_ASIDE: Final = 6
STEPPED_OUT: Final = 7
SWAPPED_IN: Final = 8
SWAPPED_OUT: Final = 9
SWAPPED_LEVEL: Final = 10
SET_OFF_EARLY: Final = 11
STAYED_BEHIND: Final = 12  # although the square ahead was empty
STILL_OUTSIDE: Final = 13
# Each of the rest is one clue for each class of our cards: face down, up to 5, and then 6 to 10.
CLASSES: Final = 7
CAME_BESIDE: Final = 14
LEFT_SIDE: Final = CAME_BESIDE + CLASSES
DID_NOT_ATTACK: Final = LEFT_SIDE + CLASSES
CAME_NEARER: Final = DID_NOT_ATTACK + CLASSES
WENT_FURTHER: Final = CAME_NEARER + CLASSES
CLUES: Final = WENT_FURTHER + CLASSES

NEAR: Final = 3  # steps


class Clues:
    """Follows a match's public events for one seat."""

    def __init__(self, seat: int) -> None:
        self._seat = seat
        self._position = Position()  # as it was before the next event
        self._counts = [[0.0] * CLUES for _ in range(2 * ARMY_SIZE)]  # by id
        self._set_off = 0  # how many of the enemy's cards have moved in
        self._last_round = 0  # of the last turn whose idle cards were counted

    def follow(self, happened: Iterable[Any], position: Position) -> None:
        """Takes in the events that led to a position."""
        for event in happened:
            self._replay(event)
        self._position = position.clone()

    def features(self, card: Card) -> list[float]:
        """Returns the strength of each clue for a card. A repeated clue adds less each time."""
        counts = self._counts[card.id].copy()
        place = card.id % ARMY_SIZE
        counts[row_of(place)] = 1.0
        counts[PLACED_AT_EDGE] = float(column_of(place) in (0, COLUMNS - 1))
        if depth_of(card.square) < HOME_ROWS:
            counts[STILL_OUTSIDE] = self._position.round / 50
        return [math.log(1 + count) if count else 0.0 for count in counts]

    def _replay(self, event: Any) -> None:
        position = self._position
        kind: int = event.kind
        origin: int = event.origin
        target: int = event.target
        if kind in (actions.PLACE, actions.REVIVE):
            placed = Card(event.card, event.number, target)
            placed.revealed = kind == actions.REVIVE
            position.put(placed)
            return
        # A bot that joins a match late, to give a hint, has not seen the cards placed.
        if origin < 0 or position.squares[origin] is None:
            return
        card = position.edit(origin)
        other = position.edit(target) if target >= 0 and position.squares[target] else None
        is_chosen = event.seat != self._seat and event.round > OPENING_ROUNDS
        if is_chosen and (kind in actions.MOVES or kind in actions.SWAPS):
            self._note_choice(event.round, card, other, target)
        _show(card, event.number)
        if kind == events.STRANDED:
            position.send_to_infirmary(card)
        elif kind in actions.MOVES:
            position.move(card, target)
        elif other is not None:
            _show(other, event.other_number)
            if kind in actions.SWAPS:
                position.swap(card, other)
            else:
                _settle_attack(position, card, other, event.result)

    def _note_choice(self, round: int, card: Card, other: Card | None, target: int) -> None:
        if round != self._last_round:
            self._last_round = round
            for each in self._position.armies[card.seat].values():
                self._note_chances_missed(each, each is card or each is other)
        self._note_move(card, target, other is not None)
        if other is not None:
            self._note_move(other, card.square, True)

    def _note_chances_missed(self, card: Card, is_moving: bool) -> None:
        position, counts = self._position, self._counts[card.id]
        found: set[int] = set()
        for square in position.terrain.reach[card.square].straight:
            neighbour = position.squares[square]
            if neighbour is not None and neighbour.seat == self._seat:
                found.add(DID_NOT_ATTACK + _class_of(neighbour))
        if not is_moving and depth_of(card.square) < HOME_ROWS:
            ahead = card.square + (COLUMNS if card.square < SQUARES // 2 else -COLUMNS)
            if position.squares[ahead] is None:
                found.add(STAYED_BEHIND)
        for clue in found:
            counts[clue] += 1

    def _note_move(self, card: Card, target: int, is_swap: bool) -> None:
        counts = self._counts[card.id]
        start, end = min(depth_of(card.square), HOME_ROWS), min(depth_of(target), HOME_ROWS)
        if end > start:
            found = {SWAPPED_IN if is_swap else STEPPED_IN}
            if not counts[SET_OFF_EARLY]:
                self._set_off += 1
                counts[SET_OFF_EARLY] = 4 / self._set_off
        elif end < start:
            found = {SWAPPED_OUT if is_swap else STEPPED_OUT}
        elif is_swap:
            found = {SWAPPED_LEVEL}
        else:
            found = {STEPPED_IN_MIDDLE if end == HOME_ROWS else STEPPED_ASIDE}
        for own in self._position.armies[self._seat].values():
            before, after = _steps(card.square, own.square), _steps(target, own.square)
            if before == after or min(before, after) > NEAR:
                continue
            if after < before:
                found.add((CAME_BESIDE if after == 1 else CAME_NEARER) + _class_of(own))
            else:
                found.add((LEFT_SIDE if before == 1 else WENT_FURTHER) + _class_of(own))
        for clue in found:
            counts[clue] += 1


def _show(card: Card, number: int) -> None:
    if number != UNKNOWN:
        card.number = number
        card.reveal()


def _settle_attack(position: Position, attacker: Card, defender: Card, result: int) -> None:
    if result in (ATTACKER_WINS, BOTH_FALL):
        position.send_to_infirmary(defender)
    if result in (DEFENDER_WINS, BOTH_FALL):
        position.send_to_infirmary(attacker)
    if result == ATTACKER_WINS:
        position.move(attacker, defender.square)


def _class_of(card: Card) -> int:
    return max(1, card.number - 4) if card.revealed else 0


def _steps(square: int, other: int) -> int:
    return abs(row_of(square) - row_of(other)) + abs(column_of(square) - column_of(other))
