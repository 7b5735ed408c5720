"""Miners, Deployable Tools and Loot Tokens."""

from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.data.cards import DEPLOYABLE_KINDS, Profile
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.position.components import EMPTY, Load

# A unit's id is 8 * seat + place: 0 for the lead Miner, 1 and 2 for its crew, then deployables.
IDS_FOR_A_SEAT: Final = 8
CREW_SIZE: Final = 3
# The targets that are not units.
BEAST: Final = 32
EXTRACTION_POINT: Final = 33

EMPTY_SLOT: Final = ""


def lead_of(seat: int) -> int:
    return seat * IDS_FOR_A_SEAT


@mypyc_attr(serializable=True)
class Unit:
    """A Miner or a Deployable Tool. Every field is immutable, so a clone copies only references."""

    def __init__(self, unit_id: int, profile: Profile, sheet: Sheet) -> None:
        self.id = unit_id
        self.seat = unit_id // IDS_FOR_A_SEAT
        self.profile = profile
        self.sheet = sheet
        self.kind: str = profile.kind
        self.is_miner = self.kind not in DEPLOYABLE_KINDS
        # The lead Miner is a TAG, or counts as one.
        self.is_tag = unit_id % IDS_FOR_A_SEAT == 0
        self.is_digger = self.kind == "tag" or self.kind == "prospector"
        self.cell = NOWHERE
        self.facing = 0
        self.damage = 0  # wounds lost
        self.orders = 0
        self.blocked = False
        self.frozen = False
        self.slowed = False
        self.corrosive = 0  # 1 with the token, 2 once it is turned over
        self.cards: tuple[str, ...] = ()  # Corporation and Black Market: never lost
        self.tools: tuple[str, ...] = ()  # by slot, Secured ones first
        self.used: tuple[str, ...] = ()  # a Skill's id for each limited use that is spent
        self.searched: tuple[int, ...] = ()  # Tool Containers, this round
        self.has_extracted = False  # this round
        self.carried: Load = EMPTY

    def clone(self) -> "Unit":
        twin = Unit(self.id, self.profile, self.sheet)
        twin.cell = self.cell
        twin.facing = self.facing
        twin.damage = self.damage
        twin.orders = self.orders
        twin.blocked = self.blocked
        twin.frozen = self.frozen
        twin.slowed = self.slowed
        twin.corrosive = self.corrosive
        twin.cards = self.cards
        twin.tools = self.tools
        twin.used = self.used
        twin.searched = self.searched
        twin.has_extracted = self.has_extracted
        twin.carried = self.carried
        return twin

    @property
    def wounds(self) -> int:
        return self.sheet.wounds - self.damage

    @property
    def has_a_state(self) -> bool:
        return self.blocked or self.frozen or self.slowed or self.corrosive > 0


class Loot(NamedTuple):
    owner: int  # the Miner that dropped it
    cell: int
    load: Load
    tools: tuple[str, ...]
