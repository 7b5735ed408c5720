"""The pages and buttons that change a league."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from botfray.documents import validate
from botfray.errors import BotfrayError, concerning
from botfray_arena.formats.schedules import Schedule
from botfray_arena.leagues import actions, corrections, founding
from botfray_arena.leagues.entrants import enter_bot, entry_note
from botfray_arena.leagues.listing import latest_season
from botfray_arena.leagues.starts import STARTS_SHOWN
from botfray_arena.models import League, Match
from botfray_webui.pages.leagues.forms import LeagueForm
from botfray_webui.pages.leagues.viewing import render_tab
from botfray_webui.pages.requests import signed_in

_MATCHES_SHOWN = 50


@login_required
def edit(request: HttpRequest, league_id: int | None = None) -> HttpResponse:
    user = signed_in(request)
    league = None if league_id is None else get_object_or_404(League, pk=league_id)
    if league and not league.is_run_by(user):
        raise PermissionDenied("Only its organiser can change a league.")
    sent = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = LeagueForm(*sent, league=league, is_staff=user.is_staff)
    context: dict[str, Any] = {"form": form, "league": league}
    if "preview" in request.POST:
        context |= _preview(request, form, league)
        page = "_preview" if request.headers.get("HX-Request") else "edit"
        return render(request, f"botfray/leagues/{page}.html", context)
    if form.is_valid():
        try:
            if league is None:
                return redirect(founding.create_league(user, form.values()))
            revision = form.cleaned_data["revision"]
            notes = founding.edit_league(user, league, form.values(), revision)
            messages.success(request, " ".join(["Saved.", *notes]))
            return redirect(league)
        except BotfrayError as error:
            form.refuse(error)
    return render(request, "botfray/leagues/edit.html", context, status=400 if form.errors else 200)


def _preview(request: HttpRequest, form: LeagueForm, league: League | None) -> dict[str, Any]:
    """The starts are shown as soon as the schedule makes sense, whatever else is missing."""
    is_complete, found = form.is_valid(), dict[str, Any]()
    try:
        given = form.schedule()
        with concerning("schedule"):
            schedule = found["schedule"] = validate(Schedule, given, "Schedule")
        found["starts"] = schedule.starts(timezone.now(), STARTS_SHOWN)
        if is_complete:
            preview = founding.preview_league(signed_in(request), form.values(), league)
            found |= {"preview": preview, "starts": preview.starts}
    except BotfrayError as error:
        found["problem"] = form.describe(error)
    return found


@login_required
@require_POST
def act(request: HttpRequest, league_id: int) -> HttpResponse:
    league, user = get_object_or_404(League, pk=league_id), signed_in(request)
    action, bot, reason = (request.POST.get(key, "") for key in ("action", "bot", "reason"))
    match = request.POST.get("match", "")[:18]
    notes: list[str] = []
    try:
        _require_same_season(request, league, action)
        if action in actions.ON_A_LEAGUE:
            actions.ON_A_LEAGUE[action](user, league, reason)
        elif action == "enter":
            notes = [entry_note(enter_bot(user, league, bot))]
        elif action == "withdraw":
            notes = actions.withdraw_entrant(user, league, bot, reason)
        elif action == "disqualify":
            notes = actions.disqualify_entrant(user, league, bot, reason)
        elif action == "reinstate":
            correct = partial(corrections.reinstate_entrant, user, league, bot, reason)
            return _correct(request, league, correct, f"Reinstate {bot}")
        elif action == "void" and match.isdecimal():
            correct = partial(corrections.void_match, user, league, int(match), reason)
            return _correct(request, league, correct, f"Void match {match}")
        else:
            raise Http404
    except BotfrayError as error:
        messages.error(request, str(error))
    if notes:
        messages.success(request, " ".join(notes))
    if action in ("enter", "withdraw", "disqualify", "reinstate"):
        return redirect("league-entrants", league.pk)
    return redirect(league)


def _require_same_season(request: HttpRequest, league: League, action: str) -> None:
    """A button on a page that was left open must not reach a season that the page did not show."""
    latest = latest_season(league)
    seen = request.POST.get("latest")
    is_of_a_season = action in ("start", "cancel-season", "disqualify")
    if is_of_a_season and latest and seen not in (None, str(latest.number)):
        raise BotfrayError(
            f"Nothing was done, because season {latest.number} began after that page was opened."
        )


def _correct(
    request: HttpRequest, league: League, correct: Callable[[], corrections.Correction], title: str
) -> HttpResponse:
    """Makes a correction if it still does what the organiser was shown, and else shows that."""
    seen = request.POST.get("seen")
    with transaction.atomic():
        correction = correct()
        effect = " ".join([*correction.notes, *map(str, correction.undone)])
        if seen in (None, effect):
            messages.success(request, " ".join(correction.notes))
            return redirect(league)
        transaction.set_rollback(True)
    undone = Match.objects.with_players().filter(pk__in=correction.undone[:_MATCHES_SHOWN])
    return render_tab(
        request,
        league,
        "confirm",
        season=latest_season(league),
        title=title,
        correction=correction,
        effect=effect,
        has_changed=bool(seen),
        matches=undone.order_by("pk"),
        sent=request.POST,
    )
