from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema, Status

from botfray.comparison.sprt import Sprt
from botfray_arena.bots.comparisons import cancel_comparison, start_comparison
from botfray_arena.bots.versions import version_named
from botfray_arena.models import Comparison
from botfray_arena.site_games import offered_game
from botfray_webui.api.callers import ANYONE, TOKEN
from botfray_webui.api.lists import Listing, Paging, listing
from botfray_webui.api.openapi import Inline
from botfray_webui.requests import signed_in

router = Router(tags=["comparisons"])


class ComparisonIn(Schema):
    game: str
    variant: str = ""
    new: str = Field(description="Yours: owner/name, or owner/name@number.", max_length=150)
    old: str = Field(max_length=150)
    elo0: float = Field(Sprt.elo0, description="A gain that does not count.")
    elo1: float = Field(Sprt.elo1, description="A gain that must be found.")
    max_pairs: int | None = Field(None, description="By default, the most that the site allows.")


class ComparisonOut(Schema):
    id: int
    game: str
    variant: str
    new: str
    old: str
    status: Inline[Comparison.Status]
    elo0: float
    elo1: float
    max_pairs: int
    pairs: int
    counts: list[int] = Field(description="Pairs worth 0, 0.5, 1, 1.5 and 2 points to `new`.")
    llr: float
    score: float
    elo: float | None = Field(description="This and its 95% interval are null where unbounded.")
    low: float | None
    high: float | None
    superiority: float = Field(description="The chance that `new` is the stronger.")
    created_at: datetime
    finished_at: datetime | None


def _comparisons(request: HttpRequest) -> QuerySet[Comparison]:
    return Comparison.objects.visible_to(request.user).select_related(
        "new__bot__owner", "old__bot__owner"
    )


def _comparison_out(comparison: Comparison) -> dict[str, object]:
    return {
        **vars(comparison),
        **comparison.estimate.as_json(),
        "game": comparison.new.bot.game,
        "new": str(comparison.new),
        "old": str(comparison.old),
        "pairs": comparison.pairs_played,
        "llr": comparison.test.llr(comparison.counts),
    }


@router.post("comparisons", response={201: ComparisonOut}, auth=TOKEN)
def make_comparison(request: HttpRequest, payload: ComparisonIn) -> object:
    """Plays unrated pairs of matches until it is clear whether `new` is stronger than `old`."""
    game = offered_game(payload.game)
    variant = game.variant(payload.variant).id
    new, old = (
        version_named(signed_in(request), name, game.id, variant)
        for name in (payload.new, payload.old)
    )
    bounds = payload.dict(include={"elo0", "elo1", "max_pairs"})
    comparison = start_comparison(signed_in(request), new, old, variant, **bounds)
    return Status(201, _comparison_out(comparison))


@router.get("comparisons", response=Listing[ComparisonOut], auth=TOKEN)
def list_comparisons(request: HttpRequest, paging: Query[Paging]) -> object:
    """Lists the comparisons that you asked for, newest first."""
    own = _comparisons(request).filter(requester=signed_in(request))
    return listing(own, paging, _comparison_out)


@router.get("comparisons/{int:comparison_id}", response=ComparisonOut, auth=ANYONE)
def get_comparison(request: HttpRequest, comparison_id: int) -> object:
    comparison = _comparisons(request).filter(pk=comparison_id).first()
    if comparison is None:
        raise Http404(f"There is no comparison {comparison_id}.")
    return _comparison_out(comparison)


@router.post("comparisons/{int:comparison_id}/cancel", response=ComparisonOut, auth=TOKEN)
def stop_comparison(request: HttpRequest, comparison_id: int) -> object:
    get_comparison(request, comparison_id)
    cancel_comparison(signed_in(request), comparison_id)
    return get_comparison(request, comparison_id)
