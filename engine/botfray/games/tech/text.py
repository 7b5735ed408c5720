"""Writes an observation as text that a person or a language model can play from."""

from collections.abc import Iterable
from typing import Any, Final

from botfray.games.tech.config import COLUMN_NAMES, MatchConfig
from botfray.games.tech.observation import position_from
from botfray.games.tech.position import ACTION, OVER, PICKING, RELOCATION, Position
from botfray.games.tech.units import UNIT_NAMES, UNITS, Piece
from botfray.rules.setup import Setup

LETTERS: Final = " SAH"  # by unit
_KEY: Final = (
    "Key: a piece is its seat, then S for a Swordsman, A for an Archer, or an H for each Shield. "
    ". is empty."
)


def position_text(setup: Setup, viewer: int, observation: Any) -> str:
    """Returns the text of a viewer's observation. Picks stay out of it until all are made."""
    position = position_from(MatchConfig(setup), observation)
    lines = [f"Round {position.round} of {position.config.rounds}. {_decision(position)}"]
    if viewer >= 0:
        lines.append(f"You are Seat {viewer}.")
    lines += ["", *_board(position), "", _KEY, _scoring(position.config), ""]
    for seat in range(setup.seats):
        lines += _seat(position, seat)
    if setup.seats > setup.side_count:
        for side, score in enumerate(position.side_scores()):
            team = [f"Seat {seat}" for seat in range(setup.seats) if setup.sides[seat] == side]
            lines.append(f"Team of {' and '.join(team)}: score {score}")
    return "\n".join(lines)


def _decision(position: Position) -> str:
    if position.phase == OVER:
        return "The match is over."
    if position.phase == PICKING:
        return (
            f"Secret picks, attempt {position.attempt}, by {_seats(sorted(position.queue))}. "
            f"The turn order is {_seats(position.turn_order())}."
        )
    phase = {RELOCATION: "Relocation", ACTION: "Action phase"}.get(position.phase, "Bonus phase")
    later = f", then {_seats(position.queue[1:])}" if position.queue[1:] else ""
    return f"{phase}: Seat {position.queue[0]} is to act{later}."


def _board(position: Position) -> list[str]:
    size = position.config.grid.size
    lines = []
    for row in reversed(range(size)):
        cells = [_cell(piece) for piece in position.board[row * size : (row + 1) * size]]
        lines.append(f"{row + 1}  {' '.join(cells)}".rstrip())
    return [*lines, f"   {'    '.join(COLUMN_NAMES[:size])}"]


def _cell(piece: Piece | None) -> str:
    return (f"{piece.seat}{LETTERS[piece.unit] * piece.height}" if piece else ".").ljust(4)


def _scoring(config: MatchConfig) -> str:
    return (
        f"A unit on the board or a prisoner scores: {_by_unit(config.values)}. "
        f"Three in a row scores {config.line_points}, and a stack of three {config.stack_points}."
    )


def _seat(position: Position, seat: int) -> list[str]:
    player, names = position.players[seat], position.config.grid.names
    lines = [
        f"Seat {seat}: score {position.seat_scores()[seat]}, "
        f"of which {player.points} from lines and stacks",
        f"  Supply: {_by_unit(player.supply)}",
    ]
    if any(player.prisoners):
        lines.append(f"  Prisoners: {_by_unit(player.prisoners)}")
    if player.scored_lines:
        scored = ["-".join(names[square] for square in line) for line in player.scored_lines]
        lines.append(f"  Lines already scored: {', '.join(scored)}")
    if player.stack_record:
        lines.append(f"  Stacks already scored: {player.stack_record}")
    if player.beaten_unit:
        unit, square = UNIT_NAMES[player.beaten_unit], names[player.lost_square]
        lines.append(f"  Its {unit} lost the clash for {square}, and must go elsewhere")
    if player.has_bonus:
        lines.append("  It has a bonus action in this round")
    return lines


def _seats(seats: Iterable[int]) -> str:
    return ", ".join(f"Seat {seat}" for seat in seats)


def _by_unit(numbers: list[int]) -> str:
    return ", ".join(f"{UNIT_NAMES[unit]} {numbers[unit]}" for unit in UNITS)
