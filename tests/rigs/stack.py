"""A whole Botfray, started with `botfray-server up`."""

import os
import re
import signal
import subprocess

import httpx
import psutil

from tests.rigs.commands import PROGRAMS, output_of, run
from tests.rigs.waiting import wait_for

# Ladder matches would take the machine from a test that has no use for them.
NO_LADDERS = {"BOTFRAY_LADDER_BACKLOG": "0"}
# And a test that has a use for them needs only a few.
ONE_SLOT = ("--slots", "1")


class Site:
    """What users and operators do with a site, once it has a `url`."""

    def __init__(self, folder, environment=None, programs=PROGRAMS):
        self.folder = folder
        self.data = folder / "data"
        self.environment = dict(environment or {})
        self.programs = programs

    def server_command(self, *arguments, prefix=()):
        options = {"environment": self.environment, "programs": self.programs, "prefix": prefix}
        return run("botfray-server", *arguments, "--data", self.data, **options)

    def token(self, name, *flags):
        return output_of(self.server_command("user", name, *flags)).strip()

    def botfray(self, token, *arguments):
        login = {"BOTFRAY_SERVER": self.url, "BOTFRAY_TOKEN": token}
        return run("botfray", *arguments, environment=login, programs=self.programs)

    def request(self, method, route, token=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        url = f"{self.url}/api/v1/{route}"
        return httpx.request(method, url, headers=headers, timeout=60, verify=False, **options)

    def get(self, route, token=None, **parameters):
        return self.request("GET", route, token, params=parameters).raise_for_status().json()

    def retire_uploads(self):
        """Stops the ladders of a shared site, whose matches would slow its later tests down."""
        retire = "Entry.objects.filter(bot__is_house=False).update(status='retired')"
        output_of(self.server_command("manage", "shell", "--command", retire))

    def ladder_row(self, bot, game="tactigonium", variant="classic"):
        rows = self.get(f"ladders/{game}/{variant}")["items"]
        return next((row for row in rows if row["bot"] == bot), None)


class Stack(Site):
    def __init__(self, folder, arguments=(), environment=None, programs=PROGRAMS, prefix=()):
        super().__init__(folder, environment, programs)
        self.arguments, self.prefix = list(arguments), list(prefix)

    def __enter__(self):
        self._log = self.folder / "up.log"
        command = [self.programs / "botfray-server", "up", "--data", self.data, "--port", "0"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.prefix, *command, "--slots", "2", *self.arguments],
                env={**os.environ, "BOTFRAY_LADDER_BACKLOG": "1", **self.environment},
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        try:
            wait_for(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, "the site")
            assert self.process.poll() is None, self.output
        except BaseException:
            self.process.terminate()
            raise
        self.url = re.search(r"running at (\S+)", self.output)[1]
        return self

    def __exit__(self, failure, *_):
        """Presses Ctrl-C, and checks that all of it stops cleanly."""
        if self.process.poll() is not None:
            return
        family = self.processes()
        self.process.send_signal(signal.SIGINT)
        status = self.process.wait(90)
        print(self.output)
        if failure is None:
            assert status == 0
            wait_for(lambda: not any(map(is_alive, family)), "every process to end", 10)

    @property
    def output(self):
        return self._log.read_text()

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def role(self, name):
        """The process of "web", "worker", "beat" or "redis-server"."""
        children = psutil.Process(self.process.pid).children()
        return next((each for each in children if name in " ".join(each.cmdline()).split()), None)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
