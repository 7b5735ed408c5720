"""The house bot that the ladder rates 1500. It takes all that it can."""

from botfray import Bot, Turn


class GreedyBot(Bot):
    def act(self, turn: Turn) -> int:
        return max(turn.legal_actions)
