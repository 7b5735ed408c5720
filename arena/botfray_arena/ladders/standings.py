"""Ranks the versions on a ladder, and the owners across all games."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Q, QuerySet

from botfray.comparison.elo import expected_score
from botfray.rules.game import Game
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.models import Entry, Ladder, Rating


@dataclass(frozen=True)
class Row:
    rank: int | None  # None while provisional
    rating: Rating


@dataclass(frozen=True)
class OverallRow:
    owner: str
    by_game: list[float]  # in the order of the games that were asked for

    @property
    def total(self) -> float:
        return sum(self.by_game)


def active_entries(ladder: Ladder) -> QuerySet[Entry]:
    return Entry.objects.filter(
        Q(bot__owner__contest=ladder.contest_id) | Q(bot__is_house=True),
        bot__game=ladder.game,
        variant=ladder.variant,
        status=Entry.Status.ACTIVE,
    ).select_related("version__bot__owner")


def standings(ladder: Ladder) -> list[Row]:
    """Ranks the active versions, or for a past epoch each bot's last rated version."""
    rated = ladder.ratings.select_related("version__bot__owner").order_by("pk")
    if ladder.is_current:
        versions = [entry.version for entry in active_entries(ladder)]
        found = {r.version_id: r for r in rated.filter(version__in=versions)}
        ratings = [found.get(each.pk) or Rating(ladder=ladder, version=each) for each in versions]
    else:
        ratings = list({rating.version.bot_id: rating for rating in rated}.values())
    ratings.sort(key=lambda rating: (rating.matches == 0, -rating.elo, rating.version_id))
    ranks = iter(range(1, len(ratings) + 1))
    return [Row(None if rating.is_provisional else next(ranks), rating) for rating in ratings]


def leaders(ladder: Ladder, count: int) -> list[Row]:
    """Returns the top of a ladder. Provisional versions only fill the places that are left."""
    return sorted(standings(ladder), key=lambda row: row.rank is None)[:count]


def overall_standings(games: Sequence[Game]) -> list[OverallRow]:
    """Returns the owners, ranked by the sum of their scores in each game.

    An owner's score is 100 times the expected score of their best bot against the others on the
    game's default ladder.
    """
    table: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(games))
    for column, game in enumerate(games):
        field = [row.rating for row in standings(current_ladder(game.id)) if row.rating.matches]
        for rating in field:
            others = [other.elo for other in field if other is not rating]
            if others and not rating.is_provisional:
                score = 100 * fmean(expected_score(rating.elo - other) for other in others)
                scores = table[rating.version.bot.owner.name]
                scores[column] = max(scores[column], score)
    rows = [OverallRow(owner, scores) for owner, scores in table.items()]
    return sorted(rows, key=lambda row: (-row.total, row.owner))
