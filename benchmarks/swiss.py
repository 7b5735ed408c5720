"""Counts Swiss seasons with an avoidable rematch, and times the pairing of a round.

Nobody leaves, so with no more rounds than a round robin has, every rematch is avoidable. The
yardstick is the same pairing, told that each round is the last.

Usage: python benchmarks/swiss.py [SEASONS]
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from random import Random

from botfray_arena.formats.swiss import pair_round
from botfray_arena.formats.ties import Result, Tie

SMALL_FIELDS = range(4, 17)
# Entrants and rounds. Looking ahead is hardest when the rounds use up nearly every pair.
LARGE_FIELDS = ((32, 31), (63, 63), (100, 99), (128, 100), (512, 9))
RESULTS = (Result((1, 0), (1, 2)), Result((0, 1), (2, 1)), Result((0.5, 0.5), (1, 1)))


def play_season(entrants: int, rounds: int, seed: int, *, looks_ahead: bool) -> tuple[bool, float]:
    """Returns whether it had a rematch, and the CPU seconds of its slowest pairing."""
    rng, slowest = Random(f"{entrants} {rounds} {seed}"), 0.0
    strengths = sorted((rng.lognormvariate(0, 1) for _ in range(entrants)), reverse=True)
    ties: list[Tie] = []
    for number in range(1, rounds + 1):
        began = time.process_time()
        paired = pair_round(range(entrants), ties, rounds if looks_ahead else number)
        slowest = max(slowest, time.process_time() - began)
        for tie in paired:
            if tie.is_bye:
                result = Result((0,), (1,))
            else:
                first, second = (strengths[entrant] for entrant in tie.entrants)
                result = rng.choices(RESULTS, (first, second, (first + second) / 9))[0]
            ties.append(replace(tie, result=result))
    return max(Counter(frozenset(tie.entrants) for tie in ties).values()) > 1, slowest


def report(entrants: int, round_counts: range, seasons: int) -> None:
    cells = [str(entrants)]
    for looks_ahead in (False, True):
        played = [
            (rounds, *play_season(entrants, rounds, seed, looks_ahead=looks_ahead))
            for rounds in round_counts
            for seed in range(seasons)
        ]
        rematches = Counter(rounds for rounds, had_one, _ in played if had_one)
        shares = [f"{count / seasons:.0%} over {rounds}" for rounds, count in rematches.items()]
        cells += [", ".join(shares) or "none", f"{1000 * max(row[2] for row in played):,.0f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    seasons = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    print("| Entrants | Rematches, round by round | Slowest, ms | Looking ahead | Slowest, ms |")
    print("|---|---|---|---|---|")
    for entrants in SMALL_FIELDS:
        report(entrants, range(1, entrants + entrants % 2), seasons)
    for entrants, rounds in LARGE_FIELDS:
        report(entrants, range(rounds, rounds + 1), max(1, seasons // 100))


if __name__ == "__main__":
    main()
