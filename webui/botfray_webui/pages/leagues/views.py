"""The pages of leagues: first those that anyone can read, then the form and the buttons."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models.functions import Lower
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from botfray.documents import validate
from botfray.errors import BotfrayError, concerning
from botfray_arena.accounts.teams import find_contest
from botfray_arena.formats.config import Schedule
from botfray_arena.leagues import actions, corrections, editing, permissions
from botfray_arena.leagues.audit import log_entries
from botfray_arena.leagues.entrants import enter_bot, entry_note
from botfray_arena.leagues.gauntlets import grading_season
from botfray_arena.leagues.results import faults_by_bot, season_archive
from botfray_arena.leagues.scheduling import STARTS_SHOWN, upcoming_starts
from botfray_arena.leagues.standings import DISQUALIFICATION, Standings
from botfray_arena.models import Account, Bot, Entrant, League, Match, Participant, Season, Tie
from botfray_arena.site_games import has_rules, offered_ids
from botfray_webui.pages.leagues.forms import LeagueForm, grading_preset
from botfray_webui.pages.leagues.groups import group_sections
from botfray_webui.pages.leagues.rounds import rounds_page
from botfray_webui.pages.leagues.ties import TieBoxes, points_text, round_title, title_of
from botfray_webui.requests import number_in, requested_page, signed_in

_MATCHES_SHOWN = 50


def _league(request: HttpRequest, league_id: int) -> League:
    visible = League.objects.visible_to(request.user).select_related("contest")
    return get_object_or_404(visible, pk=league_id)


def _summarised(league: League) -> League | Season:
    """Returns the latest season, or the league if it is between seasons.

    Its settings are the ones that describe the league in headings and lists.
    """
    latest = league.latest_season()
    return latest if latest and (latest.is_live or not league.next_start) else league


def _shown_season(league: League, number: int | None) -> Season | None:
    """Returns the season with this number, or by default the latest."""
    return (
        league.latest_season()
        if number is None
        else get_object_or_404(league.seasons, number=number)
    )


def _render_tab(request: HttpRequest, league: League, tab: str, **context: Any) -> HttpResponse:
    """Renders one tab of a league. `config` is that of the season on the page, if there is one."""
    latest = league.latest_season()
    shared = {
        "league": league,
        "config": (context.get("season") or _summarised(league)).config,
        "zone": league.config.schedule.timezone,
        "tab": tab,
        "status": league.overall_status,
        "latest": latest,
        "is_live": latest is not None and latest.is_live,
        "to_reveal": latest and actions.next_to_reveal(latest),
        "is_organiser": permissions.may_organise(request.user, league),
        "now": timezone.now(),
    }
    return render(request, f"botfray/leagues/{tab}.html", shared | context)


def league_rows(leagues: Iterable[League]) -> list[dict[str, Any]]:
    """Returns what `_list.html` shows of each league."""
    rows = []
    for league in leagues:
        start = next(iter(upcoming_starts(league, 1)), None)
        rows.append(
            {
                "league": league,
                "config": _summarised(league).config,
                "status": league.overall_status,
                "season": league.latest_season(),
                "start": start,
                "is_to_come": start and start > timezone.now(),
            }
        )
    return rows


@require_safe
def league_list(request: HttpRequest) -> HttpResponse:
    leagues = League.objects.visible_to(request.user).with_latest_season()
    if is_mine := "mine" in request.GET and request.user.is_authenticated:
        leagues = leagues.involving(signed_in(request))
    page = requested_page(request, leagues)
    context = {"rows": league_rows(page.items), "page": page, "is_mine": is_mine}
    return render(request, "botfray/leagues/list.html", context)


@require_safe
def season(request: HttpRequest, league_id: int, number: int | None = None) -> HttpResponse:
    """Shows a season. A league's own page is that of its latest season."""
    league = _league(request, league_id)
    shown = _shown_season(league, number)
    # Those who follow a link to a contest's grading want the class, and not its last late team.
    is_anothers = (
        number is None and shown and shown.team and not shown.team.has_member(request.user)
    )
    if is_anothers and (main := grading_season(league)):
        return redirect(main)
    context: dict[str, Any] = {"season": shown, "starts": upcoming_starts(league)}
    if shown and shown.is_grading and shown.team is None:
        later = league.seasons.filter(number__gt=shown.number).exclude(team=None)
        context["extensions"] = later.select_related("team").order_by("number")
    if request.user.is_authenticated:
        invited = league.entrants.filter(
            status=Entrant.Status.INVITED, bot__owner__members=request.user
        )
        context["invitations"] = invited.select_related("bot__owner")
    if shown:
        standings = Standings(shown)
        sections = group_sections(standings)
        failed = Match.objects.visible_to(request.user).filter(
            fixture__season=shown, status=Match.Status.FAILED
        )
        context |= {
            "sections": sections,
            "participants": [
                each for each in standings.participants.values() if not each.is_baseline
            ],
            "failed": failed,
            "title": title_of(shown),
            "faults": faults_by_bot(shown),
        }
        if any(t.stage.is_knockout or t.group.stage > 1 for t in standings.groups):
            context["placings"] = standings.all_placings()
    return _render_tab(request, league, "season", **context)


