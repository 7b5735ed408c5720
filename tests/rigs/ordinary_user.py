"""Runs a command as an ordinary user, for tests that run as root."""

import stat
import sys
from pathlib import Path

from tests.rigs.commands import CHECKOUT

NOBODY = 65534


def as_ordinary_user():
    """A command prefix. Python and the checkout stay reachable even under a private home."""
    view, opened = ["bwrap", "--dev-bind", "/", "/"], set()
    for needed in (Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), CHECKOUT):
        closed = [each for each in needed.parents if not each.stat().st_mode & stat.S_IXOTH]
        if closed:
            if closed[-1] not in opened:
                view += ["--tmpfs", str(closed[-1])]
                opened.add(closed[-1])
            for parent in reversed(needed.parents[:-1]):
                view += ["--dir", str(parent)]
            view += ["--ro-bind", str(needed), str(needed)]
    return [*view, "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
