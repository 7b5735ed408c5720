"""Opens, draws and ends a season. `play.py` plays the ties in between.

Opening a season freezes its settings, entrants and versions. The draw seeds them into divisions and
groups. The end stores the champion and who changes division, and only a correction or a
disqualification changes those afterwards.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Max, Q
from django.utils import timezone

from botfray import games
from botfray.comparison.elo import START_ELO
from botfray.errors import BotfrayError
from botfray.rules.chance import fresh_seed
from botfray.rules.game import RANDOM_BOT
from botfray_arena.bots.versions import find_bot
from botfray_arena.events.notices import (
    missed_start_subject,
    settle_invitations,
    settle_notices,
)
from botfray_arena.formats import divisions
from botfray_arena.formats.config import LeagueConfig
from botfray_arena.formats.divisions import fewest_entrants
from botfray_arena.formats.stages import draw_groups
from botfray_arena.leagues.announcing import announce_champion, announce_missed_start
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.contestants import enter_teams, team_choices
from botfray_arena.leagues.permissions import why_too_many
from botfray_arena.leagues.standings import Standings
from botfray_arena.models import (
    Account,
    Bot,
    Entrant,
    Entry,
    Group,
    League,
    Match,
    Participant,
    Rating,
    Season,
    User,
    Version,
)
from botfray_arena.workers import missing_runtimes

# A contest's organisers have this long to retry a trial that the site failed to play.
_TIME_TO_RETRY = timedelta(days=1)

Move = Participant.Move
_STEPS: dict[str, int] = {Move.PROMOTED: divisions.UP, Move.RELEGATED: divisions.DOWN}


@dataclass(frozen=True)
class VersionChoice:
    """The version with which a bot would play a season, if it has one."""

    version: Version | None
    awaits_trial: bool  # a later upload is still on trial


def choose_version(bot: Bot, config: LeagueConfig, deadline: datetime) -> VersionChoice:
    """Picks the version that a bot plays with, from those uploaded by the deadline.

    That is the one on the ladder, or else the accepted one that its owner uploaded or chose last.
    """
    entries = bot.entries.filter(variant=config.variant).select_related("version")
    if not bot.is_house:
        entries = entries.filter(version__created_at__lte=deadline)
    if not config.allow_remote:
        entries = entries.exclude(version__runtime=Version.REMOTE_RUNTIME)
    if config.remote_only and not (bot.is_house and bot.name in quick_house_bots(config)):
        entries = entries.filter(version__runtime=Version.REMOTE_RUNTIME)
    accepted = [entry for entry in entries if entry.status in Entry.ACCEPTED]
    newest = max((entry.version.number for entry in accepted), default=0)
    best = max(
        accepted,
        key=lambda entry: (
            entry.status == Entry.Status.ACTIVE,
            entry.activated_at or entry.version.created_at,
            entry.pk,
        ),
        default=None,
    )
    on_trial = any(e.status == Entry.Status.TRIAL and e.version.number > newest for e in entries)
    return VersionChoice(best.version if best else None, on_trial)


def quick_house_bots(config: LeagueConfig) -> list[str]:
    """Returns the house bots that may play in a league of remote bots.

    The others search, and might spend its long clock on the site's CPU.
    """
    return sorted({RANDOM_BOT.name, games.get(config.game).anchor.name})


def awaits_workers(season: Season) -> bool:
    """Returns whether an upload that met the deadline needs only a worker to finish its trial."""
    waiting = season.participants.filter(awaits_trial=True, status=Participant.Status.PLAYING)
    statuses = [Match.Status.QUEUED, Match.Status.RUNNING]
    if season.league.contest_id and timezone.now() < season.starts_at + _TIME_TO_RETRY:
        statuses.append(Match.Status.FAILED)
    trials = Entry.objects.filter(
        Q(bot__in=waiting.values("bot"))
        | Q(bot__owner__in=waiting.values("bot__owner"), bot__owner__contest__isnull=False),
        variant=season.config.variant,
        version__created_at__lte=season.closed_at,
        trial__status__in=statuses,
    )
    unplayable = [Version.REMOTE_RUNTIME, *missing_runtimes()]
    return trials.exclude(version__runtime__in=unplayable).exists()


def open_season(
    league: League, user: User | None, start: datetime | None = None, reason: str = ""
) -> Season:
    """Closes entry, and makes a season with the present settings, entrants and versions.

    Without `start`, the season starts now.
    """
    now = timezone.now()
    closing = start - league.config.entry_lead if start else now
    if start and league.config.schedule.deadline and league.contest:
        closing = league.contest.closes_at or closing
    closes_at = league.contest.closes_at if league.contest else None
    season = league.seasons.create(
        number=(league.seasons.aggregate(last=Max("number"))["last"] or 0) + 1,
        is_grading=closes_at is not None and closes_at <= closing and league.config.can_grade,
        rules=league.rules,
        pack=league.pack,
        closed_at=closing,
        starts_at=start or now,
        seed=str(fresh_seed()),
    )
    enter_teams(league, closing)
    entered = league.entrants.filter(status=Entrant.Status.ENTERED)
    if league.contest is None:
        entered = entered.filter(Q(entered_at__lte=closing) | Q(is_late=True))
    elif season.is_grading:
        # A team with an extension is graded alone, when that ends.
        entered = entered.exclude(bot__owner__extension_until__gt=closing)
    baselines = _add_baselines(season)
    for seed, entrant in enumerate(
        entered.exclude(bot__in=baselines).select_related("bot__owner"), 1
    ):
        _freeze_version(
            Participant(season=season, bot=entrant.bot, seed=seed), season, entrant.is_late
        )
    count = season.entrants().count()
    record(
        league,
        user,
        "start",
        f"Closed entry to season {season.number}, with {count} entered.",
        reason,
    )
    return season


def _add_baselines(season: Season) -> list[Bot]:
    """Freezes the versions of the gauntlets' baselines, and returns the bots that were found."""
    config, found = season.config, []
    for name in dict.fromkeys(name for stage in config.stages for name in stage.baselines):
        with suppress(BotfrayError):  # The draw reports one that is missing.
            bot = find_bot(name, config.game, season.league.contest_id)
            if version := choose_version(bot, config, timezone.now()).version:
                season.participants.create(bot=bot, version=version, seed=0, is_baseline=True)
                found.append(bot)
    return found


