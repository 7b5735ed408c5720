"""Random playouts (list the actions, apply one) and `clone()`, in CPU time, driven from Python."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

import chess
import pyspiel

from benchmarks.speed.rows import at_least, at_most, by_turns, ratio_row
from botfray import compiled, games
from botfray.rules.setup import Setup
from botfray.rules.state import State

OUR_GAMES = ("tactigonium", "tech", "tactical-tech", "tag-raid")
ROUNDS = 9
SECONDS_A_ROUND = 0.25
# Random chess thins out to a few pieces, and then plays on for hundreds of moves.
CHESS_MOVES = 200

_OPEN_SPIEL_CHESS = pyspiel.load_game("chess")


def open_spiel_playout(rng: Random) -> int:
    state, moves = _OPEN_SPIEL_CHESS.new_initial_state(), 0
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
        moves += 1
    return moves


def python_chess_playout(rng: Random) -> int:
    board = chess.Board()
    while len(board.move_stack) < CHESS_MOVES and (moves := list(board.legal_moves)):
        board.push(rng.choice(moves))
    return len(board.move_stack)


def our_playout(setup: Setup, rng: Random) -> int:
    state, decisions = games.start(setup, rng.getrandbits(64)), 0
    while due := state.to_act():
        state.apply(due[0], rng.choice(state.legal_actions(due[0])))
        decisions += 1
    return decisions


def one_call_playout(setup: Setup, rng: Random) -> int:
    return games.start(setup, rng.getrandbits(64)).play_out(rng)


def positions_of_matches(setup: Setup, rng: Random) -> list[State]:
    positions = []
    for seed in range(3):
        state = games.start(setup, seed)
        while due := state.to_act():
            positions.append(state.clone())
            state.apply(due[0], rng.choice(state.legal_actions(due[0])))
    return positions


def clone_each(positions: list[State]) -> int:
    for state in positions:
        state.clone()
    return len(positions)


def rate(work: Callable[[], int]) -> float:
    done, began = 0, time.process_time()
    while (spent := time.process_time() - began) < SECONDS_A_ROUND:
        done += work()
    return done / spent


def microseconds(work: Callable[[], int]) -> float:
    return 1e6 / rate(work)


def rows_of_this_build() -> Iterator[str]:
    if compiled.why_plain():
        build, peer, playout = "plain", "python-chess", python_chess_playout
        targets, ways = [2, 2, 0.5, 0.5], {build: our_playout}
    else:
        build, peer, playout = "compiled", "OpenSpiel chess", open_spiel_playout
        targets = [1.5, 1.5, 0.7, 0.6]
        ways = {build: our_playout, "by `play_out`": one_call_playout}
    rng = Random(1)
    for way, our_way in ways.items():
        for game, target in zip(OUR_GAMES, targets, strict=True):
            ours = partial(our_way, games.get(game).setup(), rng)
            pairs = by_turns(partial(rate, ours), partial(rate, partial(playout, rng)), ROUNDS)
            what = f"Playout steps/s, {way}, {games.get(game).name}"
            yield ratio_row(what, peer, pairs, at_least(target))
    for game in games.every():
        clones = partial(clone_each, positions_of_matches(game.setup(), rng))
        steps = partial(our_playout, game.setup(), rng)
        pairs = by_turns(partial(microseconds, clones), partial(microseconds, steps), 3)
        yield ratio_row(f"`clone()` µs, {build}, {game.name}", "one step", pairs, at_most(2))


def rows() -> Iterator[str]:
    yield from rows_of_this_build()
    if not compiled.why_plain():
        plain = {**os.environ, compiled.SWITCH: "0", "PYTHONUTF8": "1"}
        command = [sys.executable, "-m", __name__]
        yield from subprocess.check_output(command, env=plain, encoding="utf-8").splitlines()


if __name__ == "__main__":
    print("\n".join(rows_of_this_build()))
