"""Deals the cards that a seat has not seen, so that its rivals could have played as they did.

The rivals' hands are dealt for several moments: each recorded shuffle, and now. For each moment the
seat knows how many cards each rival held, and which cards they held together. A deal is possible if
two things hold in each period from one moment to the next: no rival loses a card without discarding
it, and whatever a rival discards beyond its hand, it has drawn enough cards for by then.

The hands are dealt at random, and then cards that break those conditions are swapped away.
"""

from random import Random
from typing import Final

from botfray.games.tactical_tech.cards import NO_CARDS, Cards
from botfray.games.tactical_tech.shuffles import Spending, total_spent

_KINDS: Final = len(NO_CARDS)
_LATER: Final = 1
_EARLIER: Final = -1
# Without some steps that make matters worse, the search could get stuck. These are the chances of
# keeping a swap, for each conflict that it adds, and of leaving one that is half carried through.
_KEEP_WORSE: Final = 0.15
_STOP_EARLY: Final = 0.02
# The true deal always fits, so only an observation that no real match gave reaches this limit.
_MOST_SWAPS: Final = 1_000_000


class Deal:
    """One way in which the hidden cards may have lain.

    `hands` is indexed by moment, then by rival, then by kind. `deck` is what is left to draw now.
    """

    def __init__(self, spending: list[list[list[Spending]]], deck: Cards, rng: Random) -> None:
        """Starts with no hands. `spending` is indexed by period, and then by rival."""
        self.hands: list[list[list[int]]] = []
        self.deck = list(deck)
        self._spending = spending
        self._rng = rng

    def add_moment(self, pool: Cards, sizes: list[int]) -> None:
        """Shares out the pool. As far as it allows, a rival keeps what it has not discarded."""
        left = list(pool)
        hands = [[0] * _KINDS for _ in sizes]
        if self.hands:
            for rival, hand in enumerate(hands):
                spent = total_spent(self._spending[len(self.hands) - 1][rival])
                for kind, held in enumerate(self.hands[-1][rival]):
                    room = sizes[rival] - sum(hand)
                    hand[kind] = max(0, min(held - spent[kind], left[kind], room))
                    left[kind] -= hand[kind]
        for hand, size in zip(hands, sizes, strict=True):
            for kind, count in enumerate(pick(tuple(left), size - sum(hand), self._rng)):
                hand[kind] += count
                left[kind] -= count
        self.hands.append(hands)

    def repair(self) -> None:
        """Swaps cards until the deal is possible."""
        swaps, swaps_before = 0, -1
        while swaps > swaps_before:
            if swaps > _MOST_SWAPS:
                raise ValueError("No deal of the hidden cards fits the observation's `shuffles`.")
            swaps_before = swaps
            for period, by_rival in enumerate(self._spending):
                for rival in range(len(by_rival)):
                    for _ in range(2 * self._conflicts(period, rival)):
                        candidates = self._candidate_swaps(period, rival)
                        if not candidates:
                            break
                        moment, direction, kind, takes = candidates[self._below(len(candidates))]
                        self._try_swap(rival, moment, direction, kind, takes)
                        swaps += 1

    def _conflicts(self, period: int, rival: int) -> int:
        """Counts the cards that the rival loses or discards in a way that is not possible."""
        if not 0 <= period < len(self._spending) or rival == len(self.hands[0]):
            return 0
        before, after = self.hands[period][rival], self.hands[period + 1][rival]
        spending = self._spending[period][rival]
        spent, count = total_spent(spending), 0
        for kind in range(_KINDS):
            count += max(0, before[kind] - spent[kind] - after[kind])
        for drawn, cards in spending:
            count += max(0, _beyond(cards, before) - drawn)
        return count

    def _candidate_swaps(self, period: int, rival: int) -> list[tuple[int, int, int, bool]]:
        """Lists the swaps that may remove a conflict.

        Each is a moment, a direction in time, a kind, and whether the rival takes or gives it.
        """
        before, after = self.hands[period][rival], self.hands[period + 1][rival]
        spending = self._spending[period][rival]
        spent = total_spent(spending)
        found: list[tuple[int, int, int, bool]] = []
        for kind in range(_KINDS):
            if before[kind] - spent[kind] > after[kind]:
                found += [(period + 1, _LATER, kind, True), (period, _EARLIER, kind, False)]
        for drawn, cards in spending:
            if _beyond(cards, before) > drawn:
                lacking = [kind for kind in range(_KINDS) if cards[kind] > before[kind]]
                found += [(period, _EARLIER, kind, True) for kind in lacking]
        return found

    def _try_swap(self, rival: int, first: int, direction: int, kind: int, takes: bool) -> None:
        """Swaps a card of that kind for another at `first`, and at further moments if need be."""
        holders = len(self.hands[first]) + (first == len(self._spending))
        other = (rival + 1 + self._below(holders - 1)) % holders
        giver, taker = (other, rival) if takes else (rival, other)
        spare = [each for each in range(_KINDS) if each != kind and self._held(first, taker)[each]]
        if not spare:
            return
        returned = spare[self._below(len(spare))]
        added, moment = 0, first
        while 0 <= moment < len(self.hands):
            if not (self._held(moment, giver)[kind] and self._held(moment, taker)[returned]):
                break
            ahead = moment if direction == _LATER else moment - 1
            behind = ahead - direction
            added -= self._conflicts(behind, giver) + self._conflicts(behind, taker)
            passed_on = -self._conflicts(ahead, giver) - self._conflicts(ahead, taker)
            self._swap(moment, giver, taker, kind, returned)
            passed_on += self._conflicts(ahead, giver) + self._conflicts(ahead, taker)
            added += self._conflicts(behind, giver) + self._conflicts(behind, taker) + passed_on
            moment += direction
            if passed_on <= 0 or self._rng.random() < _STOP_EARLY:
                break
        if added > 0 and self._rng.random() >= _KEEP_WORSE**added:
            for each in range(first, moment, direction):
                self._swap(each, giver, taker, returned, kind)

    def _held(self, moment: int, holder: int) -> list[int]:
        """Returns a holder's cards. At the last moment, the deck is a holder after the rivals."""
        hands = self.hands[moment]
        return hands[holder] if holder < len(hands) else self.deck

    def _swap(self, moment: int, giver: int, taker: int, kind: int, returned: int) -> None:
        gives, takes = self._held(moment, giver), self._held(moment, taker)
        gives[kind] -= 1
        takes[kind] += 1
        takes[returned] -= 1
        gives[returned] += 1

    def _below(self, count: int) -> int:
        return int(self._rng.random() * count)


def pick(cards: Cards, count: int, rng: Random) -> Cards:
    """Returns that many of the cards, picked at random."""
    pile = [kind for kind, copies in enumerate(cards) for _ in range(copies)]
    picked = rng.sample(pile, count)
    return tuple([picked.count(kind) for kind in range(len(cards))])


def _beyond(cards: Cards, hand: list[int]) -> int:
    """Counts how many of the cards the hand lacks."""
    count = 0
    for kind in range(_KINDS):
        count += max(0, cards[kind] - hand[kind])
    return count
