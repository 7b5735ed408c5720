"""Random playouts (list the actions, apply one) beside python-chess, interleaved in one run.

Usage: python benchmarks/playouts.py [GAME[:VARIANT]...]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median

import chess

from botfray import games
from botfray.rules.setup import Setup

ROUNDS = 7
SECONDS_A_ROUND = 0.5


def chess_playout(rng: Random) -> int:
    board = chess.Board()
    while len(board.move_stack) < 200 and (moves := list(board.legal_moves)):
        board.push(rng.choice(moves))
    return len(board.move_stack)


def our_playout(setup: Setup, rng: Random) -> int:
    state = games.start(setup, rng.getrandbits(64))
    decisions = 0
    while due := state.to_act():
        state.apply(due[0], rng.choice(state.legal_actions(due[0])))
        decisions += 1
    return decisions


def rate(playout: Callable[[Random], int], rng: Random) -> float:
    moves, began = 0, time.process_time()
    while (spent := time.process_time() - began) < SECONDS_A_ROUND:
        moves += playout(rng)
    return moves / spent


def main() -> None:
    print("| Game | Decisions a second | python-chess | Ratio |\n|---|---|---|---|")
    for wanted in sys.argv[1:] or games.IDS:
        name, _, variant = wanted.partition(":")
        setup, rng = games.get(name).setup(variant), Random(1)
        pairs = [
            (rate(partial(our_playout, setup), rng), rate(chess_playout, rng))
            for _ in range(ROUNDS)
        ]
        ours, peer = (median(column) for column in zip(*pairs, strict=True))
        ratio = median(mine / theirs for mine, theirs in pairs)
        print(f"| `{setup.game}:{setup.variant}` | {ours:,.0f} | {peer:,.0f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
