"""The position: the pieces, the cards, and how far the turn has got."""

from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tactical_tech.board import NOWHERE, Board
from botfray.games.tactical_tech.cards import NO_CARDS, Cards, Deck
from botfray.games.tactical_tech.items import (
    ADVANCED_MINER,
    COMMAND,
    FIGHTER,
    MECH,
    MINER,
    NAMES,
    NOTHING,
    RESEARCH,
    RESEARCH_GOLD,
    RESEARCH_SILVER,
    RESEARCH_URANIUM,
    SHOOTER,
)
from botfray.games.tactical_tech.layouts import Layout
from botfray.games.tactical_tech.shuffles import Shuffle
from botfray.games.tactical_tech.specs import Specs

# Phases, numbered as in tactical_tech.proto.
SET_UP: Final = 1
ACTIVATION: Final = 2
PURCHASE: Final = 3
SELLING: Final = 4
OVER: Final = 5


@mypyc_attr(serializable=True)
class Piece:
    """A piece on the board. It is replaced and never changed, so that clones can share it."""

    def __init__(self, seat: int, kind: int, upgrade: int = NOTHING) -> None:
        self.seat = seat
        self.kind = kind
        self.upgrade = upgrade


@mypyc_attr(serializable=True)
class Faction:
    def __init__(self) -> None:
        self.hand: Cards = NO_CARDS
        self.drawn_since_shuffle: Cards = NO_CARDS
        self.owned: list[int] = [0] * len(NAMES)  # how many of each item are out of the supply
        self.command = NOWHERE
        self.destroyed = 0
        self.earned = 0

    def clone(self) -> "Faction":
        twin = Faction()
        twin.hand = self.hand
        twin.drawn_since_shuffle = self.drawn_since_shuffle
        twin.owned = self.owned.copy()
        twin.command = self.command
        twin.destroyed = self.destroyed
        twin.earned = self.earned
        return twin

    def research(self) -> list[int]:
        return [item for item in sorted(RESEARCH) if self.owned[item]]

    def activations(self) -> int:
        return 1 + len(self.research())

    def income(self) -> int:
        return self.owned[COMMAND] + self.owned[MINER] + self.owned[ADVANCED_MINER]


@mypyc_attr(serializable=True)
class Position:
    def __init__(
        self,
        specs: Specs,
        layout: Layout,
        sides: tuple[int, ...],
        deck: Deck,
        factions: list[Faction],
    ) -> None:
        self.specs = specs
        self.layout = layout
        self.board: Board = layout.board
        self.sides = sides
        self.deck = deck
        self.factions = factions
        self.pieces: dict[int, Piece] = {}  # by square
        self.closed: frozenset[int] = self.board.passages
        self.shuffles: tuple[Shuffle, ...] = ()  # oldest first

        self.round = 0
        self.seat = 0
        self.phase = SET_UP
        self.placing = COMMAND

        self.activations_left = 0
        self.spent: frozenset[int] = frozenset()  # the squares of pieces used in this turn
        self.active = NOWHERE
        self.steps_left = 0
        self.may_move = False
        self.may_attack = False

    def clone(self) -> "Position":
        factions = [faction.clone() for faction in self.factions]
        twin = Position(self.specs, self.layout, self.sides, self.deck.clone(), factions)
        twin.pieces = self.pieces.copy()
        twin.closed = self.closed
        twin.shuffles = self.shuffles
        twin.round = self.round
        twin.seat = self.seat
        twin.phase = self.phase
        twin.placing = self.placing
        twin.activations_left = self.activations_left
        twin.spent = self.spent
        twin.active = self.active
        twin.steps_left = self.steps_left
        twin.may_move = self.may_move
        twin.may_attack = self.may_attack
        return twin

    def put(self, square: int, piece: Piece) -> None:
        """Puts a piece on the board, and takes it and its upgrade from its owner's supply."""
        self.pieces[square] = piece
        faction = self.factions[piece.seat]
        faction.owned[piece.kind] += 1
        if piece.upgrade:
            faction.owned[piece.upgrade] += 1
        if piece.kind == COMMAND:
            faction.command = square

    def remove(self, square: int) -> Piece:
        """Takes a piece off the board, and puts it and its upgrade back in its owner's supply."""
        piece = self.pieces.pop(square)
        faction = self.factions[piece.seat]
        faction.owned[piece.kind] -= 1
        if piece.upgrade:
            faction.owned[piece.upgrade] -= 1
        if piece.kind == COMMAND:
            faction.command = NOWHERE
        return piece

    def set_upgrade(self, square: int, upgrade: int) -> None:
        piece = self.remove(square)
        self.put(square, Piece(piece.seat, piece.kind, upgrade))

    def end_activation(self) -> None:
        self.active = NOWHERE
        self.steps_left = 0
        self.may_move = self.may_attack = False

    def squares_of(self, seat: int) -> list[int]:
        return sorted([square for square, piece in self.pieces.items() if piece.seat == seat])

    def are_opponents(self, seat: int, other: int) -> bool:
        return self.sides[seat] != self.sides[other]

    def passage_tiles_left(self) -> int:
        return self.specs.passage_tiles - len(self.board.passages) + len(self.closed)

    def movement(self, piece: Piece) -> int:
        if piece.kind == SHOOTER and self.factions[piece.seat].owned[RESEARCH_GOLD]:
            return self.specs.movement[SHOOTER] + self.specs.gold_movement
        return self.specs.movement[piece.kind]

    def attack_range(self, piece: Piece) -> int:
        if piece.kind == MECH and self.factions[piece.seat].owned[RESEARCH_URANIUM]:
            return self.specs.range[MECH] + self.specs.uranium_range
        return self.specs.range[piece.kind]

    def splits_move(self, piece: Piece) -> bool:
        return piece.kind == FIGHTER and self.factions[piece.seat].owned[RESEARCH_SILVER] > 0
