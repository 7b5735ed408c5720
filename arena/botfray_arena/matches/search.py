"""Finds matches. The match list, the API and bulk downloads all take the same filters."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from botfray.errors import UsageError, unknown
from botfray.referee.faults import FaultKind
from botfray_arena.matches.records import OUTCOMES, RECORD_MATCHES, record_of, with_outcome
from botfray_arena.models import Account, Bot, Contest, Ladder, Match, Seat, User, Version
from botfray_arena.models.bots import BotQuerySet
from botfray_arena.models.matches import is_visible_match
from botfray_arena.paging import PAGE_SIZE, Page, cursor_position
from botfray_arena.site_games import game_name

# A list is counted only so far, which is enough for any part of a bot's record.
MOST_COUNTED = RECORD_MATCHES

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
        "outcome": labelled(OUTCOMES),
        "record": {"yes": "only its record"},
        "result": labelled(_RESULTS),
        "fault": {"any": "of any kind"} | labelled(FaultKind),
        "kind": {kind.value: kind.label for kind in Match.Kind if kind not in Match.UNLISTED_KINDS},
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
    outcome: str = Field(
        default="",
        title="Its outcome",
        description="win, draw or loss: that bot finished above, level with or below the best of "
        "the other bots, or the opponent if one is named.",
    )
    record: str = Field(
        default="",
        title="Its matches",
        description=f"`yes` keeps that bot's record: its last {RECORD_MATCHES} finished ladder, "
        "league and challenge matches against other bots, without voided ones.",
    )
    result: str = Field(
        default="",
        title="Its result",
        description="Prefer `outcome`. Of any one seat of that bot's: win for first place alone, "
        "loss for last place alone, and draw for every other place.",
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


class MatchSearch:
    """The matches that pass some filters and that a user may see.

    Each query walks one index, and stops as soon as it has enough. A value that is none of a
    filter's choices raises UsageError.
    """

    def __init__(self, user: User | AnonymousUser, filters: MatchFilters) -> None:
        wanted = {name: value for name, value in filters if value not in (None, "")}
        for name, choices in filter_choices().items():
            if name in wanted and wanted[name] not in choices:
                raise unknown(name, wanted[name], choices)
        conditions = _match_conditions(wanted)
        if "record" in wanted:
            conditions["id__in"] = _record(user, filters)
        self._rows: QuerySet[Any]
        if (seats := _seats(wanted, conditions)) is None:
            self._rows, self._id = Match.objects.listed_for(user).filter(**conditions), "id"
        else:
            on_match = {f"match__{name}": value for name, value in conditions.items()}
            seats = seats.filter(is_visible_match(user, "match__"), **on_match)
            listed = seats.exclude(match__kind__in=Match.UNLISTED_KINDS).distinct()
            self._rows, self._id = listed, "match_id"

    def page(self, cursor: str | None = None, size: int = PAGE_SIZE) -> Page[Match]:
        """Returns the matches after the cursor, newest first."""
        after = {f"{self._id}__lt": cursor_position(cursor)} if cursor else {}
        found = self._ids(f"-{self._id}", size + 1, **after)
        matches = Match.objects.with_players().filter(pk__in=found[:size]).order_by("-pk")
        return Page(list(matches), str(found[size - 1]) if len(found) > size else None)

    def newer_cursor(self, cursor: str) -> str | None:
        """Returns the cursor of the page before this one, or None if that is the first page."""
        found = self._ids(self._id, PAGE_SIZE + 1, **{f"{self._id}__gte": cursor_position(cursor)})
        return str(found[PAGE_SIZE]) if len(found) > PAGE_SIZE else None

    def total(self) -> int:
        """Returns how many there are, but stops at one more than `MOST_COUNTED`."""
        return len(self._ids(f"-{self._id}", MOST_COUNTED + 1))

    def _ids(self, order: str, most: int, **bounds: int) -> list[int]:
        rows = self._rows.filter(**bounds).order_by(order)
        return list(rows.values_list(self._id, flat=True)[:most])


def find_matches(
    user: User | AnonymousUser,
    filters: MatchFilters,
    cursor: str | None = None,
    size: int = PAGE_SIZE,
) -> Page[Match]:
    """Returns a page of the matches that the user may see, newest first."""
    return MatchSearch(user, filters).page(cursor, size)


def _record(user: User | AnonymousUser, filters: MatchFilters) -> list[int]:
    named = named_bots(filters.bot, filters.game).visible_to(user).select_related("owner")
    bots = list(named[:2])
    if not filters.bot or len(bots) > 1:
        reason = "Name one bot as owner/name, and for a house bot its game too."
        raise UsageError(f"record: {reason}", key=("record",), reason=reason)
    return record_of(user, bots[0]) if bots else []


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
    own = Q()
    if "bot" in wanted:
        own = _held_by(wanted["bot"], game, wanted.get("version"))
    elif "version" in wanted:
        own = Q(version__number=wanted["version"])
    if "owner" in wanted:
        own &= Q(owner__in=list(Account.objects.filter(name__iexact=wanted["owner"])))
    seat = own & _RESULTS.get(wanted.get("result", ""), Q())
    if "fault" in wanted:
        seat &= ~Q(fault="") if wanted["fault"] == "any" else Q(fault=wanted["fault"])
    opponent = _held_by(wanted["opponent"], game) if "opponent" in wanted else Q()
    if "outcome" in wanted:
        if opponent and not own:
            reason = "Name the bot or the owner whose outcome against that opponent you mean."
            raise UsageError(f"outcome: {reason}", key=("outcome",), reason=reason)
        return with_outcome(Seat.objects.filter(seat), wanted["outcome"], own, opponent)
    if not (seat and opponent):
        return Seat.objects.filter(seat or opponent) if seat or opponent else None
    across = Seat.objects.filter(opponent, match=OuterRef("match")).exclude(side=OuterRef("side"))
    return Seat.objects.filter(seat, Exists(across))


def named_bots(name: str, game: str | None = None) -> BotQuerySet:
    """Returns the bots that "owner/name", "owner/name@3", a bare name or an id can mean."""
    path = name.strip().partition("@")[0]
    owner, _, bot_name = path.rpartition("/")
    named = Q(name=bot_name.lower())
    if owner:
        named &= Q(owner__name__iexact=owner)
    elif path.isdecimal() and len(path) < 19:
        named |= Q(pk=int(path))
    return Bot.objects.get_queryset().filter(named, Q(game=game) if game else Q())


def named_version(name: str, otherwise: int | None = None) -> int | None:
    """Returns the number in "owner/name@3". It is 0, which no version has, if it is no number."""
    if not (number := name.strip().partition("@")[2]):
        return otherwise
    return int(number) if number.isdecimal() and len(number) < 10 else 0


def _held_by(name: str, game: str | None, version: int | None = None) -> Q:
    """Returns the condition that a seat is a named bot's."""
    bots = list(named_bots(name, game))
    if (number := named_version(name, version)) is None:
        return Q(bot__in=bots)
    return Q(version__in=list(Version.objects.filter(bot__in=bots, number=number)))
