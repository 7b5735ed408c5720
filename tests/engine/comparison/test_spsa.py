from random import Random

import pytest

from botfray.comparison.elo import expected_score
from botfray.comparison.spsa import Range, Spsa

RANGES = {"depth": Range(2, 1, 9, True), "c": Range(150, -50.0, 200.0, False)}


def search(best, seed, pairs=1_000):
    """Tunes a made-up bot that loses 200 Elo for being half a range away from `best`."""

    def elo(values):
        for name, span in RANGES.items():
            assert span.low <= values[name] <= span.high
        assert type(values["depth"]) is int
        gaps = [(values[name] - best[name]) / (it.high - it.low) for name, it in RANGES.items()]
        return -800 * sum(gap**2 for gap in gaps)

    spsa, rng = Spsa(RANGES, pairs, seed), Random(-seed)
    for _ in range(pairs // 8):
        for trial in [spsa.ask() for _ in range(8)]:
            chance = expected_score(elo(trial.plus) - elo(trial.minus))
            spsa.tell(trial, sum(rng.random() < chance for _ in range(2)) / 2)
    return elo(spsa.best())


@pytest.mark.parametrize(
    "best", [{"depth": 7, "c": 0}, {"depth": 9, "c": -50}, {"depth": 2, "c": 150}]
)
def test_search_ends_within_10_elo_of_the_best_values_wherever_they_lie(best):
    assert min(search(best, seed) for seed in range(1, 4)) > -10
