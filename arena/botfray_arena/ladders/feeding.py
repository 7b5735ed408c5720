"""Keeps workers busy with the ladder matches that matter, and idle when none do."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from random import Random

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from botfray import games
from botfray_arena.bots.availability import pairing_test, takes_a_pairing, without_absent_bots
from botfray_arena.bots.remote import lock_presences
from botfray_arena.errors import logging_failure
from botfray_arena.ladders.fitting import recent_fit
from botfray_arena.ladders.standings import standings
from botfray_arena.matches.queueing import Terms, queue_rotation
from botfray_arena.matches.waking import upload_problem, worker_slots
from botfray_arena.models import Entry, Ladder, Match, Rating
from botfray_arena.ratings.pairing import Candidate, Pairer
from botfray_arena.ratings.settling import Progress, unsettled_versions


@dataclass(frozen=True)
class _Field:
    ladder: Ladder
    ratings: list[Rating]

    @cached_property
    def candidates(self) -> list[Candidate]:
        unsettled = unsettled_versions(
            {
                r.version_id: Progress(r.estimate, r.matches, r.version.bot.is_house)
                for r in self.ratings
            }
        )
        return [
            Candidate(r.version_id, r.version.bot.entrant_id, r.version_id not in unsettled)
            for r in self.ratings
        ]

    @property
    def urgency(self) -> int:
        """2 while an entrant's rating is unsettled, 1 while only the house's is, and then 0."""
        unsettled = [each for each in self.candidates if not each.is_settled]
        return max((1 if each.owner is None else 2 for each in unsettled), default=0)

    @property
    def wants_matches(self) -> bool:
        entrants = any(not rating.version.bot.is_house for rating in self.ratings)
        if len(self.ratings) < 2 or not (entrants or settings.BOTFRAY_DEMO):
            return False
        rest = timedelta(seconds=settings.BOTFRAY_SETTLED_PAUSE_SECONDS)
        fed_at = self.ladder.fed_at
        return self.urgency > 0 or fed_at is None or timezone.now() - fed_at >= rest


def feed_ladders(rng: Random | None = None) -> None:
    rng = rng or Random()
    runs_uploads = not upload_problem()
    queued = Match.objects.filter(kind=Match.Kind.LADDER, status=Match.Status.QUEUED)
    if not runs_uploads:
        queued = queued.filter(has_uploads=False)
    # A match that waits for a remote bot keeps no worker busy.
    queued = without_absent_bots(queued)
    room = settings.BOTFRAY_LADDER_BACKLOG * worker_slots() - queued.count()
    if room <= 0:
        return
    ladders = Ladder.objects.filter(is_current=True, game__in=games.IDS)
    can_pair = pairing_test()
    if not settings.BOTFRAY_DEMO:
        # Most ticks of a quiet site would otherwise read the standings of every ladder.
        entered = Entry.objects.filter(status=Entry.Status.ACTIVE, bot__is_house=False)
        own = entered.filter(bot__game=OuterRef("game"), variant=OuterRef("variant"))
        ladders = ladders.filter(Exists(own))
    line = []
    for ladder in ladders.order_by(F("fed_at").asc(nulls_first=True), "pk"):
        with logging_failure(f"read the ladder {ladder}"):
            ratings = [row.rating for row in standings(ladder) if can_pair(row.rating.version)]
            if (field := _Field(ladder, ratings)).wants_matches:
                line.append(field)
    line.sort(key=lambda each: -each.urgency)
    while line and room > 0:
        field, made = line.pop(0), 0
        with logging_failure(f"feed the ladder {field.ladder}"):
            made = _feed(field, rng)
        room -= made
        if made and field.urgency > 0:
            line = sorted([*line, field], key=lambda each: -each.urgency)


def _feed(field: _Field, rng: Random) -> int:
    ladder = field.ladder
    versions = {rating.version.pk: rating.version for rating in field.ratings}
    fit, covered = recent_fit(ladder, list(versions))
    if not all(version in fit.index for version in versions):
        return 0  # one was retired just now
    pairer = Pairer(fit, field.candidates, rng)
    unfitted = ladder.ledger.filter(sequence__gt=covered).values_list("match", flat=True)
    under_way = Match.objects.unfinished().filter(kind=Match.Kind.LADDER, ladder=ladder)
    known = Q(pk__in=[*unfitted[:200], *under_way.values_list("pk", flat=True)])
    for match in Match.objects.filter(known).prefetch_related("seats"):
        pairer.expect([seat.version_id for seat in match.sides])
    variant = games.get(ladder.game).variant(ladder.variant)
    table = [versions[version] for version in pairer.pick(variant.side_counts)]
    remote = [version for version in table if version.is_remote]
    terms = Terms(Match.Kind.LADDER, ladder.game, variant.id, variant.ladder_options, ladder=ladder)
    now = timezone.now()
    with transaction.atomic():
        if remote:
            lock_presences()
        if not all(takes_a_pairing(version) for version in remote):
            return 0
        # Conditional, so that two ticks at once do not both feed it.
        unchanged = Ladder.objects.filter(pk=ladder.pk, is_current=True, fed_at=ladder.fed_at)
        if not table or not unchanged.update(fed_at=now):
            return 0
        ladder.fed_at = now
        return len(queue_rotation(terms, table))
