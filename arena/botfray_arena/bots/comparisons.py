"""Plays a new version against an old one, unrated, until it is clear which is stronger."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from botfray import games
from botfray.comparison.pairs import lineups, outcome_of
from botfray.comparison.sprt import Sprt
from botfray.errors import BotfrayError
from botfray.rules.chance import fresh_seed
from botfray_arena.bots.challenges import contest_of, quota_holders, require_opponents
from botfray_arena.bots.entries import require_own_bot
from botfray_arena.bots.house import house_version
from botfray_arena.errors import NotAllowedError, QuotaError, logging_failure
from botfray_arena.matches.queueing import cancel_matches, ladder_spec, queue_match
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Account, Comparison, Entry, Match, User, Version
from botfray_arena.site_games import has_rules
from botfray_arena.workers import worker_slots

# This many more pairs are queued than there are slots, so that a slow match leaves none idle.
_SPARE_PAIRS = 2
_DEAD = (Match.Status.FAILED, Match.Status.CANCELLED)


def comparable_versions(user: User, entry: Entry) -> QuerySet[Version]:
    """Returns the versions to offer for a comparison with this entry: its owner's and the house's.

    Raises NotAllowedError if the user may not compare the entry.
    """
    require_own_bot(user, entry.bot)
    usable = Entry.objects.filter(
        Q(bot__owner=entry.bot.owner, status__in=Entry.ACCEPTED)
        | Q(bot__is_house=True, status=Entry.Status.ACTIVE),
        bot__game=entry.bot.game,
        variant=entry.variant,
    ).exclude(pk=entry.pk)
    versions = Version.objects.filter(entries__in=usable).select_related("bot__owner")
    return versions.order_by("bot__is_house", "bot__name", "-number")


@transaction.atomic
def start_comparison(
    user: User,
    new: Version,
    old: Version,
    variant: str = "",
    *,
    elo0: float = Sprt.elo0,
    elo1: float = Sprt.elo1,
    max_pairs: int | None = None,
) -> Comparison:
    """Starts a sequential test of `new` against `old`, and queues its first pairs of matches."""
    rules = require_opponents(user, new, old, variant)
    if new == old:
        raise BotfrayError(f"Pick another version to compare {new} with.")
    for version in (new, old):
        # The two matches of a pair share a seed, which a remote bot could remember.
        if not (version.is_upload or version.bot.is_house):
            raise BotfrayError(f"{version} does not run on this site. Use `botfray compare`.")
    most = settings.BOTFRAY_COMPARISON_PAIRS
    test = Sprt(elo0, elo1, most if max_pairs is None else max_pairs)
    if test.max_pairs > most and not user.is_staff:
        raise BotfrayError(f"A comparison on this site plays at most {most:,} pairs.")
    user.lock()
    _require_quota(user, new.bot.owner)
    comparison = Comparison.objects.create(
        requester=user,
        new=new,
        old=old,
        variant=rules.id,
        elo0=elo0,
        elo1=elo1,
        max_pairs=test.max_pairs,
    )
    _queue_pairs(comparison)
    wake_after_commit()
    return comparison


@transaction.atomic
def cancel_comparison(user: User, comparison_id: int) -> None:
    comparison = Comparison.objects.select_for_update().get(pk=comparison_id)
    if not comparison.may_be_stopped_by(user):
        raise NotAllowedError("Only whoever started it, or the new version's owner, can stop it.")
    if comparison.is_running:
        _end(comparison, Comparison.Status.CANCELLED)


def advance_comparisons() -> None:
    """Counts the finished pairs of each running comparison, and ends it or queues more."""
    running = Comparison.objects.filter(status=Comparison.Status.RUNNING)
    for pk, game, variant in list(running.values_list("pk", "new__bot__game", "variant")):
        if not has_rules(game, variant):
            continue  # It waits until they are installed again.
        with logging_failure(f"advance comparison {pk}"), transaction.atomic():
            if comparison := running.select_for_update().filter(pk=pk).first():
                _advance(comparison)


def _advance(comparison: Comparison) -> None:
    """Counts finished pairs in the order in which they were queued.

    Those that end first are not typical, so counting them first would bias the test.
    """
    uncounted = comparison.pairs.filter(number__gte=comparison.pairs_played)
    for pair in uncounted.select_related("first", "second"):
        matches = (pair.first, pair.second)
        # Leaving the pair out would let a bot drop its losses by making them fail.
        if any(match.status in _DEAD for match in matches):
            return _end(comparison, Comparison.Status.FAILED)
        if not all(match.is_finished for match in matches):
            break
        first, second = ([seat.rank or 0 for seat in match.seats.all()] for match in matches)
        comparison.counts[outcome_of(first, second)] += 1
        if verdict := comparison.test.verdict(comparison.counts):
            return _end(comparison, verdict.value)
        comparison.save(update_fields=["counts"])
    return _queue_pairs(comparison)


def _queue_pairs(comparison: Comparison) -> None:
    wanted = min(comparison.max_pairs, comparison.pairs_played + worker_slots() + _SPARE_PAIRS)
    numbers = range(comparison.pairs.count(), wanted)
    if not numbers:
        return
    game = games.get(comparison.new.bot.game)
    variant = game.variant(comparison.variant)
    bots = [comparison.new, comparison.old, house_version(game.id, game.anchor.name)]
    contest, requester = contest_of(*bots), comparison.requester
    spec = ladder_spec(Match.Kind.COMPARISON, game.id, variant.id, contest, requester=requester)
    for number in numbers:
        seed = fresh_seed()
        first, second = (
            queue_match(spec, [bots[each] for each in lineup], seed) for lineup in lineups(variant)
        )
        comparison.pairs.create(number=number, first=first, second=second)


def _end(comparison: Comparison, status: str) -> None:
    comparison.status, comparison.finished_at = status, timezone.now()
    comparison.save()
    # A failed match stays as it is, for staff to see.
    cancel_matches(comparison.matches().exclude(status=Match.Status.FAILED))


def _require_quota(user: User, owner: Account) -> None:
    if user.is_staff:
        return
    most = settings.BOTFRAY_COMPARISONS_A_DAY
    own = Comparison.objects.filter(
        requester__in=quota_holders(user, owner), new__bot__owner__contest=owner.contest_id
    )
    if running := own.filter(status=Comparison.Status.RUNNING).first():
        raise QuotaError(f"Your comparison of {running} is still running. Wait, or stop it.")
    if own.filter(created_at__gt=timezone.now() - timedelta(1)).count() >= most:
        raise QuotaError(f"That would pass your limit of {most} comparisons in 24 hours.")
