"""What pieces, Research and cards are worth to `master`, in cards."""

from typing import Final

from botfray.games.tactical_tech.cards import IRON, SECRET_PASSAGE, Cards
from botfray.games.tactical_tech.items import (
    ADVANCED_MINER,
    BARRICADE,
    COMMAND,
    FIGHTER,
    MECH,
    MINER,
    NAMES,
    PORTAL,
    RESEARCH_GOLD,
    RESEARCH_IRON,
    RESEARCH_SILVER,
    RESEARCH_URANIUM,
    SHIELD,
    SHOOTER,
    TURRET,
)
from botfray.games.tactical_tech.position import Faction, Piece
from botfray.games.tactical_tech.specs import Specs

CARD: Final = 0.7
_SPARE_CARD: Final = 0.35  # once a hand is larger than it can soon spend
_FULL_HAND: Final = 5
_INCOME: Final = 3.5  # for a card in every turn
_PAYBACK_ROUNDS: Final = 6
_COMMAND: Final = 25.0
_COMMAND_SHIELD: Final = 2.0  # beyond any other Shield
_ACTIVATION: Final = 1.6  # for each one that has a Unit to use it
_IDLE_UNIT: Final = 0.6  # comes off each Unit beyond those and one reserve
_SAVING: Final = 0.35  # the share of a purchase's profit that the cards for it already have
# The share of its cost that an item is worth, wherever it stands.
_SHARES: Final = {
    MINER: 1.0,
    BARRICADE: 0.3,
    TURRET: 0.6,
    PORTAL: 0.4,
    FIGHTER: 1.2,
    SHOOTER: 1.0,
    MECH: 1.05,
    SHIELD: 0.9,
    ADVANCED_MINER: 1.0,
    RESEARCH_IRON: 0.75,
    RESEARCH_SILVER: 1.0,
    RESEARCH_GOLD: 0.85,
    RESEARCH_URANIUM: 0.85,
}


class Values:
    def __init__(self, specs: Specs, rounds_left: int) -> None:
        self._specs = specs
        self.items = [_SHARES.get(item, 0.0) * specs.worth[item] for item in range(len(NAMES))]
        self.items[COMMAND] = _COMMAND
        self.income = _INCOME * min(1.0, rounds_left / _PAYBACK_ROUNDS)
        self.items[MINER] += self.income
        self.items[ADVANCED_MINER] += self.income
        # What has been destroyed decides a match that reaches its last round.
        self._destroyed = 0.05 + 3.0 / (1 + rounds_left)

    def faction(self, faction: Faction) -> float:
        """Returns the worth of what a seat has, but for its hand and its Command's Shield."""
        owned, worth = faction.owned, self._destroyed * faction.destroyed
        for item in range(len(owned)):
            worth += self.items[item] * owned[item]
        army, activations = army_of(faction), activations_of(faction)
        idle = max(0, army - activations - 1)
        return worth + _ACTIVATION * min(army, activations) - _IDLE_UNIT * idle

    def shield(self, command: Piece) -> float:
        return _COMMAND_SHIELD if command.upgrade else 0.0

    def hit(self, piece: Piece, earlier_hits: int = 0) -> float:
        """Returns what an attack on the piece costs its owner."""
        if piece.upgrade and not earlier_hits:
            return self.items[piece.upgrade] + (_COMMAND_SHIELD if piece.kind == COMMAND else 0.0)
        is_unit = FIGHTER <= piece.kind <= MECH
        return self.items[piece.kind] + (_ACTIVATION / 2 if is_unit else 0.0)

    def hand(self, faction: Faction, hand: Cards, *, has_mineral: bool) -> float:
        """Returns a hand's worth, which is more if it is on its way to a good purchase."""
        size, owned, supply = sum(hand), faction.owned, self._specs.supply
        worth = CARD * min(size, _FULL_HAND) + _SPARE_CARD * max(0, size - _FULL_HAND)
        best = 0.0
        if has_mineral and owned[MINER] < supply[MINER]:
            best = self._saved(hand, MINER, self.income)
        if owned[ADVANCED_MINER] < min(owned[MINER], supply[ADVANCED_MINER]):
            best = max(best, self._saved(hand, ADVANCED_MINER, self.income))
        if army_of(faction) >= activations_of(faction):
            for item in range(RESEARCH_IRON, RESEARCH_URANIUM + 1):
                if not owned[item]:
                    best = max(best, self._saved(hand, item, 1.5 * _ACTIVATION))
        # Of two payments, the better leaves more kinds of card.
        return worth + best + 0.03 * (len(hand) - hand.count(0))

    def _saved(self, hand: Cards, item: int, profit: float) -> float:
        cost, held = self._specs.cost[item], 0
        for kind in range(SECRET_PASSAGE):
            held += min(cost[kind], hand[kind] + (hand[SECRET_PASSAGE] if kind == IRON else 0))
        share = min(1.0, (held + 0.3 * (sum(hand) - held)) / self._specs.worth[item])
        return _SAVING * profit * share * share


def army_of(faction: Faction) -> int:
    return faction.owned[FIGHTER] + faction.owned[SHOOTER] + faction.owned[MECH]


def activations_of(faction: Faction) -> int:
    """Returns the same as `Faction.activations`, without building a list."""
    count = 1
    for item in range(RESEARCH_IRON, RESEARCH_URANIUM + 1):
        count += faction.owned[item]
    return count
