"""Decks of cards."""

from collections.abc import Iterable
from typing import NamedTuple

from botfray.rules.chance import Stream


class Deck(NamedTuple):
    """`hidden` is drawn from its end. `discards` is public, the oldest first."""

    hidden: tuple[str, ...] = ()
    discards: tuple[str, ...] = ()

    def discarding(self, cards: Iterable[str]) -> "Deck":
        return Deck(self.hidden, (*self.discards, *cards))

    def without_top(self) -> "Deck":
        return Deck(self.hidden[:-1], self.discards)

    def turned_over(self) -> "Deck":
        """With the top card face up, as the last of the discards."""
        return Deck(self.hidden[:-1], self.discards + self.hidden[-1:])

    def refilled(self, chance: Stream) -> "Deck":
        """With the discards shuffled back in, if nothing else is left."""
        return self if self.hidden else Deck(shuffled(self.discards, chance))


def shuffled(cards: Iterable[str], chance: Stream) -> tuple[str, ...]:
    pile = list(cards)
    chance.shuffle(pile)
    return tuple(pile)
