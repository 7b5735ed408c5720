"""A map, which never changes during a match, and the Lines of Fire across it."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.grid.cells import (
    CELL_COUNT,
    HEXAGON_STEPS,
    STEPS,
    connected,
    dot,
    flower,
    hexagon_distance,
    hexagon_of,
    offset,
    vector,
)

GROUND: Final = 0
TALL: Final = 2
EXTRACTION_SPACING: Final = 3  # Hexagons
_ENCLOSED: Final = 4  # a hole with this many tiles beside it suits an interior MegaBeast

# From a cell's centre to its corners, in thirds of a step.
_CORNERS: Final = ((2, -1), (1, 1), (-1, 2), (-2, 1), (-1, -1), (1, -2))


class AccessPoint(NamedTuple):
    first: int  # the lowest and highest number of the d20 that lead here
    last: int
    cells: tuple[int, ...]


class Line(NamedTuple):
    """A line that the map leaves open. Sets of cells are bit masks."""

    lane: int  # a model on any of these blocks it
    gaps: tuple[int, ...]  # so do models on all the cells of one of these
    shelter: int  # the cells beside the target that it crosses or grazes
    cover: bool  # whether scenery on one of those gives Partial Cover

    def is_clear_of(self, models: int) -> bool:
        if self.lane & models:
            return False
        return not self.gaps or all([gap & models != gap for gap in self.gaps])  # noqa: C419


@mypyc_attr(serializable=True)
class Board:
    """The terrain of one map, shared by all matches on it. It caches each line that it draws."""

    def __init__(
        self,
        terrain: Mapping[int, str],
        heights: Mapping[int, int],
        access_points: Sequence[AccessPoint],
        containers: Sequence[int],
    ) -> None:
        self.terrain = dict(terrain)  # by Hexagon; one that is missing is a hole
        self.heights = dict(heights)  # by cell, for every cell of a tile
        self.access_points = tuple(access_points)
        self.containers = tuple(containers)
        self.exits = {
            cell: tuple(
                [(way, cell + step) for way, step in enumerate(STEPS) if cell + step in heights]
            )
            for cell in heights
        }
        self.contacts = {
            cell: frozenset([other for _, other in exits if heights[other] == heights[cell]])
            for cell, exits in self.exits.items()
        }
        around = {hexagon + step for hexagon in terrain for step in HEXAGON_STEPS}
        self.holes = tuple(sorted(around - set(terrain)))
        self.beast_holes = self._find_beast_holes()
        self.extraction_sites = self._find_extraction_sites()
        self._lines: dict[int, Line | None] = {}
        self._beast_lines: dict[int, tuple[Line, ...]] = {}

    def line(self, origin: int, target: int) -> Line | None:
        """Returns the line between two cells, or None if tall scenery or a hole blocks it."""
        key = origin * CELL_COUNT + target
        if key not in self._lines:
            self._lines[key] = self._draw(origin, target, over_holes=False)
        return self._lines[key]

    def beast_lines(self, hole: int, cell: int) -> tuple[Line, ...]:
        """Returns the open lines between a cell and the seven cells of a MegaBeast."""
        key = hole * CELL_COUNT + cell
        if key not in self._beast_lines:
            lines = [self._draw(part, cell, over_holes=True) for part in flower(hole)]
            self._beast_lines[key] = tuple([line for line in lines if line is not None])
        return self._beast_lines[key]

    def landing(self, point: AccessPoint) -> list[int]:
        """Returns the cells of the Hexagons in contact with an Access Point."""
        hexagons = sorted({hexagon_of(cell) for cell in point.cells})
        return [cell for hexagon in hexagons for cell in flower(hexagon)]

    def _find_beast_holes(self) -> dict[str, tuple[int, ...]]:
        """Returns the holes that each type of MegaBeast may use."""
        shores = {
            hole: len([step for step in HEXAGON_STEPS if hole + step in self.terrain])
            for hole in self.holes
        }
        rim = connected(self.holes[0], self.holes)
        return {
            "interior": tuple([hole for hole in shores if shores[hole] >= _ENCLOSED]),
            "exterior": tuple(
                [hole for hole in shores if shores[hole] <= _ENCLOSED or hole in rim]
            ),
        }

    def _find_extraction_sites(self) -> dict[int, list[int]]:
        """Returns, by Hexagon, the cells for an Extraction Point that leave room for the other."""
        barred = {cell for point in self.access_points for cell in self.landing(point)}
        barred.update(self.containers)
        extraction_sites: dict[int, list[int]] = {}
        for cell in sorted(self.heights):
            if self.heights[cell] == GROUND and cell not in barred:
                extraction_sites.setdefault(hexagon_of(cell), []).append(cell)
        return {
            hexagon: cells
            for hexagon, cells in extraction_sites.items()
            if max([hexagon_distance(hexagon, other) for other in extraction_sites])
            >= EXTRACTION_SPACING
        }

    def _draw(self, origin: int, target: int, *, over_holes: bool) -> Line | None:
        q, r = vector(origin, target)
        met = trace(q, r)
        lane = 0
        for step in met.crossed:
            if self._blocks(origin + step, over_holes):
                return None
            lane |= 1 << (origin + step)
        gaps: list[int] = []
        for edge in met.edges:
            sides = [origin + step for step in edge if not self._blocks(origin + step, over_holes)]
            if not sides:
                return None
            gaps.append(sum([1 << cell for cell in sides]))
        height = self.heights[target]
        beside = [
            origin + step for step in met.crossed + met.grazed if origin + step - target in STEPS
        ]
        cover = len([cell for cell in beside if self.heights.get(cell, GROUND) > height]) > 0
        shelter = sum([1 << cell for cell in beside if self.heights.get(cell) == height])
        if height > GROUND or self.heights.get(origin, GROUND) > GROUND:
            return Line(0, (), shelter, cover)
        return Line(lane, tuple(gaps), shelter, cover)

    def _blocks(self, cell: int, over_holes: bool) -> bool:
        height = self.heights.get(cell)
        return not over_holes if height is None else height == TALL


class Trace(NamedTuple):
    """The cells that a line meets, as offsets from its first cell. Neither end is included."""

    crossed: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]  # the two cells of each edge that the line runs along
    grazed: tuple[int, ...]  # met along an edge or at a corner


@cache
def trace(to_q: int, to_r: int) -> Trace:
    """Traces the straight line from (0, 0) to a cell's centre, exactly, in whole numbers."""
    line = (to_q, to_r)
    crossed: list[int] = []
    edges: list[tuple[int, int]] = []
    grazed: list[int] = []
    for q in range(min(0, to_q) - 1, max(0, to_q) + 2):
        for r in range(min(0, to_r) - 1, max(0, to_r) + 2):
            if not 0 < dot((q, r), line) < dot(line, line):
                continue
            # The sign of a cross product says on which side of the line a corner lies.
            sides = [to_q * (3 * r + down) - to_r * (3 * q + across) for across, down in _CORNERS]
            if min(sides) < 0 < max(sides):
                crossed.append(offset(q, r))
            elif 0 in sides:
                grazed.append(offset(q, r))
                met = [_CORNERS[corner] for corner in range(6) if sides[corner] == 0]
                if len(met) == 2 and max(sides) > 0:
                    across, down = (met[0][0] + met[1][0]) // 3, (met[0][1] + met[1][1]) // 3
                    edges.append((offset(q, r), offset(q + across, r + down)))
    return Trace(tuple(crossed), tuple(edges), tuple(grazed))
