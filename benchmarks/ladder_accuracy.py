"""How fast a ladder finds the true order of 32 simulated bots, through the real pairing and fit.

Usage: python benchmarks/ladder_accuracy.py [LADDERS]
"""

import sys
from itertools import combinations
from random import Random
from statistics import fmean, stdev

from botfray_arena.ratings import pairing
from botfray_arena.ratings.fit import fit_ratings
from botfray_arena.ratings.live import START_ELO, expected_score
from botfray_arena.ratings.pairing import Candidate, Pairer

BOTS = 32
STRENGTH_SD = 200
FIRST_SEAT_ELO = 20
CHECKPOINTS = (1_500, 1_800, 2_100)
TABLES_A_FIT = 6  # as for a worker with four slots; each table is played both ways round


def kendall_tau(first: list[float], second: list[float]) -> float:
    pairs = combinations(zip(first, second, strict=True), 2)
    return fmean(1 if (a - c) * (b - d) > 0 else -1 for (a, b), (c, d) in pairs)


def run_ladder(seed: int) -> list[tuple[float, float]]:
    """(Kendall's tau, the share of intervals that hold the truth) at each checkpoint."""
    rng = Random(seed)
    truth = [rng.gauss(0, STRENGTH_SD) for _ in range(BOTS)]
    field = [Candidate(bot, owner=bot + 1) for bot in range(BOTS)]
    results: list[list[tuple[int, int]]] = []
    figures: list[tuple[float, float]] = []
    while len(figures) < len(CHECKPOINTS):
        fit = fit_ratings(dict.fromkeys(range(BOTS)), results)
        if len(results) == CHECKPOINTS[len(figures)]:
            errors = [fit.elo(bot, 0) - START_ELO - truth[bot] + truth[0] for bot in range(BOTS)]
            covered = fmean(abs(errors[bot]) <= fit.margin(bot, 0) for bot in range(1, BOTS))
            figures.append((kendall_tau(truth, list(fit.strengths)), covered))
        pairer = Pairer(fit, field, rng)
        for _ in range(TABLES_A_FIT):
            table = pairer.pick([2])
            pairer.expect(table, matches=2)
            for first, second in (table, table[::-1]):
                won = rng.random() < expected_score(truth[first] + FIRST_SEAT_ELO, truth[second])
                results.append([(first, 2 - won), (second, 1 + won)])
    return figures


def main() -> None:
    ladders = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    print("| Pairing | Matches | Mean Kendall tau | Intervals that cover |\n|---|---|---|---|")
    for name, random_share in (("ours", pairing.RANDOM_SHARE), ("random", 1.0)):
        pairing.RANDOM_SHARE = random_share
        runs = [run_ladder(seed) for seed in range(ladders)]
        for matches, figures in zip(CHECKPOINTS, zip(*runs, strict=True), strict=True):
            taus, covered = zip(*figures, strict=True)
            tau = f"{fmean(taus):.3f} ± {stdev(taus) / ladders**0.5:.3f}"
            print(f"| {name} | {matches:,} | {tau} | {fmean(covered):.1%} |", flush=True)


if __name__ == "__main__":
    main()
