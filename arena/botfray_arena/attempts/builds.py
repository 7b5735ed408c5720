"""Decides which attempt builds a version, and records the outcome of the build."""

from django.db import transaction

from botfray_arena.attempts.claims import hand_back, held
from botfray_arena.bots.availability import INDEX_IS_DOWN
from botfray_arena.bots.trials import reject_entry
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Build, Entry, Match, Version


def claim_build(version: Version, match: Match) -> Build | None:
    """Returns the version's build if it is finished, or if this attempt must now run it.

    Returns None while another attempt runs it. A build whose attempt has ended is taken over.
    """
    mine = {"match": match, "attempt": match.attempt}
    build, is_new = Build.objects.defer("log").get_or_create(version=version, defaults=mine)
    if is_new or build.status != Build.Status.RUNNING:
        return build
    theirs = {"match": build.match_id, "attempt": build.attempt}
    builder = Match.objects.filter(pk=build.match_id or 0, attempt=build.attempt)
    if builder.filter(status=Match.Status.RUNNING).exists() and build.match_id != match.pk:
        return None
    abandoned = Build.objects.filter(pk=build.pk, status=Build.Status.RUNNING, **theirs)
    return build if abandoned.update(**mine) else None


@transaction.atomic
def record_build(
    version: Version, match: Match, *, log: str, problem: str, product: str, lock: str = ""
) -> bool:
    """Stores a build's outcome. A `problem` rejects the version and cancels its matches.

    Returns False, and changes nothing, if this attempt no longer holds its match.
    """
    if not held(match).exists():
        return False
    recorded = Build.objects.filter(
        version=version, status=Build.Status.RUNNING, match=match, attempt=match.attempt
    ).update(
        status=Build.Status.FAILED if problem else Build.Status.SUCCEEDED,
        log=log,
        problem=problem,
        product=product,
        lock=lock,
    )
    if recorded and problem:
        cancel_matches(Match.objects.filter(seats__version=version))
        for entry in version.entries.exclude(status=Entry.Status.DELETED):
            reject_entry(entry, problem)
    return recorded > 0


@transaction.atomic
def wait_for_index(match: Match, pause_seconds: float) -> None:
    """Hands back a match whose libraries cannot be fetched just now, and records why it waits."""
    held(match).update(error=INDEX_IS_DOWN)
    hand_back(match, pause_seconds)
