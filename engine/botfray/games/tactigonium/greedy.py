"""The `greedy` house bot: it takes the action that looks best right now, with no search."""

from functools import cache
from random import Random

from botfray.games.tactigonium import actions, legal
from botfray.games.tactigonium.cards import (
    ATTACKER_WINS,
    BOMB,
    BOTH_FALL,
    DEFENDER_WINS,
    GENERAL,
    Card,
    resolve_attack,
)
from botfray.games.tactigonium.grid import (
    CLOSING_ROUNDS,
    HOME_ROWS,
    column_of,
    depth_of,
    row_of,
)
from botfray.games.tactigonium.position import LEADER, PLACEMENT, Position
from botfray.games.tactigonium.sampling import could_be, position_from, unseen_numbers
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn

# All values are in points of strength, which decide a match that goes the distance.
GENERAL_WORTH = 100.0
DRAW_COST = 60.0
THRIFT = 1.1  # an own card is worth a little more than its like, so that even trades are shunned
LEADER_WORTH = 2.0
SECRECY_WORTH = 0.3
HUNTING = 0.5  # the share of a good attack's gain that standing next to the prey is worth
CAUTION = 0.5  # the chance that a neighbour which could win an attack makes it
IDLENESS = 0.03  # in full-army, an action must gain this much, or the turn ends
NOISE = 0.02
REVIVAL_WORTH_WAITING_FOR = 5.5
GENERAL_REACH = {1: 1.0, 2: 0.3, 3: 0.05}  # by distance: a Leader or a swap brings it closer

Odds = list[tuple[int, float]]  # (number, chance)


class GreedyBot(Bot):
    def start(self, match: Match) -> None:
        self._army = _plan_army(match.rng)

    def act(self, turn: Turn) -> int:
        position = position_from(turn.observation)
        if position.phase == LEADER:
            return turn.rng.choice(turn.legal_actions)
        if position.phase == PLACEMENT:
            wanted = self._army[len(position.armies[turn.seat])]
            return next(each for each in turn.legal_actions if actions.unpack(each)[1] == wanted)
        judge = Judge(position, turn.seat)
        return max(
            turn.legal_actions, key=lambda action: judge.gain(action) + NOISE * turn.rng.random()
        )


def _plan_army(rng: Random) -> list[int]:
    """Strong cards, in order of placement. Bombs take the front corners, where they block least."""
    back = [5, 5, 6, *rng.sample([3, 3, 4, 4], 2)]
    forward = [6, 7, 7, 8, 8, 9, 9]
    left, right = rng.sample([BOMB, BOMB, 1, 1, 2, 2], 2)
    rng.shuffle(back)
    rng.shuffle(forward)
    forward.insert(rng.randint(1, 3), GENERAL)  # in the second row, and never behind a Bomb
    return [*back, *forward[:5], left, *forward[5:], right]


@cache
def _attack_gain(attacker: int, defender: int, shield_spent: bool) -> float:
    if attacker == defender == GENERAL:
        return -DRAW_COST
    result = resolve_attack(attacker, defender, shield_spent)
    taken = defender if result in (ATTACKER_WINS, BOTH_FALL) else 0
    lost = _worth(attacker) if result in (DEFENDER_WINS, BOTH_FALL) else 0
    return taken - THRIFT * lost


def _worth(number: int) -> float:
    return GENERAL_WORTH if number == GENERAL else number


