"""Removes a deleted account's source and logs, and its name from its replays, bit by bit."""

import time
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from botfray.referee.journal import Journal
from botfray.replays.writer import rename_players
from botfray_arena import files
from botfray_arena.errors import MissingFileError, logging_failure
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Build, Match, Participant, Tie, User, Version

# A paused league or a failed match must not keep somebody's files for ever.
LONGEST_WAIT = timedelta(days=7)
_SECONDS_A_TICK = 0.2


def erase_deleted_accounts() -> None:
    deadline = time.monotonic() + _SECONDS_A_TICK
    for user in User.objects.filter(awaits_erasure=True).order_by("deleted_at"):
        with logging_failure(f"erase the files of {user}"):
            is_overdue = user.deleted_at and timezone.now() - user.deleted_at > LONGEST_WAIT
            if is_overdue or not _owes_matches(user):
                _erase(user, deadline)


def erased_accounts() -> int:
    """When this grows, workers clear their caches."""
    return User.objects.filter(awaits_erasure=False).exclude(deleted_at=None).count()


def _matches(user: User) -> QuerySet[Match]:
    return Match.objects.filter(seats__owner=user)


def _owes_matches(user: User) -> bool:
    over = [Match.Status.FINISHED, Match.Status.CANCELLED]
    return _matches(user).exclude(status__in=over).exists() or any(
        not tie.is_decided for tie, _ in _commitments(user)
    )


def _commitments(user: User) -> list[tuple[Tie, int]]:
    """The rated ties that bind one of the user's bots, each with that bot's participant."""
    return [
        (tie, participant.pk)
        for participant in Participant.objects.filter(bot__owner=user)
        for tie in Tie.objects.filter(group__season=participant.season_id).exclude(committed=[])
        if participant.pk in tie.committed
    ]


def _erase(user: User, deadline: float) -> None:
    """It makes some progress even if the deadline has passed."""
    versions = Version.objects.filter(bot__owner=user)
    if versions.filter(is_erased=False).exists():
        _bar_from_play(user)
    for version in versions.exclude(bundle=""):
        _erase_source(version)
        if time.monotonic() > deadline:
            return
    left = _matches(user).filter(pk__gt=user.erased_until_match).distinct().order_by("pk")
    for match in left.prefetch_related("seats__version__bot__owner")[:100]:
        _erase_match(user, match)
        User.objects.filter(pk=user.pk).update(erased_until_match=match.pk)
        user.erased_until_match = match.pk
        if time.monotonic() > deadline:
            return
    if not _matches(user).filter(pk__gt=user.erased_until_match).exists():
        User.objects.filter(pk=user.pk).update(awaits_erasure=False)


@transaction.atomic
def _bar_from_play(user: User) -> None:
    """If an organiser's correction opens one of its ties again, the bot is absent from it."""
    for tie, participant in _commitments(user):
        tie.group.season.league.lock()
        tie.refresh_from_db()
        tie.committed = [each for each in tie.committed if each != participant]
        tie.save(update_fields=["committed"])
    cancel_matches(_matches(user))
    Version.objects.filter(bot__owner=user).update(is_erased=True)


def _erase_source(version: Version) -> None:
    products = Build.objects.filter(version=version).values_list("product", flat=True)
    for digest in filter(None, [version.bundle, *products]):
        # Files are stored by their hash, so somebody else may have uploaded the same ones.
        others = Version.objects.filter(is_erased=False)
        if not (others.filter(bundle=digest) | others.filter(build__product=digest)).exists():
            files.delete_bundle(digest)
    Build.objects.filter(version=version).delete()
    Version.objects.filter(pk=version.pk).update(bundle="", entry_point="", mended=[], size=0)


def _erase_match(user: User, match: Match) -> None:
    """The other seats keep their logs."""
    own = {seat.number: str(seat.version) for seat in match.seats.all() if seat.owner_id == user.pk}
    if match.has_logs:
        with suppress(MissingFileError):
            journals = enumerate(files.read_journals(match))
            files.store_journals(match, [Journal() if n in own else each for n, each in journals])
    if match.has_replay:
        with suppress(MissingFileError):
            files.store_replay(match, rename_players(files.read_replay(match), own))
    if match.error:
        Match.objects.filter(pk=match.pk).update(error="")
