"""A bot to start from. It plays at random, so it is easy to improve on.

The game's page on the site has its rules. What this bot prints is in its log: beside the editor, or
with `botfray play ... --logs`.
"""

from botfray import Bot, Turn, run


class MyBot(Bot):
    def act(self, turn: Turn) -> int:
        """Returns one of turn.legal_actions."""
        print(turn.text())
        action = turn.rng.choice(turn.legal_actions)
        turn.note(f"I chose: {turn.describe(action)}")
        return action


if __name__ == "__main__":
    run(MyBot())
