"""Encodes actions as ints: 1,000,000 * verb + 10,000 * number + cell, which reads in decimal."""

from enum import IntEnum
from functools import lru_cache
from typing import Final, NamedTuple

_VERB: Final = 1_000_000
_NUMBER: Final = 10_000


class Verb(IntEnum):
    """The kinds of action. TagRaidAction.Kind has the same numbers, and explains each."""

    PASS = 1
    CORPORATION = 2
    N4 = 3
    COMPANION = 4
    BUY = 5
    PLACE = 6
    PLACE_EXTRACTION = 7
    PLACE_BEAST = 8
    ACTIVATE = 9
    STEP = 10
    STOP = 11
    EXTRACT = 12
    SEARCH = 13
    LOOT = 14
    EQUIP = 15
    MOVE = 16
    IDLE = 17
    EVADE = 18
    ATTACK = 19
    USE = 20
    AIM = 21
    POINT = 22
    ROLL = 23
    ACCESS = 24
    PAY = 25


class Choice(NamedTuple):
    verb: Verb
    number: int
    cell: int


_VERBS: Final = {verb.value: verb for verb in Verb}


def pack(verb: Verb, number: int = 0, cell: int = 0) -> int:
    return int(verb) * _VERB + number * _NUMBER + cell


@lru_cache(maxsize=4096)
def unpack(action: int) -> Choice:
    return Choice(_VERBS[action // _VERB], action % _VERB // _NUMBER, action % _NUMBER)


def with_every_facing(verb: Verb, cells: list[int]) -> list[int]:
    unfaced = [pack(verb, 0, cell) for cell in cells]
    return [action + facing * _NUMBER for action in unfaced for facing in range(6)]


PASS: Final = pack(Verb.PASS)
MOVE: Final = pack(Verb.MOVE)
IDLE: Final = pack(Verb.IDLE)
EVADE: Final = pack(Verb.EVADE)
ROLL: Final = pack(Verb.ROLL)
STEPS: Final = tuple([pack(Verb.STEP, direction) for direction in range(6)])
STOPS: Final = tuple([pack(Verb.STOP, facing) for facing in range(6)])
