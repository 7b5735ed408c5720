"""How the house bots play the Activation phase: destroy the dearest thing in reach, or close in."""

from functools import lru_cache
from random import Random
from typing import Final

from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.board import NOWHERE, Board
from botfray.games.tactical_tech.cards import payments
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
_CLOSE_ENOUGH: Final = 3
_DEFENCE_RADIUS: Final = 6
_SHORT_CUT: Final = 2  # steps saved

_NO_PATH: Final = 99  # steps


class ActivationPlanner:
    """Picks an action of the Activation phase. Make a new one for each decision."""

    def __init__(self, position: Position, rng: Random) -> None:
        self.position = position
        self.rng = rng
        self.to_goal = steps_to(position, goal(position))
        self.to_home = steps_to(position, position.factions[position.seat].command)
        self.under_fire = under_fire(position)
        self.claims = _tiles_to_claim(position)
        self.stops = self._stops_of_units()
        self.shots = self._shots_by_square()
        self.target_worths = {
            square: self._target_worth(square) for square in opposing_squares(position)
        }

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
                values[action] = _VICTORY * 2 + self.target_worths[actions.target_of(action)]
            elif kind == actions.OPEN_PASSAGE and self._is_short_cut(actions.target_of(action)):
                values[action] = _VICTORY / 2
            elif kind == actions.ACTIVATE:
                values[action] = self._best_plan(actions.source_of(action))[0]
        return max(values, key=lambda action: values[action])

    def _stops_of_units(self) -> dict[int, list[int]]:
        """Returns where each Unit that can still act could stand, its own square first."""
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
        """Returns the targets in sight of each square, each with its distance."""
        position = self.position
        own = position.squares_of(position.seat)
        longest = max([position.attack_range(position.pieces[square]) for square in own])
        shots: dict[int, list[tuple[int, int]]] = {}
        for target in opposing_squares(position):
            for square, distance in in_sight(position, target, longest):
                shots.setdefault(square, []).append((target, distance))
        return shots

    def _target_worth(self, square: int) -> float:
        piece = self.position.pieces[square]
        if piece.kind == COMMAND and self._hits_on(square) > (1 if piece.upgrade else 0):
            return _VICTORY
        target_worth = float(self.position.specs.worth[piece.upgrade or piece.kind])
        if piece.kind == MINER:
            target_worth += _LOST_INCOME
        if piece.kind in UNITS and self.to_home[square] <= _DEFENCE_RADIUS:
            target_worth += _INTRUDER
        return target_worth

    def _hits_on(self, target: int) -> int:
        """Counts the attacks that the rest of this turn could land on the target."""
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
        """Returns a Unit's best gain over standing still, where it stands, and what it attacks."""
        position = self.position
        piece = position.pieces[unit]
        may_attack = position.may_attack or unit != position.active
        attack_range = position.attack_range(piece) if may_attack else 0
        stake = position.specs.worth[piece.upgrade or piece.kind] / 2
        standing = self._square_worth(unit, stake)
        best = (0.0, unit, NOWHERE)
        for stop in self.stops[unit]:
            gain, victim = self._square_worth(stop, stake) - standing, NOWHERE
            target_worth = 0.0
            for target, distance in self.shots.get(stop, []):
                if distance <= attack_range and self.target_worths[target] > target_worth:
                    target_worth, victim = self.target_worths[target], target
            if gain + target_worth > 0:
                # The jitter keeps reading order from favouring one side of the board.
                gain += target_worth + self.rng.random() / 100
                if gain > best[0]:
                    best = (gain, stop, victim)
        return best

    def _square_worth(self, square: int, stake: float) -> float:
        value = -_STEP_CLOSER * max(self.to_goal[square], _CLOSE_ENOUGH)
        if square in self.under_fire:
            value -= stake
        if self.position.board.tile_of[square] in self.claims:
            value += _CLAIM
        return value

    def _is_short_cut(self, passage: int) -> bool:
        """Says whether opening the passage shortens the way of a Unit that can still act."""
        to_passage = steps_to(self.position, passage)
        onward = to_passage[goal(self.position)]
        return any(
            to_passage[unit] + onward <= self.to_goal[unit] - _SHORT_CUT for unit in self.stops
        )


def _tiles_to_claim(position: Position) -> set[int]:
    """Returns the tiles where a Unit would make room for a Miner that the seat can pay for.

    There are none if one of the seat's Structures already gives it such room.
    """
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


def goal(position: Position) -> int:
    """Returns the next opponent's Command in turn order, so that no seat is everyone's target."""
    seats = len(position.sides)
    for offset in range(1, seats):
        other = (position.seat + offset) % seats
        command = position.factions[other].command
        if command != NOWHERE and position.are_opponents(position.seat, other):
            return command
    return NOWHERE


def steps_to(position: Position, square: int) -> dict[int, int]:
    return _steps_to(position.board, position.closed, square)


@lru_cache(maxsize=64)
def _steps_to(board: Board, closed: frozenset[int], square: int) -> dict[int, int]:
    # A pack may wall a passage in, and once opened it can be built on though no path leads there.
    return dict.fromkeys(board.tile_of, _NO_PATH) | board.distances([square], closed)


def opposing_squares(position: Position) -> list[int]:
    return [
        square
        for square, piece in position.pieces.items()
        if position.are_opponents(position.seat, piece.seat)
    ]


def in_sight(position: Position, origin: int, limit: int) -> list[tuple[int, int]]:
    """Lists each square in sight with its distance, up to and including each line's first piece."""
    found = []
    for line in position.board.lines(origin):
        for distance, square in enumerate(line[:limit], 1):
            if square in position.closed:
                break
            found.append((square, distance))
            if square in position.pieces:
                break
    return found


def under_fire(position: Position) -> set[int]:
    """Returns the squares that an opponent's Command or Turret can hit."""
    return {
        square
        for gun in opposing_squares(position)
        if position.pieces[gun].kind in GUNS
        for square, _ in in_sight(position, gun, position.attack_range(position.pieces[gun]))
    }
