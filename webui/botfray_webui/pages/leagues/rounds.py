"""Splits a season's rounds into pages, since a large round robin has 100,000 ties."""

from dataclasses import dataclass

from django.db.models import OuterRef, Subquery

from botfray_arena.models import Season, Tie

TIES_A_PAGE = 150


@dataclass(frozen=True)
class RoundsPage:
    """Some rounds of every group."""

    first: int
    last: int
    final: int  # the season's highest round so far
    ties: list[Tie]

    @property
    def is_whole(self) -> bool:
        return (self.first, self.last) == (1, self.final)


def rounds_page(season: Season, number: int | None) -> RoundsPage:
    """Returns the page that has this round, or by default the one that is being played."""
    highest = Tie.objects.filter(group=OuterRef("pk")).order_by("-round").values("round")[:1]
    groups = dict(season.groups.annotate(last=Subquery(highest)).values_list("pk", "last"))
    ties = Tie.objects.filter(group__in=list(groups))
    final = size = max([1, *filter(None, groups.values())])
    if ties[TIES_A_PAGE:].exists():
        size = max(1, TIES_A_PAGE // max(1, ties.filter(round=1).count()))
    if number is None:
        _, number = (season.is_live and season.first_open_round()) or (1, 1)
    first = 1 + (min(max(1, number), final) - 1) // size * size
    last = min(final, first + size - 1)
    return RoundsPage(
        first, last, final, list(ties.filter(round__range=(first, last)).order_by("round", "pk"))
    )
