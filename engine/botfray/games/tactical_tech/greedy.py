"""The `greedy` house bot. It takes the best-looking step each time, and never searches."""

from random import Random

from botfray.games.tactical_tech import actions, greedy_battle, greedy_economy
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE, Position
from botfray.games.tactical_tech.sampling import known_position
from botfray.sdk.bot import Bot
from botfray.sdk.turn import Turn


class GreedyBot(Bot):
    def act(self, turn: Turn) -> int:
        if len(turn.legal_actions) == 1:
            return turn.legal_actions[0]
        position = known_position(turn.match.setup, turn.seat, turn.observation)
        return choose(position, turn.legal_actions, turn.rng)


def choose(position: Position, legal: list[int], rng: Random) -> int:
    if position.placing:
        return greedy_economy.placement(position, legal, rng)
    if position.phase == ACTIVATION:
        return greedy_battle.Battle(position, rng).choose(legal)
    if position.phase == PURCHASE:
        return greedy_economy.purchase(position, legal)
    return actions.END
