"""Positions drawn as text, played with loaded dice.

A drawing is rows of cells, each row half a cell to the right of the one above, so that the cell
in column q of row r is (q, r). Hexagons are centred on (0, 0), (2, 1), (4, 2), (7, 0), (1, 4) and
so on. The tiles go on beyond the drawing, as plain ground.

    .  ground       o  low scenery     #  tall scenery     O  the centre of a hole
    C  container    X  Extraction Point                    M  the centre of the MegaBeast
    T0 Seat 0's TAG. Likewise P Prospector, H Hacker, E and F Gun and Cover Engineer, R REM,
       g Automatic CRG, d D-Charge, c Deployable Cover. With ^ it stands on low scenery.
"""

import json
from functools import cache

from botfray import games
from botfray.games.tag_raid.actions import Verb, pack, unpack
from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.grid.board import AccessPoint, Board
from botfray.games.tag_raid.grid.cells import cell_at, flower, hexagon_of
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import Deck
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import CREW_SIZE, lead_of
from botfray.games.tag_raid.rules.opening import empty_raid
from botfray.games.tag_raid.state import TagRaidState
from botfray.rules.chance import Stream
from botfray.rules.viewers import SPECTATOR
from botfray.v1.tag_raid_pb2 import TagRaidEvent

GAME = games.get("tag-raid")
EAST, SOUTH_EAST, SOUTH_WEST, WEST, NORTH_WEST, NORTH_EAST = range(6)
PROFILES = {
    "T": "tag",
    "P": "prospector",
    "H": "hacker",
    "E": "gun-engineer",
    "F": "cover-engineer",
    "R": "rem",
    "g": "automatic-crg",
    "d": "d-charge",
    "c": "deployable-cover",
}
# Far from any drawing.
ACCESS_POINTS = [
    AccessPoint(1, 10, (cell_at(-7, 0), cell_at(-7, 1))),
    AccessPoint(11, 20, (cell_at(0, -7), cell_at(1, -7))),
]
FIELD = {hexagon_of(cell_at(q, r)) for q in range(-8, 12) for r in range(-8, 8)}


class LoadedDice(Stream):
    """Fails the test if a die is rolled that it did not plan for."""

    def __init__(self):
        self.faces = []

    def roll(self, sides):
        assert self.faces, "A die was rolled that the test did not expect."
        return self.faces.pop(0)

    def clone(self):
        twin = LoadedDice()
        twin.faces = self.faces.copy()
        return twin


def pack_values():
    return json.loads(GAME.setup().pack.json)


@cache
def pack_with(table, entry_id, **changes):
    values = pack_values()
    next(entry for entry in values[table] if entry["id"] == entry_id).update(changes)
    return GAME.restore_pack(json.dumps(values))


def read_drawing(drawing):
    rows = [row.split() for row in drawing.strip().splitlines()]
    return {cell_at(q, r): mark for r, row in enumerate(rows) for q, mark in enumerate(row)}


def board_of(marks, terrain=None):
    holes = {cell for cell, mark in marks.items() if mark in "OM"}
    assert all(hexagon_of(hole) == hole for hole in holes), "A hole must be at a Hexagon's centre."
    tiles = dict.fromkeys(FIELD - holes, "plain") | (terrain or {})
    heights = {cell: 0 for hexagon in tiles for cell in flower(hexagon)}
    for cell, mark in marks.items():
        if mark in "o#" or "^" in mark:
            heights[cell] = 2 if mark == "#" else 1
    return Board(tiles, heights, ACCESS_POINTS, [cell for cell in marks if marks[cell] == "C"])


