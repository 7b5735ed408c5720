"""What `botfray replay rerun` does and prints."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack

from botfray import games
from botfray.cli.players import find_players
from botfray.errors import UsageError
from botfray.referee.journal import printable
from botfray.replays.reader import Replay
from botfray.rerun.debugging import debug, has_own_debugger
from botfray.rerun.divergence import RerunResult, find_divergence
from botfray.rerun.transcript import transcript_of


def rerun(replay: Replay, bot: str, seat: int | None, at: int | None) -> None:
    """Reports where `bot` departs from a replay, or stops it in a debugger at its decision `at`."""
    if at is not None:
        _hash_as_the_referee_does()
    with ExitStack() as cleanup:
        (player,) = find_players([bot], games.get(replay.header.setup.game), cleanup)
        seats = _seats(replay, player.name.partition("?")[0], seat)
        if at is None:
            for each in seats:
                _print_result(replay, each, find_divergence(replay, each, player))
        elif len(seats) == 1:
            debug(transcript_of(replay, seats[0], player.params), player, at)
        else:
            raise _which_seat(replay, f"{player.name} held several seats.")


def _hash_as_the_referee_does() -> None:
    """Restarts this process with the referee's PYTHONHASHSEED, unless it is being debugged.

    The order of a set of strings depends on that seed, which only a fresh interpreter can take.
    """
    if "PYTHONHASHSEED" in os.environ or has_own_debugger() or sys.gettrace():
        return
    environment = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    if sys.platform == "win32":
        # Its exec gives the prompt back while the debugger still reads from the console. Ctrl-C
        # reaches the child too, and is the debugger's to handle.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([sys.executable, *sys.orig_argv[1:]], env=environment))
    os.execve(sys.executable, sys.orig_argv, environment)


def _seats(replay: Replay, name: str, given: int | None) -> list[int]:
    """Returns the seat that was asked for, or else every seat that a bot of this name held."""
    if given is not None:
        if not 0 <= given < replay.seats:
            raise _which_seat(replay, f"There is no seat {given}.")
        return [given]
    names = [re.sub(r"^.*/|@\d+$", "", each.partition("?")[0]).lower() for each in replay.players]
    name = re.sub(r"^.*/|@\d+$", "", name)
    if name.lower() not in names:
        raise _which_seat(replay, f"No bot in that match is called {name}.")
    return [seat for seat, each in enumerate(names) if each == name.lower()]


def _which_seat(replay: Replay, problem: str) -> UsageError:
    seats = ", ".join(f"{seat} for {name}" for seat, name in enumerate(replay.players))
    return UsageError(printable(f"{problem} Add --seat: {seats}."))


def _print_result(replay: Replay, seat: int, result: RerunResult) -> None:
    who, decision = printable(f"Seat {seat} ({replay.players[seat]})"), result.differing
    if decision is None:
        print(f"{who}: all {result.decisions} decisions are the same.")
        return
    if result.log:
        print(f"--- It printed:\n{result.log}\n---", file=sys.stderr)
    verb = "is where it forfeited" if decision.fault else "differs"
    print(f"{decision.state}\n")
    print(
        f"{who}: decision {decision.number} of {result.decisions} {verb}, "
        f"at step {decision.step} of the replay."
    )
    print(f"  In the match  {decision.recorded()}\n  Now           {result.answer}")
    if result.note:
        print(f"  Its note      {printable(result.note)}")
    print(f"To stop there in a debugger, add: --seat {seat} --at {decision.number}")
