"""The pages on which a person chooses a bot and plays it."""

import secrets

from django import forms
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from botfray import registry, wire
from botfray.errors import BotfrayError
from botfray.human.screen import Reply
from botfray.replays.viewing import opening_json
from botfray.rules.game import Game, Variant
from botfray_arena.human.starting import CLOCK, Person, start_match, why_not_playable
from botfray_arena.human.turns import seat_of, seat_state, send_reply
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.ladders.standings import standings
from botfray_arena.models import Entry, Match
from botfray_arena.site_games import offered_games
from botfray_webui.pages.manual import board_address
from botfray_webui.requests import number_in, refusals_as_messages, visible_match

_VISITOR = "visitor"
_LEADERS_OFFERED = 5


class ChoiceForm(forms.Form):
    entry = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    seat = forms.IntegerField(required=False)


def _person(request: HttpRequest) -> Person:
    return Person(request.user, request.session.get(_VISITOR, ""))


def _entry(request: HttpRequest, form: ChoiceForm) -> Entry:
    if not form.is_valid():
        raise Http404
    entries = Entry.objects.visible_to(request.user).select_related("version__bot__owner")
    return get_object_or_404(entries, pk=form.cleaned_data["entry"])


@require_safe
@never_cache
def choose(request: HttpRequest) -> HttpResponse:
    """Offers the bots of a game's variant, or the one `entry` that a bot's page names."""
    games, asked = offered_games(), request.GET
    entry = _entry(request, ChoiceForm(asked)) if "entry" in asked else None
    game_id = entry.bot.game if entry else asked.get("game")
    game = next((each for each in games if game_id in (each.id, None)), None)
    if game is None:
        raise Http404
    variant_id = entry.variant if entry else asked.get("variant")
    variant = next((each for each in game.variants if variant_id in (each.id, None)), None)
    if variant is None:
        raise Http404
    entries = [entry] if entry else _opponents(game, variant)
    problems = [why_not_playable(request.user, each) for each in entries]
    opponents = [each for each, problem in zip(entries, problems, strict=True) if not problem]
    own = _person(request).matches().select_related("human_seat").with_players().order_by("-pk")
    matches = list(own[:10])
    context = {
        "games": games,
        "game": game,
        "variant": variant,
        "entry": entry,
        "opponents": opponents,
        "problem": "" if opponents else problems[0] if problems else "No bot can be played here.",
        "seats": range(variant.side_counts[0]),
        "clock": {"minutes": CLOCK.bank / 60, "increment": CLOCK.increment},
        "idle_minutes": settings.BOTFRAY_HUMAN_IDLE_SECONDS / 60,
        "matches": matches,
        "open_match": next((each for each in matches if _is_open(each)), None),
    }
    return render(request, "botfray/play.html", context)


def _is_open(match: Match) -> bool:
    is_unfinished = match.status in (Match.Status.QUEUED, Match.Status.RUNNING)
    return is_unfinished and not match.human_seat.has_resigned


def _opponents(game: Game, variant: Variant) -> list[Entry]:
    """Returns the house bots, weakest first, and then the leaders of the ladder."""
    active = Entry.objects.filter(bot__game=game.id, variant=variant.id, status=Entry.Status.ACTIVE)
    active = active.select_related("version__bot__owner", "bot__owner")
    house = {each.bot.name: each for each in active.filter(bot__is_house=True)}
    rated = [row.rating.version_id for row in standings(current_ladder(game.id, variant.id))]
    others = {
        each.version_id: each for each in active.filter(version__in=rated[:20], bot__is_house=False)
    }
    return [
        *(house[bot.name] for bot in game.house_bots if bot.name in house),
        *[others[version] for version in rated if version in others][:_LEADERS_OFFERED],
    ]


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    form = ChoiceForm(request.POST)
    entry = _entry(request, form)
    if request.user.is_anonymous:
        if not entry.bot.is_house:
            return redirect_to_login(f"{reverse('play')}?entry={entry.pk}")
        request.session.setdefault(_VISITOR, secrets.token_hex(16))
    with refusals_as_messages(request):
        return redirect("seat", start_match(_person(request), entry, form.cleaned_data["seat"]).pk)
    return redirect(f"{reverse('play')}?entry={entry.pk}")


@require_safe
@never_cache
@ensure_csrf_cookie
def seat(request: HttpRequest, match_id: int) -> HttpResponse:
    match = visible_match(request, match_id)
    is_own = _person(request).matches().filter(pk=match_id).exists()
    if not is_own or match.is_finished or (game := registry.find(match.game)) is None:
        # Whoever is sent the address can watch.
        return redirect(f"{match.get_absolute_url()}#step=end" if match.is_finished else match)
    number, seats = match.human_seat.number, match.seats.all()
    opponent = next(each.version for each in seats if each.side != seats[number].side)
    names = [str(each.version) for each in seats]
    again = Entry.objects.filter(version=opponent, variant=match.variant).first()
    table = {
        "match": opening_json(wire.setup_message(match.setup()), names, game.messages),
        "seat": number,
        "links": {
            "Play again": reverse("play") + (f"?entry={again.pk}" if again else ""),
            "Watch the replay": match.get_absolute_url(),
        },
    }
    context = {"match": match, "game": game, "opponent": opponent, "table": table}
    context["board"] = board_address(game.id, game.board)
    return render(request, "botfray/seat.html", context)


@require_safe
@never_cache
@gzip_page
def state(request: HttpRequest, match_id: int) -> HttpResponse:
    known = number_in(request.GET, "after") or 0
    own = seat_of(_person(request), match_id)
    return JsonResponse(seat_state(own, known, request.GET.get("turn", "")))


@require_POST
def reply(request: HttpRequest, match_id: int) -> HttpResponse:
    own = seat_of(_person(request), match_id)
    try:
        send_reply(own, Reply.parse(request.body))
    except BotfrayError as error:
        # A stale tab is ordinary, and a browser would log any other status as an error.
        return JsonResponse({"refusal": str(error)})
    return JsonResponse({})
