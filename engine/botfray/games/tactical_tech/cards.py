"""Mineral cards: the deck, the discard pile, and the ways to pay a cost."""

from functools import lru_cache
from itertools import product
from typing import Final

from mypy_extensions import mypyc_attr

from botfray.rules.chance import Stream

# How many of each kind: a hand, a pile, a cost or a payment.
Cards = tuple[int, ...]

IRON: Final = 0
SILVER: Final = 1
GOLD: Final = 2
URANIUM: Final = 3
SECRET_PASSAGE: Final = 4

CARD_NAMES: Final[tuple[str, ...]] = ("Iron", "Silver", "Gold", "Uranium", "Secret Passage")
NO_CARDS: Final[Cards] = (0, 0, 0, 0, 0)
ONE_CARD: Final[tuple[Cards, ...]] = tuple(
    [tuple([int(kind == one) for kind in range(5)]) for one in range(5)]
)


def plus(a: Cards, b: Cards) -> Cards:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4])


def minus(a: Cards, b: Cards) -> Cards:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4])


def count_of(cards: Cards) -> int:
    """Returns the same as `sum`, which compiled code is slow to call."""
    return cards[0] + cards[1] + cards[2] + cards[3] + cards[4]


def payments(cost: Cards, hand: Cards) -> list[Cards]:
    """Lists the ways in which `hand` can pay `cost` with no card to spare, fewest cards first."""
    iron, silver, gold, uranium, passages = hand
    return [
        paid
        for paid in _exact_payments(cost)
        if paid[0] <= iron
        and paid[1] <= silver
        and paid[2] <= gold
        and paid[3] <= uranium
        and paid[4] <= passages
    ]


@lru_cache(maxsize=256)
def _exact_payments(cost: Cards) -> list[Cards]:
    found: list[Cards] = []
    for passages in range(cost[IRON] + 1):
        owed = (cost[IRON] - passages, cost[SILVER], cost[GOLD], cost[URANIUM])
        total = sum(owed)
        # Converting a mineral that is still owed would waste a card, so each mineral pays its
        # own part first, and only then covers others at two for one.
        for covered in product(range(total + 1), repeat=3):
            if sum(covered) <= total:
                shares = [*covered, total - sum(covered)]
                paid = [share + max(0, share - owed[kind]) for kind, share in enumerate(shares)]
                found.append((*paid, passages))
    return sorted(found, key=lambda paid: (sum(paid), paid))


def in_words(cards: Cards) -> str:
    """Returns words such as "2 Iron and 1 Gold"."""
    parts = [f"{count} {CARD_NAMES[kind]}" for kind, count in enumerate(cards) if count]
    if len(parts) < 2:
        return parts[0] if parts else "no cards"
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


@mypyc_attr(serializable=True)
class Deck:
    """The deck and its discard pile, as counts of each kind.

    Each card is picked at random as it is drawn, which equals a shuffle and is cheaper to copy.
    """

    def __init__(self, cards: Cards, discards: Cards, last_shuffle: Cards, chance: Stream) -> None:
        self.cards = cards
        self.discards = discards
        self.last_shuffle = last_shuffle
        self._chance = chance

    def clone(self) -> "Deck":
        return Deck(self.cards, self.discards, self.last_shuffle, self._chance.clone())

    def draw(self, count: int) -> Cards:
        """Takes that many cards from the deck, or all that are left."""
        drawn = NO_CARDS
        for _ in range(min(count, count_of(self.cards))):
            depth = self._chance.below(count_of(self.cards))
            kind = 0
            while depth >= self.cards[kind]:
                depth -= self.cards[kind]
                kind += 1
            self.cards = minus(self.cards, ONE_CARD[kind])
            drawn = plus(drawn, ONE_CARD[kind])
        return drawn

    def discard(self, cards: Cards) -> None:
        self.discards = plus(self.discards, cards)

    def shuffle_discards(self) -> None:
        """Makes the discard pile the new deck. The old deck must be empty."""
        self.cards = self.last_shuffle = self.discards
        self.discards = NO_CARDS
