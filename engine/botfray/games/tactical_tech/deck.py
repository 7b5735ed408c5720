"""The Mineral deck and its discard pile."""

from mypy_extensions import mypyc_attr

from botfray.games.tactical_tech.cards import NO_CARDS, ONE_CARD, Cards, minus, plus
from botfray.rules.chance import Stream


@mypyc_attr(serializable=True)
class Deck:
    """Each card is picked as it is drawn, which is as good as a shuffle and cheaper to copy."""

    def __init__(self, cards: Cards, discards: Cards, last_shuffle: Cards, chance: Stream) -> None:
        self.cards = cards
        self.discards = discards
        self.last_shuffle = last_shuffle
        self._chance = chance

    def clone(self) -> "Deck":
        return Deck(self.cards, self.discards, self.last_shuffle, self._chance.clone())

    def draw(self, count: int) -> Cards:
        """That many cards, or all that are left."""
        drawn = NO_CARDS
        for _ in range(min(count, sum(self.cards))):
            depth = self._chance.below(sum(self.cards))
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
        """Replaces an empty deck."""
        self.cards = self.last_shuffle = self.discards
        self.discards = NO_CARDS
