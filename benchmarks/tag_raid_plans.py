"""Prints how TAG Raid's `greedy` scores when it keeps to one plan, against itself with both.

Usage: python benchmarks/tag_raid_plans.py [--matches N]
"""

import argparse
from statistics import fmean

from botfray import games
from botfray.games.tag_raid.greedy import Greedy
from botfray.referee.simulation import simulate
from botfray.rules.setup import Setup


def score(setup: Setup, specialist: Greedy, seed: int) -> float:
    own = seed % 2
    bots = [specialist if seat == own else Greedy() for seat in range(2)]
    outcome = simulate(setup, bots, seed).state.outcome
    assert outcome is not None
    return (outcome.ranks[own] == 1) / outcome.ranks.count(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100)
    seeds = range(parser.parse_args().matches)
    game = games.get("tag-raid")
    print("| Variant | Only mining | Only fighting |\n|---|---|---|")
    for variant in game.variants:
        setup = game.setup(variant.id)
        mining, fighting = (
            fmean(score(setup, specialist, seed) for seed in seeds)
            for specialist in (Greedy(fights=False), Greedy(mines=False))
        )
        print(f"| `{variant.id}` | {mining:.0%} | {fighting:.0%} |", flush=True)


if __name__ == "__main__":
    main()
