"""What `greedy` expects of a fight: fixed prices whatever the score, and rough guesses."""

from botfray.games.tag_raid.dice.damage import Strike
from botfray.games.tag_raid.grid.cells import hexagon_distance
from botfray.games.tag_raid.position.agenda import NOBODY
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.worth import digging_worth, harm_worth, hunt_worth, rivalry

UNOPPOSED = (0, 0)
_UNPAID = 0.6  # Wounds that pay nobody cost less than a rival's


class Prices:
    def __init__(self, raid: Raid) -> None:
        self.raid = raid

    def harm(
        self,
        seat: int,
        strike: Strike,
        state: str | None,
        victim: Unit,
        opposed: tuple[int, int] = UNOPPOSED,
    ) -> float:
        """What that seat, or NOBODY, gains on the victim's."""
        worth = harm_worth(self.raid, strike, state, victim, opposed)
        return _UNPAID * worth if seat == NOBODY else worth

    def hunt(self, strike: Strike, threat: int, wounds: int) -> float:
        return hunt_worth(strike, threat, wounds)[0]

    def digging(self, strike: Strike) -> float:
        return digging_worth(strike)

    def is_watched(self, scenes: list[Scene]) -> bool:
        """By the MegaBeast."""
        return scenes[0].is_seen_by_beast()

    def beast_reach(self, beast: Beast, scene: Scene) -> float:
        """The chance that its next card reaches the mover."""
        return 1 if hexagon_distance(beast.hole, scene.cell) == 1 else 0.4

    def rivalry(self, seat: int, rival: int) -> float:
        return rivalry(self.raid, seat, rival)
