"""Checks that a game is the pure, deterministic state machine that the referee takes it for."""

import os
import runpy
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from itertools import permutations
from random import Random

from botfray.contract.playouts import (
    ContractError,
    digest_of_matches,
    match_seed,
    play_out,
    positions,
    require,
    snapshot,
)
from botfray.errors import IllegalActionError
from botfray.referee.simulation import simulate
from botfray.replays.limits import MAX_ITEM_BYTES
from botfray.rules.game import Game
from botfray.rules.outcome import FORFEIT, MAX_REASON_LENGTH, RESIGNATION
from botfray.rules.setup import Setup
from botfray.rules.viewers import SPECTATOR, all_viewers
from botfray.sdk.bot import Bot
from botfray.sdk.house import make_bot

PATIENCE_SECONDS = 120
# Of the legal actions in one position. Some games have tens of thousands.
MOST_ACTIONS_TRIED = 1_000


def matches_end(game: Game, setup: Setup) -> None:
    _digest_from_child(setup, hash_seed=1)


def matches_repeat(game: Game, setup: Setup) -> None:
    digest = digest_of_matches(game, setup)
    require(
        digest == digest_of_matches(game, setup),
        "The same seed and actions gave different matches. Take all chance from the seed, and "
        "keep nothing between matches.",
    )
    require(
        all(digest == _digest_from_child(setup, hash_seed) for hash_seed in (1, 2)),
        "The same seed and actions gave a different match in another process. Does something "
        "depend on the order of a set, or on hash()?",
    )


def _digest_from_child(setup: Setup, hash_seed: int) -> str:
    """Plays in another process, which has its own order of sets, and can be stopped if it hangs."""
    arguments = [setup.game, setup.variant, str(setup.seats)]
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", "botfray.contract", *arguments],
            env=os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ContractError(f"Three matches did not end in {PATIENCE_SECONDS} seconds.") from None
    if child.returncode:
        raise ContractError("\n".join(child.stderr.splitlines()[-9:]) or "The game crashed Python.")
    return child.stdout.split()[-1]


def results_are_whole(game: Game, setup: Setup) -> None:
    state = play_out(game.start(setup, match_seed(1)), Random(1))
    assert state.outcome is not None
    ranks, scores, reason = state.outcome.ranks, state.outcome.scores, state.outcome.reason
    require(state.to_act() == (), "A seat is due after the end.")
    require(len(ranks) == len(scores) == setup.seats, "Each seat needs a rank and a score.")
    require(min(ranks) == 1, "No seat is ranked first.")
    sides = set(zip(setup.sides, ranks, strict=True))
    require(len(sides) == setup.side_count, "Partners have different ranks.")
    whole = all(isinstance(score, int) and abs(score) < 2**31 for score in scores)
    require(whole, "A score is not a whole number of up to 31 bits.")
    require(
        0 < len(reason) <= MAX_REASON_LENGTH,
        f"The reason why a match ended must have 1 to {MAX_REASON_LENGTH} characters.",
    )
    for _, event in state.tagged_events(0):
        require(isinstance(event, game.messages.event), "An event is not of Game.messages.event.")
        require(event.text, "An event has no text.")


def legal_actions_apply(game: Game, setup: Setup) -> None:
    for state in positions(game, setup, 3, share=0.04):
        before = snapshot(state)
        for seat in state.to_act():
            actions = state.legal_actions(seat)
            require(len(set(actions)) == len(actions), "An action is listed twice.")
            require(
                all(isinstance(action, int) and 0 <= action < 2**31 for action in actions),
                "An action is not a whole number from 0 to 2**31 - 1.",
            )
            actions = actions[:MOST_ACTIONS_TRIED]
            words = {state.describe(seat, action) for action in actions}
            require(len(words) == len(actions), "Two legal actions have the same description.")
            for action in actions:
                require(
                    isinstance(state.action_detail(seat, action), game.messages.action),
                    "An action's detail is not of Game.messages.action.",
                )
                state.clone().apply(seat, action)
        require(snapshot(state) == before, "Playing on a clone changed the original.")


def illegal_actions_change_nothing(game: Game, setup: Setup) -> None:
    for state in positions(game, setup, 5, share=0.02):
        before = snapshot(state)
        for seat in range(setup.seats):
            for action in (-1, max(state.legal_actions(seat), default=0) + 1, None):
                try:
                    state.apply(seat, action)  # type: ignore[arg-type]
                except IllegalActionError:
                    continue
                raise ContractError(f"Seat {seat} could play {action}, which was not listed.")
        require(snapshot(state) == before, "An illegal action changed the state.")


