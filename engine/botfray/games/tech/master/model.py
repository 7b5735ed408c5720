"""Tech's rules again, on bitboards and with no events, which makes playouts many times faster.

Its actions have the fields of the real ones, in other bits and with cells for squares. A test
plays it beside the real rules.
"""

from mypy_extensions import i64

from botfray.games.tech import actions
from botfray.games.tech.actions import CAPTURE, DEPLOY, KILL, MOVE, PASS, PICK, RELOCATE, STACK
from botfray.games.tech.config import MatchConfig
from botfray.games.tech.master.bitboards import (
    Geometry,
    bit,
    count,
    first_cell,
    gaps,
    lines_through,
)
from botfray.games.tech.position import ACTION, BONUS, OVER, PICKING, RELOCATION, Position
from botfray.games.tech.state import ATTEMPTS
from botfray.games.tech.units import ARCHER, FULL_STACK, NO_UNIT, SHIELD, SWORDSMAN


def pack(kind: i64, what: i64, origin: i64, target: i64) -> i64:
    return kind << 14 | what << 12 | origin << 6 | target


def unpack(action: i64) -> tuple[i64, i64, i64, i64]:
    return action >> 14, action >> 12 & 3, action >> 6 & 63, action & 63


class Holding:
    """What one seat has."""

    def __init__(self) -> None:
        self.cells: i64 = 0
        self.supply: i64 = 0  # a byte for each unit
        self.stack_record: i64 = 0
        # The first cell of each line that it has scored, by direction.
        self.across: i64 = 0
        self.upward: i64 = 0
        self.rising: i64 = 0
        self.falling: i64 = 0
        self.pick: i64 = 0  # its latest, which says what it has to relocate if it lost

    def copy_from(self, other: "Holding") -> None:
        self.cells = other.cells
        self.supply = other.supply
        self.stack_record = other.stack_record
        self.across = other.across
        self.upward = other.upward
        self.rising = other.rising
        self.falling = other.falling
        self.pick = other.pick

    def has(self, unit: i64) -> bool:
        return self.supply >> 8 * unit & 255 != 0


