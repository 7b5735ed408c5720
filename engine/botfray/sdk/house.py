"""House bots. `python -m botfray.sdk.house module:Class` runs one like any other bot."""

import sys
from pkgutil import resolve_name

from botfray.sdk.bot import Bot
from botfray.sdk.turn import Turn


class RandomBot(Bot):
    """Picks a legal action at random, in any game."""

    def act(self, turn: Turn) -> int:
        return turn.rng.choice(turn.legal_actions)


def make_bot(target: str) -> Bot:
    bot: Bot = resolve_name(target)()
    return bot


if __name__ == "__main__":
    from botfray.sdk.client import run

    run(make_bot(sys.argv[1]))
