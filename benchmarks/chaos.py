"""A league on three workers, while every part of the cluster is killed, frozen or cut off.

python -m benchmarks.chaos [--matches 1000] [--seed 1]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.rigs.audit import audit
from tests.rigs.chaos import SETTINGS, TIES, Chaos
from tests.rigs.cluster import Cluster
from tests.rigs.object_store import ObjectStore


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    best_of, began = arguments.matches // TIES, time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix="botfray-chaos-"))
    print(f"Each role's log is in {folder}.", flush=True)
    with ObjectStore() as store, Cluster(folder, store, 3, SETTINGS) as cluster:
        chaos = Chaos(cluster, arguments.seed)
        chaos.kill_redis_in_a_long_match(seconds=20)
        with chaos.league(best_of):
            while not chaos.is_over():
                chaos.strike_round(pause=6)
        books = audit(cluster, chaos.staff, TIES * best_of)
    print(f"{chaos.struck.total()} strikes in {time.monotonic() - began:.0f} s")
    for name, count in [*sorted(chaos.struck.items()), *books.items()]:
        print(f"{count:>8.0f}  {name}")
    del books["finished"], books["requeued"]
    sys.exit(any(books.values()))


if __name__ == "__main__":
    main()
