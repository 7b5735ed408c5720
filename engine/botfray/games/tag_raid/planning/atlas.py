"""Tables of one map: walking distances and firing lines. For speed, no model blocks a line here."""

from functools import lru_cache
from typing import Final

from botfray.games.tag_raid.grid.board import Board
from botfray.games.tag_raid.grid.cells import (
    AXES,
    CELL_COUNT,
    distance,
    dot,
    is_in_front,
    sides_towards,
    vector,
)
from botfray.games.tag_raid.rules.attacks import Ranges, range_band

FAR: Final = 30  # steps
SHORT: Final = 0
LONG: Final = 2
CONTACT: Final = 4  # in place of a range band
BANDS: Final = 5

# The sides of the MegaBeast, counted from its facing, in the order in which its vision grows.
_VISION: Final = (0, 1, 5, 2, 4, 3)
_NO_LINE: Final = -1


class Atlas:
    """Each table is made when it is first needed, and is then shared by all matches on the map."""

    def __init__(self, board: Board, ranges: Ranges) -> None:
        self._board = board
        self._ranges = ranges
        self._steps: dict[int, list[int]] = {}
        self._within: dict[int, list[int]] = {}
        self._lines: dict[int, list[int]] = {}
        self._beast_lines: dict[int, list[int]] = {}
        self._exposures: dict[int, list[float]] = {}

    def steps(self, cell: int, place: int) -> int:
        """Returns the fewest steps from a cell into contact with a place."""
        steps = self._steps.get(place)
        if steps is None:
            steps = self._steps[place] = [FAR] * CELL_COUNT
            queue = sorted(self._board.contacts[place])
            for each in queue:
                steps[each] = 0
            for each in queue:
                for _, beside in self._board.exits[each]:
                    if steps[each] + 1 < steps[beside]:
                        steps[beside] = steps[each] + 1
                        queue.append(beside)
        return steps[cell]

    def within(self, cell: int, steps: int) -> list[int]:
        key = steps * CELL_COUNT + cell
        cells = self._within.get(key)
        if cells is None:
            inner = self.within(cell, steps - 1) if steps else []
            exits = self._board.exits
            cells = sorted({cell, *inner, *[step[1] for each in inner for step in exits[each]]})
            self._within[key] = cells
        return cells

    def firing_lines(self, start: int, steps: int, target: int, facing: int) -> int:
        """Returns the kinds of line to a Miner from within some steps of `start`, as a bit mask.

        A kind's bit is 4 * its range band, plus 2 if the target has cover, plus 1 if it is unseen.
        """
        lines = self._lines_to(target)
        behind = 16 << facing
        if lines[start] != _NO_LINE and not lines[start] & behind:
            behind = 0  # The target sees the Move begin.
        kinds = 0
        for cell in self.within(start, steps):
            line = lines[cell]
            if line != _NO_LINE:
                kinds |= (2 if line & behind else 1) << 2 * (line & 15)
        return kinds

    def beast_lines(self, start: int, steps: int, hole: int, facing: int, vision: int) -> int:
        """Returns the kinds of line to the MegaBeast from within some steps, as a bit mask.

        A kind's bit is BANDS * the colour of that side's Threat Level, plus its range band.
        """
        key = (vision * 6 + facing) * CELL_COUNT + hole
        lines = self._beast_lines.get(key)
        if lines is None:
            lines = self._beast_lines[key] = self._draw_beast_lines(hole, facing, vision)
        kinds = 0
        for cell in self.within(start, steps):
            kinds |= lines[cell]
        return kinds

    def exposures(self, cell: int, foe: int, steps: int) -> list[float]:
        """Returns, for each facing on a cell, how easily a foe could shoot at it from behind."""
        key = (steps * CELL_COUNT + foe) * CELL_COUNT + cell
        exposures = self._exposures.get(key)
        if exposures is None:
            lines = self._lines_to(cell)
            exposures = [-0.001 * dot(axis, vector(cell, foe)) for axis in AXES]
            for facing in range(6):
                behind = 16 << facing
                if lines[foe] == _NO_LINE or lines[foe] & behind:
                    exposures[facing] += _count_behind(lines, self.within(foe, steps), behind)
                later = _count_behind(lines, self.within(foe, 2 * steps + 2), behind)
                exposures[facing] += 0.1 * later
            self._exposures[key] = exposures
        return exposures

    def _lines_to(self, target: int) -> list[int]:
        """Returns, by cell, 2 * band + cover, and above 4 bits the facings that do not see it."""
        lines = self._lines.get(target)
        if lines is None:
            lines = self._lines[target] = [_NO_LINE] * CELL_COUNT
            for cell in self._board.heights:
                line = None if cell == target else self._board.line(cell, target)
                if line is not None:
                    band = range_band(self._ranges, distance(cell, target))
                    blind = [16 << way for way in range(6) if not is_in_front(target, way, cell)]
                    lines[cell] = 2 * band + line.cover + sum(blind)
            for cell in self._board.contacts[target]:
                lines[cell] = 2 * CONTACT
        return lines

    def _draw_beast_lines(self, hole: int, facing: int, vision: int) -> list[int]:
        red = [(facing + turn) % 6 for turn in _VISION[:vision]]
        yellow = [(side + turn) % 6 for side in red for turn in (1, 5)]
        colours = [0 if side in red else 1 if side in yellow else 2 for side in range(6)]
        lines = [0] * CELL_COUNT
        for cell in self._board.heights:
            if self._board.beast_lines(hole, cell):
                cells = distance(hole, cell) - 1
                bands = 1 << range_band(self._ranges, cells) | int(cells == 1) << CONTACT
                colour = min([colours[side] for side in sides_towards(hole, cell)])
                lines[cell] = bands << BANDS * colour
        return lines


@lru_cache(maxsize=4)
def atlas_of(board: Board, ranges: Ranges) -> Atlas:
    return Atlas(board, ranges)


def _count_behind(lines: list[int], cells: list[int], behind: int) -> float:
    count = 0.0
    for cell in cells:
        line = lines[cell]
        if line != _NO_LINE and line & behind:
            count += 1.0 if line & 15 < 2 * LONG else 0.3
    return count
