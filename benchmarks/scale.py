"""200 simulated workers that claim, renew and record on PostgreSQL, with 100,000 matches queued.

They call arena's own verbs, each on its own connection, and play no game. PostgreSQL syncs its
commits to disk. The matches are rated, and all on one ladder, which is the worst case.

Usage: python -m benchmarks.scale
"""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random
from statistics import median

import psutil

from tests.rigs.postgres import Postgres

WORKERS, SMALL, LARGE, SECONDS = 200, 1_000, 100_000, 40


def cpu_seconds(server: Postgres) -> float:
    root, total = psutil.Process(server.process.pid), 0.0
    for process in (root, *root.children()):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def claim_times(urls: dict[int, str]) -> dict[int, float]:
    """The median milliseconds of a claim, by backlog. The two databases take turns."""
    from django.db import connection

    from botfray_arena.attempts.claims import claim_match, hand_back

    times: dict[int, list[float]] = {backlog: [] for backlog in urls}
    for _ in range(10):
        for backlog, url in urls.items():
            connection.close()
            connection.settings_dict["NAME"] = url.rpartition("/")[2]
            for _ in range(30):
                began = time.perf_counter()
                match = claim_match("benchmark")
                times[backlog].append(1000 * (time.perf_counter() - began))
                assert match is not None
                hand_back(match)
    return {backlog: median(each) for backlog, each in times.items()}


def crowd(server: Postgres) -> None:
    from django.db import connection

    from botfray_arena.attempts.claims import claim_match, renew_lease
    from botfray_arena.attempts.results import record_result
    from botfray_arena.models import LedgerEntry, Match
    from tests.rigs.arena import result_for

    model = Match.objects.with_players().first()
    assert model is not None
    setup, result = model.setup(), result_for(model)
    queries, marks = [], []
    line = threading.Barrier(
        WORKERS, lambda: marks.append((cpu_seconds(server), time.process_time(), time.monotonic()))
    )

    def counted(execute, *arguments):
        queries.append(1)
        return execute(*arguments)

    def work(number: int) -> int:
        connection.ensure_connection()
        line.wait()
        recorded = 0
        with connection.execute_wrapper(counted):
            while time.monotonic() < marks[0][2] + SECONDS:
                match = claim_match(f"simulated-{number}")
                assert match is not None
                assert renew_lease(match)
                recorded += record_result(match, setup, result)
        line.wait()
        connection.close()
        return recorded

    with ThreadPoolExecutor(WORKERS) as pool:
        recorded = sum(pool.map(work, range(WORKERS)))
    server_cpu, own_cpu, seconds = (end - start for start, end in zip(*marks, strict=True))
    assert (
        recorded
        == LedgerEntry.objects.count()
        == Match.objects.filter(attempt__gt=0, status="finished").count()
    )
    print(f"{WORKERS} workers: {recorded / seconds:.0f} results a second, none lost or doubled")
    print(f"A match: {len(queries) / recorded:.1f} queries, ", end="")
    print(f"{1000 * server_cpu / recorded:.1f} ms of PostgreSQL's CPU time, ", end="")
    print(f"{1000 * own_cpu / recorded:.1f} ms of the worker's")


def ladder_lock_time() -> float:
    """The median milliseconds for which one result keeps its ladder to itself."""
    from django.db import connection

    from botfray_arena.attempts.claims import claim_match
    from botfray_arena.attempts.results import record_result
    from tests.rigs.arena import result_for

    locked_at, times = [], []

    def watched(execute, sql, *arguments):
        if sql.startswith('UPDATE "arena_ladder"'):
            locked_at.append(time.perf_counter())
        return execute(sql, *arguments)

    with connection.execute_wrapper(watched):
        for _ in range(100):
            match = claim_match("benchmark")
            assert match is not None
            record_result(match, match.setup(), result_for(match))
            times.append(1000 * (time.perf_counter() - locked_at[-1]))
    return median(times)


def main() -> None:
    with Postgres(durable=True) as server:
        os.environ["DATABASE_URL"] = small = server.new_database()
        from django.db import connection

        from benchmarks import filled_site

        versions, rng = filled_site.add_versions(200, versions_a_bot=1), Random(1)
        filled_site.add_queued_matches(versions, SMALL, rng)
        connection.close()
        large = server.new_database(template=small)
        connection.settings_dict["NAME"] = large.rpartition("/")[2]
        filled_site.add_queued_matches(versions, LARGE - SMALL, rng)
        times = claim_times({SMALL: small, LARGE: large})
        print(f"A claim: {times[SMALL]:.1f} ms with {SMALL:,} queued, ", end="")
        print(f"{times[LARGE]:.1f} ms with {LARGE:,} ({times[LARGE] / times[SMALL]:.2f} times)")
        crowd(server)
        print(f"A result holds its ladder's lock for {ladder_lock_time():.1f} ms")


if __name__ == "__main__":
    main()
