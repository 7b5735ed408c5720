"""Works out the geometry of a bot's rating graph, in percent of the plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from botfray_arena.bots.statistics import RatingPoint

_MOST_GRID_LINES = 5


@dataclass(frozen=True)
class RatingGraph:
    variant: str
    line: str  # for an SVG polyline
    levels: list[tuple[float, int]]  # (y, Elo)
    versions: list[tuple[float, int]]  # (x, number), where each takes over
    first: float
    last: float
    matches: int


def rating_graph(variant: str, points: Sequence[RatingPoint]) -> RatingGraph:
    elos = [point.live_elo for point in points]
    spread = max(elos) - min(elos)
    step = next((s for s in (10, 25, 50, 100, 250) if spread / s < _MOST_GRID_LINES - 1), 500)
    low, high = math.floor(min(elos) / step) * step, (math.floor(max(elos) / step) + 1) * step

    def x(place: int) -> float:
        return round(100 * place / max(1, len(points) - 1), 2)

    def y(elo: float) -> float:
        return round(100 * (high - elo) / (high - low), 2)

    starts: dict[int, float] = {}
    for place, point in enumerate(points):
        starts.setdefault(point.version, x(place))
    return RatingGraph(
        variant=variant,
        line=" ".join(f"{x(place)},{y(elo)}" for place, elo in enumerate(elos)),
        levels=[(y(elo), elo) for elo in range(low, high + 1, step)],
        versions=[(start, version) for version, start in starts.items()],
        first=elos[0],
        last=elos[-1],
        matches=len(points),
    )