@require_safe
def rounds(request: HttpRequest, league_id: int, number: int) -> HttpResponse:
    league = _league(request, league_id)
    shown = get_object_or_404(league.seasons, number=number)
    asked = request.GET.get("round", "")
    if not re.fullmatch("[0-9]{0,9}", asked):
        raise Http404
    page = rounds_page(shown, int(asked) if asked else None)
    sections = group_sections(Standings(shown, lazy=True), page.ties)
    return _render_tab(request, league, "rounds", season=shown, page=page, sections=sections)


@require_safe
def entrants(request: HttpRequest, league_id: int) -> HttpResponse:
    league = _league(request, league_id)
    listed = league.listed_entrants().values("bot")
    own = list(Account.objects.of(request.user).values_list("pk", flat=True))
    mine = Bot.objects.filter(owner__in=own, owner__contest=None, game=league.game)
    mine = mine.exclude(pk__in=listed).select_related("owner")
    runs_it = league.is_run_by(request.user)
    everyone = league.entrants.select_related("bot__owner")
    if league.config.seeding != "manual":
        everyone = everyone.order_by(Lower("bot__owner__name"), "bot__name")
    participants = Participant.objects.filter(season__league=league)
    playing = participants.filter(season__status__in=Season.LIVE, status=Participant.Status.PLAYING)
    return _render_tab(
        request,
        league,
        "entrants",
        playing=set(playing.values_list("bot", flat=True)),
        reinstatable=set(participants.exclude(former_status="").values_list("bot", flat=True)),
        entrants=everyone,
        withdrawable={e.pk for e in everyone if runs_it or e.bot.owner_id in own},
        counts=Counter(entrant.status for entrant in everyone).most_common(),
        my_bots=mine.order_by("name"),
        has_entered=listed.filter(bot__owner__in=own).exists(),
    )


@require_safe
def rules(request: HttpRequest, league_id: int, number: int | None = None) -> HttpResponse:
    """Shows a season's settings. The latest season's page also shows the next's, if they differ."""
    league = _league(request, league_id)
    shown = _shown_season(league, number)

    def in_force(each: League | Season) -> object:
        return each.pack_id, each.config.model_dump(exclude={"name", "description", "schedule"})

    is_changed = shown == league.latest_season() and in_force(shown or league) != in_force(league)
    context: dict[str, Any] = {"is_changed": is_changed, "starts": upcoming_starts(league)}
    if shown and league.contest_id and league.config.can_grade:
        marks = league.config.stages[0].chosen_pass_marks
        context["new_marks"] = marks if marks != shown.config.stages[0].chosen_pass_marks else None
    return _render_tab(request, league, "rules", season=shown, **context)


@require_safe
def archive(request: HttpRequest, league_id: int) -> HttpResponse:
    league = _league(request, league_id)
    seasons = season_archive(league)
    return _render_tab(request, league, "archive", page=requested_page(request, seasons))


@require_safe
def log(request: HttpRequest, league_id: int) -> HttpResponse:
    league = _league(request, league_id)
    return _render_tab(
        request, league, "log", page=requested_page(request, log_entries(request.user, league))
    )


@require_safe
def tie(request: HttpRequest, tie_id: int) -> HttpResponse:
    shown = get_object_or_404(
        Tie.objects.visible_to(request.user).select_related("group__season__league"), pk=tie_id
    )
    standings = Standings(shown.group.season, lazy=True)
    table = standings.table_of(shown)
    matches = (
        Match.objects.visible_to(request.user)
        .with_players()
        .filter(fixture__tie=shown)
        .order_by("pk")
    )
    disqualified = [
        standings.participants[each].bot for each in shown.entrants if each in table.disqualified
    ]
    is_overturned = (
        table.decided_by(shown) == DISQUALIFICATION and shown.decided_by == Tie.Decider.PLAY
    )
    return _render_tab(
        request,
        standings.season.league,
        "tie",
        season=standings.season,
        tie=shown,
        box=TieBoxes(standings, [shown]).of_tie(table, shown),
        stage=table.stage,
        round=round_title(shown),
        length=table.stage.series_length(len(shown.entrants)),
        disqualified=disqualified,
        as_played="\u2013".join(map(points_text, shown.scores)) if is_overturned else "",
        matches=matches,
        is_replayable=not corrections.why_not_replayable(standings.season),
        voidable=matches.filter(is_void=False).exclude(status=Match.Status.CANCELLED),
    )


