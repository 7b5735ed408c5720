"""The `search` house bot's guide to TAG Raid. The thinking is in foresight/."""

from random import Random

from botfray.games.tag_raid.foresight import decisions
from botfray.games.tag_raid.foresight.forecast import worth_to
from botfray.games.tag_raid.foresight.network import trained
from botfray.games.tag_raid.state import TagRaidState
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea


class TagRaidGuide(Guide):
    # Its hunches already weigh every result of the dice, which playouts could only sample.
    playouts = 0

    def ideas(self, state: TagRaidState, seat: int, rng: Random) -> list[Idea]:
        return decisions.ideas(trained(), state.raid, state.legal_actions(seat), rng)

    def worths(self, state: TagRaidState) -> list[float]:
        # Halved, since one seat's gain is also counted as its rival's loss.
        return [worth_to(trained(), state.raid, seat) / 2 for seat in range(state.setup.seats)]


class TagRaidSearch(SearchBot):
    guide = TagRaidGuide()
