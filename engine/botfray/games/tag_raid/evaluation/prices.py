"""Values the results of dice by the position: each is tried on a copy, which the network scores."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from botfray.games.tag_raid.dice import chances
from botfray.games.tag_raid.dice.rolls import Strike
from botfray.games.tag_raid.evaluation.network import Network, chance_to_beat
from botfray.games.tag_raid.grid.cells import distance, hexagon_distance
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules import beast_combat
from botfray.games.tag_raid.rules.damage import PendingDamage
from botfray.games.tag_raid.rules.neomaterial import MOST_FROM_AN_ATTACK, gain
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.prices import UNOPPOSED, Prices, strike_odds

# Worths are in Neomaterial Units, as `greedy`'s are. One is about a 16th of a win.
_WIN = 16
_LEAD = 0.05  # so that it plays on sensibly when the result is all but settled
# For a distance in Hexagons, about the share of the MegaBeast's cards that reach so far.
_REACH = {1: 1.0, 2: 0.45}

Change = Callable[..., None]  # takes a Raid, and then its own arguments


def worth_to(network: Network, raid: Raid, seat: int) -> float:
    """Returns how well the seat stands. Against several rivals, it is the mean over them."""
    rivals = [each for each in raid.timeline if each != seat]
    own = raid.neomaterial(seat).total
    worths = [
        _WIN * chance_to_beat(network, raid, seat, rival)
        + _LEAD * (own - raid.neomaterial(rival).total)
        for rival in rivals
    ]
    return sum(worths) / max(1, len(worths))


class NetworkPrices(Prices):
    """Prices for one seat. They are cached, so the position must not change meanwhile."""

    def __init__(self, network: Network, raid: Raid, seat: int) -> None:
        super().__init__(raid)
        self._network = network
        self._seat = seat
        self._gains: dict[tuple[object, ...], float] = {}
        self.worth = worth_to(network, raid, seat)

    def gain_from(self, change: Change, *arguments: object) -> float:
        """Returns how much the seat gains when `change` is applied to a copy of the position."""
        key = (change, *arguments)
        if key not in self._gains:
            changed = self.raid.clone()
            change(changed, *arguments)
            self._gains[key] = worth_to(self._network, changed, self._seat) - self.worth
        return self._gains[key]

    def strike_worth(
        self,
        seat: int,
        strike: Strike,
        state: str | None,
        victim: Unit,
        opposed: tuple[int, int] = UNOPPOSED,
    ) -> float:
        odds = _wound_odds(strike, opposed, victim.wounds)
        worth = self._expect(odds, _wound, victim.id, seat)
        if state is not None:
            hit, _, death = strike_odds(strike, opposed, victim.wounds)
            worth += (hit - death) * self.gain_from(_afflict, victim.id, state)
        return -worth if victim.seat == self._seat else worth

    def hunt(self, strike: Strike, threat: int, wounds: int) -> float:
        return self._expect(_beast_odds(strike, threat, wounds), _wound_beast)

    def digging(self, strike: Strike) -> float:
        return self._expect(_digging_odds(strike), _dig)

    def is_watched(self, scenes: list[Scene]) -> bool:
        return any(scene.is_seen_by_beast() for scene in scenes)

    def beast_reach(self, beast: Beast, scene: Scene) -> float:
        """Returns the chance that the next card reaches the mover, allowing for a pursuit."""
        hole = beast.hole
        if beast.behavior is not None and beast.behavior.moves and scene.is_seen_by_beast():
            beast_holes = self.raid.board.beast_holes[beast.species.movement]
            hole = min(beast_holes, key=partial(distance, scene.cell))
        return _REACH.get(hexagon_distance(hole, scene.cell), 0.1)

    def rival_weight(self, seat: int, rival: int) -> float:
        return 1

    def _expect(self, odds: Sequence[tuple[int, float]], change: Change, *rest: object) -> float:
        return sum([chance * self.gain_from(change, amount, *rest) for amount, chance in odds])


def _wound(raid: Raid, wounds: int, victim: int, seat: int) -> None:
    pending = PendingDamage(raid)
    pending.wound(raid.unit(victim), wounds, seat)
    pending.take_effect()


def _afflict(raid: Raid, victim: int, state: str) -> None:
    pending = PendingDamage(raid)
    pending.afflict(raid.unit(victim), state)
    pending.take_effect()


def _wound_beast(raid: Raid, wounds: int) -> None:
    assert raid.beast is not None
    pending = PendingDamage(raid)
    beast_combat.wound(raid, raid.beast, raid.active, wounds, pending)
    pending.take_effect()


def _dig(raid: Raid, teseum: int) -> None:
    raid.active.has_extracted = True
    gain(raid, raid.active.seat, Load(teseum))


def _odds(distribution: chances.Distribution, cap: int) -> list[tuple[int, float]]:
    """Lists each possible amount above 0, with its chance."""
    capped = enumerate(chances.capped(distribution, cap))
    return [(amount, float(chance)) for amount, chance in capped if amount and chance]


@lru_cache(maxsize=50_000)
def _wound_odds(strike: Strike, opposed: tuple[int, int], wounds: int) -> list[tuple[int, float]]:
    return _odds(chances.wound_chances(strike, *opposed), wounds)


@lru_cache(maxsize=10_000)
def _beast_odds(strike: Strike, threat: int, wounds: int) -> list[tuple[int, float]]:
    return _odds(chances.beast_wound_chances(strike, threat), wounds)


@lru_cache(maxsize=1_000)
def _digging_odds(strike: Strike) -> list[tuple[int, float]]:
    return _odds(chances.saving_roll_chances(strike), MOST_FROM_AN_ATTACK)
