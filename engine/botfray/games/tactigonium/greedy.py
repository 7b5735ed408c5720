"""The `greedy` house bot: it takes the action that looks best right now, with no search.

`search` uses its evaluator too, and chooses and places its army in the same way.
"""

import math
from functools import cache, lru_cache
from itertools import combinations
from random import Random

from botfray.games.tactigonium import actions, legal
from botfray.games.tactigonium.cards import (
    ARMY_SIZE,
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
    COLUMNS,
    HOME_ROWS,
    SQUARES,
    column_of,
    depth_of,
    row_of,
    terrain_in,
)
from botfray.games.tactigonium.position import LEADER, PLACEMENT, Position
from botfray.games.tactigonium.sampling import position_from, unseen_numbers
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn

# All values are in points of strength, which decide a match that reaches the last round.
GENERAL_WORTH = 100.0
OWN_CARD_WEIGHT = 1.1  # above 1, so that it avoids even trades
LEADER_WORTH = 2.0
SECRECY_WORTH = 0.3
CHASE_WEIGHT = 0.5  # the share of a good attack's gain that being next to its target is worth
DANGER_WEIGHT = 0.5  # the chance that a neighbour which could win an attack makes it
MIN_GAIN = 0.03  # in full-army, an action must gain this much, or the turn ends
NOISE = 0.02
REVIVAL_WORTH_WAITING_FOR = 5.5
# Early on, a face-down General leaves home no sooner than a card of this number would.
DISGUISE_NUMBER = 7.0
# Outside the middle rows, a known General can be shut in by the other, which it may not attack.
TRAP_COST = 10.0
DETOUR_ROUNDS = 10  # rounds before its row closes, from which the General walks round enemies
LAST_RESORT_ROUNDS = 1  # rounds before its row closes, from which the General may risk an attack
NEEDLESS_RISK_COST = 1000.0  # puts a needless risk to the General below every other action
DETOUR_WEIGHT = 0.25  # the share by which each extra step to the middle rows adds to exposure

Odds = list[tuple[int, float]]  # (number, chance)

# An army has all of the first cards, and fills up with some of the second.
CORE = (GENERAL, 9, 9, 8, 8, 7, 7, 6, 6, 5, 5)
RESERVES = (4, 4, 3, 3, 2, 2, 1, 1, BOMB, BOMB, BOMB)
PLACEMENT_NOISE = 3.0  # about how far a card's number may stray from those of its row
BOMB_WORTH = 2.5  # as a reserve, it is chosen as often as a card of this number would be


class GreedyBot(Bot):
    def start(self, match: Match) -> None:
        self._army = plan_army(match.rng, strength_bias=0)

    def act(self, turn: Turn) -> int:
        if turn.observation.phase <= PLACEMENT:
            return set_up(turn, self._army)
        evaluator = ActionEvaluator(position_from(turn.observation), turn.seat)
        return max(
            turn.legal_actions,
            key=lambda action: evaluator.gain(action) + NOISE * turn.rng.random(),
        )


@cache
def _attack_gain(attacker: int, defender: int, shield_spent: bool) -> float:
    result = resolve_attack(attacker, defender, shield_spent)
    if attacker == GENERAL and result == BOTH_FALL:
        return -GENERAL_WORTH
    taken = defender if result in (ATTACKER_WINS, BOTH_FALL) else 0
    lost = attacker if result in (DEFENDER_WINS, BOTH_FALL) else 0
    return taken - OWN_CARD_WEIGHT * lost


@lru_cache(maxsize=256)
def _detours(blocked: frozenset[int]) -> list[int]:
    """Returns, for each square, the steps that the blocked squares add on the way to the middle."""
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


