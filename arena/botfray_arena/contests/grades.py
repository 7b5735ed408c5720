"""Grades a contest: each team's marks in a gauntlet, and a row for each student."""

from collections import defaultdict
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q

from botfray.errors import BotfrayError
from botfray_arena.accounts.teams import chosen_entries
from botfray_arena.contests.spreadsheets import Cell
from botfray_arena.formats.config import Stage
from botfray_arena.formats.gauntlet import Score, score_of
from botfray_arena.leagues.gauntlets import grading_season, teams_to_grade
from botfray_arena.leagues.play import match_points
from botfray_arena.models import (
    Account,
    Contest,
    Entrant,
    Entry,
    Fixture,
    League,
    Member,
    Participant,
    Season,
    Tie,
    User,
    Version,
)


@dataclass(frozen=True)
class BaselineResult:
    """A team's result against one baseline."""

    score: Score
    matches: int
    faults: int
    has_passed: bool


@dataclass
class TeamGrade:
    version: Version | None = None
    status: str = "no submission"
    marks: dict[str, BaselineResult] = field(default_factory=dict)  # by the baseline's name

    @property
    def is_settled(self) -> bool:
        """Whether grading is over for this team, so that a baseline with no result is failed."""
        return self.status not in ("not graded", "being graded", "extension")


@dataclass(frozen=True)
class Gradebook:
    contest: Contest
    league: League | None
    pass_marks: dict[str, float]  # by the baseline's name
    teams: dict[Account, TeamGrade]

    def rows(self) -> list[list[Cell]]:
        """Returns the heading, and a row for each person who is or was in the contest."""
        heading: list[Cell] = ["id", "name", "email", "username", "team"]
        heading += ["version", "uploaded_at", "uploaded_by", "status"]
        for name in self.pass_marks:
            figures = ("score", "low", "high", "matches", "faults", "pass mark", "passed")
            heading += [f"{name} {each}" for each in figures]
        took_part = Q(status__in=[*Member.PLACED, Member.Status.LEFT])
        people = self.contest.members.filter(took_part | Q(is_on_roster=True))
        rows = map(self._row, people.select_related("user", "team"))
        return [[*heading, "baselines passed"], *rows]

    def _row(self, member: Member) -> list[Cell]:
        grade = self.teams[member.team] if member.team else TeamGrade()
        row: list[Cell] = [member.student_id, member.name, member.email, str(member.user or "")]
        row += [member.team.title if member.team else "", *self.upload(grade.version)]
        # One who never joined has their team's marks, with this to show that they had no part.
        absence = {"invited": "not joined", "left": "left", "removed": "removed"}.get(member.status)
        row.append(absence or grade.status)
        for name, pass_mark in self.pass_marks.items():
            if mark := grade.marks.get(name):
                score = mark.score
                row += [round(each, 1) for each in (score.percent, score.low, score.high)]
                row += [mark.matches, mark.faults, pass_mark, "yes" if mark.has_passed else "no"]
            else:
                row += [None] * 5 + [pass_mark, "no" if grade.is_settled else None]
        passed = sum(mark.has_passed for mark in grade.marks.values())
        return [*row, passed if self.pass_marks and grade.is_settled else None]

    def upload(self, version: Version | None) -> list[Cell]:
        """Returns a version's name, when it was uploaded and by whom."""
        if version is None:
            return [None] * 3
        local = version.created_at.astimezone(ZoneInfo(self.contest.timezone))
        return [str(version), local.isoformat(timespec="seconds"), str(version.uploader or "")]


def gradebook(
    user: User | AnonymousUser, contest: Contest, league_id: int | None = None
) -> Gradebook:
    """Returns each team's version, and its marks in a gauntlet. Only organisers may see it.

    By default, a gauntlet that was played after the deadline comes first, then one that is set to
    start at it, and then the newest.
    """
    contest.require_organiser(user)
    teams = {team: TeamGrade() for team in contest.teams}
    by_id = {team.pk: grade for team, grade in teams.items()}
    tried = Entry.objects.filter(bot__owner__in=contest.teams).order_by("pk")
    for team, status in tried.values_list("bot__owner", "status"):
        by_id[team].status = "not graded" if status == Entry.Status.TRIAL else "failed its trial"
    for team, entry in chosen_entries(contest.teams).items():
        by_id[team].version, by_id[team].status = entry.version, "not graded"
    league = _grading_league(contest, league_id)
    if league is None:
        return Gradebook(contest, None, {}, teams)
    drawn = league.seasons.filter(status__in=[Season.Status.RUNNING, Season.Status.FINISHED])
    main = drawn.filter(team=None).order_by("number").last()
    stage = (main or league).config.stages[0]
    # A pass mark is no rule of play, so a new one applies to the scores that there are.
    latest = _pass_marks(league.config.stages[0])
    pass_marks = {name: latest.get(name, mark) for name, mark in _pass_marks(stage).items()}
    if main:
        is_final = contest.is_closed and not _is_played_again(league)
        for season in drawn.filter(number__gte=main.number).order_by("number"):
            # Marks from before the deadline are not those of a version that was chosen later.
            is_binding = season.is_grading and is_final
            is_binding = is_binding or league_id is not None or contest.closes_at is None
            _mark_season(season, by_id, pass_marks, is_binding)
        for pending in teams_to_grade(main).values_list("pk", flat=True) if main.is_grading else ():
            by_id[pending].status, by_id[pending].marks = "extension", {}
        for team in _teams_with_status(league, Entrant.Status.WITHDRAWN):
            if by_id[team].status == "not graded":
                by_id[team].status = "withdrawn"
    for team in _teams_with_status(league, Entrant.Status.DISQUALIFIED):
        by_id[team].status, by_id[team].marks = "disqualified", {}
    return Gradebook(contest, league, pass_marks, teams)


