"""The record of past shuffles, from which a seat can tell what each of its rivals may hold."""

from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tactical_tech.cards import NO_CARDS, Cards, plus

# Every observation carries the record, so it is bounded. Small decks get more shuffles, because
# they mean that cards stay in hands for long, and so that old shuffles still tell something.
MOST_SHUFFLES: Final = 64
MOST_DECKS: Final = 12  # the cards of all recorded shuffles, in whole decks

# (how many cards a seat had drawn since a shuffle, all that it had discarded since by then)
Spending = tuple[int, Cards]


@mypyc_attr(serializable=True)
class Shuffle:
    """One shuffle, and the discards up to the next. It never changes, so clones can share it."""

    def __init__(self, cards: Cards, hands: list[Cards], spending: list[list[Spending]]) -> None:
        self.cards = cards  # the new deck
        # These two lists are indexed by seat. Only the hands are secret.
        self.hands = hands
        self.spending = spending

    def after_discard(self, seat: int, drawn: int, cards: Cards) -> "Shuffle":
        """Returns a copy with a seat's discard. `drawn` counts its draws since the shuffle."""
        own = self.spending[seat]
        # An earlier total tells something only if the hand was then smaller than ever since the
        # shuffle: it shows more of the cards that were held at the shuffle.
        telling: list[Spending] = []
        lowest = 0
        for earlier in own:
            growth = earlier[0] - sum(earlier[1])
            if growth < lowest and earlier[0] < drawn:
                telling.append(earlier)
                lowest = growth
        spending = self.spending.copy()
        spending[seat] = [*telling, (drawn, plus(total_spent(own), cards))]
        return Shuffle(self.cards, self.hands, spending)


def most_recent(shuffles: tuple[Shuffle, ...], whole_deck: Cards) -> tuple[Shuffle, ...]:
    """Returns as many of the last shuffles as the record has room for."""
    kept = shuffles[-MOST_SHUFFLES:]
    while sum([sum(each.cards) for each in kept]) > MOST_DECKS * sum(whole_deck):
        kept = kept[1:]
    return kept


def total_spent(spending: list[Spending]) -> Cards:
    return spending[-1][1] if spending else NO_CARDS
