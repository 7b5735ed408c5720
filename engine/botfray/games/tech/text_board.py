"""The position as text.

A piece is its seat, and then `S` for a Swordsman, `A` for an Archer, or an `H` for each Shield.
"""

from typing import Final

from botfray.games.tech.grid import COLUMN_NAMES
from botfray.games.tech.position import Position
from botfray.games.tech.units import UNITS, Piece

LETTERS: Final = " SAH"  # by unit

_PHASE_NAMES: Final = ("", "secret picks", "relocation", "actions", "bonus actions", "over")


def draw(position: Position) -> str:
    size = position.terms.grid.size
    lines = [f"Round {position.round} of {position.terms.rounds}: {_PHASE_NAMES[position.phase]}"]
    for row in reversed(range(size)):
        cells = [_cell(piece) for piece in position.board[row * size : (row + 1) * size]]
        lines.append(f"{row + 1}  {' '.join(cells)}".rstrip())
    lines.append(f"   {'    '.join(COLUMN_NAMES[:size])}")
    for seat, score in enumerate(position.seat_scores()):
        player = position.players[seat]
        lines.append(
            f"Seat {seat}: score {score}, points {player.points}, "
            f"supply {_counts(player.supply)}, prisoners {_counts(player.prisoners)}"
        )
    return "\n".join(lines)


def _cell(piece: Piece | None) -> str:
    return (f"{piece.seat}{LETTERS[piece.unit] * piece.height}" if piece else ".").ljust(4)


def _counts(by_unit: list[int]) -> str:
    return " ".join([f"{by_unit[unit]}{LETTERS[unit]}" for unit in UNITS])
