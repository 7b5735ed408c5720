"""The position: the board, what each seat holds, and how far the round has got."""

from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tech.config import NOWHERE, Line, MatchConfig
from botfray.games.tech.units import NO_UNIT, Piece

# The values of TechObservation.Phase.
PICKING: Final = 1
RELOCATION: Final = 2
ACTION: Final = 3
BONUS: Final = 4
OVER: Final = 5


@mypyc_attr(serializable=True)
class Player:
    """Holds what one seat has off the board."""

    def __init__(self, supply: list[int], prisoners: list[int]) -> None:
        self.supply = supply  # this and `prisoners` are indexed by unit
        self.prisoners = prisoners
        self.points = 0
        self.stack_record = 0
        self.scored_lines: tuple[Line, ...] = ()
        self.beaten_unit = NO_UNIT
        self.lost_square = NOWHERE
        self.has_bonus = False

    def clone(self) -> "Player":
        twin = Player(self.supply.copy(), self.prisoners.copy())
        twin.points = self.points
        twin.stack_record = self.stack_record
        twin.scored_lines = self.scored_lines
        twin.beaten_unit = self.beaten_unit
        twin.lost_square = self.lost_square
        twin.has_bonus = self.has_bonus
        return twin


@mypyc_attr(serializable=True)
class Position:
    def __init__(
        self, config: MatchConfig, board: list[Piece | None], players: list[Player]
    ) -> None:
        self.config = config
        self.board = board
        self.players = players
        self.phase = PICKING
        self.round = 0
        self.attempt = 0
        self.queue: list[int] = []  # the seats yet to go in this phase; replaced, never changed
        self.anyone_acted = False

    @staticmethod
    def empty(config: MatchConfig) -> "Position":
        board: list[Piece | None] = [None] * len(config.grid.names)
        players = [Player(config.supply.copy(), [0, 0, 0, 0]) for _ in config.sides]
        return Position(config, board, players)

    def clone(self) -> "Position":
        twin = Position(self.config, self.board.copy(), [each.clone() for each in self.players])
        twin.phase = self.phase
        twin.round = self.round
        twin.attempt = self.attempt
        twin.queue = self.queue
        twin.anyone_acted = self.anyone_acted
        return twin

    def turn_order(self) -> list[int]:
        """Returns this round's order of seats. The list is shared, so do not change it."""
        orders = self.config.turn_orders
        return orders[(self.round - 1) % len(orders)]

    def empty_squares(self) -> list[int]:
        return [square for square, piece in enumerate(self.board) if piece is None]

    def seat_scores(self) -> list[int]:
        """Returns each seat's points, plus the value of its prisoners and units on the board."""
        values = self.config.values
        scores = [player.points for player in self.players]
        for seat, player in enumerate(self.players):
            for unit, count in enumerate(player.prisoners):
                scores[seat] += count * values[unit]
        for piece in self.board:
            if piece is not None:
                scores[piece.seat] += piece.height * values[piece.unit]
        return scores

    def side_scores(self) -> list[int]:
        scores = [0, 0]
        for seat, score in enumerate(self.seat_scores()):
            scores[self.config.sides[seat]] += score
        return scores

    def units_on_board(self, side: int) -> int:
        sides = self.config.sides
        return sum([piece.height for piece in self.board if piece and sides[piece.seat] == side])