class Table:
    """Seat 0's Turn in round 1, with no Events. Seat 0 faces east, and the others west.

    Change the position through `raid` and `unit` until the first action is played.
    """

    def __init__(self, drawing, variant="standard", *, seats=2, pack=None, terrain=None):
        self.marks = read_drawing(drawing)
        seats = max(seats, *[int(mark[1]) + 1 for mark in self.marks.values() if len(mark) > 1])
        self.setup = GAME.setup(variant, seats=seats, pack=pack)
        self.raid = raid = empty_raid(self.setup, 0)
        raid.mode = raid.mode._replace(events=False)
        raid.dice, raid.round = LoadedDice(), 1
        raid.board = board_of(self.marks, terrain)
        raid.extraction_points = tuple(cell for cell, mark in self.marks.items() if mark == "X")
        self._units = {}
        for cell, mark in self.marks.items():
            if len(mark) > 1:
                self._add_unit(mark[:2], cell)
            elif mark == "M":
                self.add_beast(cell)
        raid.schedule(*[Task(Step.TURN, seat) for seat in raid.timeline], Task(Step.END_ROUND))
        self._state = None

    def _add_unit(self, mark, cell):
        raid, seat = self.raid, int(mark[1])
        profile = raid.catalogue.profiles[PROFILES[mark[0]]]
        is_lead = profile.kind == raid.mode.lead or profile.kind == "tag"
        unit_id = lead_of(seat) + (0 if is_lead else CREW_SIZE if mark[0].islower() else 1)
        while unit_id in [unit.id for unit in raid.units]:
            unit_id += 1
        unit = self._units[mark] = raid.new_unit(unit_id, profile)
        unit.facing, unit.orders = WEST if seat else EAST, unit.sheet.orders
        raid.put_on_table(unit, cell)

    def add_beast(self, hole, species="stoorworm", level="young"):
        catalogue = self.raid.catalogue
        beast = Beast(catalogue.species[species], LEVELS.index(level), Deck(), Deck(("lunge",) * 9))
        beast.hole, beast.is_present = hole, True
        self.raid.beast = beast
        self.behave("lurk" if species == "stoorworm" else "graze")

    def behave(self, event, facing=EAST):
        beast = self.raid.beast
        beast.behavior = self.raid.catalogue.beast_events[beast.species.id][event]
        beast.facing = facing
        beast.events = Deck((event,) * 8, (event,))

    def unit(self, mark):
        return self._units[mark]

    def give(self, mark, *tools):
        self.unit(mark).tools = tools
        self.raid.refresh_sheet(self.unit(mark))

    def make(self, mark, profile):
        unit = self.unit(mark)
        unit.profile, unit.tools = self.raid.catalogue.profiles[profile], ()
        self.raid.refresh_sheet(unit)

    def roll(self, *faces):
        """Loads the dice: Attacks in the order declared, then Evades, Saving Rolls, Respawns."""
        self.raid.dice.faces += faces

    @property
    def state(self):
        if self._state is None:
            self._state = TagRaidState(self.setup, self.raid).resume()
        return self._state

    @property
    def task(self):
        assert self.state.outcome is None
        return self.raid.tasks[-1]

    def choices(self, verb=None):
        choices = [unpack(action) for action in self.state.legal_actions(self.task.seat)]
        return [choice for choice in choices if verb in (None, choice.verb)]

    def verbs(self):
        return {choice.verb for choice in self.choices()}

    def weapons(self):
        return {self.raid.catalogue.pack.weapons[c.number].id for c in self.choices(Verb.ATTACK)}

    def do(self, verb, number=0, cell=0):
        self.state.apply(self.task.seat, pack(verb, number, cell))

    def activate(self, mark):
        self.do(Verb.ACTIVATE, self.unit(mark).id)

    def walk(self, *directions, facing=EAST):
        for direction in directions:
            self.do(Verb.STEP, direction)
        self.do(Verb.STOP, facing)

    def move(self, mark, *directions, facing=EAST):
        self.activate(mark)
        self.walk(*directions, facing=facing)

    def attack(self, weapon, *targets, origin=None):
        """Attacks as the second Skill or an ARO. Give each die's target if there is a choice."""
        number = self.raid.catalogue.weapon_numbers[weapon]
        cells = [choice.cell for choice in self.choices(Verb.ATTACK) if choice.number == number]
        self.do(Verb.ATTACK, number, cell_at(*origin) if origin else cells[0])
        for target in targets:
            self.do(Verb.AIM, self.unit(target).id if isinstance(target, str) else target)

    def use(self, skill, cell=None):
        self.do(Verb.USE, self.raid.catalogue.skill_numbers[skill], cell_at(*cell) if cell else 0)

    def idle(self, times=1):
        for _ in range(times):
            self.do(Verb.IDLE)

    def end_turn(self):
        assert self.task.step == Step.ACTIVATE
        self.do(Verb.PASS)

    def is_asked(self, mark):
        return self.task.step == Step.REACT and self.task.unit == self.unit(mark).id

    def events(self, kind, mark=None):
        wanted = TagRaidEvent.Kind.Value(f"KIND_{kind}")
        events = [event for event in self.state.events(SPECTATOR) if event.kind == wanted]
        return [event for event in events if mark is None or event.unit == self.unit(mark).id]

    def needed(self, kind="ATTACK_ROLL", mark=None):
        """Returns the Success Value, or the Attack Damage, of each roll of that kind."""
        return [event.value for event in self.events(kind, mark)]


def play_randomly(state, rng, *, eager=True):
    """Yields the state at each decision. An eager player seldom passes, so that more happens."""
    while not state.outcome:
        yield state
        [seat] = state.to_act()
        actions = state.legal_actions(seat)
        keen = [action for action in actions if unpack(action).verb not in _DULL]
        state.apply(seat, rng.choice(keen if eager and keen and rng.random() < 0.8 else actions))


_DULL = (Verb.PASS, Verb.STOP, Verb.IDLE, Verb.MOVE, Verb.EVADE)