def open_extension_season(main_season: Season, team: Account, deadline: datetime) -> Season:
    """Opens a season that grades one team with the rules and baselines of `main_season`.

    It has the same seeds too, unless those have been shown since.
    """
    league = main_season.league
    season = league.seasons.create(
        number=(league.seasons.aggregate(last=Max("number"))["last"] or 0) + 1,
        rules=main_season.rules,
        pack=main_season.pack,
        closed_at=deadline,
        starts_at=timezone.now(),
        seed=main_season.seed if main_season.withholds_seeds else str(fresh_seed()),
        team=team,
        is_grading=True,
    )
    for each in main_season.participants.filter(is_baseline=True):
        season.participants.create(bot=each.bot, version=each.version, seed=0, is_baseline=True)
    enter_teams(league, deadline)
    for entrant in league.entrants.filter(bot__owner=team, status=Entrant.Status.ENTERED):
        _freeze_version(Participant(season=season, bot=entrant.bot, seed=1), season)
    record(league, None, "start", f"Opened season {season.number}, to grade {team} alone.")
    return season


def admit_late(season: Season, entrant: Entrant) -> None:
    """Adds an entrant to a season whose entry has closed, and which has not been drawn."""
    participant = season.participants.filter(bot=entrant.bot).first()
    if participant is None:
        last = season.participants.aggregate(last=Max("seed"))["last"] or 0
        participant = Participant(season=season, bot=entrant.bot, seed=last + 1)
    participant.status, participant.former_status = Participant.Status.PLAYING, ""
    _freeze_version(participant, season, is_late=True)


