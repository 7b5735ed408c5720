"""A quick, learned way to play, for the playouts and for the order in which actions are searched.

Actions fall into categories, such as "capture an Archer". An action's appeal is the points that it
scores, plus learned weights for its category and for five facts about its target. The facts are
bitboards, so a playout finds a category's best targets without listing any action.
"""

from typing import Final

from mypy_extensions import i64

from botfray.games.tech.actions import CAPTURE, DEPLOY, KILL, MOVE, PASS, PICK, RELOCATE, STACK
from botfray.games.tech.config import MatchConfig
from botfray.games.tech.master.bitboards import bit, count, first_cell
from botfray.games.tech.master.model import Model, pack, unpack
from botfray.games.tech.position import OVER, PICKING, RELOCATION
from botfray.games.tech.units import ARCHER, SHIELD, SWORDSMAN

# Each is an action's kind, its unit, and the victim's unit or the height of the stack.
CATEGORIES: Final = [
    *[(kind, unit, 0) for kind in (PICK, DEPLOY) for unit in (SWORDSMAN, ARCHER, SHIELD)],
    (MOVE, SWORDSMAN, 0),
    (MOVE, SHIELD, 0),
    (CAPTURE, SWORDSMAN, SWORDSMAN),
    (CAPTURE, SWORDSMAN, SHIELD),
    (CAPTURE, SHIELD, ARCHER),
    (CAPTURE, SHIELD, SHIELD),
    (KILL, ARCHER, SWORDSMAN),
    (KILL, ARCHER, ARCHER),
    (STACK, SHIELD, 2),
    (STACK, SHIELD, 3),
]
# There are weights for the last round and for the others, and for each side of the turn order.
STAGES: Final = 4
WEIGHTS_IN_CATEGORY: Final = 6

NOISE: Final = 2.0  # in points, for the stock pack
STOCK_VALUES: Final = 6  # of the three units together
STOCK_LINE_POINTS: Final = 3
_CODES: Final = 128
_WORST: Final = -1e9


class Category:
    """The weights of one category at one stage, scaled to a data pack's numbers."""

    def __init__(self, index: int, weights: list[float], config: MatchConfig) -> None:
        kind, unit, other = CATEGORIES[index]
        self.kind: i64 = kind
        self.unit: i64 = unit
        scale = _scale(config)
        self.base = _points(kind, unit, other, config) + scale * weights[0]
        self.completes_line = weights[1] * config.line_points / STOCK_LINE_POINTS
        self.is_exposed = scale * weights[2]
        self.threatens = scale * weights[3]
        self.has_company = scale * weights[4]
        self.is_inner = scale * weights[5]


