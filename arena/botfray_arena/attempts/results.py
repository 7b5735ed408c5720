"""Records a result, and all that follows from it, exactly once."""

from django.db import transaction
from django.db.models import prefetch_related_objects
from django.utils import timezone

from botfray.referee.match import MatchResult
from botfray.results import share_of_points
from botfray.rules.setup import Setup
from botfray_arena.attempts.claims import held
from botfray_arena.bots.benching import count_ladder_match
from botfray_arena.bots.trials import judge_trial
from botfray_arena.files import JOURNALS, REPLAY, delete_match_file, store_match_files
from botfray_arena.ladders.ledger import append_result
from botfray_arena.matches.metrics import measure_result
from botfray_arena.models import Match, Seat
from botfray_arena.models.matches import players_prefetch

_RESULT_FIELDS = ["rank", "score", "points", "fault", "fault_detail", "decisions", "charged"]


def record_result(match: Match, setup: Setup, result: MatchResult) -> bool:
    """Stores the replay and logs, then records the result and its effects in one transaction.

    Returns False, and changes nothing, if this attempt no longer holds the match.
    """
    if not held(match).exists():
        return False
    # The files are stored first, because a finished match must never lack its replay.
    store_match_files(match, result)
    now = timezone.now()
    prefetch_related_objects([match], players_prefetch())
    with transaction.atomic():
        recorded = held(match).update(
            status=Match.Status.FINISHED,
            finished_at=now,
            lease_until=None,
            reason=result.outcome.reason,
            decisions=result.decisions,
            has_replay=True,
            has_logs=True,
        )
        if recorded:
            _fill_seats(match, setup, result)
            if match.kind != Match.Kind.HUMAN:
                measure_result(match, now, result.faults)
            _update_entries_and_ratings(match, setup)
            # An upsert writes them all in one query, and costs less to build than bulk_update.
            Seat.objects.bulk_create(
                match.seats.all(),
                update_conflicts=True,
                unique_fields=["id"],
                update_fields=[*_RESULT_FIELDS, "live_elo", "elo_change"],
            )
            if match.kind == Match.Kind.TRIAL:
                judge_trial(match)
    # An earlier call may have committed after all, just as its connection broke.
    own_result = Match.objects.filter(pk=match.pk, attempt=match.attempt, has_replay=True)
    if not recorded and not own_result.exists():
        for kind in (REPLAY, JOURNALS):
            delete_match_file(match, kind)
    return recorded > 0


def _fill_seats(match: Match, setup: Setup, result: MatchResult) -> None:
    outcome, seats = result.outcome, list(match.seats.all())
    for seat in seats:
        seat.rank, seat.score = outcome.ranks[seat.number], outcome.scores[seat.number]
        seat.points = share_of_points(outcome.ranks, setup.sides, seat.number)
        seat.decisions = result.seat_decisions[seat.number]
        seat.charged = result.charged[seat.number]
    for fault in result.faults:
        seats[fault.seat].fault, seats[fault.seat].fault_detail = fault.kind.value, fault.detail


def _update_entries_and_ratings(match: Match, setup: Setup) -> None:
    if match.kind == Match.Kind.LADDER:
        count_ladder_match(match)
    # Ratings come late, since the ladder's other results wait from here to the commit.
    if ladder := match.ladder:
        # During an upgrade, a worker can have other rules than the ladder's.
        if (ladder.rules_version, ladder.pack_digest) == (setup.rules_version, setup.pack_digest):
            append_result(ladder, match)
        else:
            Match.objects.filter(pk=match.pk).update(ladder=None)
