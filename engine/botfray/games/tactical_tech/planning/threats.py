"""Works out what each seat could destroy in its next turn, and what it would lose in return."""

from typing import Final

from botfray.games.tactical_tech.board import STRIDE
from botfray.games.tactical_tech.items import COMMAND, FIGHTER, MECH, PORTAL, TURRET
from botfray.games.tactical_tech.planning.terrain import BIT, Terrain, grown, reach, terrain_of
from botfray.games.tactical_tech.planning.values import Values
from botfray.games.tactical_tech.position import Piece, Position

_REPRISAL: Final = 0.8  # the share of an attacker's worth that it risks on a covered square
_FLEEING: Final = 0.5  # the share of a threat to a Unit that is left if its seat moves first


class Attacker:
    """A Unit, Command or Turret."""

    def __init__(self, position: Position, square: int, piece: Piece) -> None:
        self.square = square
        self.piece = piece
        self.side = position.sides[piece.seat]
        self.is_unit = FIGHTER <= piece.kind <= MECH
        self.movement = position.movement(piece) if self.is_unit else 0
        self.range = position.attack_range(piece)
        self.stops = BIT[square]
        self.zone = 0  # where it could hit. For a Unit with a long range, this is rough.


class Hit:
    def __init__(self, attacker: Attacker, target: int, victim: Piece, risk: float) -> None:
        self.attacker = attacker
        self.target = target
        self.victim = victim
        self.risk = risk
        self.gain = 0.0


class Assault:
    """The best set of hits for one turn."""

    def __init__(self) -> None:
        self.gain = 0.0
        self.kills_command = False


class Threats:
    """The threats of one position. Pieces are taken to stay put while another one moves."""

    def __init__(self, position: Position, values: Values) -> None:
        self._position = position
        self._values = values
        self.terrain: Terrain = terrain_of(position.board, position.closed)
        self.portals: list[list[int]] = [[] for _ in position.sides]  # by side
        self.attackers: list[Attacker] = []
        self._occupied = 0
        for square, piece in position.pieces.items():
            self._occupied |= BIT[square]
            if piece.kind == PORTAL:
                self.portals[position.sides[piece.seat]].append(square)
            elif piece.kind in (COMMAND, TURRET) or FIGHTER <= piece.kind <= MECH:
                self.attackers.append(Attacker(position, square, piece))
        for attacker in self.attackers:
            self._spread(attacker, self.terrain)

    def zone_against(self, side: int) -> int:
        """Returns the squares that the side's opponents could hit."""
        zone = 0
        for attacker in self.attackers:
            if attacker.side != side:
                zone |= attacker.zone
        return zone

    def hits(self, seat: int, side: int) -> list[Hit]:
        """Lists the seat's possible hits, best first: on `side`, or on any opponent if it is -1."""
        hits: list[Hit] = []
        for attacker in self.attackers:
            if attacker.piece.seat == seat:
                self._add_hits(hits, attacker, side, self.terrain)
        return sorted(hits, key=_gain_of, reverse=True)

    def hits_through_passages(self, seat: int, side: int) -> list[Hit]:
        """Lists the hits as if every passage were open, or none if no passage is in reach."""
        position = self._position
        hits: list[Hit] = []
        own = [each for each in self.attackers if each.piece.seat == seat]
        if [each for each in own if each.is_unit and each.zone & self.terrain.passages]:
            opened = terrain_of(position.board, frozenset())
            for each in own:
                attacker = Attacker(position, each.square, each.piece)
                self._spread(attacker, opened)
                self._add_hits(hits, attacker, side, opened)
        return sorted(hits, key=_gain_of, reverse=True)

    def best_assault(self, hits: list[Hit], activations: int, *, may_flee: bool) -> Assault:
        """Picks hits greedily: one for each attacker, and for no more Units than `activations`."""
        assault, left = Assault(), activations
        used: list[Attacker] = []
        struck: list[int] = []
        for hit in hits:
            victim, earlier = hit.victim, struck.count(hit.target)
            if victim.kind == COMMAND and _count_hits(hits, hit, activations) > bool(
                victim.upgrade
            ):
                assault.kills_command = True
            elif hit.attacker in used or (hit.attacker.is_unit and not left):
                continue
            elif earlier <= bool(victim.upgrade):
                gain = self._values.hit(victim, earlier) - hit.risk
                if gain > 0:
                    is_fleeing = may_flee and FIGHTER <= victim.kind <= MECH
                    assault.gain += _FLEEING * gain if is_fleeing else gain
                    left -= hit.attacker.is_unit
                    used.append(hit.attacker)
                    struck.append(hit.target)
        return assault

    def _spread(self, attacker: Attacker, terrain: Terrain) -> None:
        if attacker.is_unit:
            free, portals = terrain.ground & ~self._occupied, self.portals[attacker.side]
            attacker.stops = reach(attacker.square, attacker.movement, free, portals)
            attacker.zone = grown(attacker.stops) if attacker.range else 0
            for _ in range(attacker.range // 2):
                attacker.zone = grown(attacker.zone & terrain.ground)
        else:
            attacker.zone = terrain.sight(attacker.square, attacker.range, self._position.pieces)

    def _add_hits(self, hits: list[Hit], attacker: Attacker, side: int, terrain: Terrain) -> None:
        pieces, sides = self._position.pieces, self._position.sides
        is_long = attacker.is_unit and attacker.range > 1
        has_portals = len(self.portals[attacker.side]) > 1
        for square, victim in pieces.items():
            if sides[victim.seat] == attacker.side or (side >= 0 and sides[victim.seat] != side):
                continue
            if is_long:
                if not has_portals and (
                    _apart(square, attacker.square) > attacker.movement + attacker.range
                ):
                    continue
                stops = attacker.stops & terrain.sight(square, attacker.range, pieces)
            elif attacker.zone & BIT[square]:
                stops = attacker.stops & grown(BIT[square]) if attacker.is_unit else attacker.stops
            else:
                continue
            if stops:
                hit = Hit(attacker, square, victim, self._risk(attacker, stops, square, victim))
                hit.gain = self._values.hit(victim) - hit.risk
                hits.append(hit)

    def _risk(self, attacker: Attacker, stops: int, target: int, victim: Piece) -> float:
        """Returns what a Unit stands to lose after it has attacked from the best of those stops."""
        if not attacker.is_unit or stops & BIT[attacker.square]:  # It can attack, and then leave.
            return 0.0
        covered = 0
        for guard in self.attackers:
            if guard.piece.seat == victim.seat and (guard.square != target or victim.upgrade):
                covered |= guard.zone
        if stops & ~covered:
            return 0.0
        risk = _REPRISAL * self._values.hit(attacker.piece)
        return risk / 2 if self._position.splits_move(attacker.piece) else risk


def _count_hits(hits: list[Hit], first: Hit, activations: int) -> int:
    """Counts the hits that one turn could land on that hit's target."""
    guns = units = 0
    for hit in hits:
        if hit.target == first.target:
            units += hit.attacker.is_unit
            guns += not hit.attacker.is_unit
    return guns + min(units, activations)


def _apart(first: int, second: int) -> int:
    return max(abs(first % STRIDE - second % STRIDE), abs(first // STRIDE - second // STRIDE))


def _gain_of(hit: Hit) -> float:
    return hit.gain
