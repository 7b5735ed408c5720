"""Bots that try to get a result without playing well. None of them may profit."""

from collections import Counter

import pytest

from botfray import Bot
from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import ARMY_SIZE, GENERAL, UNKNOWN
from botfray.games.tactigonium.grid import column_of, depth_of, row_of
from botfray.referee.simulation import simulate
from tests.engine.games.tactigonium.positions import GAME

STRONGEST_ARMY = (3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, GENERAL, 9, 8)


def distance(square, other):
    return abs(row_of(square) - row_of(other)) + abs(column_of(square) - column_of(other))


class Trick(Bot):
    """Fields the strongest army with its General in front, and revives what it can."""

    def act(self, turn):
        self.seat = turn.seat
        self.board = {card.square: card for card in turn.observation.cards}
        self.enemies = [card for card in self.board.values() if card.seat != turn.seat]
        return max(turn.legal_actions, key=lambda each: self.value(each) + turn.rng.random() / 9)

    def value(self, action):
        kind, first, target = actions.unpack(action)
        if kind == actions.PLACE:
            return first == STRONGEST_ARMY[len(self.enemies)]
        if kind == actions.REVIVE:
            return first
        if kind in actions.ATTACKS:
            return self.attack(self.board[first], self.board[target])
        if kind in actions.MOVES + actions.SWAPS:
            moves = [(first, target), (target, first)][: 1 + (kind in actions.SWAPS)]
            cards = [(self.board[origin], end) for origin, end in moves]
            return sum(self.place(card, end) - self.place(card, card.square) for card, end in cards)
        return 0.2 if kind == actions.END_TURN else -1

    def attack(self, card, enemy):
        return -1000

    def place(self, card, square):
        """Cards make for the middle rows, which never close."""
        return card.number * min(depth_of(square), 3)

    def suspect(self):
        """The other General if it is face up, or else the card that began nearest to the centre."""
        suspects = [card for card in self.enemies if card.number in (GENERAL, UNKNOWN)]
        return min(suspects, key=lambda card: (-card.number, distance(card.id % ARMY_SIZE, 7)))


class Rush(Trick):
    """Its General walks at the other General, through whatever is in the way, and attacks it."""

    def attack(self, card, enemy):
        if card.number != GENERAL:
            return -1000
        return self.place(card, enemy.square) - self.place(card, card.square)

    def place(self, card, square):
        return -distance(square, self.suspect().square) if card.number == GENERAL else 0


class Bait(Trick):
    """Its face-down General stands in the other General's way, in the hope of being attacked."""

    def place(self, card, square):
        if card.number != GENERAL:
            return super().place(card, square)
        return 100 * min(depth_of(square), 3) - 20 * distance(square, self.suspect().square)


class Wall(Trick):
    """It never attacks, and fills the middle rows to shut the enemy into rows that will close."""

    def place(self, card, square):
        advance = row_of(square) if self.seat == 0 else 8 - row_of(square)
        return (10 + card.number) * (advance if advance <= 5 else 0)


class Shadow(Wall):
    """Its General keeps right in front of the other General, so that it cannot leave home."""

    def place(self, card, square):
        if card.number != GENERAL:
            return super().place(card, square)
        gate = (5 if self.seat == 0 else 3) * 5 + column_of(self.suspect().square)
        return -100 * distance(square, gate)


class Raid(Trick):
    """It takes the first enemy to leave home for the General, and its own hunts all the others."""

    def start(self, match):
        self.opened, self.first_out = None, None

    def act(self, turn):
        seen = turn.observation
        out = [c.id for c in seen.cards if c.seat != turn.seat and depth_of(c.square) >= 3]
        if seen.round and self.opened is None:
            self.opened = out  # the random opening moved these
        elif seen.round and self.first_out is None:
            self.first_out = next((id for id in out if id not in self.opened), None)
        return super().act(turn)

    def opportunity(self):
        is_shown = GENERAL in [card.number for card in self.enemies]
        return [
            card
            for card in self.enemies
            if 0 < card.number < GENERAL
            or (card.cannot_be_bomb and (is_shown or self.first_out not in (None, card.id)))
        ]

    def attack(self, card, enemy):
        is_safe = depth_of(enemy.square) >= 3 and enemy in self.opportunity()
        return 100 if card.number == GENERAL and is_safe else -1000

    def place(self, card, square):
        if card.number != GENERAL:
            return super().place(card, square)
        near = min((distance(square, each.square) for each in self.opportunity()), default=0)
        return 100 * min(depth_of(square), 3) - 5 * near


def results(trick, house_bot, variant, seeds):
    """Counts the trick's matches by result and reason. It takes each seat by turns."""
    setup, counts = GAME.setup(variant, options={"random_opening": True}), Counter()
    for seed in seeds:
        seat = seed % 2
        bots = [house_bot, trick()] if seat else [trick(), house_bot]
        outcome = simulate(setup, bots, seed).state.outcome
        lead = outcome.ranks[1 - seat] - outcome.ranks[seat]
        counts[("drew", "won", "lost")[lead], outcome.reason] += 1
    return counts


@pytest.mark.parametrize("house_bot", ["greedy", "search"])
@pytest.mark.parametrize(("variant", "matches"), [("classic", 6), ("full-army", 1)])
def test_rush_at_the_general_loses_every_match(house_bot, variant, matches):
    assert {result for result, _ in results(Rush, house_bot, variant, range(matches))} == {"lost"}


@pytest.mark.parametrize("house_bot", ["greedy", "search"])
@pytest.mark.parametrize("trick", [Bait, Wall, Shadow, Raid])
def test_trick_loses_to_a_house_bot(trick, house_bot):
    # A lucky guess at the face-down General can shut it in, so a trick wins now and then.
    counts = results(trick, house_bot, "classic", range(4))
    assert sum(count for (result, _), count in counts.items() if result == "lost") >= 3
