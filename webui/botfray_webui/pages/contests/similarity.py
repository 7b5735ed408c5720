"""The pages on which organisers see which teams' code is alike."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from botfray.errors import BotfrayError
from botfray_arena.contests import similarity
from botfray_arena.errors import NotFoundError, StorageDownError
from botfray_webui.pages.contests.organising import organised_contest
from botfray_webui.pages.contests.views import render_tab
from botfray_webui.requests import signed_in


@login_required
@require_safe
@never_cache
def pair_list(request: HttpRequest, slug: str) -> HttpResponse:
    contest = organised_contest(request, slug)
    findings = similarity.read_report(request.user, contest)
    return render_tab(request, contest, "similarity", findings=findings)


@login_required
@require_POST
def compare(request: HttpRequest, slug: str) -> HttpResponse:
    contest = organised_contest(request, slug)
    try:
        similarity.ask_for_report(signed_in(request), contest)
    except BotfrayError as error:
        messages.error(request, str(error))
    return redirect("contest-similarity", contest.slug)


@login_required
@require_safe
@never_cache
def pair(request: HttpRequest, slug: str, first: int, second: int) -> HttpResponse:
    """Shows two versions' code. Its address names no rank, which a new report would change."""
    contest = organised_contest(request, slug)
    try:
        found, passages = similarity.read_pair(request.user, contest, first, second)
    except (NotFoundError, StorageDownError) as error:
        messages.error(request, str(error))
        return redirect("contest-similarity", contest.slug)
    return render_tab(request, contest, "similar_pair", pair=found, passages=passages)
