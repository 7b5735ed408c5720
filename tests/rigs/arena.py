"""Takes matches through arena's own verbs, with results that the test dictates."""

import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.db import connection

from botfray.referee.driver import MatchDriver
from botfray.referee.faults import Fault, FaultKind
from botfray.referee.journal import Journal
from botfray.referee.match import MatchResult
from botfray.replays.writer import ReplayWriter
from botfray.rules.outcome import Outcome
from botfray_arena.attempts.claims import claim_match
from botfray_arena.attempts.results import record_result
from botfray_arena.bots.submission import submit_version
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.matches.queueing import MatchSpec, queue_match
from botfray_arena.models import Match
from tests.rigs.bots import bot_source, write_bot


def upload(owner, name="mybot", game="tactigonium", variants=(), source=None):
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_bot(Path(scratch, "bot"), source or bot_source())
        (folder / "bot.toml").write_text(f"variants = {list(variants)}")
        return submit_version(owner, folder, name=name, game=game)


def enter(owner, name="mybot", game="tactigonium", variants=()):
    """Uploads a version, takes it through its trials, and returns it."""
    version = upload(owner, name, game, variants)
    for entry in version.entries.all():
        finish(entry.trial)
    return version


def queue_rated(*sides, variant=None):
    ladder = current_ladder(sides[0].bot.game, variant)
    return queue_match(
        MatchSpec(Match.Kind.LADDER, ladder.game, ladder.variant, ladder=ladder), sides
    )


def claim(match):
    """Claims this very match, by keeping the others out of the queue meanwhile."""
    others = Match.objects.filter(status="queued").exclude(pk=match.pk)
    waiting = list(others.values_list("pk", flat=True))
    others.update(status="failed")
    claimed = claim_match("test")
    Match.objects.filter(pk__in=waiting).update(status="queued")
    return claimed


def result_for(match, ranks=None, faulty=(), log=""):
    """Returns a result with these `ranks`, by side, and with a crash in each seat of `faulty`.

    By default the sides finish in order.
    """
    setup = match.setup()
    ranks = ranks or range(1, setup.side_count + 1)
    outcome = Outcome(tuple(ranks[side] for side in setup.sides), (0,) * setup.seats, "dictated")
    faults = [Fault(seat, FaultKind.CRASH, "The bot fell over.") for seat in faulty]
    names = [str(seat.version) for seat in match.seats.all()]
    replay = ReplayWriter(setup, names, match.time_control().message())
    replay.add(MatchDriver(setup, int(match.seed)).step)
    return MatchResult(
        outcome=outcome,
        faults=faults,
        decisions=0,
        seconds=0,
        board="",
        replay=replay.finish(outcome, [fault.message() for fault in faults], int(match.seed)),
        journals=[Journal([(0, f"{log} of seat {seat}")]) for seat in range(setup.seats)],
        seat_decisions=[0] * setup.seats,
        charged=[0.0] * setup.seats,
    )


def record(claimed, **result):
    return record_result(claimed, claimed.setup(), result_for(claimed, **result))


def finish(match, ranks=None, **result):
    assert record(claim(match), ranks=ranks, **result)
    return Match.objects.get(pk=match.pk)


def at_once(jobs):
    """Runs each job in a thread with its own connection. Needs django_db(transaction=True)."""
    line = threading.Barrier(len(jobs))

    def run(job):
        try:
            line.wait()
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))
