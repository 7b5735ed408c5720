"""The `greedy` house bot: it takes the action that looks best right now, with no search."""

import math
from functools import cache, lru_cache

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
from botfray.games.tactigonium.greedy_setup import plan_army, set_up
from botfray.games.tactigonium.grid import (
    CLOSING_ROUNDS,
    COLUMNS,
    HOME_ROWS,
    SQUARES,
    column_of,
    depth_of,
    row_of,
)
from botfray.games.tactigonium.position import PLACEMENT, Position
from botfray.games.tactigonium.reach import terrain_in
from botfray.games.tactigonium.sampling import position_from, unseen_numbers
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn

# All values are in points of strength, which decide a match that goes the distance.
GENERAL_WORTH = 100.0
THRIFT = 1.1  # an own card is worth a little more than its like, so that even trades are shunned
LEADER_WORTH = 2.0
SECRECY_WORTH = 0.3
HUNTING = 0.5  # the share of a good attack's gain that standing next to the prey is worth
CAUTION = 0.5  # the chance that a neighbour which could win an attack makes it
IDLENESS = 0.03  # in full-army, an action must gain this much, or the turn ends
NOISE = 0.02
REVIVAL_WORTH_WAITING_FOR = 5.5
DISGUISE = 7.0  # at first, a face-down General leaves home no sooner than a card of this number
# Outside the middle rows, a known General can be shut in by the other, which it may not attack.
TRAP_COST = 10.0
HASTE = 10  # rounds before its row closes, from which the General walks round enemies
LAST_RESORT = 1  # rounds before its row closes, from which the General may risk an attack
NEEDLESS_RISK_COST = 1000.0  # puts a needless risk to the General below every other action
DETOUR = 0.25  # the share by which each extra step to the middle rows adds to exposure

Odds = list[tuple[int, float]]  # (number, chance)


class GreedyBot(Bot):
    def start(self, match: Match) -> None:
        self._army = plan_army(match.rng, taste=0)

    def act(self, turn: Turn) -> int:
        if turn.observation.phase <= PLACEMENT:
            return set_up(turn, self._army)
        judge = Judge(position_from(turn.observation), turn.seat)
        return max(
            turn.legal_actions, key=lambda action: judge.gain(action) + NOISE * turn.rng.random()
        )


@cache
def _attack_gain(attacker: int, defender: int, shield_spent: bool) -> float:
    result = resolve_attack(attacker, defender, shield_spent)
    if attacker == GENERAL and result == BOTH_FALL:
        return -GENERAL_WORTH
    taken = defender if result in (ATTACKER_WINS, BOTH_FALL) else 0
    lost = attacker if result in (DEFENDER_WINS, BOTH_FALL) else 0
    return taken - THRIFT * lost


@lru_cache(maxsize=256)
def _detours(blocked: frozenset[int]) -> list[int]:
    """By square: how many steps the blocked squares add to the way to the middle rows."""
    reach = terrain_in(1).reach
    queue = [each for each in range(SQUARES) if depth_of(each) >= HOME_ROWS and each not in blocked]
    steps = dict.fromkeys(queue, 0)
    for square in queue:
        for neighbour in reach[square].straight:
            if neighbour not in steps:
                steps[neighbour] = steps[square] + 1
                if neighbour not in blocked:
                    queue.append(neighbour)
    return [
        steps.get(square, COLUMNS + HOME_ROWS) - max(0, HOME_ROWS - depth_of(square))
        for square in range(SQUARES)
    ]


