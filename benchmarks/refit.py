"""Fits a ladder that has a long history, and compares the sparse fit with the dense one.

Usage: python -m benchmarks.refit [agreement]
"""

import multiprocessing
import resource
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
from django.db import connections, transaction

from benchmarks import filled_site
from botfray.comparison import estimates
from botfray.comparison.fit import DenseHessian, fit_ratings
from botfray_arena.ladders.fitting import refit
from botfray_arena.ladders.ledger import append_result
from botfray_arena.matches.queueing import queue_match
from botfray_arena.models import Version
from tests.rigs.ladder_history import make_history

BOTS, VERSIONS, RESULTS = 1_000, 50_000, 1_000_000


def in_a_process(job) -> multiprocessing.Process:
    connections.close_all()
    process = multiprocessing.get_context("fork").Process(target=job)
    process.start()
    return process


def fill() -> None:
    history = make_history(BOTS, VERSIONS, RESULTS)
    versions = filled_site.add_uploads(history.bots)
    for part in np.array_split(history.results, 10):
        filled_site.add_results(
            [([versions[a], versions[b]], (one, two)) for (a, one), (b, two) in part.tolist()]
        )


def fit(*occasions: str) -> None:
    for occasion in occasions:
        began = time.process_time()
        refit(filled_site.LADDER)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"| {occasion} | {time.process_time() - began:.1f} s | {peak:.0f} MB |", flush=True)


def seconds_to_rate(pair: list[Version]) -> float:
    began = time.monotonic()
    with transaction.atomic():
        append_result(filled_site.LADDER, queue_match(filled_site.SPEC, pair))
    seconds = time.monotonic() - began
    time.sleep(0.05)
    return seconds


def cost() -> None:
    in_a_process(fill).join()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    print(f"The process holds {resident / 2**20:.0f} MB before it fits.\n")
    print("| Fit | CPU time | Peak memory |\n|---|---|---|")
    in_a_process(lambda: fit("With no rating stored")).join()
    pair = list(Version.objects.order_by("-pk")[:2])
    quiet, busy = [seconds_to_rate(pair) for _ in range(60)], []
    fitter = in_a_process(lambda: fit("The first after beat starts", "The next", "The next"))
    while fitter.is_alive():
        busy.append(seconds_to_rate(pair))
    assert fitter.exitcode == 0
    for name, times in (("with no fit running", quiet), ("during the fits", busy)):
        usual, worst = median(times) * 1000, max(times) * 1000
        print(f"Rating a result {name}: median {usual:.0f} ms, worst {worst:.0f} ms.")


def agreement() -> None:
    from botfray_arena.ratings.sparse import SparseHessian

    print("| Bots, of 5,000 versions | Worst difference in Elo | In the margin |\n|---|---|---|")
    usual = estimates.MOST_RIVALS, estimates.FEWEST_RIVALS
    for bots in (20, 200, 1_000, 3_000):
        history, figures = make_history(bots, 5_000, 200_000), []
        origins = {v: estimates.Origin(bot, bot) for v, bot in enumerate(history.bots)}
        for hessian_of, rivals in ((SparseHessian, usual), (DenseHessian, (bots, bots))):
            estimates.MOST_RIVALS, estimates.FEWEST_RIVALS = rivals
            found = fit_ratings(
                history.predecessors, history.results.tolist(), hessian_of=hessian_of
            )
            rated = estimates.estimate_ratings(found, origins, anchor=1).values()
            figures.append(np.array([(each.elo, each.margin) for each in rated]))
        elo, margin = np.abs(figures[0] - figures[1]).max(axis=0)
        print(f"| {bots:,} | {elo:.2f} | {margin:.2f} |", flush=True)


if __name__ == "__main__":
    agreement() if sys.argv[1:] == ["agreement"] else cost()
