"""Finds matches. The match list, the API and bulk downloads all take the same filters."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from botfray.errors import UsageError, unknown
from botfray.referee.faults import FaultKind
from botfray_arena.models import Account, Bot, Contest, Ladder, Match, Seat, User, Version
from botfray_arena.models.matches import is_visible_match
from botfray_arena.paging import PAGE_SIZE, Page, cursor_position
from botfray_arena.site_games import game_name

_RESULTS = {"win": Q(points=1), "draw": Q(points__gt=0, points__lt=1), "loss": Q(points=0)}


def filter_choices() -> dict[str, dict[str, str]]:
    """Returns, for each filter that takes one of a few values, those values with their labels."""

    def labelled(values: Iterable[str]) -> dict[str, str]:
        return {value: value.replace("_", " ") for value in values}

    # The ladders also know the games that are no longer offered.
    ladders = list(Ladder.objects.of_open_site().order_by("pk").values_list("game", "variant"))
    return {
        "game": {game: game_name(game) for game, _ in ladders},
        "variant": labelled(sorted({variant for _, variant in ladders})),
        "result": labelled(_RESULTS),
        "fault": labelled(["any", *FaultKind]),
        "kind": {kind.value: kind.label for kind in Match.Kind if kind != Match.Kind.PRACTICE},
        "status": {status.value: status.label for status in Match.Status},
    }


class MatchFilters(BaseModel):
    """What to search for. The fields are the API's parameters and the match list's form."""

    model_config = ConfigDict(str_strip_whitespace=True)

    game: str = Field(default="", title="Game")
    variant: str = Field(default="", title="Variant")
    bot: str = Field(
        default="",
        title="Bot",
        description="owner/name, owner/name@number, or a bot's id.",
        examples=["owner/name"],
        max_length=150,
    )
    version: int | None = Field(
        default=None,
        title="Its version",
        description="The number of that bot's version.",
        gt=-(10**9),
        lt=10**9,
    )
    result: str = Field(
        default="", title="Its result", description="That bot's: win, draw or loss."
    )
    opponent: str = Field(default="", title="Opponent", examples=["owner/name"], max_length=150)
    owner: str = Field(default="", title="Owner", max_length=100)
    league: int | None = Field(default=None, title="League id", gt=-(10**18), lt=10**18)
    contest: str = Field(default="", title="Contest", description="Its slug.", max_length=100)
    fault: str = Field(default="", title="Fault", description="A kind of fault, or `any`.")
    kind: str = Field(default="", title="Kind")
    status: str = Field(default="", title="Status")
    since: date | None = Field(default=None, title="From")
    until: date | None = Field(default=None, title="To")


def read_filters(parameters: Mapping[str, str]) -> MatchFilters:
    """Returns the filters that a form sent, or raises UsageError. An empty field is no filter."""
    try:
        return MatchFilters.model_validate({key: text for key, text in parameters.items() if text})
    except ValidationError as error:
        problem = error.errors()[0]
        key, reason = problem["loc"][:1], f"{problem['msg']}."
        raise UsageError(f"{key[0]}: {reason}", key=key, reason=reason) from None


def find_matches(
    user: User | AnonymousUser,
    filters: MatchFilters,
    cursor: str | None = None,
    size: int = PAGE_SIZE,
) -> Page[Match]:
    """Returns a page of the matches that the user may see, newest first.

    The query walks one index backwards, and stops as soon as the page is full. A value that is none
    of a filter's choices raises UsageError.
    """
    wanted = {name: value for name, value in filters if value not in (None, "")}
    for name, choices in filter_choices().items():
        if name in wanted and wanted[name] not in choices:
            raise unknown(name, wanted[name], choices)
    conditions = _match_conditions(wanted)
    if cursor:
        conditions["id__lt"] = cursor_position(cursor)
    seats = _seats(wanted, conditions)
    ids: QuerySet[Any, int]
    if seats is None:
        listed = Match.objects.listed_for(user).filter(**conditions)
        ids = listed.order_by("-id").values_list("id", flat=True)
    else:
        on_match = {f"match__{name}": value for name, value in conditions.items()}
        ids = (
            seats.filter(is_visible_match(user, "match__"), **on_match)
            .exclude(match__kind=Match.Kind.PRACTICE)
            .order_by("-match_id")
            .values_list("match", flat=True)
            .distinct()
        )
    found = list(ids[: size + 1])
    matches = Match.objects.with_players().filter(pk__in=found[:size]).order_by("-pk")
    return Page(list(matches), str(found[size - 1]) if len(found) > size else None)


def _match_conditions(wanted: Mapping[str, Any]) -> dict[str, Any]:
    conditions = {
        key: wanted[key] for key in ("game", "variant", "kind", "status") if key in wanted
    }
    if "league" in wanted:
        conditions["fixture__season__league"] = wanted["league"]
    if "contest" in wanted:
        named = Contest.objects.filter(slug=wanted["contest"].lower())
        conditions["contest"] = named.values_list("pk", flat=True).first() or 0
    # Ids grow with time, so a date becomes a bound on the id, which every index ends with.
    by_date = Match.objects.order_by("created_at").values_list("pk", flat=True)
    if "since" in wanted:
        first = by_date.filter(created_at__gte=_moment(wanted["since"], time.min)).first()
        conditions["id__gte"] = first or 2**62
    if "until" in wanted:
        last = by_date.filter(created_at__lte=_moment(wanted["until"], time.max)).last()
        conditions["id__lte"] = last or 0
    return conditions


def _moment(day: date, clock: time) -> datetime:
    return datetime.combine(day, clock, UTC)


def _seats(wanted: Mapping[str, Any], conditions: Mapping[str, Any]) -> QuerySet[Seat] | None:
    """Returns the seats that the filters ask for, or None if no filter concerns a seat.

    Bot, version, owner, result and fault all describe one and the same seat.
    """
    game = conditions.get("game")
    seat = Q()
    if "bot" in wanted:
        seat = _held_by(wanted["bot"], game, wanted.get("version"))
    elif "version" in wanted:
        seat = Q(version__number=wanted["version"])
    if "owner" in wanted:
        seat &= Q(owner__in=list(Account.objects.filter(name__iexact=wanted["owner"])))
    if "result" in wanted:
        seat &= _RESULTS[wanted["result"]]
    if "fault" in wanted:
        seat &= ~Q(fault="") if wanted["fault"] == "any" else Q(fault=wanted["fault"])
    if "opponent" not in wanted:
        return Seat.objects.filter(seat) if seat else None
    rivals = Seat.objects.filter(_held_by(wanted["opponent"], game))
    if not seat:
        return rivals
    across = rivals.filter(match=OuterRef("match")).exclude(side=OuterRef("side"))
    return Seat.objects.filter(seat, Exists(across))


def _held_by(name: str, game: str | None, version: int | None = None) -> Q:
    """Returns the condition that a seat is a named bot's.

    The name is "owner/name", "owner/name@3", a bare name, or a bot's id.
    """
    path, _, number = name.strip().partition("@")
    owner, _, bot_name = path.rpartition("/")
    named = Q(name=bot_name.lower())
    if owner:
        named &= Q(owner__name__iexact=owner)
    elif path.isdecimal() and len(path) < 19:
        named |= Q(pk=int(path))
    bots = list(Bot.objects.filter(named, Q(game=game) if game else Q()))
    if number:
        version = int(number) if number.isdecimal() and len(number) < 10 else 0
    if version is None:
        return Q(bot__in=bots)
    return Q(version__in=list(Version.objects.filter(bot__in=bots, number=version)))
