"""Writes an observation as text that a person or a language model can play from."""

from typing import Any, Final

from botfray.games.tactical_tech.board import WALL, square_name
from botfray.games.tactical_tech.cards import in_words
from botfray.games.tactical_tech.items import FOR_SALE, NAMES, with_article
from botfray.games.tactical_tech.observation import cards_from, square_from
from botfray.games.tactical_tech.position import ACTIVATION, OVER, PURCHASE, SET_UP
from botfray.games.tactical_tech.specs import specs_of
from botfray.rules.setup import Setup
from botfray.rules.viewers import EVERYTHING

LETTERS: Final = " cmbtpfsx"  # by kind
_KEY: Final = (
    "Key: a square is (x, y), with x along the top. . floor, * mineral, ## wall, "
    "+ closed passage, = open passage.",
    "A piece is its letter and its seat: c Command, m Miner, b Barricade, t Turret, p Portal, "
    "f Fighter, s Shooter, x Mech.",
    "A capital has its upgrade: M is an Advanced Miner, and the others have a Shield.",
)


def position_text(setup: Setup, viewer: int, observation: Any) -> str:
    """Returns the text of a viewer's observation. Of a hidden hand it gives only the size."""
    lines = _decision(setup, observation)
    if viewer >= 0:
        lines.append(f"You are Seat {viewer}.")
    lines += ["", *_board(observation), "", *_KEY, ""]
    for seat in range(setup.seats):
        lines += _seat(setup, viewer, observation, seat)
    costs = [f"{NAMES[item]}: {in_words(specs_of(setup).cost[item])}" for item in FOR_SALE]
    lines += [
        "",
        f"Cards in the deck: {observation.deck_size}. "
        f"Discards: {in_words(cards_from(observation.discards))}. "
        f"Passage tiles left: {observation.passage_tiles_left}.",
        f"Costs. {'. '.join(costs)}.",
    ]
    return "\n".join(lines)


def _decision(setup: Setup, observation: Any) -> list[str]:
    phase, seat = observation.phase, f"Seat {observation.current_seat}"
    task = f"place {with_article(observation.placing)}" if observation.placing else "act"
    if phase == SET_UP:
        return [f"Set-up: {seat} is to {task}."]
    round = f"Round {observation.round} of {setup.number('round_limit')}."
    if phase == OVER:
        return [f"{round} The match is over."]
    name = {ACTIVATION: "Activation", PURCHASE: "Purchase"}.get(phase, "Sell")
    lines = [f"{round} {name} phase: {seat} is to {task}."]
    if phase == ACTIVATION:
        lines.append(f"Activations left: {observation.activations_left}.")
    if observation.HasField("active_unit"):
        unit = observation.active_unit
        abilities = [f"move (steps left: {unit.steps_left})"] * unit.may_move
        abilities += ["attack"] * unit.may_attack
        lines.append(
            f"The Unit on {_name(unit.square)} is active: it may {' or '.join(abilities)}."
        )
    return lines


def _board(observation: Any) -> list[str]:
    rows = [[WALL * 2 if mark == WALL else mark for mark in row] for row in observation.terrain]
    for piece in observation.pieces:
        letter = LETTERS[piece.kind].upper() if piece.upgrade else LETTERS[piece.kind]
        rows[piece.square.y][piece.square.x] = f"{letter}{piece.seat}"
    heading = _row("", [str(x) for x in range(len(rows[0]))])
    return [heading, *(_row(str(y), row) for y, row in enumerate(rows))]


def _row(label: str, cells: list[str]) -> str:
    return f"{label:>2} {' '.join(cell.ljust(2) for cell in cells)}".rstrip()


def _seat(setup: Setup, viewer: int, observation: Any, seat: int) -> list[str]:
    faction = observation.factions[seat]
    partners = [
        f", partner of Seat {other}"
        for other, side in enumerate(setup.sides)
        if other != seat and side == setup.sides[seat]
    ]
    heading = f"Seat {seat}{''.join(partners)}{', defeated' if faction.departure else ''}"
    lines = [f"{heading}: destroyed {faction.destroyed}, earned {faction.earned}"]
    if faction.departure:
        return lines
    if viewer in (seat, EVERYTHING):
        hand = observation.hand if viewer == seat else observation.all_hands[seat]
        lines.append(f"  Hand: {in_words(cards_from(hand))}")
    else:
        lines.append(f"  Hand: {faction.hand_size} hidden")
    if faction.research:
        lines.append(f"  {', '.join(NAMES[item] for item in faction.research)}")
    if observation.phase == SET_UP:
        size, corners = observation.tile_size, ", ".join(map(_name, faction.starting_tiles))
        lines.append(f"  Starting tiles, {size} by {size} from their top left squares: {corners}")
    is_acting = observation.phase == ACTIVATION and observation.current_seat == seat
    return lines + [_piece(each, is_acting) for each in observation.pieces if each.seat == seat]


def _piece(piece: Any, is_acting: bool) -> str:
    facts = [f"{NAMES[piece.kind]} on {_name(piece.square)}"]
    if piece.upgrade:
        facts.append(f"upgrade {NAMES[piece.upgrade]}")
    if piece.movement:
        facts.append(f"movement {piece.movement}")
    if piece.attack_range:
        facts.append(f"range {piece.attack_range}")
    if piece.spent and is_acting:
        facts.append("used in this turn")
    return f"  {', '.join(facts)}"


def _name(square: Any) -> str:
    return square_name(square_from(square))
