"""What an organiser can do to a league under way. Each is in the audit log."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.formats.stage import built_on
from botfray_arena.ladders.ledger import append_voiding
from botfray_arena.leagues.audit import record, require_not_cancelled, take_charge
from botfray_arena.leagues.caps import require_room_for_replay
from botfray_arena.leagues.entrants import find_bot
from botfray_arena.leagues.fixtures import NEVER, stop_matches_of
from botfray_arena.leagues.founding import start_season
from botfray_arena.leagues.progress import advance_season
from botfray_arena.leagues.seasons import end_season, plan_next_start
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Entrant, Fixture, League, Match, Notice, Season, Tie, User
from botfray_arena.models.matches import MatchQuerySet


@transaction.atomic
def pause_league(user: User, league: League, reason: str = "") -> None:
    """Running matches finish. Nothing else starts."""
    take_charge(user, league)
    if not (league.next_start or _live_season(league)):
        raise BotfrayError(f"{league} is over, so there is nothing to pause.")
    if not league.is_paused:
        league.is_paused = True
        league.save(update_fields=["is_paused"])
        _matches(league).unfinished().update(not_before=NEVER)
        record(league, user, "pause", "Paused the league.", reason)


@transaction.atomic
def resume_league(user: User, league: League, reason: str = "") -> None:
    take_charge(user, league)
    if league.is_paused:
        league.is_paused = False
        league.save(update_fields=["is_paused"])
        _matches(league).filter(not_before=NEVER).update(not_before=timezone.now())
        # Nobody is a no-show for the time that the league stood still.
        Tie.objects.filter(group__season__league=league, is_decided=False).update(
            waiting_since=None
        )
        record(league, user, "resume", "Resumed the league.", reason)


@transaction.atomic
def cancel_season(user: User, league: League, reason: str = "") -> None:
    """The schedule goes on."""
    take_charge(user, league)
    season = _live_season(league)
    if season is None:
        raise BotfrayError(f"No season of {league} is under way.")
    cancel_matches(_matches(league))
    end_season(season, Season.Status.CANCELLED, f"{user} cancelled it.")
    # With nothing left to hold back, a pause would only hide that the league is over.
    League.objects.filter(pk=league.pk, next_start=None).update(is_paused=False)
    record(league, user, "cancel", f"Cancelled season {season.number}.", reason)


@transaction.atomic
def cancel_league(user: User, league: League, reason: str = "") -> None:
    """For good. Its archive stays."""
    take_charge(user, league)
    if _live_season(league):
        cancel_season(user, league)
    elif league.next_start is None and league.seasons.exists():
        raise BotfrayError(f"{league} is over, so there is nothing to cancel.")
    league.is_cancelled, league.is_paused = True, False
    league.save(update_fields=["is_cancelled", "is_paused"])
    plan_next_start(league, None)
    record(league, user, "cancel", "Cancelled the league.", reason)


@transaction.atomic
def withdraw_entrant(user: User, league: League, name: str, reason: str = "") -> None:
    """For the organiser or the bot's owner. It also declines an invitation."""
    league.lock()
    require_not_cancelled(league)
    entrant = _entrant(league, name)
    if not (league.is_run_by(user) or entrant.bot.is_open_to(user)):
        raise NotAllowedError(f"Only its owner or the organiser can withdraw {entrant.bot}.")
    if entrant.status in Entrant.LISTED:
        record(league, user, "withdraw", f"Withdrew {entrant.bot}.", reason)
        _remove(user, entrant, Entrant.Status.WITHDRAWN, _live_season(league))


@transaction.atomic
def disqualify_entrant(user: User, league: League, name: str, reason: str = "") -> None:
    """Between seasons it is struck from the last one, whose title may then pass on."""
    take_charge(user, league)
    entrant = _entrant(league, name)
    if entrant.status != Entrant.Status.DISQUALIFIED:
        record(league, user, "disqualify", f"Disqualified {entrant.bot}.", reason)
        _remove(
            user, entrant, Entrant.Status.DISQUALIFIED, league.seasons.order_by("number").last()
        )