class Model:
    """A position that can be played on. Sets of seats are bits, and even seats are side 0.

    One seat decides at a time, even in picks. A pick changes nothing that the next seat can see.
    """

    def __init__(self, config: MatchConfig, geometry: Geometry) -> None:
        self.config = config
        self.geometry = geometry
        self.seats: i64 = len(config.sides)
        self.rounds: i64 = config.rounds
        self._team_lines = len(config.line_mates[0]) > 1
        self.holdings = [Holding() for _ in config.sides]
        self.swordsmen: i64 = 0
        self.archers: i64 = 0
        self.shields: i64 = 0
        self.stacks: i64 = 0  # of two or three
        self.full_stacks: i64 = 0
        self.side_0: i64 = 0
        self.lead: i64 = 0  # side 0's score, less side 1's
        self.phase: i64 = PICKING
        self.round: i64 = 0
        self.attempt: i64 = 0
        self.first_seat: i64 = 0
        self.seat: i64 = 0  # the one that decides now
        self.due: i64 = 0  # the seats that have yet to go in this phase
        self.picked: i64 = 0
        self.beaten: i64 = 0
        self.bonuses: i64 = 0
        self.anyone_acted = False

    def copy_from(self, other: "Model") -> None:
        for seat in range(self.seats):
            self.holdings[seat].copy_from(other.holdings[seat])
        self.swordsmen = other.swordsmen
        self.archers = other.archers
        self.shields = other.shields
        self.stacks = other.stacks
        self.full_stacks = other.full_stacks
        self.side_0 = other.side_0
        self.lead = other.lead
        self.phase = other.phase
        self.round = other.round
        self.attempt = other.attempt
        self.first_seat = other.first_seat
        self.seat = other.seat
        self.due = other.due
        self.picked = other.picked
        self.beaten = other.beaten
        self.bonuses = other.bonuses
        self.anyone_acted = other.anyone_acted

    def real_action(self, action: int) -> int:
        kind, what, origin, target = unpack(action)
        square_of = self.geometry.square_of
        return actions.pack(kind, what, square_of(origin), square_of(target))

    # Queries.

    def empty(self) -> i64:
        return self.geometry.cells & ~(self.swordsmen | self.archers | self.shields)

    def enemies(self, seat: i64) -> i64:
        return self.side_0 if seat & 1 else self.geometry.cells & ~(self.empty() | self.side_0)

    def unit_on(self, cell: i64) -> i64:
        if self.swordsmen >> cell & 1:
            return SWORDSMAN
        return ARCHER if self.archers >> cell & 1 else SHIELD

    def height(self, cell: i64) -> i64:
        return 1 + (self.stacks >> cell & 1) + (self.full_stacks >> cell & 1)

    def line_gaps(self, seat: i64) -> i64:
        """Returns the cells on which another unit would score a line for the seat."""
        holding, held, stride = self.holdings[seat], self._line_cells(seat), self.geometry.stride
        straight = gaps(held, holding.across, 1) | gaps(held, holding.upward, stride)
        slanted = gaps(held, holding.rising, stride + 1) | gaps(held, holding.falling, stride - 1)
        return (straight | slanted) & self.geometry.cells

    def winner(self) -> i64:
        """Returns 1 if side 0 would win now, -1 if side 1 would, and 0 for a draw."""
        lead = self.lead
        if lead == 0:
            lead = self._units(self.side_0) - self._units(self.enemies(0))
        return 1 if lead > 0 else -1 if lead < 0 else 0

    def legal_actions(self, seat: i64) -> list[int]:
        found: list[int] = []
        holding, empty = self.holdings[seat], self.empty()
        if self.phase == RELOCATION:
            _, unit, _, lost = unpack(holding.pick)
            _add(found, pack(RELOCATE, unit, 0, 0), empty & ~bit(lost))
            return found
        for unit in range(i64(SWORDSMAN), SHIELD + 1):
            if holding.has(unit):
                _add(found, pack(PICK if self.phase == PICKING else DEPLOY, unit, 0, 0), empty)
        if self.phase == PICKING:
            return found
        exposed, origins = self.enemies(seat) & ~self.stacks, holding.cells
        while origins:
            origin = first_cell(origins)
            origins &= origins - 1
            unit = self.unit_on(origin)
            if unit == ARCHER:
                targets = self.geometry.in_range(bit(origin)) & exposed & ~self.shields
                _add(found, pack(KILL, 0, origin, 0), targets)
                continue
            near = self.geometry.beside(bit(origin))
            prey = exposed & ~(self.archers if unit == SWORDSMAN else self.swordsmen)
            for moving in range(i64(1), self.height(origin) + 1):
                _add(found, pack(MOVE, moving, origin, 0), near & empty)
                _add(found, pack(CAPTURE, moving, origin, 0), near & prey)
                if unit == SHIELD and moving < FULL_STACK:
                    too_high = self.full_stacks if moving == 1 else self.stacks
                    bases = near & holding.cells & self.shields & ~too_high
                    _add(found, pack(STACK, moving, origin, 0), bases)
        return found or [pack(PASS, 0, 0, 0)]

    def _units(self, cells: i64) -> i64:
        return count(cells) + count(cells & self.stacks) + count(cells & self.full_stacks)

    def _line_cells(self, seat: i64) -> i64:
        return self.enemies(seat + 1) if self._team_lines else self.holdings[seat].cells

    # The course of a round.

    def play(self, action: i64) -> None:
        """Plays a legal action of `seat`, and goes on to the next decision."""
        mask = bit(self.seat)
        self.due &= ~mask
        if self.phase == PICKING:
            self.holdings[self.seat].pick = action
            self.picked |= mask
            if not self.due:
                self._show_picks()
        else:
            if action >> 14 != PASS:
                self._carry_out(self.seat, action)
                self.anyone_acted = self.anyone_acted or self.phase == ACTION
            if self.phase == BONUS:
                self.bonuses &= ~mask
            self.beaten &= ~mask
        self.advance()

    def advance(self) -> None:
        """Passes over whatever needs no decision, and sets `seat`."""
        while self.phase != OVER:
            if not self.due:
                self._next_phase()
                continue
            seat = self._earliest(self.due)
            if self.phase != RELOCATION or self.empty() & ~bit(self.holdings[seat].pick & 63):
                self.seat = seat
                return
            self.bonuses |= bit(seat)
            self.beaten &= ~bit(seat)
            self.due &= ~bit(seat)

    def _earliest(self, seats: i64) -> i64:
        later = seats >> self.first_seat << self.first_seat
        return first_cell(later if later else seats)

    def _next_phase(self) -> None:
        if self.phase == PICKING:
            self.phase, self.due, self.attempt = RELOCATION, self.beaten, 0
        elif self.phase == RELOCATION:
            self.phase, self.due = ACTION, bit(self.seats) - 1
        elif self.phase == ACTION and self.anyone_acted:
            self.phase, self.due = BONUS, self.bonuses
        elif self.phase == ACTION or self.round == self.rounds:
            self.phase = OVER
        else:
            self.first_seat = self.round % self.seats
            self.round += 1
            self.phase, self.attempt, self.anyone_acted = PICKING, 1, False
            for seat in range(self.seats):
                if self.holdings[seat].supply and self.empty():
                    self.due |= bit(seat)
                else:
                    self.bonuses |= bit(seat)

    def _show_picks(self) -> None:
        tied: i64 = 0
        while self.picked:
            tied |= self._settle_clash(self.holdings[first_cell(self.picked)].pick & 63)
        if self.attempt == ATTEMPTS:
            self.bonuses |= tied
        else:
            self.due = tied
            self.attempt += 1

    def _settle_clash(self, cell: i64) -> i64:
        """Settles all the picks of one cell, and returns the seats that tie."""
        seats: i64 = 0
        units: i64 = 0
        for seat in range(self.seats):
            pick = self.holdings[seat].pick
            if self.picked >> seat & 1 and pick & 63 == cell:
                seats |= bit(seat)
                units |= bit(pick >> 12 & 3)
        self.picked &= ~seats
        if count(units) == 2:
            # Each unit beats the one before it, so the one after the missing unit loses.
            loser = first_cell(~units & 0b1110) % 3 + 1
            for seat in range(self.seats):
                if seats >> seat & 1 and self.holdings[seat].pick >> 12 & 3 == loser:
                    self.beaten |= bit(seat)
            seats &= ~self.beaten
        winner = self._earliest(seats)
        others = seats & ~bit(winner)
        if others and (others != bit(winner ^ 2) or self.config.partner_ties):
            return seats
        self.beaten |= others
        self._carry_out(winner, self.holdings[winner].pick)
        return 0

    # The board.

    def put(self, seat: i64, unit: i64, height: i64, cell: i64) -> None:
        mask = bit(cell)
        self.holdings[seat].cells |= mask
        if seat & 1 == 0:
            self.side_0 |= mask
        if unit == SWORDSMAN:
            self.swordsmen |= mask
        elif unit == ARCHER:
            self.archers |= mask
        else:
            self.shields |= mask
            if height > 1:
                self.stacks |= mask
            if height == FULL_STACK:
                self.full_stacks |= mask

    def _clear(self, cell: i64) -> None:
        rest = ~bit(cell)
        for holding in self.holdings:
            holding.cells &= rest
        self.side_0 &= rest
        self.swordsmen &= rest
        self.archers &= rest
        self.shields &= rest
        self.stacks &= rest
        self.full_stacks &= rest

    def _carry_out(self, seat: i64, action: i64) -> None:
        kind, what, origin, target = unpack(action)
        holding, config = self.holdings[seat], self.config
        gain: i64 = 0
        if kind <= DEPLOY:
            holding.supply -= bit(8 * what)
            self.put(seat, what, 1, target)
            gain = config.values[what]
        else:
            below = self.height(target) if kind == STACK else 0
            if kind in (CAPTURE, KILL):
                gain = config.values[self.unit_on(target)] * (2 if kind == CAPTURE else 1)
                self._clear(target)
            if kind != KILL:
                unit, left = self.unit_on(origin), self.height(origin) - what
                self._clear(origin)
                if left:
                    self.put(seat, unit, left, origin)
                self.put(seat, unit, what + below, target)
        if kind == STACK:
            if count(holding.cells & self.full_stacks) > holding.stack_record:
                holding.stack_record += 1
                gain += config.stack_points
        elif kind != KILL:
            gain += self._score_lines(seat, target) * i64(config.line_points)
        self.lead += -gain if seat & 1 else gain

    def _score_lines(self, seat: i64, cell: i64) -> i64:
        """Marks the new lines through a cell as scored, and returns how many there are."""
        holding, held, stride = self.holdings[seat], self._line_cells(seat), self.geometry.stride
        across = lines_through(cell, held, 1) & ~holding.across
        upward = lines_through(cell, held, stride) & ~holding.upward
        rising = lines_through(cell, held, stride + 1) & ~holding.rising
        falling = lines_through(cell, held, stride - 1) & ~holding.falling
        if not across | upward | rising | falling:
            return 0
        for mate in self.config.line_mates[seat]:
            holding = self.holdings[mate]
            holding.across |= across
            holding.upward |= upward
            holding.rising |= rising
            holding.falling |= falling
        return count(across) + count(upward) + count(rising) + count(falling)


