"""The numbers that a match is played by, gathered from its variant, options and data pack."""

from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tech.grid import grid_of
from botfray.rules.setup import Setup

TEAMS: Final = "teams"
ROUNDS: Final = "rounds"
TEAM_LINES: Final = "team_lines"
PARTNER_TIES: Final = "partner_ties"


@mypyc_attr(serializable=True)
class Terms:
    def __init__(self, setup: Setup) -> None:
        assert setup.pack is not None
        pack = setup.pack.data
        seats = range(setup.seats)
        self.sides = setup.sides
        # By seat, and then by another: whether the two are opponents.
        self.foes = [[other != side for other in setup.sides] for side in setup.sides]
        # By the seat that goes first.
        self.turn_orders = [[*seats[first:], *seats[:first]] for first in seats]
        self.rounds = setup.number(ROUNDS)
        self.partner_ties = setup.variant == TEAMS and setup.flag(PARTNER_TIES)
        self.grid = grid_of(getattr(pack.board_size, setup.variant), pack.archer_range)
        self.line_points: int = pack.line_points
        self.stack_points: int = pack.stack_points
        # Both by unit.
        self.values: list[int] = [0, pack.swordsman.value, pack.archer.value, pack.shield.value]
        self.supply: list[int] = [0, pack.swordsman.supply, pack.archer.supply, pack.shield.supply]
        # By seat: the seats whose units count towards its lines.
        together = setup.variant == TEAMS and setup.flag(TEAM_LINES)
        self.line_mates: list[list[int]] = [
            [seat, (seat + 2) % 4] if together else [seat] for seat in seats
        ]
