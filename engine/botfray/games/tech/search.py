"""The `search` house bot's guide to Tech. It judges a position as `greedy` does."""

from random import Random

from botfray.games.tech.effects import carry_out
from botfray.games.tech.greedy import side_worths, threat_weights
from botfray.games.tech.position import OVER, PICKING
from botfray.games.tech.state import TechState
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea

PICK_NOISE = 1.0  # keeps a pick hard to guess, and apart from a partner's
TURN_NOISE = 0.05


class TechGuide(Guide):
    playouts = 12
    margin = 3.0
    has_secrets = False

    def ideas(self, state: TechState, seat: int, rng: Random) -> list[Idea]:
        position, side = state.position, state.setup.sides[seat]
        weights = threat_weights(position)
        noise = PICK_NOISE if position.phase == PICKING else TURN_NOISE
        ideas = []
        for action in state.legal_actions(seat):
            after = position.clone()
            carry_out(after, seat, action)
            worths = side_worths(after, weights)
            ideas.append(Idea(worths[side] - worths[1 - side] + noise * rng.random(), (action,)))
        return ideas

    def worths(self, state: TechState) -> list[float]:
        position = state.position
        if position.phase == OVER:
            return side_worths(position, [0.0, 0.0])
        # The weights are for after a decision, so the seat that is due is put back in front.
        before = position.clone()
        before.queue = position.queue[:1] + position.queue
        return side_worths(position, threat_weights(before))


class TechSearch(SearchBot):
    guide = TechGuide()
