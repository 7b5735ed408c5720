"""Learns what the clues say about face-down cards for Tactigonium's `master`, in its weights.json.

Usage: python benchmarks/tactigonium_training.py [--matches N]

`master` plays a mix of the house bots with its present weights, and notes the clues about their
cards. New weights are then fitted from nothing, so that its beliefs foretell the true numbers.
"""

import argparse
import json
from typing import NamedTuple

import numpy as np

from botfray import games
from botfray.games.tactigonium.cards import ARMY_SIZE, GENERAL
from botfray.games.tactigonium.master.beliefs import (
    LEFT_OUT,
    NUMBER_COUNT,
    SCALING_ROUNDS,
    face_down_cards,
    unseen_counts,
)
from botfray.games.tactigonium.master.bot import WEIGHTS, TactigoniumMaster
from botfray.games.tactigonium.master.clues import CLUES
from botfray.games.tactigonium.sampling import position_from
from botfray.referee.simulation import simulate
from botfray.sdk.turn import Turn

# `random` is among them so that no clue is taken for certain.
OPPONENTS = ("search", "master", "greedy", "search", "master", "random")
NODES = 500
ROUNDS_BETWEEN_NOTES = 12
STEPS = 150
LEARNING_RATE = 0.08
SHRINKAGE = 2.0
SMOOTHING = 10.0  # pulls the weights of neighbouring numbers together


class Example(NamedTuple):
    """One view of an enemy's army. There is a row for each card, and one for those left out."""

    features: np.ndarray
    allowed: np.ndarray  # 1 for each number that the row may have
    truth: np.ndarray  # how many of each number the row has


class Observer(TactigoniumMaster):
    """Plays as `master` does, and now and then notes what it knows of the face-down cards."""

    def __init__(self, offset: int) -> None:
        super().__init__(nodes=NODES)
        self._offset = offset
        self._notes: list[tuple[list[int], list[int], np.ndarray, np.ndarray]] = []

    def act(self, turn: Turn) -> int:
        action = super().act(turn)
        round = turn.observation.round
        if round and (round + self._offset) % ROUNDS_BETWEEN_NOTES == 0:
            position, enemy = position_from(turn.observation), 1 - turn.seat
            cards = [card for card in face_down_cards(position, enemy) if not card.must_be_bomb]
            features = np.zeros((ARMY_SIZE + 1, CLUES + 1))
            allowed = np.zeros((ARMY_SIZE + 1, NUMBER_COUNT))
            for row, card in enumerate(cards):
                features[row, :CLUES] = self.clues.features(card)
                allowed[row] = [card.could_be(number) for number in range(NUMBER_COUNT)]
            features[-1, LEFT_OUT] = allowed[-1, :GENERAL] = 1
            ids = [card.id for card in cards]
            self._notes.append((ids, unseen_counts(position, enemy), features, allowed))
        return action

    def examples(self, numbers: dict[int, int]) -> list[Example]:
        """Returns its notes with the truth, given each card's number by id."""
        found = []
        for ids, unseen, features, allowed in self._notes:
            truth = np.zeros_like(allowed)
            for row, id in enumerate(ids):
                truth[row, numbers[id]] = 1
            truth[-1] = unseen - truth.sum(axis=0)
            found.append(Example(features, allowed, truth))
        return found


def play(seed: int) -> list[Example]:
    game, name = games.get("tactigonium"), OPPONENTS[seed // 2 % len(OPPONENTS)]
    setup = game.setup("classic", options=game.variant("classic").ladder_options)
    offset = seed // (2 * len(OPPONENTS))
    bots = [Observer(offset), Observer(offset) if name == "master" else name]
    position = simulate(setup, bots[::-1] if seed % 2 else bots, seed).state.position
    cards = [*position.armies[0].values(), *position.armies[1].values(), *position.infirmary]
    numbers = {card.id: card.number for card in cards}
    return [each for bot in bots if isinstance(bot, Observer) for each in bot.examples(numbers)]


def expected_counts(weights: np.ndarray, batch: Example) -> np.ndarray:
    """Returns what `beliefs` would, for many examples at once."""
    suits = np.exp(batch.features @ weights) * batch.allowed
    totals, copies = batch.truth.sum(axis=2), batch.truth.sum(axis=1)
    scales = copies
    for _ in range(SCALING_ROUNDS):
        factors = totals / (np.einsum("ern,en->er", suits, scales) + 1e-30)
        scales = copies / (np.einsum("ern,er->en", suits, factors) + 1e-30)
    suits *= scales[:, None]
    return suits * (totals / (suits.sum(axis=2) + 1e-30))[:, :, None]


def fit(batch: Example) -> np.ndarray:
    """Returns the weights under which the truth is likeliest, by gradient ascent with Adam."""
    weights = np.zeros((CLUES + 1, NUMBER_COUNT))
    momentum, spread = np.zeros_like(weights), np.zeros_like(weights)
    features = batch.features.reshape(-1, CLUES + 1)
    # The Bomb and the General behave unlike the numbers next to them.
    differences = np.diff(np.eye(NUMBER_COUNT)[1:GENERAL], axis=0)
    for step in range(1, STEPS + 1):
        errors = (batch.truth - expected_counts(weights, batch)).reshape(-1, NUMBER_COUNT)
        gradient = features.T @ errors - SHRINKAGE * weights
        gradient -= SMOOTHING * weights @ differences.T @ differences
        momentum += 0.1 * (gradient - momentum)
        spread += 0.01 * (gradient**2 - spread)
        size = np.sqrt(spread / (1 - 0.99**step)) + 1e-9
        weights += LEARNING_RATE * momentum / (1 - 0.9**step) / size
    return weights


def log_loss(weights: np.ndarray, batch: Example) -> float:
    is_true = batch.truth[:, :-1] > 0
    return float(-np.log(expected_counts(weights, batch)[:, :-1][is_true]).mean())


def batch_of(matches: list[list[Example]]) -> Example:
    examples = [example for match in matches for example in match]
    return Example(*map(np.array, zip(*examples, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=480, help="a tenth are kept for the test")
    matches = [play(seed) for seed in range(parser.parse_args().matches)]
    cut = len(matches) * 9 // 10
    weights, test = fit(batch_of(matches[:cut])), batch_of(matches[cut:])
    trained, untrained = log_loss(weights, test), log_loss(0 * weights, test)
    print(f"Log loss for a card: {trained:.2f}, against {untrained:.2f} with no weights")
    WEIGHTS.write_text(json.dumps(weights.round(2).tolist(), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