def _freeze_version(participant: Participant, season: Season, is_late: bool = False) -> None:
    """Stores the version that the participant had at the season's deadline."""
    if participant.bot.owner.is_contestant:
        return _freeze_team(participant, season)
    choice = choose_version(participant.bot, season.config, season.closed_at)
    if is_late and choice.version is None:
        # It had no version at the deadline, so it plays with the one that it has now.
        choice = VersionChoice(
            choose_version(participant.bot, season.config, timezone.now()).version, False
        )
    participant.version, participant.awaits_trial = choice.version, choice.awaits_trial
    return participant.save()


def _freeze_team(participant: Participant, season: Season) -> None:
    """Stores a team's chosen version, which may turn out to be of another of its bots."""
    team = participant.bot.owner_id
    choice = team_choices(Account.objects.filter(pk=team), season.closed_at).get(team)
    if choice and choice.bot != participant.bot:
        season.league.entrants.filter(bot=participant.bot).update(bot=choice.bot)
        participant.bot = choice.bot
    participant.version = choice.version if choice else None
    participant.awaits_trial = choice is not None and choice.awaits_trial
    participant.save()


def follow_trials(season: Season) -> bool:
    """Takes up versions whose trials have ended, and returns whether any is still on trial.

    Once play has begun, only a participant with no version at all can still get one.
    """
    waiting = season.participants.filter(awaits_trial=True, status=Participant.Status.PLAYING)
    if season.status == Season.Status.RUNNING:
        waiting = waiting.filter(version=None)
    for participant in waiting.select_related("bot__owner"):
        _freeze_version(participant, season)
    return waiting.exists()


def draw_season(season: Season) -> None:
    """Seeds the field, splits it into divisions, and draws the first stage.

    If there are too few entrants, it cancels the season and tells the organiser.
    """
    config, league = season.config, season.league
    league.entrants.filter(is_late=True).update(is_late=False)
    if league.next_start is None:
        settle_invitations(league)
    if league.contest_id:
        # A team whose only upload failed its trial has nothing to play with.
        season.entrants().filter(version=None, awaits_trial=False).delete()
    playing = list(
        season.entrants().filter(status=Participant.Status.PLAYING).select_related("bot__owner")
    )
    extended = Account.objects.filter(
        contest=league.contest_id, extension_until__gt=season.closed_at
    )
    if season.is_grading and not (playing or season.team_id) and extended.exists():
        # It finishes, since teams with extensions are graded with its rules and seeds.
        season.withholds_seeds = True
        end_season(season, Season.Status.FINISHED, "Only teams with extensions are left to grade.")
        return
    if why := _why_not_drawn(season, len(playing)):
        end_season(season, Season.Status.CANCELLED, why)
        record(league, None, "cancel", f"Cancelled season {season.number}.", why)
        announce_missed_start(season, why)
        return
    settle_notices(missed_start_subject(league))
    season.participants.exclude(status=Participant.Status.PLAYING).delete()
    by_id = {each.pk: each for each in playing}
    for division, field in enumerate(draw_divisions(season, _seeded(season, playing)), 1):
        for seed, participant in enumerate(field, 1):
            by_id[participant].division, by_id[participant].seed = division, seed
        draw_stage(season, division, 1, field)
    Participant.objects.bulk_update(playing, ["division", "seed"])
    season.status, season.withholds_seeds = Season.Status.RUNNING, config.has_gauntlet
    season.save(update_fields=["status", "withholds_seeds"])


