"""Enters bots in a league. A bot plays only with its owner's consent, so others are invited."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.accounts.teams import members_by_account
from botfray_arena.bots.versions import find_bot
from botfray_arena.errors import NotAllowedError
from botfray_arena.events.notices import entrant_subject, settle_notices
from botfray_arena.events.outbox import publish
from botfray_arena.formats.config import LeagueConfig
from botfray_arena.formats.divisions import fewest_entrants
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.contestants import expected_teams
from botfray_arena.leagues.permissions import (
    require_field_within_caps,
    require_may_enter,
    require_not_cancelled,
)
from botfray_arena.leagues.seasons import admit_late, choose_version, quick_house_bots
from botfray_arena.models import Bot, Entrant, Event, League, Participant, Season, User


def find_entrant(league: League, name: str) -> Entrant:
    bot = find_bot(name, league.game, league.contest_id)
    if bot.owner.is_contestant:
        # Every team is in a contest's league, though it has no row before its first season.
        found = league.entrants.filter(bot__owner=bot.owner).first()
        last = league.entrants.aggregate(last=Max("position"))["last"] or 0
        return found or league.entrants.create(bot=bot, position=last + 1, status="entered")
    entrant = league.entrants.filter(bot=bot).first()
    if entrant is None:
        raise BotfrayError(f"{bot} is not in {league}.")
    return entrant


def notify_owner(user: User, entrant: Entrant, what: str) -> None:
    """Tells a bot's owner what another user did to it, in place of any earlier word on its place.

    `what` is a phrase such as "was withdrawn from". An owner who did it needs no notice.
    """
    bot, league = entrant.bot, entrant.league
    if user.pk == bot.owner.user_id or bot.is_house:
        settle_notices(entrant_subject(entrant))
    else:
        text = f"{bot} {what} the league {league}."
        _tell_owner(entrant, text)


def _tell_owner(entrant: Entrant, text: str) -> None:
    link, subject = entrant.league.get_absolute_url(), entrant_subject(entrant)
    publish(Event.Kind.INVITATION, text, link, to=entrant.bot.owner, subject=subject)


@transaction.atomic
def enter_bot(user: User, league: League, name: str, reason: str = "") -> Entrant:
    """Enters the user's bot, or accepts its invitation.

    From the organiser, it invites another user's bot.
    """
    league.lock()
    require_not_cancelled(league)
    entrant = add_entrant(user, league, find_bot(name, league.game, league.contest_id), reason)
    require_field_within_limits(league)
    return entrant


def add_entrant(user: User, league: League, bot: Bot, reason: str = "") -> Entrant:
    """Enters a bot, or invites it if the user cannot speak for its owner.

    The caller holds the league's lock, and calls `require_field_within_limits` afterwards.
    """
    entrant = league.entrants.filter(bot=bot).first()
    was = entrant.status if entrant else None
    require_may_enter(user, league, bot, was)
    is_late = _is_late_entry(user, league, entrant)
    is_exempt = league.is_run_by(user) or is_late or was == Entrant.Status.ENTERED
    if not is_exempt and _is_closed_for_good(league):
        raise BotfrayError(f"Entry to {league} has closed, and no further season is planned.")
    has_consent = bot.is_house or bot.is_open_to(user) or was == Entrant.Status.ENTERED
    status = Entrant.Status.ENTERED if has_consent else Entrant.Status.INVITED
    if entrant and was == status and not (is_late and _missed_the_deadline(entrant)):
        return entrant
    require_eligible(bot, league.config)
    last = league.entrants.aggregate(last=Max("position"))["last"] or 0
    entrant = entrant or Entrant(league=league, bot=bot, position=last + 1)
    entrant.status, entrant.entered_at = status, timezone.now()
    entrant.is_late, entrant.former_status = is_late, ""
    entrant.save()
    late = ", after entry had closed" if is_late else ""
    if has_consent:
        record(league, user, "enter", f"Entered {bot}{late}.", reason)
        settle_notices(entrant_subject(entrant))
        if is_late and (season := _undrawn_season(league)):
            admit_late(season, entrant)
    else:
        record(league, user, "invite", f"Invited {bot}{late}.", reason)
        _tell_owner(entrant, f"{user} invites {bot} to the league {league}.")
    return entrant


def _is_late_entry(user: User, league: League, entrant: Entrant | None) -> bool:
    """Returns whether this entry is for a season whose deadline has passed.

    Until the draw, the organiser may still let a bot in, or invite one whose owner then accepts.
    """
    if entrant and entrant.is_late and entrant.status == Entrant.Status.INVITED:
        return True
    return league.is_run_by(user) and (_is_past_deadline(league) or bool(_undrawn_season(league)))


def _missed_the_deadline(entrant: Entrant) -> bool:
    """Returns whether a listed bot needs a late entry to play the season about to be drawn."""
    league = entrant.league
    if entrant.is_late:
        return False
    if entrant.status == Entrant.Status.INVITED:
        return True
    if season := _undrawn_season(league):
        return not season.participants.filter(bot=entrant.bot).exists()
    return league.next_closing is not None and league.next_closing < entrant.entered_at


def _is_past_deadline(league: League) -> bool:
    return league.next_closing is not None and league.next_closing <= timezone.now()


def _is_closed_for_good(league: League) -> bool:
    """Returns whether no season is planned whose entry is still open."""
    is_last_start = _is_past_deadline(league) and not league.config.schedule.cron
    return league.next_start is None or is_last_start


def _undrawn_season(league: League) -> Season | None:
    return league.seasons.filter(status=Season.Status.STARTING).first()


def entry_note(entrant: Entrant) -> str:
    """Returns a sentence on which season the entrant plays first, or why it plays none."""
    league, opening = entrant.league, f"{entrant.bot} is {entrant.status}"
    if entrant.status != Entrant.Status.ENTERED:
        if league.next_start or entrant.is_late:
            return f"{opening}, and plays once its owner accepts."
        return f"{opening}, but its owner can accept only once a further season is scheduled."
    season = league.live_season()
    if season and season.participants.filter(bot=entrant.bot, status=Participant.Status.PLAYING):
        return f"{opening}, and plays in season {season.number}."
    number = league.seasons.count() + 1
    closing = league.next_closing
    if closing and closing < entrant.entered_at and not entrant.is_late:
        return f"{opening} too late for season {number}, and plays from the one after it."
    but = f", but not for season {season.number}, whose entry has closed" if season else ""
    if league.next_start:
        return f"{opening}{but}. It plays from season {number}."
    return f"{opening}{but}. It plays only if the organiser starts season {number}."


def add_and_order_entrants(user: User, league: League, names: Sequence[str]) -> list[str]:
    """Adds the named bots that are new, and seeds all those named first, in this order.

    It returns notes on those who cannot play yet.
    """
    bots = [find_bot(name, league.game, league.contest_id) for name in names]
    for bot, times in Counter(bots).items():
        if times > 1:
            raise BotfrayError(f"{bot} is listed twice.")
    known = {entrant.bot_id: entrant for entrant in league.entrants.all()}
    listed, notes, has_begun = [], [], league.seasons.exists()
    for bot in bots:
        entrant = known.get(bot.pk)
        if entrant is None:
            entrant = add_entrant(user, league, bot)
            notes += [entry_note(entrant)] if has_begun else []
        elif entrant.status not in Entrant.LISTED:
            # An old form or league file must not bring it back by accident.
            notes.append(f"{bot} stays {entrant.status}. To bring it back, enter it by itself.")
        listed.append(entrant)
    everyone = [*listed, *league.entrants.exclude(bot__in=bots)]
    for position, entrant in enumerate(everyone, 1):
        entrant.position = position
    Entrant.objects.bulk_update(everyone, ["position"])
    return notes


def require_eligible(bot: Bot, config: LeagueConfig) -> None:
    """Refuses a bot that has no version which could play under these settings."""
    choice = choose_version(bot, config, timezone.now())
    if choice.version is not None:
        return
    open_to_all = config.model_copy(update={"allow_remote": True, "remote_only": False})
    version = choose_version(bot, open_to_all, timezone.now()).version
    if version and version.is_remote:
        raise BotfrayError(f"{bot} is a remote bot, and this league does not allow those.")
    if version:
        house = " and ".join(f"house/{name}" for name in quick_house_bots(config))
        raise BotfrayError(f"{bot} runs on the site. This league is for remote bots, {house}.")
    wait = " Its trial has not been played yet." if choice.awaits_trial else ""
    raise BotfrayError(f"{bot} has no accepted version in {config.game}:{config.variant}.{wait}")


def require_field_within_limits(league: League) -> None:
    """Refuses a field that is too large, or that has too many bots of one owner.

    Invited bots are counted, so accepting an invitation never fails for lack of room.
    """
    listed = league.listed_entrants()
    require_field_within_caps(league, max(listed.count(), expected_teams(league)))
    if not (most := league.config.entrants_per_owner):
        return
    owners = Counter(
        listed.filter(bot__is_house=False).values_list("bot__owner", "bot__owner__name")
    )
    members = members_by_account(account for account, _ in owners)
    for account, owner in owners:
        # Accounts that share a member count as one.
        count = sum(
            n for (a, _), n in owners.items() if a == account or members[a] & members[account]
        )
        if count > most:
            raise NotAllowedError(
                f"{league} takes at most {most} from each owner, and {owner} would have {count}."
            )


def require_enough_entrants(league: League, statuses: list[Entrant.Status]) -> None:
    """Refuses a league with too few entrants of these statuses to fill its groups and divisions."""
    config = league.config
    needed = fewest_entrants(config.stages) * config.divisions
    if (count := league.entrants.filter(status__in=statuses).count()) < needed:
        why = f"Too few entrants: {league} needs at least {needed}, and has {count}."
        raise BotfrayError(why, key=("entrants",))
