"""Values a position, in cards, as if the current seat ended its turn there."""

from typing import Final

from botfray.games.tactical_tech.board import NOWHERE
from botfray.games.tactical_tech.items import MINER
from botfray.games.tactical_tech.planning.terrain import FAR, Terrain
from botfray.games.tactical_tech.planning.threats import Assault, Threats
from botfray.games.tactical_tech.planning.values import CARD, Values, activations_of
from botfray.games.tactical_tech.position import Position

VICTORY: Final = 1000.0
STEP: Final = 0.09  # for each that brings a Unit nearer to its goal

_DEFEAT: Final = 200.0  # for a Command that can be destroyed before its seat moves again
_THEIR_THREATS: Final = 0.9
_OWN_THREATS: Final = 0.35  # less, since the opponent moves first
_CHECK: Final = 3.0  # for a threat to destroy a Command
_PROMISE: Final = 0.8
_CLOSE_ENOUGH: Final = 4  # steps
_HOME: Final = 9  # steps from the Command
_OUTNUMBERED: Final = 0.7  # for each intruder beyond the Units at home
_MINERAL: Final = 1.6  # for room to build a Miner
_STEP_TO_MINERAL: Final = 0.15
_SHORT_CUT: Final = 0.17  # for each step that Portals save a new Unit
_PASSAGE_ODDS: Final = 0.12  # that a hidden card is a Secret Passage


class Verdict:
    def __init__(self, worth: float, promise: float) -> None:
        self.worth = worth
        self.promise = promise  # what the rest of the Activation phase might add


