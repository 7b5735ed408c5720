"""`Raid`, the whole position of a match."""

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.data.cards import Profile
from botfray.games.tag_raid.data.catalogue import Catalogue
from botfray.games.tag_raid.data.sheets import Sheet, sheet_for
from botfray.games.tag_raid.dice.rolls import D20
from botfray.games.tag_raid.grid.board import Board
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.modes import Mode
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import EMPTY, Deck, Load
from botfray.games.tag_raid.position.events import EventKind, EventRecord
from botfray.games.tag_raid.position.order import Order
from botfray.games.tag_raid.position.tasks import NOBODY, Task
from botfray.games.tag_raid.position.units import EMPTY_SLOT, Loot, Unit
from botfray.rules.chance import Stream


@mypyc_attr(serializable=True)
class Raid:
    def __init__(
        self, catalogue: Catalogue, mode: Mode, seats: int, dice: Stream, shuffles: Stream
    ) -> None:
        self.catalogue = catalogue
        self.mode = mode
        self.board: Board = catalogue.boards[seats]
        self.dice = dice
        self.shuffles = shuffles
        self.timeline: tuple[int, ...] = tuple(range(seats))  # the seats still in the match
        self.shoppers: tuple[int, ...] = ()  # the seats still in the Black Market draft
        self.round = 0
        self.cargo: list[Load] = [EMPTY] * seats
        self.warehouse: list[Load] = [EMPTY] * seats
        self.units: list[Unit] = []  # on the table, in order of id
        self.waiting: list[Unit] = []  # Miners that are yet to deploy or to respawn
        self.beast: Beast | None = None
        self.extraction_points: tuple[int, ...] = ()
        self.loot: tuple[Loot, ...] = ()
        self.tools = Deck()
        self.events = Deck()
        self.events_in_force: tuple[str, ...] = ()
        self.difficult: tuple[int, ...] = ()  # Hexagons
        self.impassable: tuple[int, ...] = ()
        self.order: Order | None = None
        self.tasks: list[Task] = []  # a stack: the next task is the last
        self.ending = ""  # the reason, once the match is over
        self.records: list[EventRecord] = []  # since the state last collected them

    def clone(self) -> "Raid":
        twin = Raid(
            self.catalogue, self.mode, len(self.cargo), self.dice.clone(), self.shuffles.clone()
        )
        twin.board = self.board
        twin.timeline = self.timeline
        twin.shoppers = self.shoppers
        twin.round = self.round
        twin.cargo = self.cargo.copy()
        twin.warehouse = self.warehouse.copy()
        twin.units = [unit.clone() for unit in self.units]
        twin.waiting = [unit.clone() for unit in self.waiting]
        twin.beast = None if self.beast is None else self.beast.clone()
        twin.extraction_points = self.extraction_points
        twin.loot = self.loot
        twin.tools = self.tools
        twin.events = self.events
        twin.events_in_force = self.events_in_force
        twin.difficult = self.difficult
        twin.impassable = self.impassable
        twin.order = None if self.order is None else self.order.clone()
        twin.tasks = self.tasks.copy()
        twin.ending = self.ending
        return twin

    def schedule(self, *tasks: Task) -> None:
        """Puts tasks before all the others, to be done in the order given."""
        for task in reversed(tasks):
            self.tasks.append(task)

    def roll(self, count: int) -> tuple[int, ...]:
        return tuple([self.dice.roll(D20) for _ in range(count)])

    def unit(self, unit_id: int) -> Unit:
        for unit in self.units + self.waiting if self.waiting else self.units:
            if unit.id == unit_id:
                return unit
        raise KeyError(f"There is no unit {unit_id}.")

    @property
    def spent_order(self) -> Order:
        assert self.order is not None
        return self.order

    @property
    def active(self) -> Unit:
        return self.unit(self.spent_order.unit)

    @property
    def present_beast(self) -> Beast | None:
        return self.beast if self.beast is not None and self.beast.is_present else None

    def neomaterial(self, seat: int) -> Load:
        return self.cargo[seat].plus(self.warehouse[seat])

    def tokens(self) -> list[int]:
        """Lists the cells with a token, which a model may cross but not stay on."""
        return [*self.board.containers, *self.extraction_points, *[each.cell for each in self.loot]]

    def taken_cells(self) -> list[int]:
        return self.tokens() + [unit.cell for unit in self.units]

    def new_unit(self, unit_id: int, profile: Profile, cards: tuple[str, ...] = ()) -> Unit:
        unit = Unit(unit_id, profile, sheet_for(self.catalogue, profile.id, (), (), False))
        unit.cards = cards
        self.refresh_sheet(unit)
        return unit

    def put_on_table(self, unit: Unit, cell: int) -> None:
        unit.cell = cell
        self.units.insert(len([other for other in self.units if other.id < unit.id]), unit)

    def sheet_with(self, unit: Unit, tools: tuple[str, ...]) -> Sheet:
        events = self.events_in_force if unit.is_miner else ()
        return sheet_for(self.catalogue, unit.profile.id, unit.cards + tools, events, unit.is_tag)

    def refresh_sheet(self, unit: Unit) -> None:
        """Works out a unit's sheet again.

        Call it after any change to the unit's profile, cards or Tools, or to the Events in force.
        """
        unit.sheet = self.sheet_with(unit, unit.tools)
        unit.tools += (EMPTY_SLOT,) * (unit.sheet.slots - len(unit.tools))

    def record(
        self,
        kind: EventKind,
        unit: Unit | None = None,
        *,
        seat: int = NOBODY,
        victim: Unit | None = None,
        target: int = NOBODY,
        card: str = "",
        origin: int = NOWHERE,
        cell: int = NOWHERE,
        amount: int = 0,
        value: int = 0,
        dice: tuple[int, ...] = (),
        load: Load = EMPTY,
    ) -> None:
        """Notes an event, which the state moves into its history after this step."""
        self.records.append(
            EventRecord(
                kind,
                seat if unit is None else unit.seat,
                NOBODY if unit is None else unit.id,
                "" if unit is None else unit.profile.name,
                target if victim is None else victim.id,
                "" if victim is None else victim.profile.name,
                card,
                origin,
                cell,
                amount,
                value,
                dice,
                load,
            )
        )
