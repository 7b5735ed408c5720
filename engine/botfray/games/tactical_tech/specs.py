"""A data pack's values as flat tables, which the rules look up by item."""

from functools import lru_cache

from mypy_extensions import mypyc_attr

from botfray.games.tactical_tech.cards import NO_CARDS, Cards
from botfray.games.tactical_tech.items import FOR_SALE, NAMES, RESEARCH
from botfray.games.tactical_tech.layouts import NAMED_LAYOUTS, Layout
from botfray.games.tactical_tech.pack import TacticalTechPack
from botfray.rules.setup import Pack, Setup


@mypyc_attr(serializable=True)
class Specs:
    def __init__(self, pack: TacticalTechPack) -> None:
        self.cost: list[Cards] = [NO_CARDS]
        self.supply: list[int] = [0]
        self.movement: list[int] = [0]
        self.range: list[int] = [0]
        for item in range(1, len(NAMES)):
            key = NAMES[item].lower().replace(" ", "_").removeprefix("research_")
            table = getattr(pack.research if item in RESEARCH else pack.pieces, key)
            self.cost.append(table.cost.cards if item in FOR_SALE else NO_CARDS)
            self.supply.append(getattr(table, "supply", 1))
            self.movement.append(getattr(table, "movement", 0))
            self.range.append(getattr(table, "range", 0))
        self.worth: list[int] = [sum(cost) for cost in self.cost]
        self.lowest_price: int = min([self.worth[item] for item in FOR_SALE])
        self.gold_movement: int = pack.research.gold.shooter_movement
        self.uranium_range: int = pack.research.uranium.mech_range

        self.deck: Cards = pack.deck.cards
        self.starting_cards: int = pack.starting_cards
        self.passage_tiles: int = pack.passage_tiles

        self.drawings: dict[str, list[str]] = pack.drawings
        self.tile_stack: list[str] = [
            name for name in sorted(pack.tiles) for _ in range(pack.tiles[name].copies)
        ]
        self.layouts: dict[int, Layout] = {seats: pack.layout(seats) for seats in NAMED_LAYOUTS}
        self.opening_reach: int = pack.opening_reach


def specs_of(setup: Setup) -> Specs:
    assert setup.pack is not None
    return _specs_of_pack(setup.pack)


@lru_cache(maxsize=16)
def _specs_of_pack(pack: Pack) -> Specs:
    return Specs(pack.data)
