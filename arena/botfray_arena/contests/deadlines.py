"""What follows from a contest's deadline: extensions, reminders, and the ladder's return."""

import re
from datetime import datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from pydantic import BeforeValidator

from botfray.errors import BotfrayError
from botfray_arena.contests.members import team_named
from botfray_arena.errors import NotAllowedError, NotFoundError, logging_failure
from botfray_arena.events.notices import settle_notices
from botfray_arena.events.outbox import publish
from botfray_arena.leagues.scheduling import plan_next_start, start_at_deadline
from botfray_arena.models import Account, Contest, Entry, Event, Ladder, League, Match, Season, User

REMINDER_LEAD = timedelta(hours=24)


def _has_a_time(given: object) -> object:
    # A date alone would mean the start of that day, and people mean its end.
    if isinstance(given, str) and re.fullmatch(r"\s*\d+-\d+-\d+\s*", given):
        raise ValueError(f"give the time of day too, as in {given.strip()[:10]} 23:59:00")
    return given


Deadline = Annotated[datetime, BeforeValidator(_has_a_time)]


def _subject(contest: Contest) -> str:
    return f"deadline of contest {contest.pk}"


def _team_subject(team: Account) -> str:
    return f"extension of team {team.pk}"


def _tell(contest: Contest, text: str) -> None:
    data = {"closes_at": contest.closes_at and contest.closes_at.isoformat()}
    link, subject = contest.get_absolute_url(), _subject(contest)
    publish(Event.Kind.DEADLINE, text, link, to=contest, subject=subject, data=data)


def follow_new_deadline(contest: Contest) -> list[str]:
    """Moves the leagues that start at the deadline, tells the members, and returns notes."""
    notes = []
    for league in contest.leagues.filter(is_cancelled=False).order_by("pk"):
        league.lock()
        schedule = league.config.schedule
        if schedule.cron and league.next_start is None and not contest.is_closed:
            plan_next_start(league, schedule.next_start(timezone.now() + league.config.entry_lead))
        if not schedule.deadline:
            continue
        if contest.is_closed and _is_up_to_date(league, contest):
            # A deadline that was moved and then put back must not replace the results.
            plan_next_start(league, None)
            continue
        if league.next_start is None and contest.closes_at and league.seasons.exists():
            notes.append(f"{league} is played again at the new deadline.")
        plan_next_start(league, start_at_deadline(league))
    # What a team was told of its own deadline is no longer true, unless its extension is longer.
    teams = contest.teams.select_related("contest")
    settle_notices(*(_team_subject(each) for each in teams if each.deadline == contest.closes_at))
    when = contest.local_time(contest.closes_at) if contest.closes_at else None
    _tell(
        contest,
        f"The deadline of {contest} is now {when}." if when else f"{contest} has no deadline now.",
    )
    # That message stands in for the reminder, if the new deadline is under a day away.
    is_near = contest.closes_at and contest.closes_at - timezone.now() < REMINDER_LEAD
    contest.reminded_of = contest.closes_at if is_near else None
    contest.save(update_fields=["reminded_of"])
    return notes


def _has_changed(teams: QuerySet[Account], since: datetime) -> bool:
    """Returns whether any of the teams has uploaded or chosen a version since then."""
    later = Q(version__created_at__gt=since) | Q(activated_at__gt=since)
    return Entry.objects.filter(later, bot__owner__in=teams).exists()


def _is_up_to_date(league: League, contest: Contest) -> bool:
    """Returns whether the league has been played with the versions that the teams have now."""
    last = league.seasons.filter(team=None).order_by("number").last()
    if last and league.next_start and not _follows_a_deadline(last):
        return False
    return last is not None and not _has_changed(
        contest.teams.filter(extension_until=None), last.closed_at
    )


def _follows_a_deadline(season: Season) -> bool:
    """Returns whether a deadline started the season, and not an organiser who was trying it out."""
    return season.status != Season.Status.CANCELLED and season.closed_at < season.starts_at


def _has_used_extension(team: Account, closes_at: datetime) -> bool:
    """Returns whether the team has changed its version since the deadline, or missed a grading."""
    gradings = Season.objects.filter(
        league__contest=team.contest_id or 0, is_grading=True, team=None
    )
    missed = gradings.exclude(participants__bot__owner=team).exists()
    return missed or _has_changed(Account.objects.filter(pk=team.pk), closes_at)


@transaction.atomic
def extend_deadline(user: User, contest: Contest, name: str, until: datetime | None) -> Account:
    """Lets one team upload until a later time. None takes its extension back.

    `name` is a team's, or a member's. A time without an offset is in the contest's time zone.
    """
    contest.lock()
    contest.require_organiser(user)
    if contest.closes_at is None:
        raise BotfrayError(f"{contest} has no deadline to extend.")
    team = team_named(contest, name)
    team.lock()
    if until is not None:
        until = until.replace(tzinfo=until.tzinfo or ZoneInfo(contest.timezone))
        if until.year >= 2200 or until <= max(contest.closes_at, timezone.now()):
            raise BotfrayError(
                "An extension must end in the future, before the year 2200, and after the "
                f"deadline, which is {contest.local_time(contest.closes_at)}."
            )
    elif team.extension_until and _has_used_extension(team, contest.closes_at):
        # The team has still to be graded, so its extension ends now.
        until = min(team.extension_until, timezone.now())
    if until != team.extension_until:
        team.extension_until = until
        team.save(update_fields=["extension_until"])
        when = contest.local_time(until or contest.closes_at)
        publish(
            Event.Kind.DEADLINE,
            f"The deadline of {team.title} in {contest} is now {when}.",
            contest.get_absolute_url(),
            to=team,
            subject=_team_subject(team),
            data={"closes_at": (until or contest.closes_at).isoformat()},
        )
    return team


def remind_of_deadlines() -> None:
    """Tells the members of each contest whose deadline is near, once, and later takes that down."""
    now = timezone.now()
    near = Contest.objects.filter(closes_at__range=(now, now + REMINDER_LEAD))
    near = near.exclude(reminded_of=F("closes_at"))
    for contest in near:
        with logging_failure(f"remind the members of {contest.slug}"), transaction.atomic():
            if near.filter(pk=contest.pk).update(reminded_of=F("closes_at")) and contest.closes_at:
                _tell(contest, f"{contest} closes on {contest.local_time(contest.closes_at)}.")
    for contest in Contest.objects.filter(reminded_of__lt=now):
        with transaction.atomic():
            if Contest.objects.filter(pk=contest.pk, reminded_of__lt=now).update(reminded_of=None):
                settle_notices(_subject(contest))


def show_hidden_ladders() -> None:
    """Shows the matches of each ladder that is no longer hidden."""
    withheld = Match.objects.filter(is_withheld=True, kind=Match.Kind.LADDER)
    due = withheld.exclude(contest__in=Contest.objects.hiding_their_ladders())
    if due.exists():
        due.update(is_withheld=False)


def contest_ladder(
    user: User | AnonymousUser, contest: Contest, epoch: int | None = None
) -> Ladder:
    """Returns the contest's ladder, by default its latest epoch, or raises while it is hidden."""
    if contest.is_ladder_hidden and contest.closes_at and not contest.is_run_by(user):
        raise NotAllowedError(
            f"The ladder is hidden until {contest.local_time(contest.closes_at)}."
        )
    epochs = contest.ladders.order_by("epoch")
    if ladder := (epochs if epoch is None else epochs.filter(epoch=epoch)).last():
        return ladder
    raise NotFoundError("That ladder has no such epoch.")
