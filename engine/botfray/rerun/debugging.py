"""Plays a script to a Python bot inside this process, and stops in a debugger."""

import os
import pdb
import runpy
import sys
import traceback
from bdb import BdbQuit
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from botfray.errors import BotfrayError, UsageError
from botfray.referee.players import LocalPlayer
from botfray.rerun.script import Script
from botfray.sdk import client
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn


def has_own_debugger() -> bool:
    """An editor's debugger takes `breakpoint()` over, and PYTHONBREAKPOINT can name another."""
    return sys.breakpointhook is not sys.__breakpointhook__ or "PYTHONBREAKPOINT" in os.environ


def debug(script: Script, player: LocalPlayer, number: int) -> None:
    """Runs the bot's own file, in which `run` now reads from the script."""
    if not 1 <= number <= len(script.decisions):
        raise UsageError(f"That seat's decisions are numbered 1 to {len(script.decisions)}.")
    entry = _python_entry(player)

    def run(bot: Bot) -> None:
        _play_up_to(_Stopping(bot, number), script, number)
        sys.exit(0)

    with (
        chdir(player.folder or "."),
        patch.object(client, "run", run),
        patch.object(sys, "argv", [str(entry)]),
        patch.object(sys, "path", [str(entry.parent), *sys.path]),
    ):
        try:
            runpy.run_path(str(entry), run_name="__main__")
        except BdbQuit:
            return
        except Exception as error:
            traceback.print_exc()
            if not has_own_debugger():
                pdb.post_mortem(error.__traceback__)
            raise BotfrayError(f"{player.name} raised {type(error).__name__}.") from None
    raise BotfrayError(f"{entry.name} never called botfray.run().")


def _python_entry(player: LocalPlayer) -> Path:
    entry = Path(player.folder or ".", player.command[-1])
    if player.folder is None or entry.suffix.lower() != ".py":
        raise UsageError("--at needs the file or the folder of a Python bot.")
    return entry.resolve()


def _play_up_to(bot: Bot, script: Script, number: int) -> None:
    decisions = script.decisions[:number]
    answers = client.answers(bot, [script.start, *(each.message for each in decisions)])
    in_step = True
    for decision in decisions[:-1]:
        if not decision.is_repeated_by(next(answers)) and in_step:
            in_step = False
            print(f"Decision {decision.number} differs already. Going on as the match went.")
    last = decisions[-1]
    print(f"{last.state}\n\nDecision {number}. In the match: {last.recorded()}", flush=True)
    print(f"Now: {last.in_words(next(answers))}")


class _Stopping(Bot):
    def __init__(self, bot: Bot, decisions: int) -> None:
        self._bot = bot
        self._to_go = decisions

    def start(self, match: Match) -> None:
        self._bot.start(match)

    def act(self, turn: Turn) -> int:
        self._to_go -= 1
        if self._to_go:
            return self._bot.act(turn)
        if has_own_debugger():
            breakpoint()
            return self._bot.act(turn)  # step into this call
        action = pdb.runcall(self._bot.act, turn)
        if action is None:  # the user quit
            raise BdbQuit
        return action
