"""The pack's model of a map."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from botfray.games.tag_raid.data.vocabulary import Name, Terrain
from botfray.games.tag_raid.dice.rolls import D20
from botfray.games.tag_raid.grid.board import EXTRACTION_SPACING, AccessPoint, Board
from botfray.games.tag_raid.grid.cells import (
    EXTENT,
    cell_at,
    connected,
    flower,
    hexagon_of,
)
from botfray.rules.packs import PackModel

# A tile's centre leaves room for the holes around it.
_CENTRE_EXTENT = EXTENT - 4
Coordinate = Annotated[int, Field(strict=True, ge=-EXTENT, le=EXTENT)]
CentreCoordinate = Annotated[int, Field(strict=True, ge=-_CENTRE_EXTENT, le=_CENTRE_EXTENT)]
Cell = tuple[Coordinate, Coordinate]
Face = Annotated[int, Field(strict=True, ge=1, le=D20)]


class Tile(PackModel):
    """One Hexagon of a map.

    `heights` gives its centre, and then its outer cells clockwise from east: 0 is ground, 1 is low
    scenery and 2 is tall scenery.
    """

    at: tuple[CentreCoordinate, CentreCoordinate]
    terrain: Terrain
    heights: str = Field(pattern=r"^[012]{7}$")

    @model_validator(mode="after")
    def _is_on_a_hexagon(self) -> Self:
        if hexagon_of(cell_at(*self.at)) != cell_at(*self.at):
            raise ValueError("at: not a Hexagon's centre, where q + 5r is a multiple of 7")
        return self


class Access(PackModel):
    rolls: tuple[Face, Face]  # from, to
    cells: tuple[Cell, ...] = Field(min_length=1, max_length=7)


class Map(PackModel):
    name: Name
    seats: Annotated[int, Field(strict=True, ge=2, le=4)]
    tiles: tuple[Tile, ...] = Field(min_length=12, max_length=48)
    access_points: tuple[Access, ...] = Field(min_length=2, max_length=10)
    containers: tuple[Cell, Cell, Cell, Cell]

    def board(self) -> Board:
        return Board(
            {cell_at(*tile.at): tile.terrain for tile in self.tiles},
            {
                cell: int(height)
                for tile in self.tiles
                for cell, height in zip(flower(cell_at(*tile.at)), tile.heights, strict=True)
            },
            [
                AccessPoint(*point.rolls, tuple(cell_at(*cell) for cell in point.cells))
                for point in self.access_points
            ],
            [cell_at(*cell) for cell in self.containers],
        )

    @model_validator(mode="after")
    def _can_be_played_on(self) -> Self:
        hexagons = {cell_at(*tile.at) for tile in self.tiles}
        if len(hexagons) < len(self.tiles):
            raise ValueError("tiles: two are on the same Hexagon")
        if len(connected(min(hexagons), hexagons)) < len(hexagons):
            raise ValueError("tiles: some cannot be reached from the others")
        self._require_separate_cells(hexagons)
        spans = [range(point.rolls[0], point.rolls[1] + 1) for point in self.access_points]
        faces = sorted(face for span in spans for face in span)
        if not all(spans) or faces != list(range(1, D20 + 1)):
            raise ValueError(f"access_points: their rolls must share out the numbers 1 to {D20}")
        if len(self.access_points) < self.seats:
            raise ValueError("access_points: there are fewer than seats")
        board = self.board()
        if not board.beast_holes["interior"]:
            raise ValueError("tiles: an interior MegaBeast needs a hole with tiles on four sides")
        if not board.extraction_sites:
            raise ValueError(
                f"tiles: no two Extraction Points could stand {EXTRACTION_SPACING} Hexagons apart"
            )
        return self

    def _require_separate_cells(self, hexagons: set[int]) -> None:
        free = {cell for hexagon in hexagons for cell in flower(hexagon)}
        groups = [("containers", self.containers)] + [
            (f"access_points.{index}.cells", point.cells)
            for index, point in enumerate(self.access_points)
        ]
        for key, cells in groups:
            for cell in cells:
                if cell_at(*cell) not in free:
                    raise ValueError(f"{key}: {list(cell)} is on no tile, or is already taken")
                free.remove(cell_at(*cell))
