"""Enters a contest's teams in its leagues automatically, each with its chosen bot."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max, QuerySet

from botfray_arena.accounts.teams import chosen_entries
from botfray_arena.models import Account, Bot, Entrant, Entry, League, Member, Version


@dataclass(frozen=True)
class TeamChoice:
    """The bot with which a team would play a season."""

    bot: Bot
    version: Version | None  # None until one has passed its trial
    awaits_trial: bool  # a later upload is still on trial


def team_choices(teams: QuerySet[Account], deadline: datetime) -> dict[int, TeamChoice]:
    """Returns, by the team's id, the choice of each team that uploaded a bot by the deadline."""
    choices = {
        team: TeamChoice(entry.version.bot, entry.version, awaits_trial=False)
        for team, entry in chosen_entries(teams, deadline).items()
    }
    on_trial = Entry.objects.filter(
        bot__owner__in=teams,
        status=Entry.Status.TRIAL,
        stays_off_ladder=False,
        version__created_at__lte=deadline,
    )
    for entry in on_trial.select_related("bot__owner").order_by("pk"):
        known = choices.get(entry.bot.owner_id) or TeamChoice(entry.bot, None, awaits_trial=True)
        if known.version is None or known.version.pk < entry.version_id:
            choices[entry.bot.owner_id] = TeamChoice(known.bot, known.version, awaits_trial=True)
    return choices


def active_teams(league: League) -> QuerySet[Account]:
    """Returns the teams of a league's contest that still have a member."""
    joined = Member.objects.filter(contest=league.contest_id, status=Member.Status.JOINED)
    return Account.objects.filter(pk__in=joined.values("team"))


def expected_teams(league: League) -> int:
    """Returns how many teams a contest's league has room for, counting each loner as one."""
    if league.contest is None:
        return 0
    placed = league.contest.members.filter(status__in=Member.PLACED)
    teams = placed.exclude(team=None).order_by().values("team").distinct()
    return teams.count() + placed.filter(team=None).count()


def enter_teams(league: League, deadline: datetime) -> None:
    """Gives each team of a league's contest one entrant, with its chosen bot.

    A team that was disqualified stays out, whichever bot it chooses. The caller holds the lock.
    """
    if league.contest_id is None:
        return
    choices = team_choices(active_teams(league), deadline)
    entrants = league.entrants.filter(bot__is_house=False).select_related("bot")
    known = {entrant.bot.owner_id: entrant for entrant in entrants}
    position = league.entrants.aggregate(last=Max("position"))["last"] or 0
    for team, choice in sorted(choices.items()):
        entrant = known.pop(team, None)
        if entrant is None:
            position += 1
            league.entrants.create(bot=choice.bot, position=position, status=Entrant.Status.ENTERED)
        elif entrant.status != Entrant.Status.DISQUALIFIED:
            entrant.bot, entrant.status = choice.bot, Entrant.Status.ENTERED
            entrant.save(update_fields=["bot", "status"])
    gone = league.entrants.filter(pk__in=[each.pk for each in known.values()])
    gone.filter(status=Entrant.Status.ENTERED).update(status=Entrant.Status.WITHDRAWN)
