"""Opens a season when its entry closes, and draws it when its time comes."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from botfray_arena.errors import logging_failure
from botfray_arena.formats.divisions import fewest_entrants
from botfray_arena.formats.progression import draw_groups
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.endings import draw_divisions, end_season
from botfray_arena.leagues.versions import Choice, choose_version
from botfray_arena.models import Entrant, Group, League, Notice, Participant, Rating, Season, User
from botfray_arena.ratings.live import START_ELO


def plan_next_start(league: League, start: datetime | None) -> None:
    league.next_start = start
    league.next_closing = start - league.charter.entry_lead if start else None
    league.save(update_fields=["next_start", "next_closing"])


def open_due_seasons() -> None:
    """A start that falls due in a season, a pause or an outage waits, and then runs once."""
    now = timezone.now()
    due = League.objects.filter(next_closing__lte=now, is_paused=False).exclude(
        seasons__status__in=Season.LIVE
    )
    for league in due:
        with logging_failure(f"open a season of league {league.pk}"), transaction.atomic():
            league.lock()
            if league.next_start and due.filter(pk=league.pk).exists():
                schedule = league.charter.schedule
                start = schedule.last_start(league.next_start, now)
                plan_next_start(league, schedule.next_start(start))
                open_season(league, None, start)


def open_season(
    league: League, user: User | None, start: datetime | None = None, reason: str = ""
) -> Season:
    """Freezes the charter, the entrants and their versions. Without `start`, as of now."""
    now = timezone.now()
    closing = start - league.charter.entry_lead if start else now
    season = league.seasons.create(
        number=(league.seasons.aggregate(last=Max("number"))["last"] or 0) + 1,
        rules=league.rules,
        pack=league.pack,
        closed_at=closing,
        starts_at=start or now,
    )
    in_time = Q(entered_at__lte=closing) | Q(is_late=True)
    entered = league.entrants.filter(in_time, status=Entrant.Status.ENTERED)
    for seed, entrant in enumerate(entered.select_related("bot"), 1):
        _freeze(Participant(season=season, bot=entrant.bot, seed=seed), season, entrant.is_late)
    count = season.participants.count()
    record(
        league,
        user,
        "start",
        f"Closed entry to season {season.number}, with {count} entered.",
        reason,
    )
    return season


def admit_late(season: Season, entrant: Entrant) -> None:
    """Adds an entrant to a season whose entry has closed, and which has not been drawn."""
    participant = season.participants.filter(bot=entrant.bot).first()
    if participant is None:
        last = season.participants.aggregate(last=Max("seed"))["last"] or 0
        participant = Participant(season=season, bot=entrant.bot, seed=last + 1)
    participant.status, participant.former_status = Participant.Status.PLAYING, ""
    _freeze(participant, season, is_late=True)


def _freeze(participant: Participant, season: Season, is_late: bool = False) -> None:
    choice = choose_version(participant.bot, season.charter, season.closed_at)
    if is_late and choice.version is None:
        # It had no version at the deadline, so it plays with the one that it has now.
        choice = Choice(
            choose_version(participant.bot, season.charter, timezone.now()).version, False
        )
    participant.version, participant.awaits_trial = choice.version, choice.awaits_trial
    participant.save()


def follow_trials(season: Season) -> bool:
    """Whether any is still awaited. Once play has begun, a version is never exchanged."""
    waiting = season.participants.filter(awaits_trial=True, status=Participant.Status.PLAYING)
    if season.status == Season.Status.RUNNING:
        waiting = waiting.filter(version=None)
    for participant in waiting.select_related("bot"):
        _freeze(participant, season)
    return waiting.exists()


def draw_season(season: Season) -> None:
    """Seeds the field, splits it into divisions, and draws the first stage."""
    charter = season.charter
    season.league.entrants.filter(is_late=True).update(is_late=False)
    playing = list(season.participants.filter(status=Participant.Status.PLAYING))
    if len(playing) < (needed := fewest_entrants(charter.stages)):
        why = f"It needs at least {needed} entrants, and had {len(playing)}."
        end_season(season, Season.Status.CANCELLED, why)
        record(season.league, None, "cancel", f"Cancelled season {season.number}.", why)
        text = f"Season {season.number} of {season.league} did not start. {why}"
        # One notice, however many seasons a recurring league goes on to miss.
        Notice.objects.update_or_create(
            user=season.league.organiser,
            link=season.league.get_absolute_url(),
            text__contains="did not start",
            defaults={"text": text},
        )
        return
    season.participants.exclude(status=Participant.Status.PLAYING).delete()
    by_id = {each.pk: each for each in playing}
    for division, field in enumerate(draw_divisions(season, _seeded(season, playing)), 1):
        for seed, participant in enumerate(field, 1):
            by_id[participant].division, by_id[participant].seed = division, seed
        draw_stage(season, division, 1, field)
    Participant.objects.bulk_update(playing, ["division", "seed"])
    season.status = Season.Status.RUNNING
    season.save(update_fields=["status"])


def draw_stage(season: Season, division: int, stage: int, field: Sequence[int]) -> None:
    now = timezone.now()
    Group.objects.bulk_create(
        Group(season=season, division=division, stage=stage, number=n, field=part, started_at=now)
        for n, part in enumerate(draw_groups(season.charter.stages[stage - 1], field), 1)
    )


def _seeded(season: Season, field: list[Participant]) -> list[Participant]:
    charter = season.charter
    if charter.seeding == "ladder":
        ratings = Rating.objects.filter(
            ladder__is_current=True,
            ladder__variant=charter.variant,
            version__bot__in=[each.bot_id for each in field],
        ).order_by("pk")
        # A version with no rating yet starts from its bot's latest, as it does on the ladder.
        of_bot = dict(ratings.values_list("version__bot", "elo"))
        of_version: dict[int | None, float] = dict(ratings.values_list("version", "elo"))
        field = sorted(
            field, key=lambda p: -of_version.get(p.version_id, of_bot.get(p.bot_id, START_ELO))
        )
    return field