class Policy:
    """Chooses actions in a model. `weights` is indexed by stage and then by category."""

    def __init__(self, weights: list[list[list[float]]], config: MatchConfig, seed: int) -> None:
        self.scale = _scale(config)
        self._stages: list[list[Category]] = []
        for stage in weights:
            categories = [Category(index, row, config) for index, row in enumerate(stage)]
            by_code = categories[:1] * _CODES
            for index, (kind, unit, other) in enumerate(CATEGORIES):
                by_code[_code(kind, unit, other)] = categories[index]
            self._stages.append(by_code)
        self._random: i64 = seed % 0xFFFFFFFF + 1
        # What `survey` found.
        self._categories = self._stages[0]
        self._gaps: i64 = 0
        self._company: i64 = 0
        self._inner: i64 = 0
        self._near_swordsmen: i64 = 0  # this and the next five are about the enemy's units
        self._near_archers: i64 = 0
        self._near_shields: i64 = 0
        self._near_single_shields: i64 = 0
        self._under_fire: i64 = 0
        self._firing_places: i64 = 0
        # What `_rate` and `_consider` found.
        self._targets: i64 = 0
        self._best = self._categories[0]
        self._best_appeal = _WORST
        self._best_targets: i64 = 0
        self._best_origins: i64 = 0

    def random(self) -> float:
        """Returns a number from 0 up to 1, by xorshift, which is far quicker than `Random`."""
        state = self._random
        state ^= state << 13 & 0xFFFFFFFF
        state ^= state >> 17
        state ^= state << 5 & 0xFFFFFFFF
        self._random = state
        return float(state) / 4294967296.0

    def survey(self, model: Model, seat: i64) -> None:
        """Works out the facts about each cell, which `appeal` needs."""
        geometry, enemies = model.geometry, model.enemies(seat)
        stage: i64 = 2 if model.round == model.rounds else 0
        self._categories = self._stages[stage + ((seat ^ model.first_seat) & 1)]
        self._gaps = model.line_gaps(seat)
        self._company = geometry.beside(model.holdings[seat].cells)
        self._inner = geometry.inner
        self._near_swordsmen = geometry.beside(enemies & model.swordsmen)
        self._near_archers = geometry.beside(enemies & model.archers)
        self._near_shields = geometry.beside(enemies & model.shields)
        self._near_single_shields = geometry.beside(enemies & model.shields & ~model.stacks)
        self._under_fire = geometry.in_range(enemies & model.archers)
        self._firing_places = self._under_fire | geometry.in_range(enemies & model.swordsmen)

    def appeal(self, model: Model, action: i64) -> float:
        """Returns how good an action of the seat that was last surveyed looks, in points."""
        kind, what, origin, target = unpack(action)
        if kind == PASS:
            return 0.0
        if kind <= DEPLOY:
            code = _code(PICK if kind == PICK else DEPLOY, what, 0)
        elif kind == STACK:
            code = _code(kind, SHIELD, what + model.height(target))
        else:
            code = _code(kind, model.unit_on(origin), 0 if kind == MOVE else model.unit_on(target))
        return self._rate(self._categories[code], bit(target))

    def choose(self, model: Model) -> i64:
        """Returns a legal action that looks good, give or take some noise."""
        seat = model.seat
        holding, empty = model.holdings[seat], model.empty()
        self.survey(model, seat)
        self._best_appeal = _WORST
        if model.phase == RELOCATION:
            _, unit, _, lost = unpack(holding.pick)
            self._consider(_code(DEPLOY, unit, 0), 0, empty & ~bit(lost))
            return pack(RELOCATE, unit, 0, self._any_of(self._best_targets))
        kind: i64 = PICK if model.phase == PICKING else DEPLOY
        for unit in range(i64(SWORDSMAN), SHIELD + 1):
            if empty and holding.has(unit):
                self._consider(_code(kind, unit, 0), 0, empty)
        if kind == DEPLOY:
            self._consider_units(model, holding.cells, empty)
        if self._best_appeal == _WORST:
            return model.legal_actions(seat)[0]
        best, target = self._best, self._any_of(self._best_targets)
        if best.kind <= DEPLOY:
            return pack(best.kind, best.unit, 0, target)
        if best.kind == KILL:
            origin = first_cell(self._best_origins & model.geometry.in_range(bit(target)))
            return pack(KILL, 0, origin, target)
        origin = self._any_of(self._best_origins & model.geometry.beside(bit(target)))
        return pack(best.kind, 1 if best.kind == STACK else model.height(origin), origin, target)

    def play_out(self, model: Model, rival: "Policy") -> None:
        """Plays to the end of the match. `rival` chooses for side 1, and may be this policy."""
        while model.phase != OVER:
            model.play((rival if model.seat & 1 else self).choose(model))

    def _consider_units(self, model: Model, own: i64, empty: i64) -> None:
        geometry, exposed = model.geometry, model.enemies(model.seat) & ~model.stacks
        units = own & model.swordsmen
        if units:
            near = geometry.beside(units)
            prey = near & exposed
            self._consider(_code(CAPTURE, SWORDSMAN, SWORDSMAN), units, prey & model.swordsmen)
            self._consider(_code(CAPTURE, SWORDSMAN, SHIELD), units, prey & model.shields)
            self._consider(_code(MOVE, SWORDSMAN, 0), units, near & empty)
        units = own & model.archers
        if units:
            prey = geometry.in_range(units) & exposed
            self._consider(_code(KILL, ARCHER, SWORDSMAN), units, prey & model.swordsmen)
            self._consider(_code(KILL, ARCHER, ARCHER), units, prey & model.archers)
        units = own & model.shields
        if units:
            near = geometry.beside(units)
            self._consider(_code(CAPTURE, SHIELD, ARCHER), units, near & exposed & model.archers)
            self._consider(_code(CAPTURE, SHIELD, SHIELD), units, near & exposed & model.shields)
            self._consider(_code(MOVE, SHIELD, 0), units, near & empty)
            singles, units = units & ~model.stacks, units & ~model.full_stacks
            self._consider(_code(STACK, SHIELD, 2), singles, geometry.beside(singles) & singles)
            self._consider(
                _code(STACK, SHIELD, 3), units, geometry.beside(units) & units & ~singles
            )

    def _consider(self, code: i64, origins: i64, targets: i64) -> None:
        if not targets:
            return
        category = self._categories[code]
        appeal = self._rate(category, targets) + NOISE * self.scale * self.random()
        if appeal > self._best_appeal:
            self._best, self._best_appeal = category, appeal
            self._best_origins, self._best_targets = origins, self._targets

    def _rate(self, category: Category, targets: i64) -> float:
        """Narrows the targets by one fact after another. Returns the appeal of those left."""
        if category.unit == SWORDSMAN:
            exposed = self._near_swordsmen | self._under_fire
            threatening = self._near_swordsmen | self._near_single_shields
        elif category.unit == ARCHER:
            exposed, threatening = self._near_shields | self._under_fire, self._firing_places
        else:
            exposed = self._near_swordsmen | self._near_shields
            threatening = self._near_archers | self._near_single_shields
        self._targets = targets
        appeal = category.base + self._narrow(self._gaps, category.completes_line)
        appeal += self._narrow(exposed, category.is_exposed)
        appeal += self._narrow(threatening, category.threatens)
        appeal += self._narrow(self._company, category.has_company)
        return appeal + self._narrow(self._inner, category.is_inner)

    def _narrow(self, cells: i64, weight: float) -> float:
        """Keeps the targets that a fact's weight favours, if any. Returns what the fact adds."""
        favoured = self._targets & (cells if weight > 0 else ~cells)
        if favoured:
            self._targets = favoured
        return weight if self._targets & cells else 0.0

    def _any_of(self, cells: i64) -> i64:
        if cells & (cells - 1):
            self.random()
            for _ in range(self._random * count(cells) >> 32):
                cells &= cells - 1
        return first_cell(cells)


def _code(kind: i64, unit: i64, other: i64) -> i64:
    return kind << 4 | unit << 2 | other


def _scale(config: MatchConfig) -> float:
    """Returns what one of the stock pack's points comes to in this match's pack."""
    return max(1, sum(config.values)) / STOCK_VALUES


def _points(kind: int, unit: int, other: int, config: MatchConfig) -> int:
    """Returns how far an action of a category changes the score, lines apart."""
    if kind <= DEPLOY:
        return config.values[unit]
    if kind == STACK:
        return config.stack_points if other == 3 else 0
    return config.values[other] * (2 if kind == CAPTURE else 1)
