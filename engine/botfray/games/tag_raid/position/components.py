"""Loads of Neomaterial and decks of cards. Both are immutable, so clones can share them."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from botfray.rules.chance import Stream

CARGO_CAP: Final = 15
WAREHOUSE_CAP: Final = 8


class Load(NamedTuple):
    """An amount of Neomaterial. Wherever a seat has the choice, it keeps the T-Bezoar."""

    teseum: int = 0
    bezoar: int = 0

    @property
    def total(self) -> int:
        return self.teseum + self.bezoar

    @property
    def merit(self) -> tuple[int, ...]:
        """Returns what seats are ranked by: the total, and then the T-Bezoar to break a tie."""
        return self.total, self.bezoar

    def plus(self, other: "Load") -> "Load":
        return Load(self.teseum + other.teseum, self.bezoar + other.bezoar)

    def minus(self, other: "Load") -> "Load":
        return Load(self.teseum - other.teseum, self.bezoar - other.bezoar)

    def best(self, units: int) -> "Load":
        """Returns up to that many units of this load, T-Bezoar first."""
        bezoar = min(units, self.bezoar)
        return Load(min(units - bezoar, self.teseum), bezoar)

    def cheapest(self, units: int) -> "Load":
        """Returns up to that many units of this load, Teseum first."""
        teseum = min(units, self.teseum)
        return Load(teseum, min(units - teseum, self.bezoar))


EMPTY: Final = Load()


def stow(cargo: Load, warehouse: Load, gained: Load) -> tuple[Load, Load, Load]:
    """Adds a gain, and returns the new Cargo Zone, the new Warehouse and what fits in neither."""
    fits = gained.best(CARGO_CAP - cargo.total)
    cargo, gained = cargo.plus(fits), gained.minus(fits)
    fits = gained.best(WAREHOUSE_CAP - warehouse.total)
    warehouse, gained = warehouse.plus(fits), gained.minus(fits)
    kept_cargo = cargo.plus(gained).best(CARGO_CAP)
    spare = cargo.plus(gained).minus(kept_cargo).plus(warehouse)
    kept_warehouse = spare.best(WAREHOUSE_CAP)
    return kept_cargo, kept_warehouse, spare.minus(kept_warehouse)


class Deck(NamedTuple):
    """A deck. `hidden` is drawn from its end, and `discards` is public, the oldest first."""

    hidden: tuple[str, ...] = ()
    discards: tuple[str, ...] = ()

    def discarding(self, cards: Iterable[str]) -> "Deck":
        return Deck(self.hidden, (*self.discards, *cards))

    def without_top(self) -> "Deck":
        return Deck(self.hidden[:-1], self.discards)

    def turned_over(self) -> "Deck":
        """Returns the deck with its top card face up, as the last of the discards."""
        return Deck(self.hidden[:-1], self.discards + self.hidden[-1:])

    def refilled(self, chance: Stream) -> "Deck":
        """Returns the deck with its discards shuffled back in, if it has no other cards."""
        return self if self.hidden else Deck(shuffled(self.discards, chance))


def shuffled(cards: Iterable[str], chance: Stream) -> tuple[str, ...]:
    pile = list(cards)
    chance.shuffle(pile)
    return tuple(pile)
