"""Who builds a version, and what follows from the result."""

from django.db import transaction

from botfray_arena.matches.claims import held
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Build, Entry, Match, Version


def claim_build(version: Version, match: Match) -> Build | None:
    """The finished build, or one that this attempt must now run. None while another runs it."""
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
def record_build(version: Version, match: Match, *, log: str, problem: str, product: str) -> bool:
    """False, with nothing changed, if this attempt no longer holds its match."""
    if not held(match).exists():
        return False
    recorded = Build.objects.filter(
        version=version, status=Build.Status.RUNNING, match=match, attempt=match.attempt
    ).update(
        status=Build.Status.FAILED if problem else Build.Status.SUCCEEDED, log=log, product=product
    )
    if recorded and problem:
        cancel_matches(Match.objects.filter(seats__version=version))
        version.entries.update(status=Entry.Status.REJECTED, reason=problem)
    return recorded > 0
