"""Two matches on one seed, with the seats swapped, so that luck and seats cancel."""

from collections.abc import Sequence

from botfray.rules.game import Variant

NEW, OLD, FILLER = range(3)
FILLER_BOT = "greedy"  # holds the other sides of a variant that needs more than two


def lineups(variant: Variant) -> list[list[int]]:
    """For each match of a pair, who holds each side."""
    others = [FILLER] * (min(variant.side_counts) - 2)
    return [[NEW, OLD, *others], [OLD, NEW, *others]]


def outcome_of(first: Sequence[int], second: Sequence[int]) -> int:
    """The new bot's half points, from 0 to 4, given the ranks by seat of the two matches."""
    ranks = [(first[0], first[1]), (second[1], second[0])]
    return sum((new < old) + (new <= old) for new, old in ranks)
