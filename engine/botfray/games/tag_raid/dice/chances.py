"""The exact odds of rolls, by counting rather than by trying every roll.

A distribution is a tuple of fractions: the chance of 0 wounds, of 1, of 2 and so on.
"""

from collections import Counter
from fractions import Fraction
from math import comb

from botfray.games.tag_raid.dice.rolls import (
    D20,
    NO_HITS,
    Hits,
    Strike,
    beast_wounds,
    saving_rolls,
    success_value,
)

Distribution = tuple[Fraction, ...]


def count_hits_above(value: int, burst: int, threshold: int) -> dict[Hits, int]:
    """Counts, for each result of `hits_above`, how many of the 20**burst rolls give it."""
    critical_faces = min(1, success_value(value))
    plain_faces = max(0, success_value(value) - 1 - threshold)
    other_faces = D20 - critical_faces - plain_faces
    counts: dict[Hits, int] = {}
    for criticals in range(burst * critical_faces + 1):
        for plain in range(burst - criticals + 1):
            orders = comb(burst, criticals) * comb(burst - criticals, plain)
            rolls = orders * plain_faces**plain * other_faces ** (burst - criticals - plain)
            if rolls:
                counts[Hits(plain, criticals)] = rolls
    return counts


def count_hits_kept(
    value: int, burst: int, opposed_value: int = 0, opposed_burst: int = 0
) -> dict[Hits, int]:
    """Counts, for each result of `hits_kept`, how many rolls of both sides' dice give it."""
    critical = success_value(opposed_value)
    counts: Counter[Hits] = Counter()
    counted = 0
    for best in range(max(1, critical)):
        # The opposed rolls with no Critical, whose highest success is exactly `best`.
        opposed_rolls = (D20 - critical + best) ** opposed_burst - counted
        counted += opposed_rolls
        if opposed_rolls:
            for hits, rolls in count_hits_above(value, burst, best).items():
                counts[hits] += rolls * opposed_rolls
    counts[NO_HITS] += (D20**opposed_burst - counted) * D20**burst
    return {hits: rolls for hits, rolls in counts.items() if rolls}


def hit_chance(value: int, burst: int, opposed_value: int = 0, opposed_burst: int = 0) -> Fraction:
    """Returns the chance to keep at least one success."""
    counts = count_hits_kept(value, burst, opposed_value, opposed_burst)
    return 1 - Fraction(counts.get(NO_HITS, 0), sum(counts.values()))


def wound_chances(strike: Strike, opposed_value: int = 0, opposed_burst: int = 0) -> Distribution:
    """Returns the distribution of the Saving Rolls that a Miner or a Deployable Tool fails."""
    counts = count_hits_kept(strike.value, strike.burst, opposed_value, opposed_burst)
    fails = min(strike.damage, D20)
    most = max([saving_rolls(hits, strike.ammunition) for hits in counts])
    weights: Counter[int] = Counter()
    for hits, rolls in counts.items():
        saves = saving_rolls(hits, strike.ammunition)
        for wounds in range(saves + 1):
            ways = comb(saves, wounds) * fails**wounds * (D20 - fails) ** (saves - wounds)
            weights[wounds] += rolls * ways * D20 ** (most - saves)
    return _distribution(weights)


def beast_wound_chances(strike: Strike, threat: int) -> Distribution:
    weights: Counter[int] = Counter()
    for hits, rolls in count_hits_above(strike.value, strike.burst, threat).items():
        weights[beast_wounds(hits, strike.ammunition)] += rolls
    return _distribution(weights)


def saving_roll_chances(strike: Strike) -> Distribution:
    """Returns the distribution of the Saving Rolls that a Normal Roll causes."""
    weights: Counter[int] = Counter()
    for hits, rolls in count_hits_above(strike.value, strike.burst, 0).items():
        weights[saving_rolls(hits, strike.ammunition)] += rolls
    return _distribution(weights)


def capped(chances: Distribution, cap: int) -> Distribution:
    """Returns the distribution in which any amount above `cap` counts as `cap`."""
    if len(chances) <= cap:
        return chances
    return (*chances[:cap], sum(chances[cap:], Fraction(0)))


def _distribution(weights: Counter[int]) -> Distribution:
    most = max([wounds for wounds, weight in weights.items() if weight])
    return tuple([Fraction(weights[wounds], weights.total()) for wounds in range(most + 1)])
