"""Deletes old logs and replays, if the operator asks for that. Results and ratings stay."""

import time
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from botfray_arena.files import JOURNALS, REPLAY, delete_match_file
from botfray_arena.models import Match

# Deleting stops after this, so that a backlog of years does not hold up the tick's other duties.
_SECONDS_A_TICK = 0.2


def delete_old_files() -> None:
    _delete(Match.objects.all(), JOURNALS, "has_logs", settings.BOTFRAY_KEEP_LOGS_DAYS)
    # A league's replays are its archive.
    outside_leagues = Match.objects.exclude(kind=Match.Kind.LEAGUE)
    _delete(outside_leagues, REPLAY, "has_replay", settings.BOTFRAY_KEEP_REPLAYS_DAYS)


def _delete(matches: QuerySet[Match], kind: str, flag: str, days: float) -> None:
    if days <= 0:
        return
    deadline = time.monotonic() + _SECONDS_A_TICK
    old = matches.filter(**{flag: True}, finished_at__lt=timezone.now() - timedelta(days))
    for match in old.order_by("finished_at").only("attempt")[:200]:
        delete_match_file(match, kind)
        Match.objects.filter(pk=match.pk).update(**{flag: False})
        if time.monotonic() > deadline:
            return
