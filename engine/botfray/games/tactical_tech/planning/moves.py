"""Lists the promising moves of a position. A move is a whole activation, shot or purchase.

It applies them to a `Position` itself, since the rules would also list every legal action.
"""

from typing import Final

from botfray.games.tactical_tech import actions, legal
from botfray.games.tactical_tech.cards import ONE_CARD, SECRET_PASSAGE, minus
from botfray.games.tactical_tech.items import (
    BARRICADE,
    COMMAND,
    MINER,
    NOTHING,
    PORTAL,
    RESEARCH,
    TURRET,
    UPGRADES,
)
from botfray.games.tactical_tech.planning.evaluator import STEP, Evaluator
from botfray.games.tactical_tech.planning.terrain import BIT, grown
from botfray.games.tactical_tech.planning.threats import Attacker, Threats
from botfray.games.tactical_tech.position import Piece, Position
from botfray.games.tactical_tech.reach import destinations, targets

_GUARD_RADIUS: Final = 2  # steps from the Command, within which a Barricade is tried


class Move:
    """Some actions, and the position after them."""

    def __init__(self, position: Position, played: tuple[int, ...]) -> None:
        self.position = position
        self.actions = played

    def then(self, action: int) -> "Move":
        """Returns this move with one more action, which the caller must apply to its position."""
        return Move(self.position.clone(), (*self.actions, action))