class Evaluator:
    """Values positions for one seat. Of the other seats' hands, it reads only the sizes."""

    def __init__(self, position: Position, round_limit: int) -> None:
        self.seat = position.seat
        self.side = position.sides[position.seat]
        self.values = Values(position.specs, round_limit - position.round)
        self._is_last_round = position.round == round_limit
        self._rivals = [seat for seat, side in enumerate(position.sides) if side != self.side]
        # With several sides, another's loss helps the third too, and it has others to attack.
        sides = {position.sides[seat] for seat in self._rivals if _is_in(position, seat)}
        self._rival_share = 1.0 if len(sides) < 2 else 0.6
        self._goal = _next_rival(position)

    def judge(self, position: Position) -> Verdict:
        if position.round and not [seat for seat in self._rivals if _is_in(position, seat)]:
            return Verdict(VICTORY, 0.0)
        threats = Threats(position, self.values)
        own = position.factions[self.seat]
        mineral = self._steps_to_mineral(position, threats)
        worth = self._material(position) + self._placement(position, threats)
        worth += self.values.hand(own, own.hand, has_mineral=mineral == 0)
        if own.owned[MINER] < position.specs.supply[MINER]:
            worth += _MINERAL if mineral == 0 else 0.5 * _MINERAL - _STEP_TO_MINERAL * mineral
        else:
            worth += _MINERAL
        for rival in self._rivals:
            if _is_in(position, rival) and (rival > self.seat or not self._is_last_round):
                worth -= self._danger(position, threats, rival)
        hits = threats.hits(self.seat, -1)
        later = threats.best_assault(hits, activations_of(own), may_flee=True)
        worth += _OWN_THREATS * later.gain + (_CHECK if later.kills_command else 0.0)
        hits = [hit for hit in hits if hit.attacker.square not in position.spent]
        now = threats.best_assault(hits, position.activations_left, may_flee=False)
        return Verdict(worth, _PROMISE * now.gain + (2 * _DEFEAT if now.kills_command else 0.0))

    def steps_to_goal(self, position: Position, threats: Threats, square: int) -> int:
        """Returns the steps to the next rival's Command, through Portals if that is shorter."""
        goal = position.factions[self._goal].command
        if goal == NOWHERE:
            return 0
        return _steps(threats.terrain, square, goal, threats.portals[self.side])

    def _material(self, position: Position) -> float:
        worth = 0.0
        for seat, faction in enumerate(position.factions):
            held = self.values.faction(faction)
            if faction.command != NOWHERE:
                held += self.values.shield(position.pieces[faction.command])
                held += 0.0 if seat == self.seat else CARD * min(sum(faction.hand), 5)
            worth += held if position.sides[seat] == self.side else -self._rival_share * held
        return worth

    def _danger(self, position: Position, threats: Threats, rival: int) -> float:
        """Returns what the side expects to lose in the rival's next turn."""
        faction = position.factions[rival]
        activations, cards = activations_of(faction), sum(faction.hand)
        hits = threats.hits(rival, self.side)
        loss = self._loss(threats.best_assault(hits, activations, may_flee=False))
        if cards and position.passage_tiles_left():
            hits = threats.hits_through_passages(rival, self.side)
            worse = self._loss(threats.best_assault(hits, activations, may_flee=False))
            loss += min(0.6, _PASSAGE_ODDS * cards) * max(0.0, worse - loss)
        return loss

    def _loss(self, assault: Assault) -> float:
        loss = _THEIR_THREATS * self._rival_share * assault.gain
        return loss + (_DEFEAT if assault.kills_command else 0.0)

    def _placement(self, position: Position, threats: Threats) -> float:
        terrain, portals = threats.terrain, threats.portals
        home, goal = position.factions[self.seat].command, position.factions[self._goal].command
        worth, intruders = 0.0, 0
        for unit in threats.attackers:
            if not unit.is_unit:
                continue
            to_home = _steps(terrain, unit.square, home, portals[unit.side])
            if unit.side == self.side:
                to_goal = self.steps_to_goal(position, threats, unit.square)
                # Counted from where a new Unit starts, so that buying one costs no steps.
                start = 0 if goal == NOWHERE else terrain.steps(home, goal)
                worth += STEP * (start - max(to_goal, _CLOSE_ENOUGH)) if start else 0.0
                intruders -= to_home <= _HOME
            else:
                worth -= STEP * max(0, 2 * _HOME - max(to_home, _CLOSE_ENOUGH))
                intruders += to_home <= _HOME
        worth -= _OUTNUMBERED * max(0, intruders)
        if goal != NOWHERE and portals[self.side]:
            walk = terrain.steps(home, goal)
            if len(portals[self.side]) > 1:
                worth += _SHORT_CUT * (walk - _steps(terrain, home, goal, portals[self.side]))
            else:  # The other end can be built at home.
                worth += (
                    0.6 * _SHORT_CUT * max(0, walk - terrain.steps(portals[self.side][0], goal))
                )
        return worth

    def _steps_to_mineral(self, position: Position, threats: Threats) -> int:
        """Returns 0 if the seat has room for a Miner, and else the steps to the nearest room."""
        if position.factions[self.seat].owned[MINER] >= position.specs.supply[MINER]:
            return FAR
        board, steps = position.board, 12
        held: list[int] = []
        contested: list[int] = []
        for square, piece in position.pieces.items():
            if piece.seat == self.seat:
                held.append(board.tile_of[square])
            elif position.sides[piece.seat] != self.side:
                contested.append(board.tile_of[square])
        units = [
            each for each in threats.attackers if each.is_unit and each.piece.seat == self.seat
        ]
        for tile, minerals in board.minerals.items():
            for mineral in [] if tile in contested else minerals:
                if mineral not in position.pieces:
                    if tile in held:
                        return 0
                    for unit in units:
                        steps = min(steps, threats.terrain.steps(unit.square, mineral))
        return steps


def _is_in(position: Position, seat: int) -> bool:
    return position.factions[seat].command != NOWHERE


def _next_rival(position: Position) -> int:
    """Returns the next opponent in turn order, or the seat itself if none has a Command yet."""
    seats = len(position.sides)
    for offset in range(1, seats):
        other = (position.seat + offset) % seats
        if _is_in(position, other) and position.are_opponents(position.seat, other):
            return other
    return position.seat


def _steps(terrain: Terrain, origin: int, target: int, portals: list[int]) -> int:
    steps = terrain.steps(origin, target)
    if len(portals) < 2:
        return steps
    entering = leaving = FAR
    for portal in portals:
        entering = min(entering, terrain.steps(origin, portal) - 1)
        leaving = min(leaving, terrain.steps(portal, target))
    return min(steps, max(0, entering) + leaving)
