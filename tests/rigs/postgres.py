"""A private PostgreSQL server on loopback."""

import glob
import os
import shutil
import signal
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psutil
import psycopg

from tests.rigs.ordinary_user import NOBODY
from tests.rigs.service import kill_all
from tests.rigs.waiting import free_port, wait_for


class Postgres:
    def __init__(self, durable=False, tls=(), connections=300):
        """`tls` is a certificate and its key."""
        self._options = ([] if durable else ["-F"]) + (["-l"] if tls else [])
        self._options += ["-N", str(connections)]
        self._tls = tls

    def __enter__(self):
        search = os.pathsep.join([*glob.glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]])  # noqa: PTH207
        initdb = shutil.which("initdb", path=search)
        assert initdb, "Install PostgreSQL, as scripts/test does."
        self._programs = Path(initdb).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="botfray-postgres-", dir="/tmp"))
        self._as_user = []
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            os.chown(self.folder, NOBODY, NOBODY)
            self._as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        self.port, self._names = free_port(), count()
        setup = ["-D", self.folder, "-U", "botfray", "-A", "trust", "-E", "UTF8", "--no-sync"]
        command = [*self._as_user, self._programs / "initdb", *setup, "--locale=C.UTF-8"]
        subprocess.run(command, check=True, cwd="/", stdout=subprocess.DEVNULL)
        for source, name in zip(self._tls, ("server.crt", "server.key"), strict=False):
            shutil.chown(shutil.copy(source, self.folder / name), self.folder.stat().st_uid)
        self.start()
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)

    def start(self):
        options = [
            "-D",
            self.folder,
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            *self._options,
        ]
        command = [*self._as_user, self._programs / "postgres", *options]
        self.process = subprocess.Popen(command, cwd="/", stderr=subprocess.DEVNULL)
        wait_for(self._answers, "PostgreSQL")

    def kill(self):
        server = psutil.Process(self.process.pid)
        server.suspend()  # so that it starts no process that would escape
        kill_all([*server.children(), server])
        self.process.wait()

    def url(self, name):
        return f"postgres://botfray@127.0.0.1:{self.port}/{name}"

    def new_database(self, template="template1"):
        name = f"site_{next(self._names)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template.rpartition('/')[2]}")
        return self.url(name)

    def _answers(self):
        assert self.process.poll() is None, "PostgreSQL stopped as it started."
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
