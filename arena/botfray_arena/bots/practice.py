"""Practice matches: a draft against a house bot, seen only by its owner and deleted after a day.

A worker needs a version to play, so each one gets a version of a bot that no list shows.
"""

import random
import time
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from botfray.errors import unknown
from botfray_arena import files
from botfray_arena.accounts.users import lock_undeleted
from botfray_arena.bots.drafts import account_of, as_upload, own_draft
from botfray_arena.bots.house import house_version
from botfray_arena.bots.submission import add_version, open_upload, version_fields
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.matches.queueing import cancel_matches, ladder_spec, queue_match
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Bot, Build, Match, User, Version
from botfray_arena.site_games import offered_game

# The quota counts the matches that are kept, so this is also its window.
KEPT_FOR = timedelta(days=1)
_SECONDS_A_TICK = 0.2


def start_practice(user: User, draft_id: int, revision: str, opponent: str) -> Match:
    """Queues a match of the draft's first variant, in which `opponent` takes every other side.

    It cancels the user's earlier practice match, for which nobody waits any more.
    """
    _require_quota(user)
    draft = own_draft(user, draft_id)
    game, owner = offered_game(draft.game), account_of(draft)
    if opponent not in (names := [each.name for each in game.house_bots]):
        raise unknown("house bot", opponent[:80], names)
    with as_upload(draft, revision) as upload:
        bundle = open_upload(owner, upload, upload.with_name("files"), game=game.id)
        fields = version_fields(bundle)
        bundle.write_zip(upload)
        digest, size = files.store_unshared_bundle(upload), upload.stat().st_size
    manifest = bundle.manifest
    variant = game.variant(manifest.variants[0])
    spec = ladder_spec(Match.Kind.PRACTICE, game.id, variant.id, owner.contest, requester=user)
    sides = [house_version(game.id, opponent)] * (variant.side_counts[0] - 1)
    # Matches are locked before users everywhere, so that nothing deadlocks.
    cancel_matches(Match.objects.filter(kind=Match.Kind.PRACTICE, requester=user))
    try:
        with transaction.atomic():
            lock_undeleted(user)
            _require_quota(user)
            bot, _ = Bot.all_objects.get_or_create(owner=user.account, name=Bot.DRAFT, game=game.id)
            version = add_version(bot, manifest, bundle=digest, size=size, **fields)
            sides.insert(random.randrange(len(sides) + 1), version)
            match = queue_match(spec, sides)
            user.drafts.filter(pk=draft_id).update(practice=match)
            wake_after_commit()
    except (NotAllowedError, QuotaError):
        files.delete_bundle(digest)
        raise
    return match


def _require_quota(user: User) -> None:
    most, since = settings.BOTFRAY_PRACTICE_A_DAY, timezone.now() - KEPT_FOR
    today = Match.objects.filter(requester=user, kind=Match.Kind.PRACTICE, created_at__gt=since)
    if not user.is_staff and today.count() >= most:
        raise QuotaError(
            f"You have tried drafts {most} times in the last 24 hours, which is the limit. "
            "You can still submit, and `botfray play` tests a bot on your own machine."
        )


def tried_version(match: Match) -> Version:
    """Returns the draft's version in a practice match."""
    return next(seat.version for seat in match.seats.all() if not seat.version.bot.is_house)


def delete_old_practice() -> None:
    """Deletes the practice matches of over a day ago, with their versions and all their files."""
    deadline = time.monotonic() + _SECONDS_A_TICK
    old = Match.objects.filter(kind=Match.Kind.PRACTICE, created_at__lt=timezone.now() - KEPT_FOR)
    for match in old.exclude(status=Match.Status.RUNNING).with_players().order_by("pk")[:20]:
        if match.status != Match.Status.FINISHED and cancel_matches(old.filter(pk=match.pk)):
            continue  # A worker may have claimed it just now, and has until the next tick to stop.
        version = tried_version(match)
        products = Build.objects.filter(version=version).values_list("product", flat=True)
        for digest in filter(None, [version.bundle, *products]):
            files.delete_bundle(digest)
        for kind in (files.REPLAY, files.JOURNALS):
            files.delete_match_file(match, kind)
        with transaction.atomic():
            match.delete()
            version.delete()
        if time.monotonic() > deadline:
            return
