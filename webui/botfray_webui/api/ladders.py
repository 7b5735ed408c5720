from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from botfray_arena.ladders.standings import Row, overall_standings, standings
from botfray_arena.models import Ladder
from botfray_arena.site_games import offered_games
from botfray_webui.api.lists import Listing, Paging, slice_of

router = Router(tags=["games and ladders"])


class GameOut(Schema):
    id: str
    name: str
    summary: str
    rules_version: int
    variants: list[str]
    house_bots: list[str]


class LadderRow(Schema):
    rank: int | None = Field(description="Null while the rating is provisional.")
    bot: str
    version: int
    remote: bool = Field(description="It runs on its owner's machine.")
    elo: float
    low: float | None = Field(
        description="With `high`, the 95% interval of its place in the field. Null if unrated."
    )
    high: float | None
    live_elo: float
    matches: int
    provisional: bool
    passed: str | None = Field(description="The strongest house bot that it is provably ahead of.")
    next_to_pass: str | None = Field(description="The house bot after that one.")


class OverallRowOut(Schema):
    owner: str
    total: float
    games: dict[str, float]


def ladder_row(row: Row) -> LadderRow:
    rating = row.rating
    return LadderRow(
        rank=row.rank,
        bot=str(rating.version.bot),
        version=rating.version.number,
        remote=rating.version.is_remote,
        elo=round(rating.elo, 1),
        low=None if rating.margin is None else round(rating.elo - rating.margin, 1),
        high=None if rating.margin is None else round(rating.elo + rating.margin, 1),
        live_elo=round(rating.live_elo, 1),
        matches=rating.matches,
        provisional=rating.is_provisional,
        passed=rating.passed or None,
        next_to_pass=rating.next_house_bot or None,
    )


@router.get("games", response=Listing[GameOut])
def list_games(request: HttpRequest) -> object:
    return {"items": [game.summary_json() for game in offered_games()]}


@router.get("ladders/overall", response=Listing[OverallRowOut])
def overall(request: HttpRequest, paging: Query[Paging]) -> object:
    """Ranks owners by their best bot in each game."""
    offered = offered_games()
    ids = [game.id for game in offered]
    rows = [
        OverallRowOut(
            owner=row.owner, total=row.total, games=dict(zip(ids, row.by_game, strict=True))
        )
        for row in overall_standings(offered)
    ]
    return slice_of(rows, paging)


@router.get("ladders/{game}/{variant}", response=Listing[LadderRow])
def ladder(
    request: HttpRequest, game: str, variant: str, paging: Query[Paging], epoch: int | None = None
) -> object:
    """Lists a ladder's bots, strongest first. Without `epoch`, it is the latest epoch."""
    epochs = Ladder.objects.of_open_site().filter(game=game, variant=variant).order_by("-epoch")
    found = get_object_or_404((epochs if epoch is None else epochs.filter(epoch=epoch))[:1])
    return slice_of([ladder_row(row) for row in standings(found)], paging)
