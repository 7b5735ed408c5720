"""Plays a rated league on a cluster, while its parts are killed, frozen and cut off."""

import time
from collections import Counter
from contextlib import contextmanager, suppress
from random import Random

import psutil

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.remote import connected
from tests.rigs.waiting import wait_for

LEASE_SECONDS = 5
SETTINGS = {
    "BOTFRAY_LEASE_SECONDS": str(LEASE_SECONDS),
    "BOTFRAY_RETRY_SECONDS": "0.05",
    "BOTFRAY_TICK_SECONDS": "0.5",
}
TIES = 10  # between five entrants
_DOOMED_MATCH = """
from botfray_arena.bots.house import house_version
from botfray_arena.matches.queueing import MatchSpec, queue_match
spec = MatchSpec("challenge", "tactigonium", "classic", {"an_option_that_the_rules_refuse": 1})
queue_match(spec, [house_version("tactigonium", "random")] * 2)
"""


class Chaos:
    def __init__(self, cluster, seed):
        self.cluster, self.rng = cluster, Random(seed)
        self.struck = Counter()
        self.staff = cluster.alice = cluster.token("alice", "--staff")
        self.strikes = [
            *(self.kill_worker, self.kill_pool_child, self.freeze_worker, self.kill_beat),
            *(self.kill_site, self.kill_gateway, self.kill_redis, self.kill_postgres),
            self.cut_storage_off,
        ]

    @contextmanager
    def league(self, best_of):
        """Two uploads, two house bots and a remote bot. At its end, the queue has run dry."""
        cluster = self.cluster
        output_of(cluster.server_command("manage", "shell", "-c", _DOOMED_MATCH))
        bob, carol = cluster.token("bob"), cluster.token("carol")
        remote = write_bot(cluster.folder / "distant", bot_source())
        with connected(cluster, remote, token=carol):
            self._submit(self.staff, "first", bot_source())
            self._submit(bob, "second", bot_source())
            bots = ["alice/first", "bob/second", "carol/distant"]
            wait_for(lambda: all(map(cluster.ladder_row, bots)), "the trials")
            entrants = [*bots, "house/greedy", "house/random"]
            league = {"name": "Chaos", "game": "tactigonium", "format": "round_robin"}
            league |= {
                "entrants": entrants,
                "best_of": best_of,
                "rated": True,
                "allow_remote": True,
            }
            cluster.request("POST", "leagues", self.staff, json=league).raise_for_status()
            yield
            wait_for(self.is_over, "the league to end", 500)
            cluster.wait_for_site()
            self._retire_everyone()
            open_matches = "arena_match WHERE status IN ('queued', 'running')"
            wait_for(lambda: not cluster.count(open_matches), "the queue to run dry")

    def is_over(self):
        finished = self.cluster.count("arena_season WHERE status = 'finished'")
        return finished == self.cluster.count("arena_league")

    def strike_round(self, pause):
        """Each kind of strike once, in a random order."""
        for strike in self.rng.sample(self.strikes, len(self.strikes)):
            time.sleep(self.rng.uniform(0, 2 * pause))
            strike()
            self.struck[strike.__name__] += 1

    def kill_redis_in_a_long_match(self, seconds):
        """The match must go on as if nothing had happened."""
        cluster = self.cluster
        self._submit(
            self.staff, "slow", bot_source(f"time.sleep({seconds} * (self.decisions == 1))")
        )
        trial = "SELECT status, attempt FROM arena_match WHERE kind = 'trial' ORDER BY id DESC"
        wait_for(lambda: cluster.rows(trial)[0][0] != "queued", "the long match")
        cluster.redis.kill()
        wait_for(lambda: cluster.rows(trial)[0][0] == "finished", "the long match to end")
        assert cluster.rows(trial)[0][1] == 1
        self._retire_everyone()
        self.struck["kill_redis_in_a_long_match"] += 1

    def kill_worker(self):
        self._busy_worker()[0].kill()

    def kill_pool_child(self):
        with suppress(psutil.NoSuchProcess):
            self._busy_worker()[1].kill()

    def freeze_worker(self):
        """Its bots run on. It wakes to find that its match is another's."""
        worker, child = self._busy_worker()
        frozen = [psutil.Process(worker.process.pid), child]
        for process in frozen:
            process.suspend()
        time.sleep(LEASE_SECONDS + 2)
        for process in frozen:
            with suppress(psutil.NoSuchProcess):
                process.resume()

    def kill_beat(self):
        self.cluster.beat.kill()

    def kill_site(self):
        self.cluster.web.kill()

    def kill_gateway(self):
        self.cluster.gateway.kill()

    def kill_redis(self):
        self.cluster.redis.kill()

    def kill_postgres(self):
        self.cluster.postgres.kill()
        time.sleep(self.rng.uniform(0, LEASE_SECONDS))
        self.cluster.postgres.start()

    def cut_storage_off(self):
        cable = self.cluster.store_cable
        cable.is_unplugged = True
        cable.cut()
        time.sleep(self.rng.uniform(2, LEASE_SECONDS))
        cable.is_unplugged = False

    def _busy_worker(self):
        """With its pool's process. One that is in a match, unless the league is over."""

        def find():
            for worker in self.rng.sample(self.cluster.workers, len(self.cluster.workers)):
                with suppress(psutil.NoSuchProcess):
                    for child in worker.children():
                        is_pool = child.name() != "bwrap"
                        if is_pool and (child.children() or self.is_over()):
                            return worker, child
            return None

        return wait_for(find, "a busy worker")

    def _submit(self, token, name, source):
        folder = write_bot(self.cluster.folder / name, source)
        output_of(self.cluster.botfray(token, "submit", folder, "--game", "tactigonium"))

    def _retire_everyone(self):
        """So that the ladder asks for no more matches. A contest's entries are frozen."""
        query = """
            SELECT version_id FROM arena_entry JOIN arena_version v ON v.id = version_id
            JOIN arena_bot b ON b.id = v.bot_id JOIN arena_account a ON a.id = b.owner_id
            WHERE runtime <> 'house' AND arena_entry.status = 'active' AND a.contest_id IS NULL
        """
        for (version,) in self.cluster.rows(query):
            route = f"versions/{version}/entries/classic"
            self.cluster.request(
                "PUT", route, self.staff, json={"active": False}
            ).raise_for_status()