def clones_play_alike(game: Game, setup: Setup) -> None:
    # The two begin apart, so that what a clone wrongly shares cannot hide a difference.
    state, twin = (game.start(setup, match_seed(4)) for _ in range(2))
    rng, problem = Random(4), "A clone played on differently from a state that was never cloned."
    while not state.outcome:
        seat = state.to_act()[0]
        action = rng.choice(state.legal_actions(seat))
        require(twin.legal_actions(seat) == state.legal_actions(seat), problem)
        original, twin = twin, twin.clone()
        original.apply(seat, rng.choice(original.legal_actions(seat)))
        state.apply(seat, action)
        twin.apply(seat, action)
    require(snapshot(twin) == snapshot(state), problem)
    require(twin.tagged_events(0) == state.tagged_events(0), problem)


def views_are_whole(game: Game, setup: Setup) -> None:
    kind, viewers = game.messages.observation, all_viewers(setup.seats)
    for state in positions(game, setup, 6, share=0.1):
        views, frames = [state.observe(viewer) for viewer in viewers], state.frames()
        require(
            all(isinstance(view, kind) for view in views),
            "An observation is not of Game.messages.observation.",
        )
        require(
            [kind.FromString(frame) for frame in frames] == views,
            "frames() differs from the observations.",
        )
        require(
            max(map(len, frames)) <= MAX_ITEM_BYTES,
            f"An observation has over {MAX_ITEM_BYTES:,} bytes.",
        )
        require(all(map(state.text, viewers)) and str(state), "A viewer's text is empty.")


def order_of_answers_changes_nothing(game: Game, setup: Setup) -> None:
    rng = Random(7)
    for state in positions(game, setup, 7):
        if len(state.to_act()) == 1:
            continue
        picks = {seat: rng.choice(state.legal_actions(seat)) for seat in state.to_act()}
        results = []
        for order in [*list(permutations(picks))[::5], tuple(reversed(picks))]:
            trial = state.clone()
            for seat in order:
                require(
                    trial.legal_actions(seat) == state.legal_actions(seat)
                    and trial.observe(seat) == state.observe(seat)
                    and trial.text(seat) == state.text(seat),
                    f"While seat {seat} was still due, another's action changed what it sees.",
                )
                trial.apply(seat, picks[seat])
            viewers = range(SPECTATOR, setup.seats)
            told = [trial.events(viewer, state.event_mark) for viewer in viewers]
            results.append((snapshot(trial), told))
        require(
            all(result == results[0] for result in results),
            "Seats that were due together got a different result by answering in another order.",
        )


def sides_can_forfeit(game: Game, setup: Setup) -> None:
    rng = Random(9)
    moments = [state.clone() for state in positions(game, setup, 9, share=0.2)]
    for number, state in enumerate([game.start(setup, match_seed(9)), *moments]):
        if not all(map(state.is_playing, range(setup.seats))):
            continue
        side = rng.randrange(setup.side_count)
        seats = [seat for seat in range(setup.seats) if setup.sides[seat] == side]
        state.forfeit(*seats)
        require(not set(seats) & set(state.to_act()), "A seat that has forfeited is still due.")
        # With more sides it goes on, unless that was the last turn anyway.
        ended_by_it = state.outcome is not None and state.outcome.reason == FORFEIT
        require(
            ended_by_it == (setup.side_count == 2),
            "A forfeit must end the match, with its own reason, just when one side is left.",
        )
        if state.outcome or number % 40 == 0:
            outcome = play_out(state, rng).outcome
            require(
                outcome and outcome.ranks[seats[0]] == setup.side_count,
                "The side that forfeited is not ranked last.",
            )
    state = game.start(setup, match_seed(10))
    state.forfeit(*range(setup.seats))
    require(
        state.outcome and set(state.outcome.ranks) == {1} and state.outcome.reason == FORFEIT,
        "When all sides forfeit together, the match must end level.",
    )


def own_bots_finish(game: Game, setup: Setup) -> None:
    """Seats the starter and the anchor. Other house bots may search, and so take minutes."""
    first: Bot | str = "random"
    if game.starter:
        names = runpy.run_path(str(game.starter))
        require("MyBot" in names, "starter.py has no class MyBot.")
        first = names["MyBot"]()
    bots = [first, game.anchor.name, "random", game.anchor.name][: setup.seats]
    with redirect_stdout(StringIO()):
        outcome = simulate(setup, bots, seed=11).state.outcome
    require(outcome and outcome.reason not in (FORFEIT, RESIGNATION), "A bot gave up the match.")
    for bot in game.house_bots:
        require(isinstance(make_bot(bot.target), Bot), f"The house bot {bot.name} is not a Bot.")
