"""`greedy` in the Activation phase: destroy the dearest thing in reach, or else close in."""

from random import Random
from typing import Final

from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.board import NOWHERE
from botfray.games.tactical_tech.cards import payments
from botfray.games.tactical_tech.greedy_survey import (
    goal,
    in_sight,
    opposing_squares,
    steps_to,
    under_fire,
)
from botfray.games.tactical_tech.items import COMMAND, GUNS, MINER, UNITS
from botfray.games.tactical_tech.position import Position
from botfray.games.tactical_tech.reach import destinations

# Values are in cards.
_VICTORY: Final = 100.0
_LOST_INCOME: Final = 2.0
_INTRUDER: Final = 2.0
_STEP_CLOSER: Final = 0.2
_CLAIM: Final = 1.5
# In steps from a Command.
_SIEGE_LINE: Final = 3
_HOME_GROUND: Final = 6
_SHORT_CUT: Final = 2  # steps saved


class Battle:
    """The appraisal of one decision."""

    def __init__(self, position: Position, rng: Random) -> None:
        self.position = position
        self.rng = rng
        self.to_goal = steps_to(position, goal(position))
        self.to_home = steps_to(position, position.factions[position.seat].command)
        self.under_fire = under_fire(position)
        self.claims = _tiles_to_claim(position)
        self.stops = self._stops_of_units()
        self.shots = self._shots_by_square()
        self.prizes = {square: self._prize(square) for square in opposing_squares(position)}

    def choose(self, legal: list[int]) -> int:
        position = self.position
        if position.active != NOWHERE:
            _, stop, target = self._best_plan(position.active)
            if stop != position.active:
                return actions.encode(actions.MOVE, source=position.active, target=stop)
            if target != NOWHERE:
                return actions.encode(actions.ATTACK, source=position.active, target=target)
        values = {actions.END: 0.0}
        for action in legal:
            kind = actions.kind_of(action)
            if kind == actions.ATTACK:
                # A gun's shot is free, so it goes before a Unit is risked on the same target.
                values[action] = _VICTORY * 2 + self.prizes[actions.target_of(action)]
            elif kind == actions.OPEN_PASSAGE and self._is_short_cut(actions.target_of(action)):
                values[action] = _VICTORY / 2
            elif kind == actions.ACTIVATE:
                values[action] = self._best_plan(actions.source_of(action))[0]
        return max(values, key=lambda action: values[action])

    def _stops_of_units(self) -> dict[int, list[int]]:
        """Where each Unit that can still act could stand, its own square first."""
        position = self.position
        stops = {}
        for square in position.squares_of(position.seat):
            piece = position.pieces[square]
            if square == position.active:
                steps = position.steps_left if position.may_move else 0
            elif piece.kind in UNITS and position.activations_left and square not in position.spent:
                steps = position.movement(piece)
            else:
                continue
            stops[square] = [square, *destinations(position, square, steps)]
        return stops

    def _shots_by_square(self) -> dict[int, list[tuple[int, int]]]:
        """(target, distance) for each square from which an opponent's piece is in sight."""
        position = self.position
        own = position.squares_of(position.seat)
        longest = max([position.attack_range(position.pieces[square]) for square in own])
        shots: dict[int, list[tuple[int, int]]] = {}
        for target in opposing_squares(position):
            for square, distance in in_sight(position, target, longest):
                shots.setdefault(square, []).append((target, distance))
        return shots

    def _prize(self, square: int) -> float:
        piece = self.position.pieces[square]
        if piece.kind == COMMAND and self._hits_on(square) > (1 if piece.upgrade else 0):
            return _VICTORY
        prize = float(self.position.specs.worth[piece.upgrade or piece.kind])
        if piece.kind == MINER:
            prize += _LOST_INCOME
        if piece.kind in UNITS and self.to_home[square] <= _HOME_GROUND:
            prize += _INTRUDER
        return prize

    def _hits_on(self, target: int) -> int:
        """How many attacks the rest of this turn could land on it."""
        position = self.position
        free = units = 0
        for square in position.squares_of(position.seat):
            if square == position.active:
                free += position.may_attack and self._can_hit(square, target)
            elif square not in position.spent and self._can_hit(square, target):
                if position.pieces[square].kind in GUNS:
                    free += 1
                else:
                    units += 1
        return free + min(units, position.activations_left)

    def _can_hit(self, square: int, target: int) -> bool:
        attack_range = self.position.attack_range(self.position.pieces[square])
        stops = self.stops.get(square, [square])
        return attack_range > 0 and any(
            distance <= attack_range and stop in stops
            for stop, distance in in_sight(self.position, target, attack_range)
        )

    def _best_plan(self, unit: int) -> tuple[float, int, int]:
        """The gain over standing still, where to stand, and what to attack from there."""
        position = self.position
        piece = position.pieces[unit]
        may_attack = position.may_attack or unit != position.active
        attack_range = position.attack_range(piece) if may_attack else 0
        stake = position.specs.worth[piece.upgrade or piece.kind] / 2
        standing = self._footing(unit, stake)
        best = (0.0, unit, NOWHERE)
        for stop in self.stops[unit]:
            gain, victim = self._footing(stop, stake) - standing, NOWHERE
            prize = 0.0
            for target, distance in self.shots.get(stop, []):
                if distance <= attack_range and self.prizes[target] > prize:
                    prize, victim = self.prizes[target], target
            if gain + prize > 0:
                # The jitter keeps reading order from favouring one side of the board.
                gain += prize + self.rng.random() / 100
                if gain > best[0]:
                    best = (gain, stop, victim)
        return best

    def _footing(self, square: int, stake: float) -> float:
        value = -_STEP_CLOSER * max(self.to_goal[square], _SIEGE_LINE)
        if square in self.under_fire:
            value -= stake
        if self.position.board.tile_of[square] in self.claims:
            value += _CLAIM
        return value

    def _is_short_cut(self, passage: int) -> bool:
        """For a Unit that can still act."""
        to_passage = steps_to(self.position, passage)
        onward = to_passage[goal(self.position)]
        return any(
            to_passage[unit] + onward <= self.to_goal[unit] - _SHORT_CUT for unit in self.stops
        )


def _tiles_to_claim(position: Position) -> set[int]:
    """Where a Unit would let the seat build a Miner that it can pay for and has no room for."""
    faction = position.factions[position.seat]
    specs, board = position.specs, position.board
    if faction.owned[MINER] == specs.supply[MINER] or not payments(specs.cost[MINER], faction.hand):
        return set()
    contested = {board.tile_of[square] for square in opposing_squares(position)}
    tiles = {
        tile
        for tile, minerals in board.minerals.items()
        if tile not in contested and any(square not in position.pieces for square in minerals)
    }
    settled = any(
        board.tile_of[square] in tiles and position.pieces[square].kind not in UNITS
        for square in position.squares_of(position.seat)
    )
    return set() if settled else tiles
