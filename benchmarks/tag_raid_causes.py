"""Prints the two tables that explain TAG Raid's balance.

Usage: python benchmarks/tag_raid_causes.py plans|seats [--matches N] [--variants ID...]

plans: how `greedy` scores when it only mines or only fights, against itself doing both.
seats: the share of wins by seat when nobody starts with Teseum.
"""

import argparse
import json
from collections.abc import Sequence
from statistics import fmean

from botfray import games
from botfray.games.tag_raid.greedy import Greedy
from botfray.referee.simulation import simulate
from botfray.rules.game import Variant
from botfray.rules.setup import Setup

GAME = games.get("tag-raid")


def shares_of_the_win(setup: Setup, bots: Sequence[Greedy], seed: int) -> list[float]:
    outcome = simulate(setup, bots, seed).state.outcome
    assert outcome is not None
    return [(rank == 1) / outcome.ranks.count(1) for rank in outcome.ranks]


def score(setup: Setup, specialist: Greedy, seed: int) -> float:
    own = seed % 2
    bots = [specialist if seat == own else Greedy() for seat in range(2)]
    return shares_of_the_win(setup, bots, seed)[own]


def print_plans(variants: Sequence[Variant], seeds: range) -> None:
    print("| Variant | Only mining | Only fighting |\n|---|---|---|")
    for variant in variants:
        setup = GAME.setup(variant.id)
        mining, fighting = (
            fmean(score(setup, specialist, seed) for seed in seeds)
            for specialist in (Greedy(fights=False), Greedy(mines=False))
        )
        print(f"| `{variant.id}` | {mining:.0%} | {fighting:.0%} |", flush=True)


def print_seats(variants: Sequence[Variant], seeds: range) -> None:
    stock = GAME.setup().pack
    assert stock is not None
    level = {"starting_teseum": [[0] * seats for seats in (2, 3, 4)]}
    pack = GAME.restore_pack(json.dumps(json.loads(stock.json) | level))
    print("| Variant | 3 seats | 4 seats |\n|---|---|---|")
    for variant in variants:
        cells = []
        for seats in (3, 4):
            setup = GAME.setup(variant.id, seats=seats, pack=pack)
            bots = [Greedy() for _ in range(seats)]
            by_seat = zip(*(shares_of_the_win(setup, bots, seed) for seed in seeds), strict=True)
            cells.append(" / ".join(f"{fmean(shares):.0%}" for shares in by_seat))
        print(f"| `{variant.id}` | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("plans", "seats"))
    parser.add_argument("--matches", type=int, default=100)
    parser.add_argument("--variants", nargs="+", type=GAME.variant, default=GAME.variants)
    arguments = parser.parse_args()
    print_table = print_plans if arguments.table == "plans" else print_seats
    print_table(arguments.variants, range(arguments.matches))


if __name__ == "__main__":
    main()
