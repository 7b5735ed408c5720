"""Makes a layout from a match's seed: a patch of common ground, with each seat on its rim."""

from typing import Final

from botfray.games.tactical_tech.layouts import RANDOM_LAYOUT, Layout, Placement, lay, layout_error
from botfray.games.tactical_tech.specs import Specs
from botfray.rules.chance import Stream

Cell = tuple[int, int]  # a tile's column and row

SPAN: Final = 6
_COMMON_TILES: Final = {2: 8, 3: 10, 4: 12}  # by seats
# The least distance between two seats' tiles, in columns plus rows. A Fighter can cross a single
# tile and attack in one turn.
_TILES_APART: Final = 3
_ATTEMPTS: Final = 200


def random_layout(specs: Specs, seats: int, chance: Stream) -> Layout:
    """Returns a random layout that passes the same checks as a named one.

    A pack's tiles may be such that hardly any layout passes. Then the named one is returned.
    """
    for _ in range(_ATTEMPTS):
        stack = specs.tile_stack.copy()
        chance.shuffle(stack)
        owners = _shape(seats, min(_COMMON_TILES[seats], len(stack) - 2 * seats), chance)
        if owners:
            placements = [
                Placement(stack.pop(), cell[0], cell[1], chance.below(4), seat)
                for cell, seat in owners.items()
            ]
            layout = lay(RANDOM_LAYOUT, placements, specs.drawings, seats)
            if not layout_error(layout, specs.opening_reach):
                return layout
    return specs.layouts[seats]


def _shape(seats: int, common_tiles: int, chance: Stream) -> dict[Cell, int | None]:
    """Returns the layout's cells, each with the seat that starts there or None.

    The result is empty if some seat found no room.
    """
    common = [(SPAN // 2, SPAN // 2)]
    while len(common) < common_tiles:
        common.append(chance.choice(_rim(common)))
    owners: dict[Cell, int | None] = dict.fromkeys(common)
    homes: list[Cell] = []
    order = list(range(seats))
    chance.shuffle(order)
    for seat in order:
        pairs = [
            [first, second]
            for first in _rim(common)
            for second in _rim([first])
            if second not in common and _is_far(first, homes) and _is_far(second, homes)
        ]
        if not pairs:
            return {}
        for cell in chance.choice(pairs):
            homes.append(cell)
            owners[cell] = seat
    return owners


def _rim(cells: list[Cell]) -> list[Cell]:
    """Lists the free cells beside `cells`.

    A cell is listed once for each edge that it shares, so that random shapes stay compact.
    """
    return [
        (x, y)
        for column, row in cells
        for x, y in [(column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1)]
        if 0 <= x < SPAN and 0 <= y < SPAN and (x, y) not in cells
    ]


def _is_far(cell: Cell, others: list[Cell]) -> bool:
    return all(abs(cell[0] - x) + abs(cell[1] - y) >= _TILES_APART for x, y in others)
