"""Finds matches. The match list, the API and bulk downloads take the same parameters."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from typing import Any

import django_filters
from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet

from botfray import games
from botfray.errors import UsageError
from botfray.referee.faults import FaultKind
from botfray_arena.models import Bot, Match, Seat, User, Version
from botfray_webui.paging import PAGE_SIZE, Page, cursor_position

_BOT_INPUT = forms.TextInput({"placeholder": "owner/name"})
_DATE_INPUT = forms.DateInput({"type": "date"})
_RESULTS = {"win": Q(points=1), "draw": Q(points__gt=0, points__lt=1), "loss": Q(points=0)}


def _choices(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value, value.replace("_", " ")) for value in values]


class MatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    game = django_filters.ChoiceFilter(
        label="Game", choices=lambda: [(game.id, game.name) for game in games.every()]
    )
    variant = django_filters.ChoiceFilter(
        label="Variant",
        choices=lambda: _choices(sorted({v.id for game in games.every() for v in game.variants})),
    )
    bot = django_filters.CharFilter(label="Bot", widget=_BOT_INPUT, max_length=100)
    version = django_filters.NumberFilter(label="Its version", decimal_places=0, max_digits=9)
    result = django_filters.ChoiceFilter(label="Its result", choices=_choices(_RESULTS))
    opponent = django_filters.CharFilter(label="Opponent", widget=_BOT_INPUT, max_length=100)
    owner = django_filters.CharFilter(label="Owner", max_length=100)
    league = django_filters.NumberFilter(label="League id", decimal_places=0, max_digits=18)
    fault = django_filters.ChoiceFilter(label="Fault", choices=_choices(["any", *FaultKind]))
    kind = django_filters.ChoiceFilter(label="Kind", choices=Match.Kind.choices)
    status = django_filters.ChoiceFilter(label="Status", choices=Match.Status.choices)
    since = django_filters.DateFilter(label="From", widget=_DATE_INPUT)
    until = django_filters.DateFilter(label="To", widget=_DATE_INPUT)


def filter_form(parameters: Mapping[str, Any]) -> forms.Form:
    form: forms.Form = MatchFilter(parameters, Match.objects.none()).form
    return form


def find_matches(
    parameters: Mapping[str, Any], cursor: str | None = None, size: int = PAGE_SIZE
) -> Page[Match]:
    """Newest first. It walks one index backwards, and stops as soon as the page is full."""
    form = filter_form(parameters)
    for name, problems in form.errors.items():
        raise UsageError(f"{name}: {problems[0]}")
    wanted = {name: value for name, value in form.cleaned_data.items() if value not in (None, "")}
    conditions = _match_conditions(wanted)
    if cursor:
        conditions["id__lt"] = cursor_position(cursor)
    seats = _seats(wanted, conditions)
    ids: QuerySet[Any, int]
    if seats is None:
        ids = Match.objects.filter(**conditions).order_by("-id").values_list("id", flat=True)
    else:
        on_match = {f"match__{name}": value for name, value in conditions.items()}
        ids = (
            seats.filter(**on_match)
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
        conditions["fixture__season__league"] = int(wanted["league"])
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
    """Bot, version, owner, result and fault all describe one and the same seat."""
    game = conditions.get("game")
    seat = Q()
    if "bot" in wanted:
        seat = _held_by(wanted["bot"], game, wanted.get("version"))
    elif "version" in wanted:
        seat = Q(version__number=wanted["version"])
    if "owner" in wanted:
        seat &= Q(owner__in=list(User.objects.filter(username__iexact=wanted["owner"])))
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
    """Takes "owner/name", "owner/name@3", a bare name, or a bot's id."""
    path, _, number = name.strip().partition("@")
    owner, _, bot_name = path.rpartition("/")
    named = Q(name=bot_name.lower())
    if owner:
        named &= Q(owner__username__iexact=owner)
    elif path.isdecimal() and len(path) < 19:
        named |= Q(pk=int(path))
    bots = list(Bot.objects.filter(named, Q(game=game) if game else Q()))
    if number:
        version = int(number) if number.isdecimal() and len(number) < 10 else 0
    if version is None:
        return Q(bot__in=bots)
    return Q(version__in=list(Version.objects.filter(bot__in=bots, number=version)))