class Judge:
    """Values actions in one position, as one seat sees it."""

    def __init__(self, position: Position, seat: int) -> None:
        self._position = position
        self._seat = seat
        enemies = list(position.armies[1 - seat].values())
        unseen = unseen_numbers(position, 1 - seat)
        suspects = sum(not (card.revealed or card.must_be_bomb) for card in enemies)
        self._odds = {card: _odds(card, unseen, suspects) for card in enemies}
        self._prospects: dict[int, list[tuple[int, int, float, float]]] = {}
        self._standings: dict[tuple[int, int], float] = {}

    def gain(self, action: int) -> float:
        kind, first, target = actions.unpack(action)
        if kind == actions.REVIVE:
            return first + self._standing(first, target)
        if kind == actions.DECLINE_REVIVAL:
            return -GENERAL_WORTH
        if kind == actions.END_TURN:
            return IDLENESS
        card, other = self._position.squares[first], self._position.squares[target]
        assert card is not None
        if kind == actions.REVEAL_GENERAL:
            return self._revival_gain()
        gain = self._shift(card, target)
        if kind in (actions.DASH, actions.DIAGONAL_ATTACK):
            gain -= LEADER_WORTH
        if kind in (actions.MANEUVER, actions.SENTRY_SWAP) and not card.revealed:
            gain -= SECRECY_WORTH
        if other is None:
            return gain
        if kind in actions.SWAPS:
            return gain + self._shift(other, first)
        return self._expected_attack(card.number, other) + gain

    def _revival_gain(self) -> float:
        """Waits for a card that is worth the General's secrecy, and for a square to put it on."""
        revivals = legal.revivals(self._position, self._seat)
        return (
            max([actions.unpack(action)[1] for action in revivals], default=0)
            - REVIVAL_WORTH_WAITING_FOR
        )

    def _shift(self, card: Card, target: int) -> float:
        return self._standing(card.number, target) - self._standing(card.number, card.square)

    def _standing(self, number: int, square: int) -> float:
        """How good it is for a card of this number to be on the square."""
        if (number, square) not in self._standings:
            row, column = row_of(square), column_of(square)
            prey = danger = 0.0
            for enemy_row, enemy_column, gain, threat in self._prospects_of(number):
                distance = abs(row - enemy_row) + abs(column - enemy_column)
                if distance:
                    prey = max(prey, gain / (distance + 1))
                if distance == 1:
                    danger = max(danger, threat)
            if number == GENERAL:
                danger = DRAW_COST * self._risk_of_meeting_general(row, column)
            self._standings[number, square] = (
                HUNTING * prey - CAUTION * danger - _worth(number) * self._exposure(square)
            )
        return self._standings[number, square]

    def _risk_of_meeting_general(self, row: int, column: int) -> float:
        """Only the other General can bring ours down, and that draws the match."""
        risk = 0.0
        for enemy, odds in self._odds.items():
            distance = abs(row - row_of(enemy.square)) + abs(column - column_of(enemy.square))
            if distance:
                risk += dict(odds).get(GENERAL, 0.0) * GENERAL_REACH.get(distance, 0.0)
        return risk

    def _exposure(self, square: int) -> float:
        """Grows as the square's row, and those that a card must cross to leave, near their end."""
        depth, round = depth_of(square), self._position.round
        exposure = sum(2 / (CLOSING_ROUNDS[row] - round + 2) for row in range(depth, HOME_ROWS))
        # Drifting to the middle column leads a card round the Bombs.
        return exposure * (1 + abs(column_of(square) - 2) / 8)

    def _prospects_of(self, number: int) -> list[tuple[int, int, float, float]]:
        """For each enemy: its row and column, our gain from attacking, and its gain from that."""
        if number not in self._prospects:
            self._prospects[number] = [
                (
                    row_of(enemy.square),
                    column_of(enemy.square),
                    self._expected_attack(number, enemy),
                    sum(chance * _attack_gain(its, number, True) for its, chance in odds if its),
                )
                for enemy, odds in self._odds.items()
            ]
        return self._prospects[number]

    def _expected_attack(self, number: int, enemy: Card) -> float:
        return sum(
            chance * _attack_gain(number, its, enemy.shield_spent)
            for its, chance in self._odds[enemy]
        )


def _odds(card: Card, unseen: list[int], suspects: int) -> Odds:
    """What an enemy card may be. A hidden General is surely one of the `suspects`."""
    if card.revealed or card.must_be_bomb:
        return [(card.number if card.revealed else BOMB, 1.0)]
    general = 1 / suspects if GENERAL in unseen else 0.0
    others = [number for number in unseen if number != GENERAL and could_be(card, number)]
    share = (1 - general) / len(others)
    return [(GENERAL, general), *((each, others.count(each) * share) for each in set(others))]
