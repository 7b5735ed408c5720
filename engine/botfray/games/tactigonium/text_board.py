"""The whole position as text, secrets included.

`s` is a card of seat 0 (south) and `n` one of seat 1 (north). A capital means face up, and `'` a
Decoy that will not deflect. `.` is an empty square, and `#` a closed one.
"""

from botfray.games.tactigonium.cards import LEADER_NAMES
from botfray.games.tactigonium.grid import COLUMNS, ROWS, depth_of
from botfray.games.tactigonium.position import BATTLE, OVER, REVIVAL, Position


def draw(position: Position) -> str:
    lines = [_heading(position), _army_line(position, 1)]
    for row in reversed(range(ROWS)):
        cells = [_cell(position, row * COLUMNS + column) for column in range(COLUMNS)]
        lines.append(_row(str(row + 1), cells))
    return "\n".join([*lines, _row(" ", list("abcde")), _army_line(position, 0)])


def _row(label: str, cells: list[str]) -> str:
    return f"{label}  {' '.join([cell.ljust(3) for cell in cells])}".rstrip()


def _heading(position: Position) -> str:
    if position.phase == BATTLE:
        return f"Round {position.round}, seat {position.active} to play"
    if position.phase == REVIVAL:
        return f"Round {position.round}, seat {position.reviving} may revive a card"
    return f"Ended in round {position.round}" if position.phase == OVER else "Set-up"


def _army_line(position: Position, seat: int) -> str:
    used = " (used)" if position.leaders_used[seat] else ""
    fallen = sorted([card.number for card in position.infirmary if card.seat == seat])
    return (
        f"Seat {seat} ({'sn'[seat]}): {LEADER_NAMES[position.leaders[seat]]} Leader{used}, "
        f"strength {position.strength(seat)}, Infirmary {' '.join(map(str, fallen)) or 'empty'}"
    )


def _cell(position: Position, square: int) -> str:
    card = position.squares[square]
    if card is None:
        return "#" if depth_of(square) < position.terrain.extent.closed else "."
    letter = ("SN" if card.revealed else "sn")[card.seat]
    return letter + str(card.number) + ("'" if card.shield_spent else "")
