"""Writes an observation as text that a person or a language model can play from."""

from typing import Any, Final

from botfray.games.tactigonium.cards import (
    BOMB,
    LEADER_NAMES,
    NO_LEADER,
    NUMBERS,
    SCOUT,
    UNKNOWN,
)
from botfray.games.tactigonium.grid import (
    CLOSING_ROUNDS,
    COLUMNS,
    HOME_SQUARES,
    LAST_ROUND,
    ROWS,
    SQUARE_NAMES,
    depth_of,
)
from botfray.games.tactigonium.position import BATTLE, LEADER, OVER, PLACEMENT

_KEY: Final = (
    "Key: s is a card of Seat 0 (south) and n one of Seat 1 (north), followed by its number, or by "
    "? if that is hidden.",
    "A capital is face up, and ' marks a Decoy with no shield left. . is empty, and # closed.",
    "Cards: 0 Bomb, 2 Scout, 3 Bombardier, 4 Decoy, 5 Maneuver, 6 Sentry, 8 Sentinel, 10 General. "
    "1, 7 and 9 are soldiers.",
)


def position_text(viewer: int, observation: Any) -> str:
    """Returns the text of a viewer's observation, with ? for each number that it hides."""
    lines = [_decision(observation)]
    if viewer >= 0:
        lines.append(f"You are Seat {viewer}.")
    if observation.phase != OVER and observation.closed_rows < len(CLOSING_ROUNDS):
        lines.append(_next_closing(observation))
    lines += ["", *_board(observation), "", *_KEY, ""]
    return "\n".join([*lines, *_army(observation, 0), *_army(observation, 1)])


def _decision(observation: Any) -> str:
    if observation.phase == LEADER:
        return "Set-up: both seats secretly pick a Leader."
    if observation.phase == PLACEMENT:
        south, north = (SQUARE_NAMES[home[len(observation.cards) // 2]] for home in HOME_SQUARES)
        return f"Set-up: Seat 0 places a card on {south}, and Seat 1 on {north}."
    round = f"Round {observation.round} of {LAST_ROUND}."
    if observation.phase == OVER:
        return f"{round} The match is over."
    if observation.phase == BATTLE:
        return f"{round} Seat {observation.active_seat} is to act."
    return (
        f"{round} Seat {observation.reviving_seat} may revive a card, "
        f"in the turn of Seat {observation.active_seat}."
    )


def _next_closing(observation: Any) -> str:
    closed = observation.closed_rows
    when = "this round" if observation.closing else f"round {CLOSING_ROUNDS[closed]}"
    return f"Rows {closed + 1} and {ROWS - closed} close after {when}: cards left there are lost."


def _board(observation: Any) -> list[str]:
    cells = [
        "#" if depth_of(square) < observation.closed_rows else "."
        for square in range(ROWS * COLUMNS)
    ]
    for card in observation.cards:
        letter = ("SN" if card.revealed else "sn")[card.seat]
        cells[card.square] = letter + _number(card)
    rows = [_row(str(row + 1), cells[row * COLUMNS : (row + 1) * COLUMNS]) for row in range(ROWS)]
    return [*reversed(rows), _row(" ", list("abcde"))]


def _row(label: str, cells: list[str]) -> str:
    return f"{label}  {' '.join(cell.ljust(3) for cell in cells)}".rstrip()


def _number(card: Any) -> str:
    return "?" if card.number == UNKNOWN else str(card.number) + "'" * card.shield_spent


def _army(observation: Any, seat: int) -> list[str]:
    cards = [card for card in observation.cards if card.seat == seat]
    cards.sort(key=lambda card: card.square)
    known = [card.number for card in cards if card.number != UNKNOWN]
    strength = f"strength {sum(known)}"
    if hidden := len(cards) - len(known):
        strength += f" plus {hidden} hidden card{'' if hidden == 1 else 's'}"
    fallen = [card for card in observation.infirmary if card.seat == seat]
    fallen.sort(key=lambda card: card.number)
    lines = [
        f"Seat {seat}: {_leader(observation, seat)}, {strength}",
        f"  Infirmary: {', '.join(map(_number, fallen)) or 'empty'}",
    ]
    if acted := [SQUARE_NAMES[card.square] for card in cards if card.id in observation.acted_cards]:
        lines.append(f"  Already acted in this turn: {', '.join(acted)}")
    squares_by_clue: dict[str, list[str]] = {}
    for card in cards:
        if clue := _clue(card):
            squares_by_clue.setdefault(clue, []).append(SQUARE_NAMES[card.square])
    return lines + [
        f"  Known to all {clue}: {', '.join(squares)}" for clue, squares in squares_by_clue.items()
    ]


def _leader(observation: Any, seat: int) -> str:
    leader = observation.leaders[seat]
    if leader.kind == NO_LEADER:
        return "no Leader yet" if observation.phase == LEADER else "Leader hidden"
    return f"{LEADER_NAMES[leader.kind]} Leader ({'used' if leader.used else 'unused'})"


def _clue(card: Any) -> str:
    """Returns what a face-down card's moves have given away, or an empty string."""
    if card.must_be_bomb:
        return f"to be a {BOMB}"
    excluded = {BOMB: card.cannot_be_bomb, SCOUT: card.cannot_be_scout}
    numbers = [each for each in NUMBERS if excluded.get(each) or each in card.also_cannot_be]
    return f"not to be a {' or '.join(map(str, numbers))}" if numbers else ""