class MoveLister:
    """Lists what can follow a move. Of the squares for any one purpose, it tries `breadth`."""

    def __init__(self, evaluator: Evaluator, start: Move, breadth: int) -> None:
        self._evaluator = evaluator
        self._start = start
        self._position = start.position
        self._breadth = breadth
        self._threats = Threats(start.position, evaluator.values)
        self._danger = self._threats.zone_against(evaluator.side)
        self._ready = [
            each
            for each in self._threats.attackers
            if each.piece.seat == evaluator.seat
            and each.square not in start.position.spent
            and (start.position.activations_left or not each.is_unit)
        ]

    def activations(self) -> list[Move]:
        """Lists the moves of the Activation phase. A passage is opened only along with another."""
        position, moves = self._position, self._attacks() + self._walks()
        if position.factions[position.seat].hand[SECRET_PASSAGE] and position.passage_tiles_left():
            near = 0
            for attacker in self._ready:
                near |= attacker.zone if attacker.is_unit else grown(attacker.zone)
            for passage in sorted(position.closed):
                if near & BIT[passage]:
                    opened = _open(self._start, passage)
                    lister = MoveLister(self._evaluator, opened, 1 + self._breadth // 4)
                    moves += lister._attacks() + lister._walks()
        return moves

    def purchases(self, *, free_placement: bool) -> list[Move]:
        position, values = self._position, self._evaluator.values
        faction = position.factions[position.seat]
        payments: dict[int, tuple[float, int]] = {}  # the best for each item
        for action in legal.legal_actions(position, free_placement):
            if actions.kind_of(action) == actions.BUY:
                item, left = (
                    actions.item_bought(action),
                    minus(faction.hand, actions.payment_of(action)),
                )
                worth = values.hand(faction, left, has_mineral=True)
                if item not in payments or worth > payments[item][0]:
                    payments[item] = (worth, action)
        moves: list[Move] = []
        for item, payment in payments.items():
            paid = self._start.then(payment[1])
            buyer = paid.position.factions[position.seat]
            buyer.hand = minus(buyer.hand, actions.payment_of(payment[1]))
            if item in RESEARCH:
                buyer.owned[item] = 1
                moves.append(paid)
            else:
                moves += [place(paid, item, site) for site in self._sites(item)]
        return moves

    def _walks(self) -> list[Move]:
        moves: list[Move] = []
        for unit in self._ready:
            if unit.is_unit:
                moves += self._walks_on(_activate(self._start, unit.square), unit.movement)
        return moves

    def _walks_on(self, move: Move, steps: int) -> list[Move]:
        """Lists the active Unit's best ways to spend that many steps."""
        stops = list(destinations(move.position, move.position.active, steps))
        return [_walk(move, stop) for stop in self._best_squares(stops, self._breadth)]

    def _attacks(self) -> list[Move]:
        position = self._position
        moves: list[Move] = []
        for attacker in self._ready:
            if attacker.is_unit:
                moves += self._unit_attacks(attacker)
            else:
                square = attacker.square
                moves += [_attack(self._start, square, each) for each in targets(position, square)]
        return moves

    def _unit_attacks(self, unit: Attacker) -> list[Move]:
        position = self._position
        moves: list[Move] = []
        active = _activate(self._start, unit.square)
        for target in targets(position, unit.square):
            attacked = _attack(active, unit.square, target)
            moves += [attacked, *self._walks_on(attacked, unit.movement)]
        steps = destinations(position, unit.square, unit.movement)
        for target, victim in position.pieces.items():
            if not position.are_opponents(position.seat, victim.seat):
                continue
            lines = unit.stops & self._threats.terrain.sight(target, unit.range, position.pieces)
            stops = [stop for stop in steps if lines & BIT[stop]] if lines else []
            for stop in self._best_squares(stops, self._breadth):
                moves.append(_attack(_walk(active, stop), stop, target))
            if stops and position.splits_move(unit.piece):
                # `steps` lists the nearest squares first.
                attacked = _attack(_walk(active, stops[0]), stops[0], target)
                moves += self._walks_on(attacked, unit.movement - steps[stops[0]])
        return moves

    def _best_squares(self, squares: list[int], count: int) -> list[int]:
        """Returns the squares that are safe and far forward, and a few that are nearest to home."""
        if len(squares) <= count:
            return squares
        position, threats = self._position, self._threats
        home = position.factions[position.seat].command
        ranked: list[tuple[float, int]] = []
        guards: list[tuple[float, int]] = []
        for square in squares:
            risk = 1.0 if self._danger & BIT[square] else 0.0
            steps = self._evaluator.steps_to_goal(position, threats, square)
            has_mineral = len(position.board.minerals[position.board.tile_of[square]]) > 0
            ranked.append((risk + STEP * steps - 0.01 * has_mineral, square))
            guards.append((risk + STEP * threats.terrain.steps(square, home), square))
        best = [each[1] for each in sorted(ranked)[:count]]
        return best + [each[1] for each in sorted(guards)[: 1 + count // 4] if each[1] not in best]

    def _sites(self, item: int) -> list[int]:
        position, terrain = self._position, self._threats.terrain
        sites = legal.sites(position, item)
        if item in UPGRADES or item == MINER:
            return sites
        home = position.factions[position.seat].command
        if item == BARRICADE:
            is_exposed = self._danger & BIT[home]
            return [
                each for each in sites if is_exposed and terrain.steps(each, home) <= _GUARD_RADIUS
            ]
        best = self._best_squares(sites, 1 + self._breadth // (2 if item == PORTAL else 1))
        if item == TURRET:
            aimed = 0
            for square, piece in position.pieces.items():
                if position.are_opponents(position.seat, piece.seat):
                    aimed |= terrain.sight(square, position.specs.range[TURRET], position.pieces)
            best += [site for site in sites if aimed & BIT[site] and site not in best]
        return best


def place(move: Move, item: int, square: int) -> Move:
    move = move.then(actions.encode(actions.PLACE, target=square))
    if item in UPGRADES:
        move.position.set_upgrade(square, item)
    else:
        move.position.put(square, Piece(move.position.seat, item))
    return move


def _activate(move: Move, square: int) -> Move:
    move = move.then(actions.encode(actions.ACTIVATE, source=square))
    move.position.activations_left -= 1
    move.position.active = square
    move.position.spent |= {square}
    return move


def _walk(move: Move, target: int) -> Move:
    source = move.position.active
    move = move.then(actions.encode(actions.MOVE, source=source, target=target))
    position = move.position
    position.pieces[target] = position.pieces.pop(source)
    position.spent = position.spent - {source} | {target}
    position.active = target
    return move


def _attack(move: Move, source: int, target: int) -> Move:
    move = move.then(actions.encode(actions.ATTACK, source=source, target=target))
    position = move.position
    victim = position.pieces[target]
    position.spent |= {source}
    position.factions[position.seat].destroyed += position.specs.worth[
        victim.upgrade or victim.kind
    ]
    if victim.upgrade:
        position.set_upgrade(target, NOTHING)
    elif victim.kind != COMMAND:
        position.remove(target)
    else:
        for square in position.squares_of(victim.seat):
            position.remove(square)
        for item in RESEARCH:
            position.factions[victim.seat].owned[item] = 0
    return move


def _open(move: Move, passage: int) -> Move:
    move = move.then(actions.encode(actions.OPEN_PASSAGE, target=passage))
    faction = move.position.factions[move.position.seat]
    faction.hand = minus(faction.hand, ONE_CARD[SECRET_PASSAGE])
    move.position.closed -= {passage}
    return move
