"""The time of pages and list routes with 1,000,000 matches, beside their time with 10,000.

Usage: python benchmarks/pages.py [MATCHES]
"""

import sys
import time
from random import Random
from statistics import median

import filled_site
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

SMALL = 10_000
# Few enough that each has a full record in the small site too.
BOTS = 16
PATHS = [
    "/",
    "/ladders/",
    "/ladders/tactigonium/classic/",
    "/games/tactigonium/",
    "/leagues/",
    "/queue/",
    "/bots/",
    "/bots/owner1/bot/",
    "/matches/",
    "/matches/5000/",
    "/matches/?cursor=5000",
    "/matches/?game=tactigonium&variant=classic",
    "/matches/?variant=full-army",
    "/matches/?kind=trial",
    "/matches/?status=failed",
    "/matches/?owner=owner1",
    "/matches/?bot=owner1/bot@1",
    "/matches/?bot=owner1/bot&game=tactigonium&outcome=loss",
    "/matches/?bot=owner1/bot&game=tactigonium&record=yes&outcome=loss&opponent=owner2/bot",
    "/matches/?bot=owner1/bto",
    "/matches/?bot=owner1/bot&opponent=owner2/bot",
    "/matches/?league=1",
    "/matches/?fault=any",
    "/matches/?fault=memory",
    "/matches/?outcome=draw",
    "/matches/?outcome=win",
    "/matches/?until=2020-01-01",
    "/api/v1/matches",
    "/api/v1/matches?bot=owner1/bot&status=finished",
    "/api/v1/bots",
    "/api/v1/leagues",
    "/api/v1/ladders/tactigonium/classic",
]


def measure(client: Client, path: str) -> tuple[float, int]:
    """Milliseconds of CPU time, which include SQLite's, and queries."""
    times = []
    for _ in range(9):
        with CaptureQueriesContext(connection) as queries:
            began = time.process_time()
            assert client.get(path).status_code == 200, path
            times.append(1000 * (time.process_time() - began))
    return median(times), len(queries)


def main() -> None:
    large = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    versions, rng = filled_site.add_versions(BOTS, versions_a_bot=2), Random(1)
    client = Client(headers={"Host": "localhost"})
    client.force_login(versions[2].bot.owner.user)
    filled_site.add_matches(versions, SMALL, rng)
    before = [measure(client, path) for path in PATHS]
    for done in range(SMALL, large, 100_000):
        filled_site.add_matches(versions, min(100_000, large - done), rng)
    print(f"| Path | Queries | {SMALL:,} | {large:,} | Ratio |\n|---|---|---|---|---|")
    for path, (small_time, small_queries) in zip(PATHS, before, strict=True):
        large_time, queries = measure(client, path)
        assert queries == small_queries, path
        times = f"{small_time:.0f} ms | {large_time:.0f} ms | {large_time / small_time:.1f}"
        print(f"| `{path}` | {queries} | {times} |")


if __name__ == "__main__":
    main()
