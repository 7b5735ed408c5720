"""Starts a person's match, within the caps that keep such matches from crowding the site."""

import random
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray.rules.setup import RANDOM_OPENING
from botfray_arena.accounts.users import house_user, lock_undeleted
from botfray_arena.bots.house import house_version
from botfray_arena.errors import QuotaError
from botfray_arena.matches.queueing import cancel_matches, ladder_spec, queue_match
from botfray_arena.models import Bot, Entry, HumanChunk, HumanSeat, Match, User, Version, Worker
from botfray_arena.models.matches import MatchQuerySet
from botfray_arena.site_games import offered_game

CLOCK = Limits(bank=30 * 60, increment=30)
# A page that was asleep can still fetch the last steps for this long.
_CHUNKS_KEPT_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Person:
    """Whoever is at a browser. `visitor` is a secret of their session, and outlasts a login."""

    user: User | AnonymousUser
    visitor: str = ""

    def matches(self) -> MatchQuerySet:
        """Returns the matches in which they have the seat."""
        own = Q(visitor=self.visitor) if self.visitor else Q(pk__in=[])
        if self.user.pk:
            own |= Q(user=self.user.pk)
        seats = HumanSeat.objects.filter(own).values("pk")
        return Match.objects.visible_to(self.user).filter(pk__in=seats)


def why_not_playable(user: User | AnonymousUser, entry: Entry) -> str:
    """Returns why the user may not play this entry, or an empty string if they may."""
    bot = entry.bot
    if not settings.BOTFRAY_HUMAN_MATCHES:
        return "This site does not let people play its bots."
    if not user.pk and not (bot.is_house and settings.BOTFRAY_VISITOR_MATCHES_A_DAY):
        return f"Log in to play {bot}."
    # Another owner's bot can be played only as it stands on the ladder.
    if entry.status not in (Entry.ACCEPTED if bot.is_open_to(user) else [Entry.Status.ACTIVE]):
        return f"{entry.version} is not on the {entry.variant} ladder, so it cannot be played."
    if entry.version.is_remote:
        return f"{bot} is a remote bot, and a person's slow match would keep it from its others."
    return ""


@transaction.atomic
def start_match(person: Person, entry: Entry, seat: int | None = None) -> Match:
    """Queues a match against an entry that the user can see, and resigns their earlier one.

    The bot takes every other side. In a game of teams, a house bot is the person's partner.
    """
    user, game = (
        person.user if isinstance(person.user, User) else None,
        offered_game(entry.bot.game),
    )
    if problem := why_not_playable(person.user, entry):
        raise BotfrayError(problem)
    variant = game.variant(entry.variant)
    sides = variant.side_counts[0]
    if seat is not None and not 0 <= seat < sides:
        raise BotfrayError(f"Choose a seat from 0 to {sides - 1}.")
    seat = random.randrange(sides) if seat is None else seat
    # Visitors share their caps, so they all take turns at one row.
    lock_undeleted(user) if user else house_user().lock()
    earlier = person.matches().unfinished()
    _require_room(user, earlier)
    resign(earlier)
    contest = entry.bot.owner.contest
    spec = ladder_spec(Match.Kind.HUMAN, game.id, variant.id, contest, requester=user)
    # Moves that the seed makes in a person's name would only puzzle them.
    spec = replace(
        spec, options={k: v for k, v in spec.options.items() if k != RANDOM_OPENING.name}
    )
    versions = [entry.version] * sides
    versions[seat] = house_version(game.id, game.anchor.name)
    match = queue_match(spec, versions)
    stand_in = _stand_in(game.id)
    match.seats.filter(number=seat).update(version=stand_in, bot=stand_in.bot)
    HumanSeat.objects.create(
        match=match,
        number=seat,
        user=user,
        visitor="" if user else person.visitor,
        time_left=CLOCK.bank,
    )
    return match


def _stand_in(game: str) -> Version:
    """Returns the version that stands in a person's seat. It names nobody."""
    bot, _ = Bot.all_objects.get_or_create(
        owner=house_user().account, name=Bot.HUMAN, game=game, is_house=True
    )
    return Version.objects.get_or_create(bot=bot, number=1, runtime=Version.HUMAN_RUNTIME)[0]


def human_match_capacity() -> int:
    """Returns how many people the online workers can seat at once."""
    return max(1, Worker.objects.online().count()) * int(settings.BOTFRAY_HUMAN_MATCHES)


def _require_room(user: User | None, earlier: QuerySet[Match]) -> None:
    theirs = HumanSeat.objects.filter(user=user)
    unfinished = Match.objects.filter(kind=Match.Kind.HUMAN, requester=None).unfinished()
    today = theirs.filter(created_at__gt=timezone.now() - timedelta(days=1)).count()
    if user is not None:
        if not user.is_staff and today >= (most := settings.BOTFRAY_HUMAN_MATCHES_A_DAY):
            raise QuotaError(
                f"You have played {most} matches in the last 24 hours, which is the limit. "
                "`botfray play GAME human BOT --browser` plays on your own machine."
            )
    elif today >= settings.BOTFRAY_VISITOR_MATCHES_A_DAY:
        raise QuotaError("Visitors have played all of today's matches. Log in to play.")
    # Anybody can make new visitors, so they never get more than half of the boards.
    elif unfinished.exclude(pk__in=earlier).count() >= max(1, human_match_capacity() // 2):
        raise QuotaError("All the visitors' boards are in use. Log in, or try again in a while.")


def resign(matches: QuerySet[Match]) -> None:
    """Resigns people's matches. One in which nothing has been shown yet is cancelled instead."""
    HumanSeat.objects.filter(match__in=matches).update(has_resigned=True)
    cancel_matches(matches.filter(status=Match.Status.QUEUED, human_seat__chunks=None))


def end_abandoned_matches() -> None:
    """Cancels the waiting matches whose pages have gone, and deletes the chunks of old ones."""
    now = timezone.now()
    left_by = now - timedelta(seconds=settings.BOTFRAY_HUMAN_IDLE_SECONDS)
    waiting = Match.objects.filter(status=Match.Status.QUEUED, kind=Match.Kind.HUMAN)
    if (left := waiting.filter(human_seat__seen_at__lt=left_by, not_before__lt=left_by)).exists():
        cancel_matches(left)
    # This starts from the chunks, which are few, and not from the matches.
    seats = HumanChunk.objects.values_list("seat", flat=True).distinct()
    over = Match.objects.filter(pk__in=list(seats), not_before__lt=now - _CHUNKS_KEPT_FOR)
    over = over.exclude(pk__in=over.unfinished()).exclude(finished_at__gt=now - _CHUNKS_KEPT_FOR)
    if ids := list(over.values_list("pk", flat=True)):
        HumanChunk.objects.filter(seat__in=ids).delete()
        HumanSeat.objects.filter(pk__in=ids).update(turn=None, hint=None, reply=None)
