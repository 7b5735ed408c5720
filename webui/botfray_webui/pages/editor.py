"""The code editor: starting a draft, saving it, trying it and submitting it."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Annotated, Any, TypeVar

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel, Field, ValidationError

from botfray import registry
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError
from botfray.starters import LANGUAGES
from botfray_arena.accounts.teams import acting_account
from botfray_arena.bots import drafts
from botfray_arena.bots.practice import start_practice
from botfray_arena.errors import (
    NotAllowedError,
    NotFoundError,
    QuotaError,
    StaleEditError,
    StorageDownError,
)
from botfray_arena.models import User, Version
from botfray_arena.site_games import offered_games
from botfray_arena.workers import missing_runtimes
from botfray_webui.pages.owners import add_owner_field, chosen_owner, named_contest
from botfray_webui.requests import refusals_as_messages, signed_in, site_address

Revision = Annotated[str, Field(pattern=r"^[0-9a-f]{1,40}$")]
Body = TypeVar("Body", bound=BaseModel)
_STATUSES = {NotFoundError: 404, StaleEditError: 409, QuotaError: 429, StorageDownError: 503}


class Save(BaseModel):
    files: dict[str, str | None]
    revision: Revision
    follows: list[Revision] = Field(max_length=500)


class Restore(BaseModel):
    game: str
    name: str
    files: dict[str, str]
    team: str = ""
    contest: str = ""


class Practice(BaseModel):
    revision: Revision
    opponent: str


def _languages() -> list[tuple[str, str]]:
    missing = missing_runtimes()
    return [(each, runtimes()[each].title) for each in LANGUAGES if each not in missing]


class StartForm(forms.Form):
    game = forms.ChoiceField(choices=lambda: [(each.id, each.name) for each in offered_games()])
    language = forms.ChoiceField(choices=_languages)
    name = forms.CharField(required=False, max_length=100, help_text="You can leave this empty.")


def start(request: HttpRequest) -> HttpResponse:
    """Shows the ways to begin, and the user's drafts. A POST starts a draft."""
    if request.method == "POST":
        return _start_draft(request)
    form = StartForm(initial={"game": request.GET.get("game")})
    add_owner_field(form, request.user, request.GET)
    return _start_page(request, form)


@login_required
def _start_draft(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), StartForm(request.POST)
    add_owner_field(form, user, request.GET)
    if form.is_valid():
        try:
            owner = chosen_owner(form, user)
            return redirect(drafts.start_draft(user, owner=owner, **form.cleaned_data))
        except BotfrayError as error:
            form.add_error(None, str(error))
    return _start_page(request, form)


def _start_page(request: HttpRequest, form: StartForm) -> HttpResponse:
    own = drafts.drafts_of(request.user) if isinstance(request.user, User) else []
    context = {
        "form": form,
        "drafts": own,
        "contest": named_contest(request),
        "site": site_address(request),
        "games": offered_games(),
        "languages": _languages(),
    }
    return render(request, "botfray/start.html", context, status=400 if form.errors else 200)


@login_required
@require_POST
def edit_version(request: HttpRequest, version_id: int) -> HttpResponse:
    version = get_object_or_404(Version.objects.visible_to(request.user), pk=version_id)
    with refusals_as_messages(request):
        draft, is_new = drafts.open_in_editor(signed_in(request), version)
        if not is_new:
            messages.info(request, f"This is your draft of {version}, as you last left it.")
        return redirect(draft)
    return redirect(version)


@login_required
@require_safe
@never_cache  # The Back button would otherwise bring back older files.
def draft(request: HttpRequest, draft_id: int) -> HttpResponse:
    shown = drafts.own_draft(signed_in(request), draft_id)
    game = registry.find(shown.game)
    context = {
        "draft": shown,
        "opponents": [bot.name for bot in game.house_bots] if game else [],
        "anchor": game.anchor.name if game else "",
        "limits": drafts.LIMITS,
        "state": {
            "id": shown.pk,
            "game": shown.game,
            "name": shown.name,
            "team": shown.team.name if shown.team else "",
            "contest": shown.contest.slug if shown.contest else "",
            "files": sorted((dict.fromkeys(shown.binary_files) | shown.files).items()),
            "entry": shown.entry,
            "revision": shown.revision,
        },
    }
    return render(request, "botfray/draft.html", context)


