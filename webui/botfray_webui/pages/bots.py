from urllib.parse import urlencode

from allauth.account.models import EmailAddress
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from botfray import games
from botfray.bundles import limits
from botfray.errors import BotfrayError
from botfray_arena.bots.availability import is_online
from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.bots.record import recent_record
from botfray_arena.bots.trials import waiting_for
from botfray_arena.matches.privacy import build_log_for, trial_log_for
from botfray_arena.models import Bot, Comparison, Entry, Rating
from botfray_webui.match_filter import find_matches
from botfray_webui.pages.rating_graph import rating_graph
from botfray_webui.pages.requests import refusals_as_messages, signed_in, site_address
from botfray_webui.paging import page_of
from botfray_webui.uploads import submit_upload

VERSIONS_A_PAGE = 3
OPPONENTS_SHOWN = 12
COMPARISONS_SHOWN = 5


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text=f"A zip or tar of the bot's folder, or one source file. Up to {limits.SUMMARY}."
    )
    game = forms.ChoiceField(
        required=False,
        choices=lambda: [("", "As bot.toml says"), *((g.id, g.name) for g in games.every())],
    )
    name = forms.CharField(
        required=False,
        max_length=100,
        help_text="By default the name in bot.toml, or the file's. A name that you have used "
        "makes a new version of that bot.",
    )


@login_required
def upload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        form = UploadForm(initial={key: request.GET.get(key) for key in ("name", "game")})
    elif (form := UploadForm(request.POST, request.FILES)).is_valid():
        try:
            version = submit_upload(signed_in(request), **form.cleaned_data)
        except BotfrayError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Uploaded {version}.")
            return redirect(version.bot)
    context = {"form": form, "site": site_address(request)}
    return render(request, "botfray/upload.html", context, status=400 if form.errors else 200)


@login_required
@require_safe
def my_bots(request: HttpRequest) -> HttpResponse:
    active = Entry.objects.filter(status=Entry.Status.ACTIVE).select_related("version")
    bots = signed_in(request).bots.prefetch_related(Prefetch("entries", active))
    unconfirmed = EmailAddress.objects.filter(user=request.user, primary=True, verified=False)
    context = {
        "bots": bots.order_by("game", "name"),
        "site": site_address(request),
        "unconfirmed": settings.BOTFRAY_EMAIL_URL and unconfirmed.first(),
    }
    return render(request, "botfray/my_bots.html", context)


@require_safe
def bot(request: HttpRequest, owner: str, name: str, game: str = "") -> HttpResponse:
    named = Bot.objects.filter(owner__username__iexact=owner, name=name).select_related("owner")
    shown = (named.filter(game=game) if game else named).order_by("pk").first()
    if shown is None:
        raise Http404
    try:
        page = page_of(
            shown.versions.prefetch_related("entries__trial", "build"),
            request.GET.get("cursor"),
            VERSIONS_A_PAGE,
        )
    except BotfrayError:
        raise Http404 from None
    # Wherever its active versions are in the list, the first page shows them.
    if not request.GET.get("cursor"):
        active = shown.versions.filter(entries__status=Entry.Status.ACTIVE).distinct()
        page.items.extend(
            each for each in active.prefetch_related("entries__trial") if each not in page.items
        )
    current = Rating.objects.filter(version__in=page.items, ladder__is_current=True)
    ratings = {(r.version_id, r.ladder.variant): r for r in current.select_related("ladder")}
    versions = [
        {
            "version": version,
            "waiting_for": waiting_for(version),
            "is_online": version.is_remote and is_online(version),
            "build_log": build_log_for(request.user, version),
            "entries": [
                (
                    entry,
                    ratings.get((version.pk, entry.variant)),
                    trial_log_for(request.user, entry),
                )
                for entry in version.entries.all()
            ],
        }
        for version in page.items
    ]
    own, record = {"bot": str(shown), "game": shown.game}, recent_record(shown)
    comparisons = Comparison.objects.filter(new__bot=shown).select_related("new", "old__bot__owner")
    context = {
        "bot": shown,
        "is_mine": shown.is_open_to(request.user) and not shown.is_house,
        "versions": versions,
        "page": page,
        "matches": find_matches(own | {"status": "finished"}, size=10).items,
        "own_matches": f"{reverse('matches')}?{urlencode(own)}",
        "own_replays": f"{reverse('api:replays')}?{urlencode(own)}",
        "comparisons": comparisons.order_by("-pk")[:COMPARISONS_SHOWN],
        "record": record,
        "opponents": list(record.opponents.items())[:OPPONENTS_SHOWN],
        "faults": record.faults.most_common(),
        "graphs": [rating_graph(*each) for each in record.ratings.items() if len(each[1]) > 1],
    }
    return render(request, "botfray/bot.html", context)


@login_required
@require_POST
def change_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(Entry, pk=entry_id)
    change = activate_entry if request.POST.get("action") == "activate" else retire_entry
    with refusals_as_messages(request):
        messages.info(request, change(signed_in(request), entry))
    return redirect(entry.bot)
