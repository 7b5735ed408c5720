"""The CPU time of beat's duties and of a league's pages, with few entrants and with many.

Usage: python -m benchmarks.large_fields
"""

import time
from collections.abc import Callable
from random import Random
from statistics import median

from django.conf import settings
from django.db import transaction
from django.test import Client

from benchmarks import filled_site
from botfray_arena.ladders.fitting import refit
from botfray_arena.ladders.matchmaking import queue_ladder_matches
from botfray_arena.leagues.actions import cancel_league
from botfray_arena.models import Match, Tie, User
from botfray_arena.workers import report_worker
from tests.rigs.arena import finish
from tests.rigs.leagues import make_league, queued, tick_leagues

ROUNDS = 9


def milliseconds(job: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(ROUNDS):
        before()
        began = time.process_time()
        job()
        times.append(1000 * (time.process_time() - began))
    return median(times)


def queueing(bots: int) -> float:
    @transaction.atomic
    def queue() -> None:
        report_worker("benchmark", 12 // settings.BOTFRAY_LADDER_BACKLOG, "")
        queue_ladder_matches(Random(1))
        assert Match.objects.filter(status="queued").count() == 12
        transaction.set_rollback(True)

    versions = filled_site.add_versions(bots - filled_site.LADDER.ratings.count(), 1)
    filled_site.add_matches(versions, 20 * len(versions), Random(1))
    refit(filled_site.LADDER)
    return milliseconds(queue)


def round_robin(size: int) -> tuple[float, float, float]:
    """Half of its ties are decided. It returns the times of a result, and of two pages."""
    organiser = User.objects.create(username=f"organiser{size}", is_staff=True)
    league = make_league(organiser, size)
    tick_leagues()
    ties = Tie.objects.filter(group__season__league=league, fixtures=None, round__lt=size // 2)
    decided = {"is_decided": True, "decided_by": "play", "scores": [1, 0], "ranks": [1, 2]}
    Tie.objects.filter(pk__in=ties).update(**decided)
    tick_leagues()

    def page(path: str) -> Callable[[], None]:
        def get() -> None:
            answer = Client(SERVER_NAME="localhost").get(league.get_absolute_url() + path)
            assert answer.status_code == 200

        return get

    result = milliseconds(tick_leagues, lambda: finish(queued()[0]))
    times = result, milliseconds(page("seasons/1/rounds/")), milliseconds(page(""))
    cancel_league(organiser, league)
    return times


def row(what: str, few: float, many: float) -> None:
    print(f"| {what} | {few:.0f} ms | {many:.0f} ms | {many / few:.1f} |", flush=True)


def main() -> None:
    print("| | Few | Many | Ratio |\n|---|---|---|---|")
    row("Queueing 12 ladder matches, with 100 bots and 5,000", queueing(100), queueing(5_000))
    names = ("Advancing a round robin of 30 and of 300", "Its Rounds page", "Its table")
    for each in zip(names, round_robin(30), round_robin(300), strict=True):
        row(*each)


if __name__ == "__main__":
    main()