@transaction.atomic
def void_match(user: User, league: League, match_id: int, reason: str = "") -> None:
    """Takes the result back and plays it again. What was built on it is undone too."""
    take_charge(user, league)
    fixture = Fixture.objects.filter(season__league=league, match=match_id).first()
    if fixture is None:
        raise BotfrayError(f"Match {match_id} is not a match of {league}.")
    season, tie = fixture.season, fixture.tie
    if tie is None or not fixture.counts:
        raise BotfrayError(f"Match {match_id} counts for nothing already.")
    if season.status == Season.Status.CANCELLED:
        raise BotfrayError(f"Season {season.number} was cancelled.")
    if league.seasons.filter(number__gt=season.number).exists():
        raise BotfrayError(f"Season {season.number} is in the archive: a later one has begun.")
    require_room_for_replay(user, season)
    _void(Match.objects.filter(pk=match_id))
    undone = _undo_what_follows(season, tie) if tie.is_decided else 0
    Tie.objects.filter(pk=tie.pk).update(is_decided=False, scores=[], ranks=[])
    also = f" Later matches that fell with it: {undone}." if undone else ""
    record(league, user, "void", f"Voided match {match_id}, to be played again.{also}", reason)
    _reconsider(season)


ON_A_LEAGUE: dict[str, Callable[[User, League, str], None]] = {
    "start": start_season,
    "pause": pause_league,
    "resume": resume_league,
    "cancel-season": cancel_season,
    "cancel": cancel_league,
}


def _undo_what_follows(season: Season, tie: Tie) -> int:
    group = tie.group
    stage = season.charter.stages[group.stage - 1]
    keys = built_on(stage, group.field, [each.plain() for each in group.ties.all()], tie.plain())
    later_groups = season.groups.filter(division=group.division, stage__gt=group.stage)
    fallen = group.ties.filter(key__in=keys) | Tie.objects.filter(group__in=later_groups)
    undone = _void(Match.objects.filter(fixture__tie__in=fallen))
    fallen.delete()
    later_groups.delete()
    return undone


def _void(matches: QuerySet[Match]) -> int:
    # Cancelling comes first, so that no result can arrive after the finished ones are read.
    cancelled = cancel_matches(matches)
    finished = list(matches.filter(status=Match.Status.FINISHED, is_void=False))
    for match in finished:
        Match.objects.filter(pk=match.pk).update(is_void=True)
        append_voiding(match)
    return cancelled + len(finished)


def _remove(user: User, entrant: Entrant, status: Entrant.Status, season: Season | None) -> None:
    league, bot = entrant.league, entrant.bot
    entrant.status = status
    entrant.save(update_fields=["status"])
    if user != bot.owner and not bot.is_house:
        text = f"{bot} was {status} from the league {league}."
        Notice.objects.create(user=bot.owner, text=text, link=league.get_absolute_url())
    if season and (participant := season.participants.filter(bot=bot).first()):
        participant.status = status
        participant.save(update_fields=["status"])
        stop_matches_of(season, participant.pk)
        _reconsider(season)


def _reconsider(season: Season) -> None:
    if season.status == Season.Status.FINISHED:
        season.status, season.finished_at, season.champion = Season.Status.RUNNING, None, None
        season.save()
    advance_season(season)


def _entrant(league: League, name: str) -> Entrant:
    bot = find_bot(name, league.game)
    entrant = league.entrants.filter(bot=bot).first()
    if entrant is None:
        raise BotfrayError(f"{bot} is not in {league}.")
    return entrant


def _live_season(league: League) -> Season | None:
    return league.seasons.filter(status__in=Season.LIVE).first()


def _matches(league: League) -> MatchQuerySet:
    return Match.objects.filter(fixture__season__league=league)
