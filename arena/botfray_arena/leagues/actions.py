"""Starts, pauses, reveals and cancels a league, and withdraws or disqualifies its entrants.

Each action goes in the audit log. `corrections.py` has the actions that take something back.
"""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.events.notices import missed_start_subject, settle_invitations, settle_notices
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.contestants import enter_teams
from botfray_arena.leagues.entrants import find_entrant, notify_owner, require_enough_entrants
from botfray_arena.leagues.permissions import (
    lock_as_organiser,
    may_withdraw,
    require_not_cancelled,
    require_organiser,
    require_room_for_league,
)
from botfray_arena.leagues.play import advance_season, stop_matches_of
from botfray_arena.leagues.scheduling import plan_next_start
from botfray_arena.leagues.seasons import end_season, open_season, revise_outcome
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Entrant, League, Match, Participant, Season, Tie, User
from botfray_arena.models.matches import MatchQuerySet
from botfray_arena.site_games import offered_game


@transaction.atomic
def start_season(user: User, league: League, reason: str = "") -> None:
    """Starts a season now.

    A league that was to start once starts early, and a recurring one keeps its schedule too.
    """
    lock_as_organiser(user, league)
    offered_game(league.game)
    live = league.live_season()
    if live and live.starts_at <= timezone.now():
        raise BotfrayError(f"Season {live.number} of {league} is not over yet.")
    if league.is_paused:
        raise BotfrayError(f"{league} is paused. Resume it first.")
    if live:
        live.starts_at = timezone.now()
        live.save(update_fields=["starts_at"])
        record(league, user, "start", f"Started season {live.number} early.", reason)
        advance_season(live)
        return
    require_room_for_league(league)
    enter_teams(league, timezone.now())
    require_enough_entrants(league, [Entrant.Status.ENTERED])
    if league.config.schedule.at:
        plan_next_start(league, None)
    advance_season(open_season(league, user, reason=reason))


@transaction.atomic
def pause_league(user: User, league: League, reason: str = "") -> None:
    """Stops any further match from starting. Those that are running finish, and count."""
    lock_as_organiser(user, league)
    if not (league.next_start or league.live_season()):
        raise BotfrayError(f"{league} is over, so there is nothing to pause.")
    if not league.is_paused:
        league.is_paused = True
        league.save(update_fields=["is_paused"])
        # Running and failed matches are marked too, since they may return to the queue.
        over = [Match.Status.FINISHED, Match.Status.CANCELLED]
        _matches(league).exclude(status__in=over).update(is_paused=True)
        # Time spent paused does not count towards the no-show deadline.
        open_ties = Tie.objects.filter(group__season__league=league, is_decided=False)
        open_ties.update(waiting_since=None)
        record(league, user, "pause", "Paused the league.", reason)


@transaction.atomic
def resume_league(user: User, league: League, reason: str = "") -> None:
    """Ends a pause, and wakes workers for the matches that it held back."""
    lock_as_organiser(user, league)
    if league.is_paused:
        league.is_paused = False
        league.save(update_fields=["is_paused"])
        _matches(league).filter(is_paused=True).update(is_paused=False)
        wake_after_commit()
        record(league, user, "resume", "Resumed the league.", reason)


def next_to_reveal(season: Season) -> tuple[int, int, bool] | None:
    """Returns the stage and round that are revealed next, and whether they have been played."""
    if not (season.is_live and season.config.reveal_rounds):
        return None
    secret = Tie.objects.filter(group__season=season, is_decided=False)
    secret = secret.exclude(reveal=Tie.Reveal.REVEALED).order_by("group__stage", "round", "reveal")
    first = secret.values_list("group__stage", "round", "reveal").first()
    return (first[0], first[1], first[2] == Tie.Reveal.HELD) if first else None


@transaction.atomic
def reveal_round(user: User, league: League, number: int, stage: int = 1, reason: str = "") -> None:
    """Shows everyone the results of the next round, whose winners then go on.

    The round is named, so that asking twice cannot give away the one after it.
    """
    lock_as_organiser(user, league)
    season = league.live_season()
    if season is None or (upcoming := next_to_reveal(season)) is None:
        raise BotfrayError(f"{league} has no round that waits to be revealed.")
    if (stage, number) != upcoming[:2]:
        state = "has been revealed already" if (stage, number) < upcoming[:2] else "is not the next"
        raise BotfrayError(
            f"Nothing was done, because that round {state}. "
            f"The next is round {upcoming[1]} of stage {upcoming[0]}."
        )
    if not upcoming[2]:
        raise BotfrayError(f"Round {number} is still being played.")
    ties = Tie.objects.filter(group__season=season, group__stage=stage, round=number)
    ties.update(reveal=Tie.Reveal.REVEALED)
    if not season.config.stages[stage - 1].is_gauntlet:
        Match.objects.filter(fixture__tie__in=ties).update(is_withheld=False)
    which = f" of stage {stage}" if len(season.config.stages) > 1 else ""
    record(league, user, "reveal", f"Revealed round {number}{which}.", reason)
    advance_season(season)