def _why_not_drawn(season: Season, entrants: int) -> str:
    config = season.config
    if season.team and not entrants:
        return f"{season.team} has no version to grade."
    if entrants < (needed := fewest_entrants(config.stages)):
        return f"It needs at least {needed} entrant{'s' * (needed > 1)}, and had {entrants}."
    found = _baselines_by_name(season)
    if missing := [
        name for stage in config.stages for name in stage.baselines if name not in found
    ]:
        return f"The baseline {missing[0]} has no accepted version."
    # Teams may have joined a contest since its league was checked against the caps.
    return why_too_many(season.league, entrants) if season.league.contest_id else ""


def _baselines_by_name(season: Season) -> dict[str, int]:
    baselines = season.participants.filter(is_baseline=True).select_related("bot__owner")
    return {str(each.bot).lower(): each.pk for each in baselines}


def draw_stage(season: Season, division: int, stage: int, field: Sequence[int]) -> None:
    """Stores the groups of one stage of a division. Stages are numbered from 1."""
    settings = season.config.stages[stage - 1]
    found = _baselines_by_name(season) if settings.baselines else {}
    shared = {"season": season, "division": division, "stage": stage, "started_at": timezone.now()}
    baselines = [found[name] for name in settings.baselines]
    Group.objects.bulk_create(
        Group(number=number, field=part, baselines=baselines, **shared)
        for number, part in enumerate(draw_groups(settings, field), 1)
    )


def _seeded(season: Season, field: list[Participant]) -> list[Participant]:
    """Returns the field in order of seed: by rating on the ladder, or else as it was listed."""
    config = season.config
    if config.seeding == "ladder":
        ratings = Rating.objects.filter(
            ladder__is_current=True,
            ladder__contest=season.league.contest_id,
            ladder__variant=config.variant,
            version__bot__in=[each.bot_id for each in field],
        ).order_by("pk")
        # A version with no rating yet starts from its bot's latest, as it does on the ladder.
        of_bot = dict(ratings.values_list("version__bot", "elo"))
        of_version: dict[int | None, float] = dict(ratings.values_list("version", "elo"))
        field = sorted(
            field, key=lambda p: -of_version.get(p.version_id, of_bot.get(p.bot_id, START_ELO))
        )
    return field


def draw_divisions(season: Season, field: list[Participant]) -> list[list[int]]:
    """Splits a seeded field by what the last season decided, with newcomers at the bottom."""
    config = season.config
    finished = season.league.seasons.filter(status=Season.Status.FINISHED, team=None).order_by(
        "number"
    )
    previous = finished.last()
    placings = Standings(previous).all_placings() if previous else []
    before = {each.participant.holder: each.participant for each in placings}
    if config.divisions > 1:
        order = {bot: place for place, bot in enumerate(before)}
        field = sorted(field, key=lambda each: order.get(each.holder, len(order)))
    was = {each.pk: before[each.holder] for each in field if each.holder in before}
    # Leaving a season and coming back must be no way around relegation.
    last = {
        entrant: (each.division, divisions.DOWN if each.is_gone else _STEPS.get(each.move, 0))
        for entrant, each in was.items()
    }
    drawn = divisions.draw_divisions(
        [each.pk for each in field],
        config.divisions,
        config.stages,
        last if config.divisions > 1 else {},
        max((each.division for each in before.values()), default=0),
    )
    for number, division in enumerate(drawn, 1):
        for entrant in division:
            if entrant in was and not was[entrant].is_gone and number != sum(last[entrant]):
                _note_other_division(season, was[entrant], number, sum(last[entrant]))
    return drawn


def _note_other_division(season: Season, was: Participant, division: int, earned: int) -> None:
    """Logs that a bot plays in another division than it earned, and marks it if it is reprieved."""
    if was.move == Move.RELEGATED and division < earned:
        was.move = Move.REPRIEVED
        was.save(update_fields=["move"])
    why = "to make up its numbers" if division < earned else "as the league has gained a division"
    text = f"{was.bot} plays season {season.number} in division {division}, {why}."
    record(season.league, None, "divisions", text)


