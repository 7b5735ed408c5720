"""Feeds a transcript to a Python bot inside this process, and stops in a debugger."""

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
from botfray.libraries.startup.sitecustomize import LIBRARIES_VARIABLE
from botfray.referee.players import LocalPlayer
from botfray.rerun.transcript import Transcript
from botfray.sdk import client
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn


def has_own_debugger() -> bool:
    """Returns whether an editor's debugger or PYTHONBREAKPOINT has taken `breakpoint()` over."""
    return sys.breakpointhook is not sys.__breakpointhook__ or "PYTHONBREAKPOINT" in os.environ


def debug(transcript: Transcript, player: LocalPlayer, number: int) -> None:
    """Runs the bot's own file, and stops in a debugger at its decision `number`.

    `botfray.run` is replaced for the purpose by a function that reads from the transcript.
    """
    if not 1 <= number <= len(transcript.decisions):
        raise UsageError(f"That seat's decisions are numbered 1 to {len(transcript.decisions)}.")
    arguments = _python_arguments(player)

    def run(bot: Bot) -> None:
        _play_up_to(_BreakpointBot(bot, number), transcript, number)
        sys.exit(0)

    with (
        chdir(player.folder or "."),
        patch.object(client, "run", run),
        patch.object(sys, "argv", []),
        patch.object(sys, "path", sys.path.copy()),
    ):
        if libraries := (player.environment or {}).get(LIBRARIES_VARIABLE):
            sys.path.insert(0, libraries)
        try:
            _run_as_python_would(arguments)
        except BdbQuit:
            return
        except Exception as error:
            traceback.print_exc()
            if not has_own_debugger():
                pdb.post_mortem(error.__traceback__)
            raise BotfrayError(f"{player.name} raised {type(error).__name__}.") from None
    raise BotfrayError(f"{player.name} never called botfray.run().")


def _python_arguments(player: LocalPlayer) -> list[str]:
    """Returns the arguments with which Python runs the bot: a script, or -m and a module's."""
    arguments = [word for word in player.command[1:] if word != "-P"]
    if player.folder is not None and arguments:
        if player.command[0] == sys.executable and arguments[0] == "-m":
            return arguments
        if arguments[-1].lower().endswith(".py"):
            return arguments[-1:]
    raise UsageError("--at needs the file or the folder of a Python bot.")


def _run_as_python_would(arguments: list[str]) -> None:
    if arguments[0] == "-m":
        sys.argv += arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        script = Path(arguments[0]).resolve()
        sys.argv.append(str(script))
        sys.path.insert(0, str(script.parent))
        runpy.run_path(str(script), run_name="__main__")


def _play_up_to(bot: Bot, transcript: Transcript, number: int) -> None:
    decisions = transcript.decisions[:number]
    answers = client.answers(bot, [transcript.start, *(each.message for each in decisions)])
    in_step = True
    for decision in decisions[:-1]:
        if not decision.is_repeated_by(next(answers)) and in_step:
            in_step = False
            print(f"Decision {decision.number} differs already. Going on as the match went.")
    last = decisions[-1]
    print(f"{last.state}\n\nDecision {number}. In the match: {last.recorded()}", flush=True)
    print(f"Now: {last.in_words(next(answers))}")


class _BreakpointBot(Bot):
    """Wraps a bot, and enters a debugger when it is asked for a given decision."""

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
