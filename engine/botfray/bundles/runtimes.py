"""The languages that a bot can be written in."""

import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Runtime:
    suffix: str
    usual_entries: tuple[str, ...]
    interpreter: tuple[str, ...]

    def command(self, entry: str) -> list[str]:
        """To be run in the bot's folder. The "./" keeps a file name from reading as a flag."""
        return [*self.interpreter, f"./{entry}" if entry.startswith("-") else entry]


RUNTIMES = {"python": Runtime(".py", ("bot.py", "main.py"), (sys.executable,))}
