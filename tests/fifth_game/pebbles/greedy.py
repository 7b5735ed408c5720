from botfray import Bot, Turn


class GreedyBot(Bot):
    def act(self, turn: Turn) -> int:
        return max(turn.legal_actions)
