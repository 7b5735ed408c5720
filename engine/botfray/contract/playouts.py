"""The seeded matches that the checks play."""

from collections.abc import Callable, Iterator
from hashlib import sha256
from random import Random
from typing import Any

from botfray.errors import BotfrayError
from botfray.replays.limits import MAX_STEPS
from botfray.rules.chance import derive_seed
from botfray.rules.game import Game
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.rules.viewers import all_viewers

Check = Callable[[Game, Setup], None]

# A game with short matches is played several times, until a check has seen this many decisions.
FEWEST_DECISIONS = 300


class ContractError(BotfrayError):
    """A game breaks the contract. The message says how."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ContractError(problem)


def match_seed(seed: int, number: int = 0) -> int:
    """Returns a seed of the full 128 bits, as real matches have."""
    return derive_seed(seed, f"match {number}")


def positions(game: Game, setup: Setup, seed: int, share: float = 1.0) -> Iterator[State]:
    """Yields the state of random matches at about that share of their decisions.

    The caller must leave the state as it is, since the match goes on from it.
    """
    rng, decisions = Random(seed), 0
    for number in range(FEWEST_DECISIONS):
        state = game.start(setup, match_seed(seed, number))
        while not state.outcome:
            if rng.random() < share:
                yield state
            play_one(state, rng)
            decisions += 1
        if decisions >= FEWEST_DECISIONS:
            return


def play_one(state: State, rng: Random) -> None:
    seat = state.to_act()[0]
    state.apply(seat, rng.choice(state.legal_actions(seat)))


def play_out(state: State, rng: Random) -> State:
    for _ in range(MAX_STEPS):
        if state.outcome:
            return state
        play_one(state, rng)
    raise ContractError(f"A match was not over after {MAX_STEPS:,} decisions.")


def snapshot(state: State) -> tuple[Any, ...]:
    """Returns all that anyone can see of the state now, for comparing."""
    due = {seat: state.legal_actions(seat) for seat in state.to_act()}
    texts = [state.text(viewer) for viewer in all_viewers(state.setup.seats)]
    return state.frames(), texts, due, state.outcome, state.event_mark


def digest_of_matches(game: Game, setup: Setup) -> str:
    """Plays three matches to their ends, and returns a hash of all that happened in them."""
    digest, most = sha256(), game.most_turns(setup)
    # Bots that always take the first or the last action tend to stall, and so reach any limit.
    for pick in (Random(12).choice, min, max):
        state = game.start(setup, match_seed(12))
        digest.update(repr(snapshot(state)).encode())
        for _ in range(MAX_STEPS):
            if state.outcome:
                break
            require(state.to_act(), "No seat is due, and there is no result. Was _settle() called?")
            seat = state.to_act()[0]
            require(actions := state.legal_actions(seat), f"Seat {seat} is due, with no action.")
            digest.update(repr(actions).encode())
            state.apply(seat, pick(actions))
            require(
                max(map(state.turns, range(setup.seats))) <= most,
                f"A seat had over {most} turns. End the match sooner, or raise Game.most_turns.",
            )
        require(state.outcome, f"A match was not over after {MAX_STEPS:,} decisions.")
        events = [(seen, event.SerializeToString()) for seen, event in state.tagged_events(0)]
        digest.update(repr((snapshot(state), events)).encode())
    return digest.hexdigest()
