"""Records of what happens. They are cheap to make, and `views` puts them into words on demand."""

from enum import IntEnum

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.position.components import Load


class EventKind(IntEnum):
    """The kinds of record. TagRaidEvent.Kind has the same numbers, and explains each."""

    CORPORATION = 1
    RECRUIT = 2
    PURCHASE = 3
    DRAFT_LEFT = 4
    ACCESS_ROLL = 5
    ACCESS_BOUGHT = 6
    DEPLOYMENT = 7
    EXTRACTION_POINT = 8
    ROUND = 9
    EVENT = 10
    TURN = 11
    ORDER = 12
    STEP = 13
    STOP = 14
    SECOND_MOVE = 15
    IDLE = 16
    EVADE = 17
    ATTACK = 18
    AIM = 19
    SKILL = 20
    VOID = 21
    ATTACK_ROLL = 22
    EVADE_ROLL = 23
    WILL_ROLL = 24
    HIT = 25
    THREAT = 26
    SAVING_ROLL = 27
    DODGE = 28
    WOUND = 29
    STATE = 30
    RECOVERY = 31
    HEALING = 32
    EXTRA_ORDER = 33
    FLIP = 34
    DEATH = 35
    LOOT_DROPPED = 36
    LOOT_TAKEN = 37
    TOOL_DRAWN = 38
    TOOL_EQUIPPED = 39
    TOOL_DISCARDED = 40
    EXTRACTION = 41
    GAIN = 42
    LOSS = 43
    PAYMENT = 44
    STORAGE = 45
    LOADING = 46
    DETONATION = 47
    BEAST_ENTRY = 48
    BEAST_EVENT = 49
    BEAST_MOVE = 50
    BEAST_TURN = 51
    BEAST_ATTACK = 52
    BEAST_SKILL = 53
    BEAST_HIT = 54
    BEAST_WOUND = 55
    BEAST_RAGE = 56
    BEAST_HEALING = 57
    BEAST_EXIT = 58
    BEAST_DEATH = 59
    FORFEIT = 60
    END = 61


@mypyc_attr(serializable=True)
class EventRecord:
    """Holds the fields of a TagRaidEvent, and never changes.

    It is not a NamedTuple, because compiled code is slow to make those.
    """

    def __init__(
        self,
        kind: EventKind,
        seat: int,
        unit: int,
        unit_name: str,
        target: int,
        target_name: str,
        card: str,
        origin: int,
        cell: int,
        amount: int,
        value: int,
        dice: tuple[int, ...],
        load: Load,
    ) -> None:
        self.kind = kind
        self.seat = seat
        self.unit = unit
        self.unit_name = unit_name
        self.target = target
        self.target_name = target_name
        self.card = card
        self.origin = origin
        self.cell = cell
        self.amount = amount
        self.value = value
        self.dice = dice
        self.load = load
