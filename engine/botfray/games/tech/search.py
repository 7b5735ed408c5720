"""The `search` house bot's guide to Tech. It evaluates as `greedy` does, and adds `prospects`."""

from random import Random

from botfray.games.tech.effects import carry_out
from botfray.games.tech.greedy import pick_bonus, side_worths, threat_weights
from botfray.games.tech.position import OVER, PICKING, Position
from botfray.games.tech.state import TechState
from botfray.games.tech.units import ARCHER, SHIELD, SWORDSMAN
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea

PICK_NOISE = 1.0  # keeps a pick hard to guess, and apart from a partner's
TURN_NOISE = 0.05
# In points. As the board fills, Swordsmen go on to make captures, and Archers to be captured.
PROSPECTS = {SWORDSMAN: 1.0, ARCHER: -1.0, SHIELD: 0.0}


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
            lead = worths[side] - worths[1 - side] + pick_bonus(action)
            ideas.append(Idea(lead + noise * rng.random(), (action,)))
        return ideas

    def worths(self, state: TechState) -> list[float]:
        position = state.position
        if position.phase == OVER:
            return side_worths(position, [0.0, 0.0])
        # The weights are for after a decision, so the seat that is due is put back in front.
        before = position.clone()
        before.queue = position.queue[:1] + position.queue
        worths = side_worths(position, threat_weights(before))
        return [worth + later for worth, later in zip(worths, prospects(position), strict=True)]


def prospects(position: Position) -> list[float]:
    """Returns what each side's units may gain or lose beyond the end of a playout.

    The amount fades to 0 over the last two rounds.
    """
    config, found = position.config, [0.0, 0.0]
    share = 0.0 if position.phase == OVER else min(1.0, (config.rounds - position.round) / 2)
    for piece in position.board:
        if piece is not None:
            found[config.sides[piece.seat]] += share * PROSPECTS[piece.unit]
    return found


class TechSearch(SearchBot):
    guide = TechGuide()
