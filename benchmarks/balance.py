"""Prints the balance table of a game's docs page.

Usage: python benchmarks/balance.py GAME[:VARIANT] [--matches N] [--jobs N]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import fmean

from botfray import games
from botfray.referee.simulation import simulate
from botfray.rules.outcome import Outcome
from botfray.rules.setup import Setup


def greedy_match(setup: Setup, seed: int) -> tuple[Outcome, int]:
    driver = simulate(setup, ["greedy"] * setup.seats, seed)
    assert driver.state.outcome is not None
    return driver.state.outcome, driver.decisions


def score_against_random(setup: Setup, seed: int) -> float:
    """The share of the random sides that one greedy side beats. Level counts half."""
    own = seed % setup.side_count
    bots = ["greedy" if side == own else "random" for side in setup.sides]
    outcome = simulate(setup, bots, seed).state.outcome
    assert outcome is not None
    mine = outcome.ranks[own]
    others = [outcome.ranks[side] for side in range(setup.side_count) if side != own]
    return fmean((mine < rank) + (mine == rank) / 2 for rank in others)


def row(setup: Setup, matches: int, pool: ProcessPoolExecutor) -> str:
    played = list(pool.map(partial(greedy_match, setup), range(matches)))
    firsts = [outcome.ranks[: setup.side_count] for outcome, _ in played]
    shares = [
        fmean((ranks[side] == 1) / ranks.count(1) for ranks in firsts)
        for side in range(setup.side_count)
    ]
    reasons = Counter(outcome.reason for outcome, _ in played).most_common()
    cells = [
        f"`{setup.variant}`",
        str(setup.seats),
        f"{fmean(decisions for _, decisions in played):.0f}",
        f"{fmean(ranks.count(1) > 1 for ranks in firsts):.0%}",
        " / ".join(f"{share:.0%}" for share in shares),
        ", ".join(f"`{reason}` {count / matches:.0%}" for reason, count in reasons),
        f"{fmean(pool.map(partial(score_against_random, setup), range(matches))):.1%}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    name, _, only = arguments.game.partition(":")
    game = games.get(name)
    print("| Variant | Seats | Decisions | Draws | Score by side | Endings | Against `random` |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for variant in [game.variant(only)] if only else game.variants:
            for seats in variant.seats:
                setup = game.setup(variant.id, seats=seats, options=variant.ladder_options)
                print(row(setup, arguments.matches, pool), flush=True)


if __name__ == "__main__":
    main()
