"""Interleaved measurements, as rows of a Markdown table."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

HEADING = "| What | Ours | Beside | Theirs | Ratio | Target |\n|---|---|---|---|---|---|"
# The games with the higher targets, whose decisions are as small as a move of chess.
LIGHT_GAMES = ("tactigonium", "tech")


@dataclass(frozen=True)
class Target:
    bound: float
    is_ceiling: bool = False

    def verdict(self, value: float) -> str:
        is_met = value <= self.bound if self.is_ceiling else value >= self.bound
        return f"{'≤' if self.is_ceiling else '≥'} {self.bound:g}{'' if is_met else ', missed'}"


def at_least(bound: float) -> Target:
    return Target(bound)


def at_most(bound: float) -> Target:
    return Target(bound, is_ceiling=True)


def by_turns(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int
) -> list[tuple[float, float]]:
    """Each goes first in every other round, so that a drift in the machine favours neither."""
    pairs = []
    for number in range(rounds):
        if number % 2:
            pairs.append((ours(), theirs()))
        else:
            other = theirs()
            pairs.append((ours(), other))
    return pairs


def ratio_row(
    what: str, beside: str, pairs: list[tuple[float, float]], target: Target | None
) -> str:
    ours, theirs = (_figure(median(column)) for column in zip(*pairs, strict=True))
    ratio = median(mine / other for mine, other in pairs)
    verdict = target.verdict(ratio) if target else ""
    return f"| {what} | {ours} | {beside} | {theirs} | {ratio:.2f} | {verdict} |"


def plain_row(what: str, value: float, target: Target) -> str:
    return f"| {what} | {_figure(value)} | | | | {target.verdict(value)} |"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
