"""Refits 1,000 versions with 1,000,000 results, while results go on being recorded.

Usage: python benchmarks/refit.py [RESULTS]
"""

import multiprocessing
import os
import sys
import time
from random import Random
from statistics import median

import filled_site
from django.db import connections, transaction

from botfray_arena.ladders.fitting import refit
from botfray_arena.ladders.ledger import append_result
from botfray_arena.matches.queueing import queue_match
from botfray_arena.models import Version


def seconds_to_rate(pair: list[Version]) -> float:
    began = time.monotonic()
    with transaction.atomic():
        append_result(filled_site.LADDER, queue_match(filled_site.SPEC, pair))
    seconds = time.monotonic() - began
    time.sleep(0.05)
    return seconds


def main() -> None:
    results = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    versions = filled_site.add_versions(bots=200, versions_a_bot=5)
    filled_site.add_matches(versions, results, Random(1))
    quiet = [seconds_to_rate(versions[:2]) for _ in range(60)]
    connections.close_all()
    fitter = multiprocessing.get_context("fork").Process(target=refit, args=[filled_site.LADDER])
    began, busy = time.monotonic(), []
    fitter.start()
    while fitter.is_alive():
        busy.append(seconds_to_rate(versions[:2]))
    assert fitter.exitcode == 0
    seconds, cpu = time.monotonic() - began, sum(os.times()[2:4])
    print(f"Refitting {results:,} results took {seconds:.1f} s, and {cpu:.1f} s of CPU time.")
    for name, times in (("with no fit running", quiet), ("during the fit", busy)):
        usual, worst = median(times) * 1000, max(times) * 1000
        print(f"Rating a result {name}: median {usual:.0f} ms, worst {worst:.0f} ms.")


if __name__ == "__main__":
    main()