class Judge:
    """Values actions in one position, as one seat sees it."""

    def __init__(self, position: Position, seat: int) -> None:
        self._position = position
        self._seat = seat
        enemies = list(position.armies[1 - seat].values())
        unseen = unseen_numbers(position, 1 - seat)
        suspects = sum(not card.revealed and card.could_be(GENERAL) for card in enemies)
        self._odds = {card: _odds(card, unseen, suspects) for card in enemies}
        own = position.armies[seat].values()
        self._general = next(card for card in own if card.number == GENERAL)
        self._bombs = frozenset(card.square for card in own if card.number == BOMB)
        # The General must also go round each card that it dares not attack.
        self._barriers = self._bombs | {
            enemy.square for enemy in enemies if self._risk_to_general(enemy)
        }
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
            return self._revival_gain() - self._cost_of_revealing(first)
        gain = self._shift(card, target)
        if kind in (actions.DASH, actions.DIAGONAL_ATTACK):
            gain -= LEADER_WORTH
        if kind in (actions.MANEUVER, actions.SENTRY_SWAP) and not card.revealed:
            gain -= SECRECY_WORTH
        if other is None:
            return gain
        if kind in actions.SWAPS:
            return gain + self._shift(other, first)
        if card.number == GENERAL:
            if risk := self._risk_to_general(other):
                return self._gamble(card, risk, gain)
            if not card.revealed:
                gain -= self._cost_of_revealing(target)
        return self._expected_attack(card.number, other) + gain

    def _cost_of_revealing(self, square: int) -> float:
        """What it costs to show that the General is on the square."""
        return TRAP_COST if depth_of(square) < HOME_ROWS else 0.0

    def _risk_to_general(self, enemy: Card) -> float:
        """The chance that attacking this card with the General loses the match."""
        return sum(chance for number, chance in self._odds[enemy] if number in (BOMB, GENERAL))

    def _gamble(self, general: Card, risk: float, escape: float) -> float:
        """Values an attack that may lose the match. It is a last resort, to leave a closing row."""
        is_urgent = escape > 0 and self._rounds_left(general.square) <= LAST_RESORT
        if is_urgent and risk < 1 and not self._wins_if_stranded():
            return (1 - risk) * escape / 2  # halved, so that any safe way out comes first
        return -NEEDLESS_RISK_COST * (1 + risk)

    def _wins_if_stranded(self) -> bool:
        """Whether this round's end will surely take the other General too, and leave us ahead."""
        position = self._position
        if self._seat == 0 or not position.terrain.extent.closing:
            return False  # the enemy still has a turn
        stays = position.terrain.extent.is_open
        lead = float(sum(card.number for card in position.armies[1].values() if stays(card.square)))
        for enemy, odds in self._odds.items():
            if stays(enemy.square):
                if dict(odds).get(GENERAL):
                    return False
                lead -= sum(number * chance for number, chance in odds)
        return lead > 0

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
            self._standings[number, square] = (
                self._hunting(number) * prey - CAUTION * danger - self._exposure(number, square)
            )
        return self._standings[number, square]

    def _hunting(self, number: int) -> float:
        return HUNTING

    def _exposure(self, number: int, square: int) -> float:
        """Grows as the square's row, and those that a card must cross to leave, near their end."""
        round, depth = self._position.round, depth_of(square)
        if depth >= HOME_ROWS:
            return 0.0
        exposure = sum(2 / (closing - round + 2) for closing in CLOSING_ROUNDS[depth:])
        if number != GENERAL:
            return number * exposure * (1 + DETOUR * _detours(self._bombs)[square])
        # An enemy can match each step aside, so those wait until the other cards have come to help.
        blocked = self._barriers if self._rounds_left(square) <= HASTE else self._bombs
        exposure *= 1 + DETOUR * _detours(blocked)[square]
        if self._general.revealed:
            return TRAP_COST + GENERAL_WORTH * exposure
        return (DISGUISE + GENERAL_WORTH * (round / CLOSING_ROUNDS[-1]) ** 2) * exposure

    def _rounds_left(self, square: int) -> float:
        """How many more rounds the square's row lasts, after this one."""
        depth = depth_of(square)
        return CLOSING_ROUNDS[depth] - self._position.round if depth < HOME_ROWS else math.inf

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
        if number == GENERAL and self._risk_to_general(enemy):
            return 0.0  # it is no prey
        return sum(
            chance * _attack_gain(number, its, enemy.shield_spent)
            for its, chance in self._odds[enemy]
        )


def _odds(card: Card, unseen: list[int], suspects: int) -> Odds:
    """What an enemy card may be. A hidden General is surely one of the `suspects`."""
    if card.revealed or card.must_be_bomb:
        return [(card.number if card.revealed else BOMB, 1.0)]
    general = 1 / suspects if GENERAL in unseen and card.could_be(GENERAL) else 0.0
    others = [number for number in unseen if number != GENERAL and card.could_be(number)]
    share = (1 - general) / len(others)
    return [(GENERAL, general), *((each, others.count(each) * share) for each in set(others))]
