"""Every role as a process with a disk of its own, on PostgreSQL, Redis and an object store."""

import threading
from contextlib import ExitStack, suppress

import httpx
import psutil
import psycopg

from tests.rigs.cable import Cable
from tests.rigs.commands import PROGRAMS, output_of
from tests.rigs.postgres import Postgres
from tests.rigs.service import Service
from tests.rigs.stack import Site
from tests.rigs.waiting import free_port, wait_for


class Cluster(Site):
    """As an orchestrator would, it starts again whatever role dies."""

    def __init__(self, folder, store, workers, settings):
        super().__init__(folder, settings)
        self._store, self._worker_count = store, workers

    def __enter__(self):
        with ExitStack() as cleanup:
            self.postgres = cleanup.enter_context(Postgres())
            self.store_cable = cleanup.enter_context(Cable(self._store.port))
            redis_port, web_port = free_port(), free_port()
            self.url = f"http://127.0.0.1:{web_port}"
            self.environment |= self._store.new_bucket(self.store_cable.port) | {
                "DATABASE_URL": self.postgres.new_database(),
                "REDIS_URL": f"redis://127.0.0.1:{redis_port}",
            }
            output_of(self.server_command("manage", "prepare"))
            redis = ["redis-server", "--bind", "127.0.0.1", "--port", redis_port, "--save", ""]
            self.redis = Service(redis, self.folder / "redis.log")
            self.web = self._role("web", "web", "--port", web_port)
            self.beat = self._role("beat", "beat")
            ports = ["--port", free_port(), "--relay-port", free_port()]
            self.gateway = self._role("gateway", "gateway", *ports)
            self.workers = [
                self._role(f"worker-{number}", "worker", "--slots", 1)
                for number in range(self._worker_count)
            ]
            self.roles = [self.redis, self.web, self.beat, self.gateway, *self.workers]
            for role in self.roles:
                cleanup.enter_context(role)
            self._closing = threading.Event()
            keeper = threading.Thread(target=self._restart_the_dead, daemon=True)
            keeper.start()
            cleanup.callback(keeper.join)
            cleanup.callback(self._closing.set)
            self.wait_for_site()
            wait_for(lambda: self.count("arena_worker") == self._worker_count, "the workers")
            wait_for(lambda: self.count("arena_gateway"), "the gateway")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def wait_for_site(self):
        def is_ready():
            with suppress(httpx.HTTPError):
                return httpx.get(f"{self.url}/readyz", verify=False).is_success

        wait_for(is_ready, "the site")

    def rows(self, query, *values):
        with psycopg.connect(self.environment["DATABASE_URL"]) as connection:
            return connection.execute(query, values or None).fetchall()

    def count(self, rows):
        return self.rows(f"SELECT count(*) FROM {rows}")[0][0]

    def sandboxes(self):
        found = psutil.process_iter(["name", "cmdline"])
        sandboxes = (each for each in found if each.info["name"] == "bwrap")
        return [
            each for each in sandboxes if str(self.folder) in " ".join(each.info["cmdline"] or ())
        ]

    def _role(self, name, *arguments):
        command = [PROGRAMS / "botfray-server", *arguments, "--data", self.folder / name]
        return Service(command, self.folder / f"{name}.log", self.environment)

    def _restart_the_dead(self):
        while not self._closing.wait(1):
            for role in self.roles:
                if not role.is_running:
                    role.start()
