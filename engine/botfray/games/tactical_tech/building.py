"""Where the seat whose turn it is may put a piece or an upgrade."""

from botfray.games.tactical_tech.items import (
    COMMAND,
    MINER,
    UNITS,
    UPGRADE_OF,
    UPGRADES,
)
from botfray.games.tactical_tech.position import Position


def set_up_sites(position: Position, free_placement: bool) -> list[int]:
    board = position.board
    if position.placing not in (COMMAND, MINER):
        return _command_tile_floors(position)
    tiles = (
        list(board.minerals) if free_placement else position.layout.starting_tiles[position.seat]
    )
    taken = {board.tile_of[square] for square in position.pieces}
    return _vacant(position, board.minerals, [tile for tile in tiles if tile not in taken])


def sites(position: Position, item: int) -> list[int]:
    """For a piece or an upgrade that is bought."""
    if item in UNITS:
        return _command_tile_floors(position)
    if item in UPGRADES:
        pieces = position.pieces
        return [
            square
            for square in position.squares_of(position.seat)
            if UPGRADE_OF.get(pieces[square].kind) == item and not pieces[square].upgrade
        ]
    ground = position.board.minerals if item == MINER else position.board.floors
    return _vacant(position, ground, _uncontested_tiles(position))


def has_site(position: Position, item: int) -> bool:
    """As `sites`, but it stops at the first."""
    if item in UPGRADES:
        return len(sites(position, item)) > 0
    ground = position.board.minerals if item == MINER else position.board.floors
    for tile in [_command_tile(position)] if item in UNITS else _uncontested_tiles(position):
        for square in ground[tile]:
            if square not in position.pieces and square not in position.closed:
                return True
    return False


def _uncontested_tiles(position: Position) -> list[int]:
    """Those with a piece of the seat's own and none of an opponent's."""
    tile_of = position.board.tile_of
    occupied: set[int] = set()
    contested: set[int] = set()
    for square, piece in position.pieces.items():
        if piece.seat == position.seat:
            occupied.add(tile_of[square])
        elif position.are_opponents(position.seat, piece.seat):
            contested.add(tile_of[square])
    return list(occupied - contested)


def _command_tile(position: Position) -> int:
    return position.board.tile_of[position.factions[position.seat].command]


def _command_tile_floors(position: Position) -> list[int]:
    return _vacant(position, position.board.floors, [_command_tile(position)])


def _vacant(position: Position, ground: dict[int, list[int]], tiles: list[int]) -> list[int]:
    return sorted(
        [
            square
            for tile in tiles
            for square in ground[tile]
            if square not in position.pieces and square not in position.closed
        ]
    )