def end_season(season: Season, status: Season.Status, note: str = "") -> None:
    """Marks a season as finished or cancelled."""
    season.status, season.note, season.finished_at = status, note, timezone.now()
    season.save()
    if season.config.reveal_rounds and not season.withholds_seeds:
        Match.objects.filter(fixture__season=season).update(is_withheld=False)


def finish_season(standings: Standings) -> None:
    """Ends a season that has been played out, and stores its champion and changes of division."""
    season = standings.season
    season.champion = _champion(standings)
    end_season(season, Season.Status.FINISHED)
    verdict = f"{season.champion} won" if season.champion else "Nobody was left to win"
    if season.is_grading:
        verdict = f"{season.team or 'Every team with a version'} was graded in"
    record(season.league, None, "finish", f"{verdict} season {season.number}.")
    announce_champion(season)
    _decide_moves(standings)


def revise_outcome(season: Season, note: str = "") -> None:
    """Updates the champion and the changes of division after a finished season's table changes.

    If the title passes on, `note` is stored as the reason.
    """
    standings = Standings(season)
    if (champion := _champion(standings)) != season.champion:
        season.champion, season.note = champion, note
        season.save(update_fields=["champion", "note"])
        verdict = f"{champion} now holds" if champion else "Nobody is left to hold"
        record(season.league, None, "title", f"{verdict} the title of season {season.number}.")
        announce_champion(season)
    # Once a later season has been drawn from them, the moves can no longer change.
    if not season.league.seasons.filter(number__gt=season.number, groups__isnull=False).exists():
        _decide_moves(standings)


def reopen_season(season: Season) -> None:
    """Sets a finished season running again, and clears its champion and changes of division."""
    season.status, season.note = Season.Status.RUNNING, ""
    season.finished_at = season.champion = None
    season.save()
    season.participants.update(move="")


def record_missing_moves() -> None:
    """Stores the moves of seasons that finished under a release which did not keep them."""
    unrecorded = Participant.objects.filter(division__gt=1, move="").values("season")
    for season in Season.objects.filter(status=Season.Status.FINISHED, pk__in=unrecorded):
        standings = Standings(season)
        steps = _division_steps(standings)
        later = season.league.seasons.filter(number__gt=season.number, groups__isnull=False)
        if following := later.order_by("number").first():
            played_in = dict(following.participants.values_list("bot", "division"))
            for each in standings.participants.values():
                if division := played_in.get(each.bot_id):
                    steps[each.pk] = division - each.division
        _store_moves(standings, steps)


def _champion(standings: Standings) -> Version | None:
    # Grading is no competition, and a team with an extension has yet to play.
    if standings.season.is_grading:
        return None
    first = standings.placings(1)[0].participant
    return None if first.is_gone else first.version


def _division_steps(standings: Standings) -> dict[int, int]:
    orders = [[each.participant.pk for each in standings.placings(d)] for d in standings.divisions]
    return divisions.moves(orders, standings.season.config.promote, standings.gone)


def _store_moves(standings: Standings, steps: dict[int, int]) -> None:
    for each in standings.participants.values():
        step = steps.get(each.pk, 0)
        each.move = Move.PROMOTED if step < 0 else Move.RELEGATED if step else Move.STAYS
    Participant.objects.bulk_update(standings.participants.values(), ["move"])


def _decide_moves(standings: Standings) -> None:
    """Stores who is promoted and relegated, and logs it if that has changed."""

    def summary() -> str:
        everyone = standings.participants.values()
        movers = {m: [str(each.bot) for each in everyone if each.move == m] for m in _STEPS}
        return "; ".join(f"{move}: {', '.join(bots)}" for move, bots in movers.items() if bots)

    season, before = standings.season, summary()
    _store_moves(standings, _division_steps(standings))
    if (after := summary()) != before:
        text = f"After season {season.number}, {after or 'nobody changes division'}."
        record(season.league, None, "divisions", text)
