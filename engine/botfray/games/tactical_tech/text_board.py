"""The text board. A piece is its letter and its seat, and a capital letter has an upgrade."""

from typing import Final

from botfray.games.tactical_tech.board import WALL, square_at
from botfray.games.tactical_tech.cards import in_words
from botfray.games.tactical_tech.items import NAMES
from botfray.games.tactical_tech.position import Position

LETTERS: Final = " cmbtpfsx"  # by kind; x is a Mech
_PHASES: Final[tuple[str, ...]] = ("", "set-up", "Activation", "Purchase", "Sell", "over")


def draw(position: Position) -> str:
    """Shows every hand, so it is for debugging and not for a seat's eyes."""
    terrain = position.board.terrain(position.closed)
    lines = ["   " + " ".join([f"{x:<2}" for x in range(len(terrain[0]))])]
    for y, row in enumerate(terrain):
        cells = [_cell(position, square_at(x, y), ground) for x, ground in enumerate(row)]
        lines.append(f"{y:>2} {' '.join(cells)}")
    lines.append(f"Round {position.round}, seat {position.seat}, {_PHASES[position.phase]}")
    for seat, faction in enumerate(position.factions):
        research = "".join([f"; {NAMES[item]}" for item in faction.research()])
        lines.append(
            f"Seat {seat}: {in_words(faction.hand)}{research}; "
            f"destroyed {faction.destroyed}, earned {faction.earned}"
        )
    return "\n".join([line.rstrip() for line in lines])


def _cell(position: Position, square: int, ground: str) -> str:
    piece = position.pieces.get(square)
    if piece is None:
        return WALL * 2 if ground == WALL else f"{ground} "
    letter = LETTERS[piece.kind]
    return f"{letter.upper() if piece.upgrade else letter}{piece.seat}"
