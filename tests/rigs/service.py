"""A process that a test starts, may kill, and starts again."""

import os
import subprocess
from contextlib import suppress

import psutil

from tests.rigs.stack import is_alive
from tests.rigs.waiting import wait_for


class Service:
    def __init__(self, command, log, environment=None):
        self.command, self.log = [str(word) for word in command], log
        self.environment = os.environ | (environment or {})

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill(with_children=True)

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, cwd=self.log.parent, stdout=log, stderr=log
            )

    @property
    def is_running(self):
        return self.process.poll() is None

    @property
    def output(self):
        return self.log.read_text()

    def children(self, recursive=False):
        return psutil.Process(self.process.pid).children(recursive) if self.is_running else []

    def kill(self, with_children=False):
        children = self.children(recursive=True) if with_children else []
        self.process.kill()
        self.process.wait()
        kill_all(children)

    def wait_until(self, probe, what):
        wait_for(lambda: not self.is_running or probe(), what)
        assert self.is_running, self.output


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, processes)), "killed processes to end")
