"""Prices that follow the position: each result is tried on a copy, and the network judges that."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from botfray.games.tag_raid.dice import chances
from botfray.games.tag_raid.dice.damage import Strike
from botfray.games.tag_raid.foresight.network import Network, chance_to_beat
from botfray.games.tag_raid.grid.cells import distance, hexagon_distance
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.neomaterial import Load
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules import beast_combat
from botfray.games.tag_raid.rules.cargo import gain
from botfray.games.tag_raid.rules.extraction import MOST_FROM_AN_ATTACK
from botfray.games.tag_raid.rules.harm import Harm
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.prices import UNOPPOSED, Prices
from botfray.games.tag_raid.tactics.worth import outlook

# Worths are in Neomaterial Units, as `greedy`'s are. One is about a 16th of a win.
_WIN = 16
_LEAD = 0.05  # so that it plays on sensibly when the result is all but settled
# By Hexagons: about the share of the MegaBeast's cards that carry so far.
_REACH = {1: 1.0, 2: 0.45}

Change = Callable[..., None]  # takes a Raid, and then its own arguments


def worth_to(network: Network, raid: Raid, seat: int) -> float:
    """Against several rivals, the mean of how it stands against each."""
    rivals = [each for each in raid.timeline if each != seat]
    own = raid.neomaterial(seat).total
    worths = [
        _WIN * chance_to_beat(network, raid, seat, rival)
        + _LEAD * (own - raid.neomaterial(rival).total)
        for rival in rivals
    ]
    return sum(worths) / max(1, len(worths))


class Forecast(Prices):
    """For one seat, in a position that must not change while this is in use."""

    def __init__(self, network: Network, raid: Raid, seat: int) -> None:
        super().__init__(raid)
        self._network = network
        self._seat = seat
        self._gains: dict[tuple[object, ...], float] = {}
        self.worth = worth_to(network, raid, seat)

    def gain_from(self, change: Change, *arguments: object) -> float:
        key = (change, *arguments)
        if key not in self._gains:
            changed = self.raid.clone()
            change(changed, *arguments)
            self._gains[key] = worth_to(self._network, changed, self._seat) - self.worth
        return self._gains[key]

    def harm(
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
            hit, _, death = outlook(strike, opposed, victim.wounds)
            worth += (hit - death) * self.gain_from(_afflict, victim.id, state)
        return -worth if victim.seat == self._seat else worth

    def hunt(self, strike: Strike, threat: int, wounds: int) -> float:
        return self._expect(_beast_odds(strike, threat, wounds), _wound_beast)

    def digging(self, strike: Strike) -> float:
        return self._expect(_digging_odds(strike), _dig)

    def is_watched(self, scenes: list[Scene]) -> bool:
        return any(scene.is_seen_by_beast() for scene in scenes)

    def beast_reach(self, beast: Beast, scene: Scene) -> float:
        """Seen from afar, the mover is safe, unless the MegaBeast comes after it."""
        hole = beast.hole
        if beast.behavior is not None and beast.behavior.moves and scene.is_seen_by_beast():
            lairs = self.raid.board.lairs[beast.species.movement]
            hole = min(lairs, key=partial(distance, scene.cell))
        return _REACH.get(hexagon_distance(hole, scene.cell), 0.1)

    def rivalry(self, seat: int, rival: int) -> float:
        return 1

    def _expect(self, odds: Sequence[tuple[int, float]], change: Change, *rest: object) -> float:
        return sum([chance * self.gain_from(change, amount, *rest) for amount, chance in odds])


def _wound(raid: Raid, wounds: int, victim: int, seat: int) -> None:
    harm = Harm(raid)
    harm.wound(raid.unit(victim), wounds, seat)
    harm.take_effect()


def _afflict(raid: Raid, victim: int, state: str) -> None:
    harm = Harm(raid)
    harm.afflict(raid.unit(victim), state)
    harm.take_effect()


def _wound_beast(raid: Raid, wounds: int) -> None:
    assert raid.beast is not None
    harm = Harm(raid)
    beast_combat.wound(raid, raid.beast, raid.active, wounds, harm)
    harm.take_effect()


def _dig(raid: Raid, teseum: int) -> None:
    raid.active.has_extracted = True
    gain(raid, raid.active.seat, Load(teseum))


def _odds(distribution: chances.Distribution, cap: int) -> list[tuple[int, float]]:
    """Each amount above 0 that can come about, with its chance."""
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