@transaction.atomic
def cancel_season(user: User, league: League, reason: str = "") -> None:
    """Cancels the season under way. Later seasons start as scheduled."""
    lock_as_organiser(user, league)
    season = league.live_season()
    if season is None:
        raise BotfrayError(f"No season of {league} is under way.")
    cancel_matches(_matches(league))
    end_season(season, Season.Status.CANCELLED, f"{user} cancelled it.")
    # If no season is to follow, a pause would only hide that the league is over.
    League.objects.filter(pk=league.pk, next_start=None).update(is_paused=False)
    if league.next_start is None:
        settle_invitations(league)
    record(league, user, "cancel", f"Cancelled season {season.number}.", reason)


@transaction.atomic
def cancel_league(user: User, league: League, reason: str = "") -> None:
    """Cancels the season under way and all later ones, for good. Past seasons can still be read."""
    lock_as_organiser(user, league)
    if league.live_season():
        cancel_season(user, league)
    elif league.next_start is None and league.seasons.exists():
        raise BotfrayError(f"{league} is over, so there is nothing to cancel.")
    league.is_cancelled, league.is_paused = True, False
    league.save(update_fields=["is_cancelled", "is_paused"])
    plan_next_start(league, None)
    settle_invitations(league)
    settle_notices(missed_start_subject(league))
    record(league, user, "cancel", "Cancelled the league.", reason)


@transaction.atomic
def withdraw_entrant(user: User, league: League, name: str, reason: str = "") -> list[str]:
    """Takes a bot out of a league, or declines its invitation, and returns notes for the user.

    The bot's owner may do this, as may the organiser. Its results stand, and it forfeits the rest.
    """
    league.lock()
    require_not_cancelled(league)
    entrant = find_entrant(league, name)
    if not may_withdraw(user, entrant):
        raise NotAllowedError(f"Only its owner or the organiser can withdraw {entrant.bot}.")
    season = league.live_season()
    if entrant.bot.owner.is_contestant and season is None:
        raise BotfrayError(f"{league} enters every team, so one can only leave a season under way.")
    if season and season.is_grading:
        # One teammate's click must not cost the others their grade.
        require_organiser(user, league)
    # One that left between seasons is still in the last, which a correction may open again.
    plays = season and season.participants.filter(
        bot=entrant.bot, status=Participant.Status.PLAYING
    )
    if entrant.status not in Entrant.LISTED and not plays:
        # Reinstating it must not enter a bot that its owner has taken out meanwhile.
        league.entrants.filter(pk=entrant.pk).exclude(former_status="").update(
            former_status=Entrant.Status.WITHDRAWN
        )
        return [f"{entrant.bot} is {entrant.status} already."]
    record(league, user, "withdraw", f"Withdrew {entrant.bot}.", reason)
    participant = _remove(user, entrant, Entrant.Status.WITHDRAWN, season)
    notes = [f"{entrant.bot} is withdrawn."]
    if participant:
        open_ties = Tie.objects.filter(group__season=participant.season, is_decided=False)
        if any(participant.pk in each for each in open_ties.values_list("committed", flat=True)):
            notes.append("It still plays the rated ties that have been drawn for it.")
    return notes


@transaction.atomic
def disqualify_entrant(user: User, league: League, name: str, reason: str = "") -> list[str]:
    """Disqualifies a bot, and returns notes for the user.

    Between seasons it is disqualified from the last one, whose title may then pass on.
    """
    lock_as_organiser(user, league)
    entrant = find_entrant(league, name)
    if entrant.status == Entrant.Status.DISQUALIFIED:
        return [f"{entrant.bot} is disqualified already."]
    record(league, user, "disqualify", f"Disqualified {entrant.bot}.", reason)
    # Only a bot's latest disqualification can be undone.
    latest = league.latest_season()
    if latest and latest.team_id not in (None, entrant.bot.owner_id):
        # That season grades another team alone, so this team's marks are in an earlier one.
        own = Q(team=None) | Q(team=entrant.bot.owner_id)
        latest = league.seasons.filter(own).order_by("number").last()
    earlier = Participant.objects.filter(season__league=league, bot=entrant.bot)
    earlier.exclude(season=latest).update(former_status="")
    _remove(user, entrant, Entrant.Status.DISQUALIFIED, latest)
    return [f"{entrant.bot} is disqualified."]


# The actions on a whole league, by their names in the API and on the pages.
LEAGUE_ACTIONS: dict[str, Callable[[User, League, str], None]] = {
    "start": start_season,
    "pause": pause_league,
    "resume": resume_league,
    "cancel-season": cancel_season,
    "cancel": cancel_league,
}


def _remove(
    user: User, entrant: Entrant, status: Entrant.Status, season: Season | None
) -> Participant | None:
    """Takes the entrant out of the league, and out of this season if it plays there."""
    participant = season.entrants().filter(bot=entrant.bot).first() if season else None
    # One that was disqualified from this season, and entered again for the next, stays so.
    if participant and participant.status == Participant.Status.DISQUALIFIED:
        participant = None
    rows: list[Entrant | Participant] = [entrant, participant] if participant else [entrant]
    for each in rows:
        each.former_status = each.status if status == Entrant.Status.DISQUALIFIED else ""
        each.status = status
        each.save(update_fields=["status", "former_status"])
    notify_owner(user, entrant, f"was {status} from")
    if season and participant:
        stop_matches_of(participant)
        if season.status == Season.Status.FINISHED:
            revise_outcome(season, f"The title passed on when {entrant.bot} was disqualified.")
        advance_season(season)
    return participant


def _matches(league: League) -> MatchQuerySet:
    return Match.objects.filter(fixture__season__league=league)
