"""The pages with which organisers run a contest: its settings, members, roster and grades."""

from collections import Counter
from dataclasses import astuple
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from botfray.documents import MAX_DOCUMENT_BYTES
from botfray.errors import BotfrayError
from botfray_arena.accounts.teams import find_contest
from botfray_arena.contests import deadlines, editing, grades, members, rosters
from botfray_arena.contests.announcements import announce, delete_announcement
from botfray_arena.contests.roster_files import RosterError, RosterRow, read_roster
from botfray_arena.errors import StaleEditError
from botfray_arena.models import Contest, Match, User
from botfray_webui.pages.contests.forms import ContestForm, LocalTimeField
from botfray_webui.pages.contests.views import render_tab
from botfray_webui.requests import number_in, signed_in, site_address


def organised_contest(request: HttpRequest, slug: str) -> Contest:
    """Returns a contest that the user organises. It answers 404 if they cannot see it, or 403."""
    contest = find_contest(request.user, slug)
    contest.require_organiser(request.user)
    return contest


@login_required
def edit(request: HttpRequest, slug: str = "") -> HttpResponse:
    """Shows the form that creates or edits a contest, and saves it."""
    user, contest = signed_in(request), organised_contest(request, slug) if slug else None
    sent = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = ContestForm(*sent, contest=contest)
    if form.is_valid():
        try:
            if contest is None:
                return redirect(editing.create_contest(user, form.values()))
            notes = editing.edit_contest(
                user, contest, form.values(), form.cleaned_data["revision"]
            )
            messages.success(request, " ".join(["Saved.", *notes]))
            return redirect(contest)
        except BotfrayError as error:
            form.refuse(error)
    context = {"form": form, "contest": contest and find_contest(user, slug)}
    return render(
        request, "botfray/contests/edit.html", context, status=400 if form.errors else 200
    )


@login_required
@require_safe
@never_cache
def member_list(request: HttpRequest, slug: str) -> HttpResponse:
    contest = organised_contest(request, slug)
    everyone = list(members.list_members(request.user, contest))
    everyone.sort(key=lambda m: (m.status != "requested", m.team.name if m.team else "~"))
    return render_tab(
        request,
        contest,
        "members",
        members=everyone,
        counts=Counter(each.status for each in everyone),
        unsent=members.unsent_invitations(contest).count(),
        teams=contest.teams.order_by("name"),
        site=site_address(request),
    )


@login_required
@never_cache
def roster(request: HttpRequest, slug: str) -> HttpResponse:
    """Takes a roster file and shows what it would do. The preview's own form then imports it."""
    user, contest = signed_in(request), organised_contest(request, slug)
    context: dict[str, Any] = {"has_mail": bool(settings.BOTFRAY_EMAIL_URL)}
    if request.method != "POST":
        return render_tab(request, contest, "roster", **context)
    try:
        rows = _sent_rows(request, contest)
        if seen := request.POST.get("seen"):
            try:
                send = "send" in request.POST
                plan = rosters.import_roster(user, contest, rows, send=send, seen=seen)
                messages.success(request, " ".join(["The roster is imported.", *plan.notes]))
                return redirect("contest-members", contest.slug)
            except StaleEditError as error:
                context["problems"] = [str(error)]
        context["plan"] = rosters.plan_roster(user, contest, rows)
    except BotfrayError as error:
        problems = (
            [*error.problems, "Nothing was changed."]
            if isinstance(error, RosterError)
            else [str(error)]
        )
        return render_tab(request, contest, "roster", 400, **context | {"problems": problems})
    # A page cannot carry a file along, so it carries the rows that were read from it.
    context["rows"] = signing.dumps(
        [astuple(row) for row in rows], salt=contest.slug, compress=True
    )
    return render_tab(request, contest, "roster", **context)


def _sent_rows(request: HttpRequest, contest: Contest) -> list[RosterRow]:
    if file := request.FILES.get("file"):
        return read_roster(file.read(MAX_DOCUMENT_BYTES + 1))
    try:
        carried = signing.loads(request.POST.get("rows", ""), salt=contest.slug)
    except signing.BadSignature:
        raise BotfrayError("Choose a roster file.") from None
    return [RosterRow(*row) for row in carried]


@login_required
@require_safe
def grade_list(request: HttpRequest, slug: str) -> HttpResponse:
    contest, wanted = organised_contest(request, slug), number_in(request.GET, "league")
    try:
        book = grades.gradebook(request.user, contest, wanted)
    except BotfrayError:
        raise Http404 from None
    rows = [
        (team, grade, [grade.marks.get(name) for name in book.pass_marks])
        for team, grade in sorted(book.teams.items(), key=lambda each: each[0].name)
    ]
    return render_tab(
        request,
        contest,
        "grades",
        book=book,
        rows=rows,
        gauntlets=[each for each in contest.leagues.order_by("pk") if each.config.can_grade],
        failed=Match.objects.filter(contest=contest, status=Match.Status.FAILED).count(),
    )


@login_required
@require_POST
def act(request: HttpRequest, slug: str) -> HttpResponse:
    """Carries out the action of any of an organiser's buttons, and returns to its page."""
    contest, action = organised_contest(request, slug), request.POST.get("action", "")
    try:
        if action == "delete":
            editing.delete_contest(signed_in(request), contest)
            messages.success(request, f"{contest} is deleted.")
            return redirect("contests")
        messages.success(request, _act(signed_in(request), contest, action, request.POST.dict()))
    except BotfrayError as error:
        messages.error(request, str(error))
    if action in ("announce", "unannounce", "delete"):
        return redirect(contest)
    return redirect("contest-grades" if "extend" in action else "contest-members", contest.slug)


def _act(user: User, contest: Contest, action: str, sent: dict[str, Any]) -> str:
    number = number_in(sent, "id") or 0
    if action in members.MEMBER_ACTIONS:
        return members.MEMBER_ACTIONS[action](user, contest, number)
    match action:
        case "move":
            return members.set_team(user, contest, number, sent.get("team", ""), sent.get("seen"))
        case "send":
            return " ".join(members.send_unsent_invitations(user, contest))
        case "renew-link":
            members.renew_link(user, contest)
            return "The contest has a new link, and the old one no longer works."
        case "announce":
            announce(user, contest, sent.get("text", ""))
            return "The announcement is posted, and the members are told."
        case "unannounce":
            delete_announcement(user, contest, number)
            return "The announcement is deleted."
        case "extend" | "unextend":
            until = _local_time(sent.get("until", "")) if action == "extend" else None
            team = deadlines.extend_deadline(user, contest, sent.get("team", ""), until)
            when = team.deadline and contest.local_time(team.deadline)
            if team.deadline == contest.closes_at:
                return f"{team.title} has no extension. Its deadline is {when}."
            return f"The extension of {team.title} {'ended' if team.is_frozen else 'ends'} {when}."
    raise Http404


def _local_time(text: str) -> datetime:
    try:
        moment: datetime = LocalTimeField().clean(text)
    except forms.ValidationError:
        raise BotfrayError("Give the date and the time at which the extension ends.") from None
    return moment
