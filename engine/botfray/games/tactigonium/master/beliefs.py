"""Estimates the chance that each of the enemy's face-down cards has each number."""

import math
from typing import Final

from botfray.games.tactigonium.cards import BOMB, COPIES, GENERAL, Card
from botfray.games.tactigonium.master.clues import CLUES, Clues
from botfray.games.tactigonium.position import Position
from botfray.games.tactigonium.sampling import unseen_numbers

NUMBER_COUNT: Final = len(COPIES)
# The row of weights after the clues' says how likely each number is to be left out of an army.
LEFT_OUT: Final = CLUES
SCALING_ROUNDS: Final = 12
TRUST: Final = 0.9  # below 1, since not every enemy plays as those that it learned from
_TINY: Final = 1e-30


def face_down_cards(position: Position, seat: int) -> list[Card]:
    """Returns the seat's cards whose numbers are in doubt."""
    return [card for card in position.armies[seat].values() if card.number < BOMB]


def unseen_counts(position: Position, seat: int) -> list[int]:
    """Returns how many copies of each number are face down or left out of the army."""
    unseen = unseen_numbers(position, seat)
    return [unseen.count(number) for number in range(NUMBER_COUNT)]


def beliefs(
    position: Position, enemy: int, clues: Clues, weights: list[list[float]]
) -> dict[int, list[float]]:
    """Returns the chance of each number for each face-down card, by the card's square.

    A card's clues say how well each number suits it. Sinkhorn scaling then makes the chances add up
    both for each card and for each number, whose copies are either face down or left out.
    """
    cards = face_down_cards(position, enemy)
    found = {card.square: [1.0] + [0.0] * GENERAL for card in cards if card.must_be_bomb}
    cards = [card for card in cards if not card.must_be_bomb]
    if not cards:
        return found
    copies = unseen_counts(position, enemy)
    rows = [_likelihoods(card, clues.features(card), weights) for card in cards]
    rows.append([math.exp(weight) for weight in weights[LEFT_OUT][:GENERAL]] + [0.0])
    totals = [1.0] * len(cards) + [float(sum(copies) - len(cards))]
    scales = [float(count) for count in copies]
    for _ in range(SCALING_ROUNDS):
        columns = [_TINY] * NUMBER_COUNT
        for row, total in zip(rows, totals, strict=True):
            factor = total / _dot(row, scales)
            for number in range(NUMBER_COUNT):
                columns[number] += factor * row[number]
        scales = [copies[number] / columns[number] for number in range(NUMBER_COUNT)]
    for card, row in zip(cards, rows, strict=False):
        total = _dot(row, scales)
        found[card.square] = [row[each] * scales[each] / total for each in range(NUMBER_COUNT)]
    return found


def _likelihoods(card: Card, features: list[float], weights: list[list[float]]) -> list[float]:
    sums = [0.0] * NUMBER_COUNT
    for clue, strength in enumerate(features):
        if strength:
            row = weights[clue]
            for number in range(NUMBER_COUNT):
                sums[number] += strength * row[number]
    return [
        math.exp(TRUST * sums[number]) if card.could_be(number) else 0.0
        for number in range(NUMBER_COUNT)
    ]


def _dot(row: list[float], scales: list[float]) -> float:
    total = _TINY
    for number in range(NUMBER_COUNT):
        total += row[number] * scales[number]
    return total
