"""Finds matches. The match list and the API take the same parameters."""

from collections.abc import Mapping
from datetime import UTC, datetime, time
from typing import Any

import django_filters
from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet

from botfray import games
from botfray.errors import UsageError
from botfray.referee.faults import FaultKind
from botfray_arena.models import Bot, Match, Seat, User, Version

_BOT_INPUT = forms.TextInput({"placeholder": "owner/name"})
_RESULTS = {"win": Q(points=1), "draw": Q(points__gt=0, points__lt=1), "loss": Q(points=0)}


def _seats_of(name: str) -> Q:
    """Takes "owner/name", "owner/name@3", a bare name, or a bot's id."""
    path, _, number = name.strip().partition("@")
    owner, _, bot_name = path.rpartition("/")
    named = Q(name=bot_name.lower())
    if owner:
        named &= Q(owner__username__iexact=owner)
    elif path.isdecimal() and len(path) < 19:
        named |= Q(pk=int(path))
    bots = list(Bot.objects.filter(named).values_list("pk", flat=True))
    if not number:
        return Q(bot__in=bots)
    wanted = int(number) if number.isdecimal() and len(number) < 10 else 0
    return Q(version__in=list(Version.objects.filter(bot__in=bots, number=wanted)))


def _choices(values: Any) -> list[tuple[str, str]]:
    return [(value, value.replace("_", " ")) for value in values]


class MatchFilter(django_filters.FilterSet):  # type: ignore[misc]
    game = django_filters.ChoiceFilter(choices=lambda: [(g.id, g.name) for g in games.every()])
    variant = django_filters.ChoiceFilter(
        choices=lambda: _choices(sorted({v.id for g in games.every() for v in g.variants}))
    )
    bot = django_filters.CharFilter(label="Bot", widget=_BOT_INPUT, max_length=100)
    version = django_filters.NumberFilter(label="Its version", decimal_places=0, max_digits=9)
    result = django_filters.ChoiceFilter(label="Its result", choices=_choices(_RESULTS))
    opponent = django_filters.CharFilter(label="Opponent", widget=_BOT_INPUT, max_length=100)
    owner = django_filters.CharFilter(label="Owner", max_length=100)
    fault = django_filters.ChoiceFilter(label="Fault", choices=_choices(["any", *FaultKind]))
    kind = django_filters.ChoiceFilter(choices=Match.Kind.choices)
    status = django_filters.ChoiceFilter(choices=Match.Status.choices)
    since = django_filters.DateFilter(label="From", widget=forms.DateInput({"type": "date"}))
    until = django_filters.DateFilter(label="To", widget=forms.DateInput({"type": "date"}))

    def filter_queryset(self, queryset: QuerySet[Match]) -> QuerySet[Match]:
        wanted = {k: v for k, v in self.form.cleaned_data.items() if v not in (None, "")}
        plain = ("game", "variant", "kind", "status")
        matches = queryset.filter(**{name: wanted[name] for name in plain if name in wanted})
        if "since" in wanted:
            matches = matches.filter(
                created_at__gte=datetime.combine(wanted["since"], time.min, UTC)
            )
        if "until" in wanted:
            matches = matches.filter(
                created_at__lte=datetime.combine(wanted["until"], time.max, UTC)
            )
        if subject := _subject(wanted):
            seats = Seat.objects.filter(subject)
            if "opponent" in wanted:
                rivals = Seat.objects.filter(_seats_of(wanted["opponent"]), match=OuterRef("match"))
                seats = seats.filter(Exists(rivals.exclude(side=OuterRef("side"))))
        elif "opponent" in wanted:
            seats = Seat.objects.filter(_seats_of(wanted["opponent"]))
        else:
            return matches
        return matches.filter(pk__in=seats.values("match"))


def _subject(wanted: Mapping[str, Any]) -> Q:
    """Bot, version, owner, result and fault all describe one and the same seat."""
    seat = _seats_of(wanted["bot"]) if "bot" in wanted else Q()
    if "version" in wanted:
        seat &= Q(version__number=wanted["version"])
    if "owner" in wanted:
        seat &= Q(owner__in=list(User.objects.filter(username__iexact=wanted["owner"])))
    if "result" in wanted:
        seat &= _RESULTS[wanted["result"]]
    if "fault" in wanted:
        seat &= Q(fault__in=list(FaultKind) if wanted["fault"] == "any" else [wanted["fault"]])
    return seat


def filter_matches(parameters: Mapping[str, Any]) -> QuerySet[Match]:
    found = MatchFilter(parameters, Match.objects.with_players())
    for name, problems in found.errors.items():
        raise UsageError(f"{name}: {problems[0]}")
    matches: QuerySet[Match] = found.qs
    return matches