class ActionEvaluator:
    """Values the actions of one position, using only what one seat knows."""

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
        self._matchups: dict[int, list[tuple[int, int, float, float]]] = {}
        self._square_worths: dict[tuple[int, int], float] = {}

    def gain(self, action: int) -> float:
        """Returns how much better off the action leaves the seat, in points of strength."""
        kind, first, target = actions.unpack(action)
        if kind == actions.REVIVE:
            return first + self._square_worth(first, target)
        if kind == actions.DECLINE_REVIVAL:
            return -GENERAL_WORTH
        if kind == actions.END_TURN:
            return MIN_GAIN
        card, other = self._position.squares[first], self._position.squares[target]
        assert card is not None
        if kind == actions.REVEAL_GENERAL:
            return self._revival_gain() - self._cost_of_revealing(first)
        gain = self._move_gain(card, target)
        if kind in (actions.DASH, actions.DIAGONAL_ATTACK):
            gain -= LEADER_WORTH
        if kind in (actions.MANEUVER, actions.SENTRY_SWAP) and not card.revealed:
            gain -= SECRECY_WORTH
        if other is None:
            return gain
        if kind in actions.SWAPS:
            return gain + self._move_gain(other, first)
        if card.number == GENERAL:
            if risk := self._risk_to_general(other):
                return self._risky_attack_gain(card, risk, gain)
            if not card.revealed:
                gain -= self._cost_of_revealing(target)
        return self._expected_attack(card.number, other) + gain

    def _cost_of_revealing(self, square: int) -> float:
        """Returns what it costs to show that the General is on the square."""
        return TRAP_COST if depth_of(square) < HOME_ROWS else 0.0

    def _risk_to_general(self, enemy: Card) -> float:
        """Returns the chance that attacking this card with the General loses the match."""
        return sum(chance for number, chance in self._odds[enemy] if number in (BOMB, GENERAL))

    def _risky_attack_gain(self, general: Card, risk: float, escape: float) -> float:
        """Values an attack that may lose the match, as a last resort to leave a closing row."""
        is_urgent = escape > 0 and self._rounds_left(general.square) <= LAST_RESORT_ROUNDS
        if is_urgent and risk < 1 and not self._wins_if_stranded():
            return (1 - risk) * escape / 2  # halved, so that any safe way out comes first
        return -NEEDLESS_RISK_COST * (1 + risk)

    def _wins_if_stranded(self) -> bool:
        """Says whether this round's end surely takes the other General too, and leaves us ahead."""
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
        """Values revealing the General: below 0 until a good card can be revived."""
        revivals = legal.revivals(self._position, self._seat)
        return (
            max([actions.unpack(action)[1] for action in revivals], default=0)
            - REVIVAL_WORTH_WAITING_FOR
        )

    def _move_gain(self, card: Card, target: int) -> float:
        return self._square_worth(card.number, target) - self._square_worth(
            card.number, card.square
        )

    def _square_worth(self, number: int, square: int) -> float:
        """Returns how good it is for a card of this number to be on the square."""
        if (number, square) not in self._square_worths:
            row, column = row_of(square), column_of(square)
            opportunity = danger = 0.0
            for enemy_row, enemy_column, gain, threat in self._matchups_of(number):
                distance = abs(row - enemy_row) + abs(column - enemy_column)
                if distance:
                    opportunity = max(opportunity, gain / (distance + 1))
                if distance == 1:
                    danger = max(danger, threat)
            self._square_worths[number, square] = (
                self._chase_weight(number) * opportunity
                - DANGER_WEIGHT * danger
                - self._exposure(number, square)
            )
        return self._square_worths[number, square]

    def _chase_weight(self, number: int) -> float:
        return CHASE_WEIGHT

    def _exposure(self, number: int, square: int) -> float:
        """Returns the risk of being stranded, which grows as the square's row nears its closing."""
        round, depth = self._position.round, depth_of(square)
        if depth >= HOME_ROWS:
            return 0.0
        exposure = sum(2 / (closing - round + 2) for closing in CLOSING_ROUNDS[depth:])
        if number != GENERAL:
            return number * exposure * (1 + DETOUR_WEIGHT * _detours(self._bombs)[square])
        # An enemy can match each step aside, so those wait until the other cards have come to help.
        blocked = self._barriers if self._rounds_left(square) <= DETOUR_ROUNDS else self._bombs
        exposure *= 1 + DETOUR_WEIGHT * _detours(blocked)[square]
        if self._general.revealed:
            return TRAP_COST + GENERAL_WORTH * exposure
        return (DISGUISE_NUMBER + GENERAL_WORTH * (round / CLOSING_ROUNDS[-1]) ** 2) * exposure

    def _rounds_left(self, square: int) -> float:
        """Returns how many more rounds the square's row lasts, after this one."""
        depth = depth_of(square)
        return CLOSING_ROUNDS[depth] - self._position.round if depth < HOME_ROWS else math.inf

    def _matchups_of(self, number: int) -> list[tuple[int, int, float, float]]:
        """Returns each enemy's row and column, our gain from attacking it, and its gain from us."""
        if number not in self._matchups:
            self._matchups[number] = [
                (
                    row_of(enemy.square),
                    column_of(enemy.square),
                    self._expected_attack(number, enemy),
                    sum(chance * _attack_gain(its, number, True) for its, chance in odds if its),
                )
                for enemy, odds in self._odds.items()
            ]
        return self._matchups[number]

    def _expected_attack(self, number: int, enemy: Card) -> float:
        if number == GENERAL and self._risk_to_general(enemy):
            return 0.0  # the General will not attack it
        return sum(
            chance * _attack_gain(number, its, enemy.shield_spent)
            for its, chance in self._odds[enemy]
        )


