"""Queues the ladder matches that improve the ratings most, and few once those are settled."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from random import Random

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, IntegerField, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from botfray import games
from botfray_arena.accounts.teams import members_by_account
from botfray_arena.bots.availability import (
    INDEX_IS_DOWN,
    pairing_filter,
    takes_a_pairing,
    versions_awaiting_index,
    without_absent_bots,
)
from botfray_arena.bots.house import house_version
from botfray_arena.bots.remote import lock_presences
from botfray_arena.errors import logging_failure
from botfray_arena.ladders.fitting import recent_fit
from botfray_arena.ladders.passing import open_challengers
from botfray_arena.ladders.standings import standings
from botfray_arena.matches.queueing import ladder_spec, queue_rotation
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Entry, Ladder, Match, Rating, Seat, Version
from botfray_arena.models.accounts import HOUSE
from botfray_arena.ratings.confidence import Progress, unsettled_versions
from botfray_arena.ratings.pairing import Candidate, Pairer
from botfray_arena.site_games import offered_games, offered_ids
from botfray_arena.workers import playable, upload_problem, worker_slots

# After its deadline, a contest's ladder has this long to settle the ratings of the last uploads.
SETTLING_TIME = timedelta(days=1)
# For each of its slots, a site queues at most one pairing with a costly house bot in this time.
COSTLY_PAUSE = timedelta(minutes=10)
_MOST_UNFITTED = 5_000


@dataclass(frozen=True)
class _Pool:
    """A ladder, with the ratings of the versions that can be paired on it now."""

    ladder: Ladder
    ratings: list[Rating]
    costly: list[Rating]  # house bots that are not among the `ratings`, and are paired apart
    rng: Random

    @cached_property
    def versions(self) -> dict[int, Version]:
        return {rating.version_id: rating.version for rating in self.ratings}

    @cached_property
    def pairer(self) -> Pairer:
        last = recent_fit(self.ladder)
        candidates = [
            replace(each, predecessor=last.newest.get(self.versions[each.version].bot_id))
            for each in self.candidates
        ]
        pairer = Pairer(last.fit, candidates, self.rng)
        for table in _unfitted_tables(self.ladder, last.ledger_length):
            pairer.expect(table)
        return pairer

    @cached_property
    def candidates(self) -> list[Candidate]:
        unsettled = unsettled_versions(
            {
                r.version_id: Progress(r.estimate, r.matches, r.version.bot.is_house)
                for r in self.ratings
            }
        )
        owners = {r.version_id: r.version.bot.rated_owner_id for r in self.ratings}
        members = members_by_account(owners.values())
        return [
            Candidate(version, owner, version not in unsettled, members[owner])
            for version, owner in owners.items()
        ]

    @cached_property
    def urgency(self) -> int:
        """Returns 2 if an entrant's rating is unsettled, 1 if only a house bot's is, and else 0."""
        unsettled = [each for each in self.candidates if not each.is_settled]
        return max((1 if each.owner is None else 2 for each in unsettled), default=0)

    @property
    def wants_matches(self) -> bool:
        entrants = any(not rating.version.bot.is_house for rating in self.ratings)
        contest = self.ladder.contest
        # An organiser's contest is no demonstration, and stays free to change until it has a bot.
        is_demo = settings.BOTFRAY_DEMO and (contest is None or contest.creator.username == HOUSE)
        if len(self.ratings) < 2 or not (entrants or is_demo):
            return False
        if contest and contest.is_closed:
            return self.urgency > 0
        pause = timedelta(seconds=settings.BOTFRAY_SETTLED_PAUSE_SECONDS)
        last_paired_at = self.ladder.last_paired_at
        return (
            self.urgency > 0 or last_paired_at is None or timezone.now() - last_paired_at >= pause
        )


def queue_ladder_matches(rng: Random | None = None) -> None:
    """Fills the queue up to the backlog that the workers' slots call for, urgent ladders first."""
    rng = rng or Random()
    runs_uploads = not upload_problem()
    # Matches that no worker can play must not fill the backlog, or they would stop every ladder.
    played = playable(offered_ids())
    queued = Match.objects.filter(kind=Match.Kind.LADDER, status=Match.Status.QUEUED)
    queued = queued.filter(game__in=played)
    if not runs_uploads:
        queued = queued.filter(has_uploads=False)
    # A match that waits for a remote bot keeps no worker busy.
    queued = without_absent_bots(queued)
    # Nor does one that waits for the package index.
    queued = queued.exclude(error=INDEX_IS_DOWN)
    room = wanted = settings.BOTFRAY_LADDER_BACKLOG * worker_slots() - queued.count()
    if room <= 0:
        return
    ladders = Ladder.objects.filter(is_current=True, game__in=played)
    ladders = ladders.select_related("contest__creator")
    ladders = ladders.exclude(contest__closes_at__lt=timezone.now() - SETTLING_TIME)
    can_pair, waiting = pairing_filter(), versions_awaiting_index()
    if not settings.BOTFRAY_DEMO:
        # Most ticks of a quiet site would otherwise read the standings of every ladder.
        entered = Entry.objects.filter(status=Entry.Status.ACTIVE, bot__is_house=False)
        own = entered.alias(
            contest=Coalesce("bot__owner__contest", 0, output_field=IntegerField())
        ).filter(bot__game=OuterRef("game"), variant=OuterRef("variant"), contest=OuterRef("scope"))
        ladders = ladders.alias(scope=Coalesce("contest", 0, output_field=IntegerField())).filter(
            Exists(own)
        )
    read, pools = [], []
    for ladder in ladders.order_by(F("last_paired_at").asc(nulls_first=True), "pk"):
        with logging_failure(f"read the ladder {ladder}"):
            ratings = [row.rating for row in standings(ladder) if can_pair(row.rating.version)]
            ratings = [rating for rating in ratings if rating.version_id not in waiting]
            costly = [rating for rating in ratings if _is_costly(rating.version)]
            others = [rating for rating in ratings if not _is_costly(rating.version)]
            pool = _Pool(ladder, others, costly, rng)
            read.append(pool)
            if pool.wants_matches:
                pools.append(pool)
    with logging_failure("queue matches for a costly house bot"):
        room -= _queue_costly_pairing(read, rng)
    pools.sort(key=lambda each: -each.urgency)
    while pools and room > 0:
        pool, made = pools.pop(0), 0
        with logging_failure(f"queue matches on the ladder {pool.ladder}"):
            made = _queue_pairing(pool)
        room -= made
        if made and pool.urgency > 0:
            pools = sorted([*pools, pool], key=lambda each: -each.urgency)
    if room < wanted:
        wake_after_commit()


