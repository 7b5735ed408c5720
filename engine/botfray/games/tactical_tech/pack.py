"""The model of Tactical Tech's data pack, with the checks that are made when one is loaded."""

from collections import Counter
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from botfray.games.tactical_tech.board import FLOOR, MINERAL, PASSAGE, WALL
from botfray.games.tactical_tech.layouts import NAMED_LAYOUTS, Layout, Placement, lay, layout_error
from botfray.rules.packs import PackModel

# A payment is at most twice its cost, and an action has four bits for each kind of card.
MAX_COST = 7
# Seven tiles of eight squares fit within board.STRIDE.
MAX_TILE_SIZE = 8
MAX_TILES_ACROSS = 7

Count = Annotated[int, Field(strict=True, ge=0, le=200)]
Small = Annotated[int, Field(strict=True, ge=0, le=20)]
Positive = Annotated[int, Field(strict=True, ge=1, le=20)]
Price = Annotated[int, Field(strict=True, ge=0, le=MAX_COST)]
GridIndex = Annotated[int, Field(strict=True, ge=0, lt=MAX_TILES_ACROSS)]
TileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,30}$")]


class Cost(PackModel):
    iron: Price = 0
    silver: Price = 0
    gold: Price = 0
    uranium: Price = 0

    @property
    def cards(self) -> tuple[int, ...]:
        return (self.iron, self.silver, self.gold, self.uranium, 0)

    @model_validator(mode="after")
    def _is_within_bounds(self) -> Self:
        if not 1 <= sum(self.cards) <= MAX_COST:
            raise ValueError(f"a cost is 1 to {MAX_COST} cards in all, not {sum(self.cards)}")
        return self


class DeckTable(PackModel):
    iron: Count
    silver: Count
    gold: Count
    uranium: Count
    secret_passage: Count

    @property
    def cards(self) -> tuple[int, ...]:
        return (self.iron, self.silver, self.gold, self.uranium, self.secret_passage)

    @model_validator(mode="after")
    def _has_cards(self) -> Self:
        if not any(self.cards):
            raise ValueError("the deck has no cards")
        return self


class CommandTable(PackModel):
    range: Positive


class PieceTable(PackModel):
    cost: Cost
    supply: Positive


class TurretTable(PieceTable):
    range: Positive


class UnitTable(TurretTable):
    movement: Positive


class Pieces(PackModel):
    command: CommandTable
    miner: PieceTable
    barricade: PieceTable
    turret: TurretTable
    portal: PieceTable
    fighter: UnitTable
    shooter: UnitTable
    mech: UnitTable
    shield: PieceTable
    advanced_miner: PieceTable


class ResearchTable(PackModel):
    cost: Cost


class GoldTable(ResearchTable):
    shooter_movement: Small


class UraniumTable(ResearchTable):
    mech_range: Small


class Research(PackModel):
    iron: ResearchTable
    silver: ResearchTable
    gold: GoldTable
    uranium: UraniumTable


def _check_drawing(rows: list[str]) -> list[str]:
    for number, row in enumerate(rows, 1):
        for mark in row:
            if mark not in (FLOOR, MINERAL, WALL, PASSAGE):
                raise ValueError(
                    f"row {number} has {mark!r}, but a square is {FLOOR} (floor), "
                    f"{MINERAL} (mineral), {WALL} (wall) or {PASSAGE} (secret passage)"
                )
        if len(row) != len(rows):
            raise ValueError(
                f"row {number} has {len(row)} squares, but a tile of {len(rows)} rows "
                f"needs {len(rows)} in each"
            )
    if "".join(rows).count(FLOOR) < 2:
        raise ValueError("a tile needs two floor squares, for the Fighter and Portal of set-up")
    return rows


class Tile(PackModel):
    copies: Positive
    rows: Annotated[
        list[str], Field(min_length=3, max_length=MAX_TILE_SIZE), AfterValidator(_check_drawing)
    ]


class LaidTile(PackModel):
    tile: TileName
    column: GridIndex
    row: GridIndex
    turns: Annotated[int, Field(strict=True, ge=0, le=3)] = 0
    seat: Annotated[int, Field(strict=True, ge=0, le=3)] | None = None


LaidTiles = Annotated[list[LaidTile], Field(min_length=1, max_length=MAX_TILES_ACROSS**2)]


class Layouts(PackModel):
    hygiea: LaidTiles
    vesta: LaidTiles
    ceres: LaidTiles


class TacticalTechPack(PackModel):
    starting_cards: Small
    passage_tiles: Count
    deck: DeckTable
    pieces: Pieces
    research: Research
    tiles: Annotated[dict[TileName, Tile], Field(min_length=1, max_length=20)]
    layouts: Layouts

    @property
    def drawings(self) -> dict[str, list[str]]:
        return {name: tile.rows for name, tile in self.tiles.items()}

    @property
    def opening_reach(self) -> int:
        fighter = self.pieces.fighter
        return max(fighter.movement + fighter.range, self.pieces.command.range)

    def layout(self, seats: int) -> Layout:
        name = NAMED_LAYOUTS[seats]
        placements = [Placement(**dict(laid)) for laid in getattr(self.layouts, name)]
        return lay(name, placements, self.drawings, seats)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        self._check_tile_sizes()
        for seats, name in NAMED_LAYOUTS.items():
            self._check_placements(name, seats)
            if reason := layout_error(self.layout(seats), self.opening_reach):
                raise ValueError(f"layouts.{name}: {reason}")
        return self

    def _check_tile_sizes(self) -> None:
        [(usual, _)] = Counter(len(tile.rows) for tile in self.tiles.values()).most_common(1)
        for name, tile in self.tiles.items():
            if len(tile.rows) != usual:
                raise ValueError(
                    f"tiles.{name}.rows: it has {len(tile.rows)} rows and other tiles have "
                    f"{usual}, but all must be the same size"
                )

    def _check_placements(self, name: str, seats: int) -> None:
        used: Counter[str] = Counter()
        cells = set()
        for index, laid in enumerate(getattr(self.layouts, name)):
            key = f"layouts.{name}.{index}"
            if laid.tile not in self.tiles:
                known = ", ".join(self.tiles)
                raise ValueError(f"{key}.tile: unknown tile {laid.tile!r}. Choose from: {known}")
            used[laid.tile] += 1
            if used[laid.tile] > (copies := self.tiles[laid.tile].copies):
                raise ValueError(f"{key}.tile: there are only {copies} copies of {laid.tile!r}")
            if (laid.column, laid.row) in cells:
                raise ValueError(f"{key}: column {laid.column}, row {laid.row} already has a tile")
            cells.add((laid.column, laid.row))
            if laid.seat is not None and laid.seat >= seats:
                raise ValueError(f"{key}.seat: {name} has seats 0 to {seats - 1}, not {laid.seat}")
