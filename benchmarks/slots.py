"""2,000 simulated slots in four processes, through PgBouncer to a PostgreSQL of 100 connections.

Each claims a rated match, holds it for two minutes with a worker's own threads for renewing and
broadcasting, and records it. One match in 50 has a spectator. Leases are recovered as beat does it.

Usage: python -m benchmarks.slots [SLOTS]
"""

import multiprocessing
import os
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.scale import cpu_seconds
from tests.rigs.pgbouncer import pgbouncer
from tests.rigs.postgres import Postgres

PROCESSES, MATCH_SECONDS, MATCHES_A_SLOT, WATCHED = 4, 120, 2, 50


def slots_of_one_process(numbers: range) -> list[tuple[int, bool, float]]:
    """Returns each attempt's match, whether it was recorded, and how long that took."""
    from botfray.referee.driver import MatchDriver
    from botfray_arena.attempts.claims import claim_match
    from botfray_arena.attempts.results import record_result
    from botfray_arena.models import Match
    from botfray_workers import attempts
    from tests.rigs.arena import result_for

    model = Match.objects.with_players().earliest("pk")
    setup, result = model.setup(), result_for(model)
    driver, rng, steps = MatchDriver(setup, 0), Random(0), []
    while due := driver.state.to_act():
        steps.append(driver.advance({s: rng.choice(driver.state.legal_actions(s)) for s in due}))
    attempts.is_watched = lambda match: match.pk % WATCHED == 0  # type: ignore[attr-defined]

    def attempt(number: int) -> tuple[int, bool, float]:
        match = claim_match(f"simulated-{number}")
        assert match is not None
        with attempts.renewing_lease(match), attempts.broadcasting(match) as feed:
            if match.pk % WATCHED:
                time.sleep(MATCH_SECONDS)
            else:
                for step in islice(cycle(steps), MATCH_SECONDS):
                    feed.add(step)
                    time.sleep(1)
            began = time.monotonic()
            is_recorded = record_result(match, setup, result)
            return match.pk, is_recorded, time.monotonic() - began

    def slot(number: int) -> list[tuple[int, bool, float]]:
        time.sleep(Random(number).uniform(0, MATCH_SECONDS))
        return [attempt(number) for _ in range(MATCHES_A_SLOT)]

    with ThreadPoolExecutor(len(numbers)) as threads:
        return [each for played in threads.map(slot, numbers) for each in played]


def run(server: Postgres, slots: int) -> None:
    from django.db import connection

    from benchmarks import filled_site
    from botfray_arena.attempts.claims import requeue_expired_leases
    from botfray_arena.models import LedgerEntry, LiveChunk, Match

    versions = filled_site.add_versions(200, versions_a_bot=1)
    filled_site.add_queued_matches(versions, slots * MATCHES_A_SLOT, Random(1))
    connection.close()
    most = Counter[str]()
    began, server_began = time.monotonic(), cpu_seconds(server)
    with ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("fork")) as pool:
        submit = partial(pool.submit, slots_of_one_process)
        jobs = [submit(range(first, slots, PROCESSES)) for first in range(PROCESSES)]
        while not all(job.done() for job in jobs):
            time.sleep(2)
            requeue_expired_leases()
            with connection.cursor() as cursor:
                cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE datname IS NOT NULL")
                connections = cursor.fetchone()[0]
            running = Match.objects.filter(status=Match.Status.RUNNING).count()
            most |= Counter(running=running, connections=connections)
    played = [each for job in jobs for each in job.result()]
    recorded = [match for match, is_recorded, _ in played if is_recorded]
    finished = Match.objects.filter(status=Match.Status.FINISHED).values_list("pk", flat=True)
    rated = LedgerEntry.objects.values_list("match", flat=True)
    assert sorted(recorded) == sorted(finished) == sorted(rated)
    waits = [1000 * seconds for *_, seconds in played]
    used = cpu_seconds(server) - server_began
    print(
        f"{most['running']:,} matches at once, on {most['connections']} connections to PostgreSQL"
    )
    print(f"In {time.monotonic() - began:.0f} s, {len(recorded):,} results, each rated once")
    print(f"Leases lost: {len(played) - len(recorded)}. Live chunks: {LiveChunk.objects.count():,}")
    print(f"Recording a result: median {median(waits):.0f} ms, worst {max(waits):.0f} ms")
    print(f"PostgreSQL's CPU time: {1000 * used / len(played):.0f} ms a match")


def main(slots: int) -> None:
    with (
        Postgres(durable=True, connections=100) as server,
        tempfile.TemporaryDirectory() as folder,
        pgbouncer(server, server.new_database(), Path(folder)) as os.environ["DATABASE_URL"],
    ):
        run(server, slots)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000)