def _add(found: list[int], action: i64, targets: i64) -> None:
    while targets:
        found.append(action | first_cell(targets))
        targets &= targets - 1


def model_of(position: Position, geometry: Geometry) -> Model:
    model = Model(position.config, geometry)
    for square, piece in enumerate(position.board):
        if piece is not None:
            model.put(piece.seat, piece.unit, piece.height, geometry.cell_of(square))
    for seat, player in enumerate(position.players):
        holding = model.holdings[seat]
        holding.supply = sum([left << 8 * unit for unit, left in enumerate(player.supply)])
        holding.stack_record = player.stack_record
        for line in player.scored_lines:
            _mark_scored(holding, geometry.cell_of(line[0]), geometry.cell_of(line[1]), geometry)
        if player.beaten_unit != NO_UNIT:
            holding.pick = pack(PICK, player.beaten_unit, 0, geometry.cell_of(player.lost_square))
            model.beaten |= bit(seat)
        if player.has_bonus:
            model.bonuses |= bit(seat)
    scores = position.side_scores()
    model.lead = scores[0] - scores[1]
    model.phase, model.round, model.attempt = position.phase, position.round, position.attempt
    model.first_seat = position.turn_order()[0]
    model.due = sum([1 << seat for seat in position.queue])
    model.anyone_acted = position.anyone_acted
    model.advance()
    return model


def _mark_scored(holding: Holding, first: i64, second: i64, geometry: Geometry) -> None:
    step = second - first
    if step == 1:
        holding.across |= bit(first)
    elif step == geometry.stride:
        holding.upward |= bit(first)
    elif step > geometry.stride:
        holding.rising |= bit(first)
    else:
        holding.falling |= bit(first)