@login_required
def edit(request: HttpRequest, league_id: int | None = None) -> HttpResponse:
    """Shows the form that creates or edits a league, and previews or saves it."""
    user = signed_in(request)
    league = None if league_id is None else _league(request, league_id)
    if league:
        permissions.require_organiser(user, league)
        game, variant = league.game, league.config.variant
        if game not in offered_ids() or not has_rules(game, variant):
            messages.error(request, f"This site no longer offers {game}:{variant}.")
            return redirect(league)
    contest = league.contest if league else None
    if league is None and (slug := request.GET.get("contest")):
        contest = find_contest(user, slug)
        contest.require_organiser(user)
    sent = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = LeagueForm(
        *sent, league=league, contest=contest, offers_rated=permissions.may_make_rated(user)
    )
    if contest and league is None and "grading" in request.GET:
        form.initial.update(grading_preset(contest))
    context: dict[str, Any] = {"form": form, "league": league, "contest": contest}
    if "preview" in request.POST:
        context |= _preview(request, form, league)
        page = "_preview" if request.headers.get("HX-Request") else "edit"
        return render(request, f"botfray/leagues/{page}.html", context)
    if form.is_valid():
        try:
            if league is None:
                return redirect(editing.create_league(user, form.values()))
            revision = form.cleaned_data["revision"]
            notes = editing.edit_league(user, league, form.values(), revision)
            messages.success(request, " ".join(["Saved.", *notes]))
            return redirect(league)
        except BotfrayError as error:
            form.refuse(error)
    return render(request, "botfray/leagues/edit.html", context, status=400 if form.errors else 200)


def _preview(request: HttpRequest, form: LeagueForm, league: League | None) -> dict[str, Any]:
    """Returns the context of the form's preview.

    The starts are shown as soon as the schedule is valid, whatever else is missing.
    """
    is_complete, found = form.is_valid(), dict[str, Any]()
    try:
        given = form.schedule()
        with concerning("schedule"):
            schedule = found["schedule"] = validate(Schedule, given, "Schedule")
        found["starts"] = schedule.starts(timezone.now(), STARTS_SHOWN)
        if is_complete:
            preview = editing.preview_league(signed_in(request), form.values(), league)
            found |= {"preview": preview, "starts": preview.starts}
    except BotfrayError as error:
        found["problem"] = form.describe(error)
    return found


@login_required
@require_POST
def act(request: HttpRequest, league_id: int) -> HttpResponse:
    """Carries out the action of any button on a league's pages."""
    league, user = _league(request, league_id), signed_in(request)
    action, bot, reason = (request.POST.get(key, "") for key in ("action", "bot", "reason"))
    match = number_in(request.POST, "match")
    notes: list[str] = []
    try:
        _require_same_season(request, league, action)
        if action in actions.LEAGUE_ACTIONS:
            actions.LEAGUE_ACTIONS[action](user, league, reason)
        elif action == "reveal" and (
            named := re.fullmatch(r"(\d)\.(\d{1,4})", request.POST.get("round", ""))
        ):
            actions.reveal_round(user, league, int(named[2]), int(named[1]), reason)
        elif action == "enter":
            notes = [entry_note(enter_bot(user, league, bot))]
        elif action == "withdraw":
            notes = actions.withdraw_entrant(user, league, bot, reason)
        elif action == "disqualify":
            notes = actions.disqualify_entrant(user, league, bot, reason)
        elif action == "reinstate":
            correct = partial(corrections.reinstate_entrant, user, league, bot, reason)
            return _correct(request, league, correct, f"Reinstate {bot}")
        elif action == "void" and match is not None:
            correct = partial(corrections.void_match, user, league, match, reason)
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
    """Refuses a button on a page that was opened before the latest season began."""
    latest = league.latest_season()
    seen = request.POST.get("latest")
    acts_on_a_season = action in ("start", "cancel-season", "disqualify")
    if acts_on_a_season and latest and seen not in (None, str(latest.number)):
        raise BotfrayError(
            f"Nothing was done, because season {latest.number} began after that page was opened."
        )


def _correct(
    request: HttpRequest, league: League, correct: Callable[[], corrections.Correction], title: str
) -> HttpResponse:
    """Makes a correction if it still does what the organiser was shown.

    Otherwise it rolls the correction back, and asks them to confirm what it would do now.
    """
    seen = request.POST.get("seen")
    with transaction.atomic():
        correction = correct()
        effect = " ".join([*correction.notes, *map(str, correction.undone)])
        if seen in (None, effect):
            messages.success(request, " ".join(correction.notes))
            return redirect(league)
        transaction.set_rollback(True)
    undone = Match.objects.with_players().filter(pk__in=correction.undone[:_MATCHES_SHOWN])
    return _render_tab(
        request,
        league,
        "confirm",
        season=league.latest_season(),
        title=title,
        correction=correction,
        effect=effect,
        has_changed=bool(seen),
        matches=undone.order_by("pk"),
        sent=request.POST,
    )
