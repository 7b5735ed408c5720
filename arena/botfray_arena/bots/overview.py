"""Sums up how an owner's bots stand: on which ladders, rated how, and how the last upload went."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser
from django.db.models import Count, F, Max, QuerySet, Window
from django.db.models.functions import Rank

from botfray_arena.bots.entries import current_entries
from botfray_arena.matches.records import RECORD_KINDS
from botfray_arena.models import Account, Bot, Entry, Ladder, Rating, Seat, User
from botfray_arena.models.matches import is_visible_match


@dataclass(frozen=True)
class Forfeits:
    """How many matches a version has lost by a fault, and the id of the latest."""

    count: int
    last_match: int


@dataclass
class BotOverview:
    bot: Bot
    # Its current entry in each variant, with the rating that this has on the ladder.
    ladders: list[tuple[Entry, Rating | None]] = field(default_factory=list)
    # The entries of its last upload that are still on trial, or were rejected.
    unaccepted: list[Entry] = field(default_factory=list)


def overview_of_bots(user: User | AnonymousUser, owners: QuerySet[Account]) -> list[BotOverview]:
    """Returns an overview of each bot of these accounts, in a fixed number of queries."""
    entries = Entry.objects.filter(bot__owner__in=owners).select_related("version__bot__owner")
    entries = entries.order_by("pk")
    current = list(current_entries(entries))
    age = Window(Rank(), partition_by=F("bot"), order_by=F("version__number").desc())
    latest = list(entries.annotate(age=age).filter(age=1))
    ratings = current_ratings(user, (entry.version_id for entry in current))
    # The bots are read last, so that one which is uploaded meanwhile is not missing.
    bots = Bot.objects.filter(owner__in=owners).select_related("owner__contest")
    overviews = {bot.pk: BotOverview(bot) for bot in bots.order_by("owner", "game", "name")}
    for entry in sorted(current, key=lambda entry: entry.variant):
        rating = ratings.get((entry.version_id, entry.variant))
        overviews[entry.bot_id].ladders.append((entry, rating))
    for entry in latest:
        if entry.status not in Entry.ACCEPTED:
            overviews[entry.bot_id].unaccepted.append(entry)
    return list(overviews.values())


def current_ratings(
    user: User | AnonymousUser, version_ids: Iterable[int]
) -> dict[tuple[int, str], Rating]:
    """Returns these versions' ratings in the present epochs, by version id and variant.

    A house bot is on every contest's ladder too, and gets only those of the open site.
    """
    ladders = Ladder.objects.visible_to(user).filter(is_current=True)
    ratings = Rating.objects.filter(version__in=list(version_ids), ladder__in=ladders)
    ratings = ratings.exclude(version__bot__is_house=True, ladder__contest__isnull=False)
    return {
        (rating.version_id, rating.ladder.variant): rating
        for rating in ratings.select_related("ladder", "version__bot")
    }


def forfeits_of(
    user: User | AnonymousUser, version_ids: Iterable[int]
) -> dict[tuple[int, str], Forfeits]:
    """Returns the forfeits of those versions that have any, by version id and variant.

    A bot that crashes only now and then passes its trial and is never benched, so its owner must
    be shown these.
    """
    seats = Seat.objects.filter(
        is_visible_match(user, "match__"),
        version__in=list(version_ids),
        match__kind__in=RECORD_KINDS,
        match__is_void=False,
    ).exclude(fault="")
    totals = seats.order_by().values_list("version", "match__variant")
    rows = totals.annotate(count=Count("match", distinct=True), last=Max("match"))
    return {(version, variant): Forfeits(count, last) for version, variant, count, last in rows}
