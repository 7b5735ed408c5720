"""The state that all the processes of one worker share."""

import copy
import ctypes
import os
import socket
import time
from typing import Any

from billiard.sharedctypes import RawValue
from django.conf import settings

from botfray import games
from botfray.builds.hosts import Host, UnsandboxedHost
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError
from botfray.sandbox.bubblewrap import Sandbox
from botfray.sandbox.host import SandboxHost, installed_version
from botfray.sandbox.probe import NoSandboxError, find_sandbox


class WorkerContext:
    """A worker's name, its games, its sandbox, its runtimes, and whether it is stopping.

    Making one tries a real sandbox and every runtime. If uploads cannot run here, `upload_problem`
    says why.
    """

    def __init__(self) -> None:
        self.pid = os.getpid()
        self.name = f"{socket.gethostname()}-{self.pid}"
        self.games = games.IDS
        self.sandbox: Sandbox | None = None
        self.upload_problem = ""
        try:
            self.sandbox = find_sandbox(hidden=[settings.BOTFRAY_DATA])
        except NoSandboxError as error:
            if not settings.BOTFRAY_TRUST_UPLOADS:
                self.upload_problem = (
                    f"Uploaded bots cannot play yet: no sandbox starts on the server. {error} If "
                    "the operator trusts all who can upload, --trust-uploads runs them without one."
                )
        self.runtimes: dict[str, str] = {}
        self.missing_runtimes: dict[str, str] = {}
        for name, runtime in runtimes().items():
            try:
                self.runtimes[name] = installed_version(runtime, self.sandbox)
            except BotfrayError as error:
                self.missing_runtimes[name] = str(error)
        # The deadline is in shared memory, and has no lock, since a killed process could leave one
        # held.
        self._stop_by = RawValue(ctypes.c_double, 0.0)
        # Whether this process has had a SIGTERM during its attempt. If so, its bots may have had
        # one too.
        self.has_had_sigterm = False

    @property
    def host(self) -> Host:
        """The host that builds and runs uploads. Use it only if there is no `upload_problem`."""
        if self.sandbox is not None:
            return SandboxHost(self.sandbox)
        # Even a trusted upload needs none of the site's secrets.
        return UnsandboxedHost({"PATH": os.environ.get("PATH", os.defpath)})

    def note_sigterm(self) -> None:
        self.has_had_sigterm = True

    @property
    def abilities(self) -> dict[str, Any]:
        """What `claim_match` must know, to give this worker only what it can play."""
        return {
            "runs_uploads": not self.upload_problem,
            "missing_runtimes": self.missing_runtimes,
            "games": self.games,
        }

    def detached(self) -> "WorkerContext":
        """Returns a copy that can be pickled for any process, which must then stop by itself."""
        other = copy.copy(self)
        other._stop_by = ctypes.c_double(0.0)
        return other

    def begin_stopping(self, grace: float | None = None) -> None:
        grace = settings.BOTFRAY_STOP_GRACE_SECONDS if grace is None else grace
        self._stop_by.value = time.monotonic() + grace

    @property
    def is_stopping(self) -> bool:
        return self._stop_by.value > 0

    @property
    def is_past_grace(self) -> bool:
        """Whether the worker is stopping, and its time for finishing a match has run out."""
        return 0 < self._stop_by.value <= time.monotonic()


_context: WorkerContext | None = None


def worker_context() -> WorkerContext:
    """Returns this process's context, which the first call makes."""
    global _context
    _context = _context or WorkerContext()
    return _context


def set_worker_context(context: WorkerContext) -> None:
    """Gives a process of the pool the context of the worker that started it."""
    global _context
    _context = context
