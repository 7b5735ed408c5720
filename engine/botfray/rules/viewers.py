"""Who is looking, and sets of them.

A viewer is a seat (0 and up), `SPECTATOR` or `EVERYTHING`. An audience is a set of viewers as
bits, laid out as replay.proto says.
"""

from typing import Final

SPECTATOR: Final = -1
EVERYTHING: Final = -2
MAX_SEATS: Final = 4

PUBLIC: Final = (4 << MAX_SEATS) - 1


def bit(viewer: int) -> int:
    return 1 << (viewer + 2)


def only(seat: int) -> int:
    """Returns the audience of a seat's secret: that seat, and the view of everything."""
    return bit(seat) | bit(EVERYTHING)


def all_but(seat: int) -> int:
    """Returns the audience of what the others are told in place of a seat's secret."""
    return PUBLIC & ~only(seat)


def all_viewers(seats: int) -> range:
    return range(EVERYTHING, seats)
