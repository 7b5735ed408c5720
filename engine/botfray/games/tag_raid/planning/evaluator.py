"""Values a position between two Orders. A worth is the chance to win, less a half."""

from typing import Final

from botfray.games.tag_raid.planning.atlas import Atlas, atlas_of
from botfray.games.tag_raid.planning.features import (
    Features,
    bezoar,
    is_last_round,
    orders_left,
    score,
    sooner,
)
from botfray.games.tag_raid.planning.network import Network
from botfray.games.tag_raid.position.raid import Raid

_LEAD: Final = 0.001  # for each unit, so that it plays on sensibly when the result is settled


class Evaluator:
    """Values the positions of one match."""

    def __init__(self, network: Network, raid: Raid) -> None:
        self._network = network
        self.atlas: Atlas = atlas_of(raid.board, raid.catalogue.pack.ranges)

    def worth(self, raid: Raid, seat: int) -> float:
        """Returns how well the seat stands. Against several rivals, it is the mean over them."""
        total = 0.0
        for rival in raid.timeline:
            if rival != seat:
                lead = score(raid, seat) - score(raid, rival)
                total += self.chance(raid, seat, rival) - 0.5 + _LEAD * lead
        return total / max(1, len(raid.timeline) - 1)

    def chance(self, raid: Raid, seat: int, rival: int) -> float:
        """Returns the chance that the seat finishes above its rival."""
        if is_decided(raid):
            return result(raid, seat, rival)
        if sooner(raid, seat, rival) == seat:
            return self._network.chance(Features(self.atlas, raid, seat, rival).inputs)
        return 1 - self._network.chance(Features(self.atlas, raid, rival, seat).inputs)


def is_decided(raid: Raid) -> bool:
    """Says whether the match is over, or ends with this round and has no Order left to spend."""
    if raid.ending:
        return True
    if raid.round == 0 or not is_last_round(raid):
        return False
    return sum([orders_left(raid, seat) for seat in raid.timeline]) == 0


def result(raid: Raid, seat: int, rival: int) -> float:
    """Returns 1 if the seat would rank above its rival now, 0 if below, and 0.5 if level."""
    lead = score(raid, seat) - score(raid, rival) or bezoar(raid, seat) - bezoar(raid, rival)
    return 0.5 if lead == 0 else 1.0 if lead > 0 else 0.0
