"""The position: every card on the board and in the Infirmary, secrets included."""

from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tactigonium.cards import GENERAL, NO_LEADER, Card
from botfray.games.tactigonium.grid import SQUARES, terrain_in
from botfray.games.tactigonium.neighbours import EMPTY, occupant

# The values of TactigoniumObservation.Phase.
LEADER: Final = 1
PLACEMENT: Final = 2
BATTLE: Final = 3
REVIVAL: Final = 4
OVER: Final = 5

NOBODY: Final = -1


@mypyc_attr(serializable=True)
class Position:
    def __init__(self) -> None:
        self.phase = LEADER
        self.round = 0
        self.terrain = terrain_in(0)
        self.active = 0
        self.reviving = NOBODY
        self.acted: tuple[int, ...] = ()  # the ids of the cards that have acted in this turn
        self.leaders: tuple[int, ...] = (NO_LEADER, NO_LEADER)
        self.leaders_used: tuple[bool, ...] = (False, False)
        self.squares: list[Card | None] = [None] * SQUARES
        self.occupants = [EMPTY] * SQUARES  # `squares` in the codes of `neighbour_table`
        self.armies: list[dict[int, Card]] = [{}, {}]  # the cards on the board, by seat and id
        self.infirmary: tuple[Card, ...] = ()

    def clone(self) -> "Position":
        twin = Position()
        twin.phase = self.phase
        twin.round = self.round
        twin.terrain = self.terrain
        twin.active = self.active
        twin.reviving = self.reviving
        twin.acted = self.acted
        twin.leaders = self.leaders
        twin.leaders_used = self.leaders_used
        twin.squares = self.squares.copy()
        twin.occupants = self.occupants.copy()
        twin.armies = [self.armies[0].copy(), self.armies[1].copy()]
        twin.infirmary = self.infirmary
        return twin

    def set_round(self, round: int) -> None:
        self.round = round
        self.terrain = terrain_in(round)

    def put(self, card: Card) -> None:
        self._stand(card, card.square)
        self.armies[card.seat][card.id] = card

    def edit(self, square: int) -> Card:
        """Replaces the card on a square with a copy that no clone shares, and returns the copy."""
        shared = self.squares[square]
        assert shared is not None
        card = shared.copy()
        self.squares[square] = self.armies[card.seat][card.id] = card
        return card

    def move(self, card: Card, target: int) -> None:
        self._vacate(card.square)
        self._stand(card, target)

    def swap(self, card: Card, other: Card) -> None:
        origin = card.square
        self._stand(card, other.square)
        self._stand(other, origin)

    def send_to_infirmary(self, card: Card) -> None:
        self._vacate(card.square)
        del self.armies[card.seat][card.id]
        self.infirmary += (card,)

    def use_leader(self, seat: int) -> None:
        self.leaders_used = (self.leaders_used[0] or seat == 0, self.leaders_used[1] or seat == 1)

    def slide_end(self, ray: list[int]) -> int:
        """Returns the last square before the first card on a ray whose first square is empty."""
        end = ray[0]
        for square in ray:
            if self.squares[square] is not None:
                break
            end = square
        return end

    def strength(self, seat: int) -> int:
        return sum([card.number for card in self.armies[seat].values()])

    def has_general(self, seat: int) -> bool:
        return GENERAL in [card.number for card in self.armies[seat].values()]

    def has_face_down_card(self, seat: int) -> bool:
        return False in [card.revealed for card in self.armies[seat].values()]

    def _stand(self, card: Card, square: int) -> None:
        card.square = square
        self.squares[square] = card
        self.occupants[square] = occupant(card)

    def _vacate(self, square: int) -> None:
        self.squares[square] = None
        self.occupants[square] = EMPTY
