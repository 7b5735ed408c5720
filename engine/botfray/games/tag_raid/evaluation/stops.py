"""Values ending a Move on a cell, with all that the Miner picks up there."""

from functools import cached_property

from botfray.games.tag_raid.evaluation.network import Network
from botfray.games.tag_raid.evaluation.prices import NetworkPrices
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.damage import PendingDamage, clear_states, remove_loot
from botfray.games.tag_raid.rules.effects import apply_effects
from botfray.games.tag_raid.rules.neomaterial import can_handle_tokens, gain, receive
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.fights import Style
from botfray.games.tag_raid.tactics.prices import sheet_worth
from botfray.games.tag_raid.tactics.routes import Router


class StopEvaluator:
    """Values the Active Miner's stops. A Move of no steps is a rest, which cancels its States."""

    def __init__(self, network: Network, raid: Raid) -> None:
        self._network, self._raid, self._miner = network, raid, raid.active
        self._router = Router(raid, self._miner, Style())
        self._tokens = frozenset(raid.tokens())
        self._stops: dict[tuple[int, bool], tuple[NetworkPrices, float]] = {}
        self._facings: dict[int, int] = {}
        self.here = NetworkPrices(network, raid, self._miner.seat)

    def prices(self, cell: int, *, is_rest: bool = False) -> NetworkPrices:
        return self._stop(cell, is_rest)[0]

    def worth(self, cell: int, *, is_rest: bool = False) -> float:
        prices, extra = self._stop(cell, is_rest)
        return prices.worth + extra

    def carried_on(self, first: int, second: int) -> float:
        """Returns the worth of what a stop on `first` picks up and one on `second` would not."""
        beside = self._raid.board.contacts
        if self._tokens & beside[first] <= beside[second]:
            return 0
        for_the_place = self.here.gain_from(_stand, first, self.facing(first))
        return self.worth(first) - self.here.worth - for_the_place

    def facing(self, cell: int) -> int:
        if cell not in self._facings:
            self._facings[cell] = self._router.best_facing(cell)
        return self._facings[cell]

    def _stop(self, cell: int, is_rest: bool) -> tuple[NetworkPrices, float]:
        is_rest = (is_rest or self._raid.spent_order.rested) and self._miner.has_a_state
        if (cell, is_rest) not in self._stops:
            raid = self._raid.clone()
            miner = raid.active
            _stand(raid, cell, self.facing(cell))
            extra = self._card_worth if _pick_up(raid, miner) else 0
            if is_rest:
                clear_states(miner)
            if not miner.is_tag:  # the network learns mostly from TAGs
                extra += self._router.goal_worth(cell)
            self._stops[cell, is_rest] = NetworkPrices(self._network, raid, miner.seat), extra
        return self._stops[cell, is_rest]

    @cached_property
    def _card_worth(self) -> float:
        deck = sorted(self._raid.tools.hidden or self._raid.tools.discards)
        return sum([self.here.gain_from(_find, card) for card in deck]) / max(1, len(deck))


def _stand(raid: Raid, cell: int, facing: int) -> None:
    raid.active.cell, raid.active.facing = cell, facing


def _pick_up(raid: Raid, miner: Unit) -> bool:
    """Takes the Teseum and Loot beside the Miner, and says whether it would also draw a Tool."""
    beside = raid.board.contacts[miner.cell]
    if beside.isdisjoint(raid.tokens()) or not can_handle_tokens(Scene(raid, miner, miner.cell)):
        return False
    if not miner.has_extracted and not beside.isdisjoint(raid.extraction_points):
        miner.has_extracted = True
        gain(raid, miner.seat, Load(1 + miner.sheet.extraction))
    for loot in raid.loot:
        if loot.cell in beside:
            remove_loot(raid, loot)
            receive(raid, miner.seat, loot.load)
            for tool in loot.tools:
                _find(raid, tool)
            return False
    boxes = [cell for cell in raid.board.containers if cell in beside - set(miner.searched)]
    miner.searched += tuple(boxes[:1])
    return bool(boxes)


def _find(raid: Raid, card: str) -> None:
    miner, effects = raid.active, raid.catalogue.tools[card].effects
    if effects:
        apply_effects(raid, effects, PendingDamage(raid), miner)
        return
    tools = miner.tools
    choices = [tools, *[(*tools[:slot], card, *tools[slot + 1 :]) for slot in range(len(tools))]]
    miner.tools = max(choices, key=lambda each: sheet_worth(raid.sheet_with(miner, each)))
    raid.refresh_sheet(miner)