def is_graded(contest: Contest) -> bool:
    """Returns whether the deadline has passed, and a gauntlet has begun to grade the teams."""
    seasons = Season.objects.filter(league__contest=contest, is_grading=True)
    return contest.is_closed and seasons.exclude(status=Season.Status.CANCELLED).exists()


def _pass_marks(stage: Stage) -> dict[str, float]:
    return dict(zip(stage.baselines, stage.chosen_pass_marks, strict=True))


def _is_played_again(league: League) -> bool:
    """Returns whether a further season is about to grade every team, as after a new deadline."""
    starting = league.seasons.filter(status=Season.Status.STARTING, team=None)
    return league.next_start is not None or starting.exists()


def _teams_with_status(league: League, status: Entrant.Status) -> list[int]:
    entrants = league.entrants.filter(status=status, bot__is_house=False)
    return list(entrants.values_list("bot__owner", flat=True))


def _grading_league(contest: Contest, league_id: int | None) -> League | None:
    leagues = [each for each in contest.leagues.order_by("-pk") if each.config.can_grade]
    if league_id is not None:
        if chosen := next((each for each in leagues if each.pk == league_id), None):
            return chosen
        raise BotfrayError(f"League {league_id} is not a gauntlet of {contest}.")
    leagues = [each for each in leagues if not each.is_cancelled]
    return max(
        leagues,
        key=lambda each: (bool(grading_season(each)), each.config.schedule.deadline, each.pk),
        default=None,
    )


def _mark_season(
    season: Season, grades: dict[int, TeamGrade], pass_marks: dict[str, float], is_binding: bool
) -> None:
    """Gives the teams that played this season its versions and marks, in place of earlier ones."""
    stage = season.config.stages[0]
    fixtures = season.fixtures.select_related("match").prefetch_related("match__seats")
    played: dict[int | None, list[Fixture]] = defaultdict(list)
    for fixture in fixtures:
        if fixture.counts and fixture.match.is_finished:
            played[fixture.tie_id].append(fixture)
    ties = defaultdict(list)
    for tie in Tie.objects.filter(group__season=season):
        ties[tie.entrants[0]].append(tie)
    entrants = season.entrants().filter(bot__is_house=False)
    for each in entrants.select_related("bot", "version__bot__owner", "version__uploader"):
        grade = grades[each.bot.owner_id]
        if not is_binding and grade.version != each.version:
            continue
        grade.version, grade.marks = each.version, {}
        over = [tie for tie in ties[each.pk] if tie.is_decided or tie.reveal == Tie.Reveal.HELD]
        for tie in over:
            name = stage.baselines[tie.round - 1]
            if name in pass_marks and (found := played[tie.pk]):
                grade.marks[name] = _mark(each, found, stage.series_length(2), pass_marks[name])
        if each.is_gone:
            grade.status = each.status
        else:
            grade.status = "graded" if len(over) == len(stage.baselines) else "being graded"


def _mark(
    entrant: Participant, fixtures: list[Fixture], length: int, pass_mark: float
) -> BaselineResult:
    points = [match_points(each)[entrant.pk] for each in fixtures]
    # Withdrawing after a lucky start gains nothing: what was not played is lost.
    points += [0.0] * (length - len(points) if entrant.is_gone else 0)
    faults = sum(
        any(seat.fault for seat in each.match.seats.all() if seat.version_id == entrant.version_id)
        for each in fixtures
    )
    score = score_of(points, len(fixtures[0].seating))
    return BaselineResult(score, len(fixtures), faults, score.percent >= pass_mark)
