"""Sums up how an owner's bots stand: on which ladders, rated how, and how the last upload went."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser
from django.db.models import F, QuerySet, Window
from django.db.models.functions import Rank

from botfray_arena.bots.entries import current_entries
from botfray_arena.models import Account, Bot, Entry, Ladder, Rating, User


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