def _queue_pairing(pool: _Pool) -> int:
    """Queues the most informative pairing in each rotation of seats.

    Returns the number of matches.
    """
    variant = games.get(pool.ladder.game).variant(pool.ladder.variant)
    table = pool.pairer.pick(variant.side_counts)
    made = _queue_table(pool.ladder, [pool.versions[each] for each in table])
    pool.pairer.expect(table, made)
    return made


def _unfitted_tables(ladder: Ladder, fitted_length: int) -> list[list[int]]:
    """Returns the versions of each ladder match that is under way, or too new for the fit."""
    under_way = Match.objects.unfinished().filter(kind=Match.Kind.LADDER, ladder=ladder)
    seats = Seat.objects.filter(match__in=under_way, number=F("side"))
    tables = defaultdict(list)
    for match, version in seats.values_list("match", "version"):
        tables[match].append(version)
    newer = ladder.ledger.filter(sequence__gt=fitted_length, is_voiding=False)
    played = newer.order_by("-sequence").values_list("sides", flat=True)[:_MOST_UNFITTED]
    return [*tables.values(), *([version for version, _ in sides] for sides in played)]


def _is_costly(version: Version) -> bool:
    bot = version.bot
    shipped = games.get(bot.game).house_bots if bot.is_house else ()
    return any(each.is_costly and each.name == bot.name for each in shipped)


def _queue_costly_pairing(pools: list[_Pool], rng: Random) -> int:
    """Pairs a costly house bot with a version that has passed the others, if one is due.

    Returns the number of matches.
    """
    waiting = [
        (pool, house)
        for pool in pools
        for house in pool.costly
        if any(rating.next_house_bot == house.version.bot.name for rating in pool.ratings)
        and not (pool.ladder.contest and pool.ladder.contest.is_closed)
    ]
    if not waiting or not _is_costly_pairing_due():
        return 0
    rng.shuffle(waiting)
    for pool, house in waiting:
        ladder, versions = pool.ladder, pool.versions
        if errors := open_challengers(pool.ratings, house, recent_fit(ladder).fit):
            game = games.get(ladder.game)
            spare = min(game.variant(ladder.variant).side_counts) - 2
            table = [versions[max(errors, key=lambda each: errors[each])], house.version]
            table += [house_version(game.id, game.anchor.name)] * spare
            rng.shuffle(table)
            return _queue_table(ladder, table)
    return 0


def _is_costly_pairing_due() -> bool:
    since = timezone.now() - COSTLY_PAUSE / max(1, worker_slots())
    costly = Q()
    for game in offered_games():
        names = [bot.name for bot in game.house_bots if bot.is_costly]
        costly |= Q(bot__game=game.id, bot__name__in=names)
    seats = Seat.objects.filter(costly, bot__is_house=True, match=OuterRef("pk"))
    recent = Match.objects.filter(kind=Match.Kind.LADDER, created_at__gt=since)
    return not recent.filter(Exists(seats)).exists()


def _queue_table(ladder: Ladder, table: list[Version]) -> int:
    """Queues these versions in each rotation of seats, and returns the number of matches."""
    remote = [version for version in table if version.is_remote]
    spec = ladder_spec(
        Match.Kind.LADDER, ladder.game, ladder.variant, ladder.contest, ladder=ladder
    )
    now = timezone.now()
    with transaction.atomic():
        if remote:
            lock_presences()
        if not all(takes_a_pairing(version) for version in remote):
            return 0
        # Conditional, so that two ticks at once do not both queue a pairing.
        unchanged = Ladder.objects.filter(
            pk=ladder.pk, is_current=True, last_paired_at=ladder.last_paired_at
        )
        if not table or not unchanged.update(last_paired_at=now):
            return 0
        ladder.last_paired_at = now
        return len(queue_rotation(spec, table))
