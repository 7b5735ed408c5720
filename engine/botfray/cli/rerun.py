"""What `botfray replay rerun` does and prints."""

import os
import re
import sys
from contextlib import ExitStack

from botfray import games
from botfray.cli.lineup import find_players
from botfray.errors import UsageError
from botfray.referee.journal import printable
from botfray.replays.reader import Replay
from botfray.rerun.debugging import debug, has_own_debugger
from botfray.rerun.rehearsal import Finding, rehearse
from botfray.rerun.script import script_of


def rerun(replay: Replay, bot: str, seat: int | None, at: int | None) -> None:
    if at is not None:
        _hash_as_the_referee_does()
    with ExitStack() as cleanup:
        (player,) = find_players([bot], games.get(replay.header.setup.game), cleanup)
        seats = _seats(replay, player.name, seat)
        if at is None:
            for each in seats:
                _print_finding(replay, each, rehearse(replay, each, player))
        elif len(seats) == 1:
            debug(script_of(replay, seats[0]), player, at)
        else:
            raise _which_seat(replay, f"{player.name} held several seats.")


def _hash_as_the_referee_does() -> None:
    """Sets of text have an order that only a fresh interpreter can fix. This one is replaced."""
    if "PYTHONHASHSEED" not in os.environ and not has_own_debugger() and not sys.gettrace():
        os.execve(sys.executable, sys.orig_argv, {**os.environ, "PYTHONHASHSEED": "0"})


def _seats(replay: Replay, name: str, given: int | None) -> list[int]:
    if given is not None:
        if not 0 <= given < replay.seats:
            raise _which_seat(replay, f"There is no seat {given}.")
        return [given]
    names = [re.sub(r"^.*/|@\d+$", "", each).lower() for each in replay.players]
    if name.lower() not in names:
        raise _which_seat(replay, f"No bot in that match is called {name}.")
    return [seat for seat, each in enumerate(names) if each == name.lower()]


def _which_seat(replay: Replay, problem: str) -> UsageError:
    seats = ", ".join(f"{seat} for {name}" for seat, name in enumerate(replay.players))
    return UsageError(printable(f"{problem} Add --seat: {seats}."))


def _print_finding(replay: Replay, seat: int, finding: Finding) -> None:
    who, decision = printable(f"Seat {seat} ({replay.players[seat]})"), finding.differing
    if decision is None:
        print(f"{who}: all {finding.decisions} decisions are the same.")
        return
    if finding.log:
        print(f"--- It printed:\n{finding.log}\n---", file=sys.stderr)
    verb = "is where it forfeited" if decision.fault else "differs"
    print(f"{decision.state}\n")
    print(
        f"{who}: decision {decision.number} of {finding.decisions} {verb}, "
        f"at step {decision.step} of the replay."
    )
    print(f"  In the match  {decision.recorded()}\n  Now           {finding.answer}")
    if finding.note:
        print(f"  Its note      {printable(finding.note)}")
    print(f"To stop there in a debugger, add: --seat {seat} --at {decision.number}")
