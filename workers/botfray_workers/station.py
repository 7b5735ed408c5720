"""What all the processes of one worker know: its name, its sandbox, and whether it is stopping."""

import ctypes
import os
import socket
import time

from billiard.sharedctypes import RawValue
from django.conf import settings

from botfray.bundles.hosts import Host, TrustingHost
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError
from botfray_workers.sandbox.bubblewrap import Sandbox
from botfray_workers.sandbox.host import SandboxHost
from botfray_workers.sandbox.probe import NoSandboxError, find_sandbox
from botfray_workers.sandbox.toolchains import installed_version


class Station:
    def __init__(self) -> None:
        self.pid = os.getpid()
        self.name = f"{socket.gethostname()}-{self.pid}"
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
        # Shared memory with no lock, which a killed process could leave held.
        self._leave_by = RawValue(ctypes.c_double, 0.0)
        # Of this process alone, since its attempt began. Its bots may have been sent one too.
        self.has_had_sigterm = False

    @property
    def host(self) -> Host:
        """For uploads, if there is no `upload_problem`."""
        if self.sandbox is not None:
            return SandboxHost(self.sandbox)
        # Even a trusted upload needs none of the site's secrets.
        return TrustingHost({"PATH": os.environ.get("PATH", os.defpath)})

    def note_sigterm(self) -> None:
        self.has_had_sigterm = True

    def begin_stopping(self) -> None:
        self._leave_by.value = time.monotonic() + settings.BOTFRAY_STOP_GRACE_SECONDS

    @property
    def is_stopping(self) -> bool:
        return self._leave_by.value > 0

    @property
    def must_leave(self) -> bool:
        """The grace for finishing a match is over."""
        return 0 < self._leave_by.value <= time.monotonic()


_station: Station | None = None


def this_station() -> Station:
    global _station
    _station = _station or Station()
    return _station


def share_station(station: Station) -> None:
    """Makes this process, of a pool, part of the worker whose station that is."""
    global _station
    _station = station
