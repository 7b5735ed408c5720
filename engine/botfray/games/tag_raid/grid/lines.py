"""The cells that a straight line between two cell centres meets, in whole numbers."""

from functools import cache
from typing import Final, NamedTuple

from botfray.games.tag_raid.grid.cells import dot, offset

# From a cell's centre to its corners, in thirds of a step.
_CORNERS: Final = ((2, -1), (1, 1), (-1, 2), (-2, 1), (-1, -1), (1, -2))


class Trace(NamedTuple):
    """Offsets from the line's first cell. Neither end is included."""

    crossed: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]  # the two cells of each edge that the line runs along
    grazed: tuple[int, ...]  # met along an edge or at a corner


@cache
def trace(to_q: int, to_r: int) -> Trace:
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