def _takes_json(
    model: type[Body],
) -> Callable[[Callable[[User, int, Body], dict[str, Any]]], Callable[..., HttpResponse]]:
    """Makes a view for the editor's script, which stays on its page whatever the answer is."""

    def decorate(
        action: Callable[[User, int, Body], dict[str, Any]],
    ) -> Callable[..., HttpResponse]:
        @require_POST
        @wraps(action)
        def view(request: HttpRequest, draft_id: int) -> HttpResponse:
            if not isinstance(request.user, User):
                return JsonResponse({"detail": "You are logged out."}, status=401)
            try:
                body = model.model_validate_json(request.body)
                return JsonResponse(action(request.user, draft_id, body))
            except ValidationError as error:
                detail = f"The site cannot read that. {error.errors()[0]['msg']}."
                return JsonResponse({"detail": detail}, status=400)
            except BotfrayError as error:
                answer = {"detail": str(error)}
                if isinstance(error, StaleEditError):
                    answer["revision"] = drafts.own_draft(request.user, draft_id).revision
                return JsonResponse(answer, status=_STATUSES.get(type(error), 400))

        return view

    return decorate


@_takes_json(Save)
def save(user: User, draft_id: int, body: Save) -> dict[str, Any]:
    drafts.save_draft(user, draft_id, body.files, revision=body.revision, follows=body.follows)
    return {}


@_takes_json(Practice)
def practise(user: User, draft_id: int, body: Practice) -> dict[str, Any]:
    return {"url": start_practice(user, draft_id, body.revision, body.opponent).get_absolute_url()}


@_takes_json(Restore)
def restore(user: User, draft_id: int, body: Restore) -> dict[str, Any]:
    try:
        owner = acting_account(user, team=body.team, contest=body.contest)
    except (NotAllowedError, NotFoundError):
        raise BotfrayError(
            "You are no longer in the team or contest that this draft was for. Copy your code "
            "from this page before you close it."
        ) from None
    made = drafts.restore_draft(user, owner, body.game, body.name, body.files)
    return {"url": made.get_absolute_url()}


@login_required
@require_POST
def submit(request: HttpRequest, draft_id: int) -> HttpResponse:
    sent = {name: request.POST.get(name, "") for name in ("revision", "confirmed")}
    page = reverse("draft", args=[draft_id])
    with refusals_as_messages(request):
        try:
            version = drafts.submit_draft(signed_in(request), draft_id, **sent)
        except (NotAllowedError, NotFoundError) as error:
            # If it is their team or contest that refuses, the editor says why.
            drafts.own_draft(signed_in(request), draft_id)
            raise BotfrayError(str(error)) from None
        except drafts.UnconfirmedError as error:
            page += f"?confirm={error.latest.pk}"
            raise
        messages.success(request, f"Submitted {version}.")
        return redirect(version.bot)
    return redirect(page)


@login_required
@require_POST
def delete(request: HttpRequest, draft_id: int) -> HttpResponse:
    try:
        drafts.delete_draft(signed_in(request), draft_id)
        messages.info(request, "The draft is deleted. Whatever you submitted from it stays.")
    except NotFoundError as error:
        messages.error(request, str(error))
    return redirect("start")


@login_required
@require_safe
def download(request: HttpRequest, draft_id: int) -> FileResponse:
    shown = drafts.own_draft(signed_in(request), draft_id)
    archive = BytesIO(drafts.zip_of(shown))
    return FileResponse(archive, as_attachment=True, filename=f"{shown.name}.zip")
