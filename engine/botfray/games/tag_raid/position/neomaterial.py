"""Teseum and T-Bezoar. Wherever a seat has the choice, it keeps the T-Bezoar."""

from typing import Final, NamedTuple

CARGO_CAP: Final = 15
WAREHOUSE_CAP: Final = 8


class Load(NamedTuple):
    teseum: int = 0
    bezoar: int = 0

    @property
    def total(self) -> int:
        return self.teseum + self.bezoar

    def plus(self, other: "Load") -> "Load":
        return Load(self.teseum + other.teseum, self.bezoar + other.bezoar)

    def minus(self, other: "Load") -> "Load":
        return Load(self.teseum - other.teseum, self.bezoar - other.bezoar)

    def best(self, units: int) -> "Load":
        """Up to that many units, T-Bezoar first."""
        bezoar = min(units, self.bezoar)
        return Load(min(units - bezoar, self.teseum), bezoar)

    def cheapest(self, units: int) -> "Load":
        """Up to that many units, Teseum first."""
        teseum = min(units, self.teseum)
        return Load(teseum, min(units - teseum, self.bezoar))


EMPTY: Final = Load()


def stow(cargo: Load, warehouse: Load, gained: Load) -> tuple[Load, Load, Load]:
    """The Cargo Zone, the Warehouse and what is discarded, after a gain."""
    fits = gained.best(CARGO_CAP - cargo.total)
    cargo, gained = cargo.plus(fits), gained.minus(fits)
    fits = gained.best(WAREHOUSE_CAP - warehouse.total)
    warehouse, gained = warehouse.plus(fits), gained.minus(fits)
    kept_cargo = cargo.plus(gained).best(CARGO_CAP)
    spare = cargo.plus(gained).minus(kept_cargo).plus(warehouse)
    kept_warehouse = spare.best(WAREHOUSE_CAP)
    return kept_cargo, kept_warehouse, spare.minus(kept_warehouse)
