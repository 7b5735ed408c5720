"""A Pebbles bot that leaves a multiple of four whenever it can."""

from botfray import Bot, Turn, run


class MyBot(Bot):
    def act(self, turn: Turn) -> int:
        action = turn.observation.heap % 4 or 1
        turn.note(turn.describe(action))
        return action


if __name__ == "__main__":
    run(MyBot())