def _odds(card: Card, unseen: list[int], suspects: int) -> Odds:
    """Returns the numbers that an enemy card may have, each with its chance.

    `suspects` counts the face-down cards that could be the General, which is surely one of them.
    """
    if card.revealed or card.must_be_bomb:
        return [(card.number if card.revealed else BOMB, 1.0)]
    general = 1 / suspects if GENERAL in unseen and card.could_be(GENERAL) else 0.0
    others = [number for number in unseen if number != GENERAL and card.could_be(number)]
    share = (1 - general) / len(others)
    return [(GENERAL, general), *((each, others.count(each) * share) for each in set(others))]


def set_up(turn: Turn, army: list[int]) -> int:
    """Picks a Leader at random, or places the army's next card."""
    if turn.observation.phase == LEADER:
        return turn.rng.choice(turn.legal_actions)
    placed = sum(card.seat == turn.seat for card in turn.observation.cards)
    by_number = {actions.unpack(each)[1]: each for each in turn.legal_actions}
    # A person who asks for a hint may have used the planned card already.
    wanted = [*army[placed:], *army[:placed], *by_number]
    return next(by_number[number] for number in wanted if number in by_number)


def plan_army(rng: Random, *, strength_bias: float) -> list[int]:
    """Returns a random army, in order of placement.

    The greater `strength_bias` is, the stronger the reserves. The General and the Bombs may be on
    any square. Of the rest, strong cards tend to be in front.
    """
    reserves = sorted(
        RESERVES, key=lambda number: -rng.gauss(strength_bias * (number or BOMB_WORTH), 1)
    )
    numbers = [*CORE, *reserves[: ARMY_SIZE - len(CORE)]]
    anywhere = [number for number in numbers if number in (GENERAL, BOMB)]
    ranked = [number for number in numbers if number not in anywhere]
    ranked.sort(key=lambda number: rng.gauss(number, PLACEMENT_NOISE))
    while True:
        army = ranked.copy()
        for number in anywhere:
            army.insert(rng.randint(0, len(army)), number)
        # Bombs that touch could wall a card in.
        bombs = [square for square, number in enumerate(army) if number == BOMB]
        if not any(_touch(*pair) for pair in combinations(bombs, 2)):
            return army


def _touch(square: int, other: int) -> bool:
    return max(abs(row_of(square) - row_of(other)), abs(column_of(square) - column_of(other))) == 1
