"""The tasks that a match has still to do, which an observation lists as its `agenda`.

They are plain data and not a call stack, so that a match can be cloned at any decision.
"""

from enum import IntEnum
from typing import Final

from mypy_extensions import mypyc_attr

NOBODY: Final = -1


class Step(IntEnum):
    """The kinds of task. TagRaidObservation.Step has the same numbers, and explains each."""

    # Decisions.
    CORPORATION = 1
    N4 = 2
    COMPANION = 3
    BUY = 4
    DEPLOY = 5
    PLACE_EXTRACTION = 6
    PLACE_BEAST = 7
    ACTIVATE = 8
    MOVE = 9
    EXTRACT = 10
    SEARCH = 11
    EQUIP = 12
    REACT = 13
    SKILL = 14
    AIM = 15
    POINT = 16
    DODGE = 17
    RESPAWN = 18
    PAY = 19
    # What the engine does by itself.
    DRAFT = 30
    ARRIVE = 31
    ROUND = 32
    EVENT = 33
    BEAST_ENTRY = 34
    BEAST_EVENT = 35
    TURN = 36
    ARO_CHECK = 37
    BEAST_ARO = 38
    MEASURE = 39
    RESOLVE = 40
    RESPAWNS = 41
    CONCLUDE = 42
    END_TURN = 43
    END_ROUND = 44


@mypyc_attr(serializable=True)
class Task:
    """A decision or an automatic step. It never changes, and is dropped if its seat forfeits."""

    def __init__(
        self, step: Step, seat: int = NOBODY, unit: int = NOBODY, number: int = 0, card: str = ""
    ) -> None:
        self.step = step
        self.seat = seat
        self.unit = unit
        self.number = number  # the Access Point of DEPLOY, the window of an ARO, the lap of DRAFT
        self.card = card  # the Tool of EQUIP
