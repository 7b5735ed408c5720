"""Entering a league, by consent."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.formats.charter import Charter
from botfray_arena.leagues.audit import record, require_not_cancelled
from botfray_arena.leagues.caps import require_field_within_caps
from botfray_arena.leagues.seasons import admit_late
from botfray_arena.leagues.versions import choose_version
from botfray_arena.models import Bot, Entrant, League, Notice, Participant, Season, User


def find_bot(name: str, game: str) -> Bot:
    """Takes "owner/name"."""
    owner, _, bot_name = name.strip().partition("/")
    if "@" in bot_name:
        raise BotfrayError(f"Leave the version off {name!r}. Versions freeze when entry closes.")
    found = []
    if name.strip().isprintable():
        named = Bot.objects.filter(owner__username__iexact=owner[:200], name=bot_name.lower())
        found = list(named.select_related("owner"))
    if not found:
        raise BotfrayError(f"There is no bot {name[:100]!r}. Name one as owner/name.")
    bot = next((bot for bot in found if bot.game == game), found[0])
    _require_game(bot, game)
    return bot


def find_entrant(league: League, name: str) -> Entrant:
    bot = find_bot(name, league.game)
    entrant = league.entrants.filter(bot=bot).first()
    if entrant is None:
        raise BotfrayError(f"{bot} is not in {league}.")
    return entrant


def tell_owner(user: User, entrant: Entrant, what: str) -> None:
    """Leaves a notice if someone else did it. `what` is such as "was withdrawn from"."""
    bot, league = entrant.bot, entrant.league
    if user != bot.owner and not bot.is_house:
        text = f"{bot} {what} the league {league}."
        Notice.objects.create(user=bot.owner, text=text, link=league.get_absolute_url())


@transaction.atomic
def enter_bot(user: User, league: League, name: str) -> Entrant:
    """An owner enters, or accepts an invitation. An organiser invites another's bot."""
    league.lock()
    require_not_cancelled(league)
    entrant = add_entrant(user, league, find_bot(name, league.game))
    require_workable_field(league)
    return entrant


def add_entrant(user: User, league: League, bot: Bot) -> Entrant:
    """The caller holds the lock, and checks the field afterwards."""
    entrant = league.entrants.filter(bot=bot).first()
    was = entrant.status if entrant else None
    has_consent = bot.is_house or bot.is_open_to(user)
    season = league.live_season()
    starting = season if season and season.status == Season.Status.STARTING else None
    has_closed = league.next_closing is not None and league.next_closing <= timezone.now()
    # The organiser may let a bot in until the draw, at once or by an invitation.
    is_late = league.is_run_by(user) and (has_closed or starting is not None)
    is_late |= entrant is not None and entrant.is_late and was == Entrant.Status.INVITED
    if not league.is_run_by(user):
        if bot.owner_id != user.pk:
            raise NotAllowedError(f"{bot} is not your bot.")
        if was == Entrant.Status.DISQUALIFIED:
            raise NotAllowedError(f"{bot} was disqualified. Only the organiser can let it back.")
        if league.charter.entry != "open" and was not in Entrant.LISTED:
            raise NotAllowedError(f"{league} is by invitation. Ask {league.organiser} for one.")
        is_last = league.next_start is None or (has_closed and not league.charter.schedule.cron)
        if is_last and not is_late and was != Entrant.Status.ENTERED:
            raise BotfrayError(f"Entry to {league} has closed, and no further season is planned.")
    status = Entrant.Status.ENTERED if has_consent else Entrant.Status.INVITED
    if entrant and was in (status, Entrant.Status.ENTERED):
        # One that was entered for a later season may still be let into this one.
        if starting:
            is_left_out = not starting.participants.filter(bot=bot).exists()
        else:
            is_left_out = (
                league.next_closing is not None and league.next_closing < entrant.entered_at
            )
        if not (is_late and (is_left_out or was != Entrant.Status.ENTERED) and not entrant.is_late):
            return entrant
        has_consent, status = was == Entrant.Status.ENTERED, Entrant.Status(entrant.status)
    require_eligible(bot, league.charter)
    last = league.entrants.aggregate(last=Max("position"))["last"] or 0
    entrant = entrant or Entrant(league=league, bot=bot, position=last + 1)
    entrant.status, entrant.entered_at = status, timezone.now()
    entrant.is_late, entrant.former_status = is_late, ""
    entrant.save()
    late = ", after entry had closed" if is_late else ""
    if has_consent:
        record(league, user, "enter", f"Entered {bot}{late}.")
        if is_late and starting:
            admit_late(starting, entrant)
    else:
        record(league, user, "invite", f"Invited {bot}{late}.")
        text = f"{user} invites {bot} to the league {league}."
        Notice.objects.get_or_create(user=bot.owner, text=text, link=league.get_absolute_url())
    return entrant


def entry_note(entrant: Entrant) -> str:
    """Says which season the entrant plays first, or why it plays none."""
    league, is_so = entrant.league, f"{entrant.bot} is {entrant.status}"
    if entrant.status != Entrant.Status.ENTERED:
        if league.next_start or entrant.is_late:
            return f"{is_so}, and plays once its owner accepts."
        return f"{is_so}, but its owner can accept only once a further season is scheduled."
    season = league.live_season()
    if season and season.participants.filter(bot=entrant.bot, status=Participant.Status.PLAYING):
        return f"{is_so}, and plays in season {season.number}."
    number = league.seasons.count() + 1
    closing = league.next_closing
    if closing and closing < entrant.entered_at and not entrant.is_late:
        return f"{is_so} too late for season {number}, and plays from the one after it."
    but = f", but not for season {season.number}, whose entry has closed" if season else ""
    if league.next_start:
        return f"{is_so}{but}. It plays from season {number}."
    return f"{is_so}{but}. It plays only if the organiser starts season {number}."


def list_entrants(user: User, league: League, names: Sequence[str]) -> list[str]:
    """Adds these, and puts them first in this order. Returns notes on those who cannot play yet."""
    bots = [find_bot(name, league.game) for name in names]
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


def require_eligible(bot: Bot, charter: Charter) -> None:
    _require_game(bot, charter.game)
    choice = choose_version(bot, charter, timezone.now())
    if choice.version is not None:
        return
    if choose_version(
        bot, charter.model_copy(update={"allow_remote": True}), timezone.now()
    ).version:
        raise BotfrayError(f"{bot} is a remote bot, and this league does not allow those.")
    wait = " Its trial has not been played yet." if choice.awaits_trial else ""
    raise BotfrayError(f"{bot} has no accepted version in {charter.game}:{charter.variant}.{wait}")


def require_workable_field(league: League) -> None:
    """An invitation holds a place, so accepting one cannot fail for want of room."""
    listed = league.entrants.filter(status__in=Entrant.LISTED)
    require_field_within_caps(league, listed.count())
    most = league.charter.entrants_per_owner
    owners = listed.filter(bot__is_house=False).values_list("bot__owner__username", flat=True)
    for owner, count in Counter(owners).items():
        if most and count > most:
            raise NotAllowedError(
                f"{league} takes at most {most} from each owner, and {owner} would have {count}."
            )


def _require_game(bot: Bot, game: str) -> None:
    if bot.game != game:
        raise BotfrayError(f"{bot} plays {bot.game}, not {game}.")
