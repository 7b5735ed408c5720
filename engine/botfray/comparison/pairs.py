"""Pairs of matches: two on one seed with the seats swapped, so that luck and seats cancel."""

from collections.abc import Sequence

from botfray.rules.game import Variant

NEW, OLD, FILLER = range(3)


def lineups(variant: Variant) -> list[list[int]]:
    """Returns, for each match of a pair, which bot holds each side."""
    others = [FILLER] * (min(variant.side_counts) - 2)
    return [[NEW, OLD, *others], [OLD, NEW, *others]]


def outcome_of(first: Sequence[int], second: Sequence[int]) -> int:
    """Returns the new bot's half points, from 0 to 4, given each match's ranks by seat."""
    ranks = [(first[0], first[1]), (second[1], second[0])]
    return sum((new < old) + (new <= old) for new, old in ranks)
