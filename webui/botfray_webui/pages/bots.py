from urllib.parse import urldefrag, urlencode

from allauth.account.models import EmailAddress
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from botfray.builds.building import BUILD_CPU_SECONDS, BUILD_MEMORY_MB
from botfray.bundles import limits
from botfray.errors import BotfrayError
from botfray.starters import LANGUAGES
from botfray_arena.accounts.teams import chosen_entry
from botfray_arena.bots.availability import online_gateway
from botfray_arena.bots.challenges import challenge_result, challenges_of
from botfray_arena.bots.entries import activate_entry, current_entries, retire_entry
from botfray_arena.bots.overview import current_ratings, forfeits_of, overview_of_bots
from botfray_arena.bots.statistics import recent_statistics
from botfray_arena.bots.versions import EntryDetails, version_details, versions_of
from botfray_arena.matches.records import RECORD_MATCHES
from botfray_arena.matches.search import MatchFilters, find_matches
from botfray_arena.models import Account, Bot, Comparison, Entry, Version
from botfray_arena.paging import Page
from botfray_arena.site_games import offered_games
from botfray_arena.workers import describe_runtimes
from botfray_webui.pages.owners import add_owner_field, chosen_owner, named_contest
from botfray_webui.pages.rating_graph import rating_graph
from botfray_webui.requests import (
    number_in,
    refusals_as_messages,
    requested_page,
    signed_in,
    site_address,
    submit_upload,
)

VERSIONS_A_PAGE = 3
OPPONENTS_SHOWN = 12
COMPARISONS_SHOWN = 5
CHALLENGES_SHOWN = 5


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text=f"A zip or tar of the bot's folder, or one source file. Up to {limits.SUMMARY}."
    )
    game = forms.ChoiceField(
        required=False,
        choices=lambda: [("", "As bot.toml says"), *((g.id, g.name) for g in offered_games())],
    )
    name = forms.CharField(
        required=False,
        max_length=100,
        help_text="By default the name in bot.toml, or the file's. A name that you have used "
        "makes a new version of that bot.",
    )


@login_required
def upload(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
    else:
        form = UploadForm(initial={key: request.GET.get(key) for key in ("name", "game")})
    add_owner_field(form, request.user, request.GET)
    if form.is_valid():
        try:
            owner = chosen_owner(form, signed_in(request))
            version = submit_upload(request, owner=owner, **form.cleaned_data)
        except BotfrayError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Uploaded {version}.")
            return redirect(version.bot)
    context = {"form": form, "site": site_address(request), "contest": named_contest(request)}
    return render(request, "botfray/upload.html", context, status=400 if form.errors else 200)


@login_required
@require_safe
def my_bots(request: HttpRequest) -> HttpResponse:
    unconfirmed = EmailAddress.objects.filter(user=request.user, primary=True, verified=False)
    context = {
        "bots": overview_of_bots(request.user, Account.objects.of(request.user)),
        "site": site_address(request),
        "unconfirmed": settings.BOTFRAY_EMAIL_URL and unconfirmed.first(),
    }
    return render(request, "botfray/my_bots.html", context)


@require_safe
def bot(request: HttpRequest, owner: str, name: str, game: str = "") -> HttpResponse:
    named = Bot.objects.visible_to(request.user).filter(owner__name__iexact=owner, name=name)
    named = named.select_related("owner__contest")
    shown = (named.filter(game=game) if game else named).order_by("pk").first()
    if shown is None:
        raise Http404
    page = _versions_shown(request, shown)
    ratings = current_ratings(request.user, (version.pk for version in page.items))
    is_open = shown.is_open_to(request.user)
    details = [version_details(request.user, version, is_open) for version in page.items]
    is_mine = is_open and not shown.is_house
    forfeits = forfeits_of(request.user, [each.pk for each in page.items]) if is_mine else {}

    def row(each: EntryDetails) -> tuple[object, ...]:
        key = (each.entry.version_id, each.entry.variant)
        return each, ratings.get(key), forfeits.get(key)

    versions = [(item, [row(each) for each in item.entries]) for item in details]
    own, statistics = (
        {"bot": str(shown), "game": shown.game},
        recent_statistics(request.user, shown),
    )
    record = f"{reverse('matches')}?{urlencode(own | {'record': 'yes'})}"
    comparisons = Comparison.objects.visible_to(request.user).filter(new__bot=shown)
    comparisons = comparisons.select_related("new", "old__bot__owner")
    context = {
        "bot": shown,
        "is_mine": is_mine,
        "chosen": chosen_entry(shown.owner) if shown.owner.is_contestant else None,
        "versions": versions,
        "page": page,
        "matches": find_matches(
            request.user, MatchFilters(bot=str(shown), game=shown.game, status="finished"), size=10
        ).items,
        "own_matches": f"{reverse('matches')}?{urlencode(own)}",
        "own_record": record,
        "record_matches": RECORD_MATCHES,
        "own_replays": f"{reverse('api:replays')}?{urlencode(own)}",
        "comparisons": comparisons.order_by("-pk")[:COMPARISONS_SHOWN],
        "challenges": [
            challenge_result(each) for each in challenges_of(request.user, shown)[:CHALLENGES_SHOWN]
        ],
        "statistics": statistics,
        "opponents": [
            (name, results, f"{record}&{urlencode({'opponent': name})}")
            for name, results in list(statistics.opponents.items())[:OPPONENTS_SHOWN]
        ],
        "faults": statistics.faults.most_common(),
        "graphs": [rating_graph(*each) for each in statistics.ratings.items() if len(each[1]) > 1],
    }
    return render(request, "botfray/bot.html", context)


def _versions_shown(request: HttpRequest, bot: Bot) -> Page[Version]:
    """Returns a page of the bot's versions, newest first, and the one that the address names.

    The first page also has the current version of each variant, however old that is.
    """
    versions = versions_of(bot)
    page = requested_page(request, versions, VERSIONS_A_PAGE)
    numbers = {number} if (number := number_in(request.GET, "version")) else set()
    if not request.GET.get("cursor"):
        current = current_entries(bot.entries.select_related("version"))
        numbers |= {entry.version.number for entry in current}
    numbers -= {version.number for version in page.items}
    shown = [*page.items, *versions.filter(number__in=numbers)]
    return Page(sorted(shown, key=lambda version: -version.number), page.next)


@login_required
@require_POST
def change_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(Entry.objects.visible_to(request.user), pk=entry_id)
    change = activate_entry if request.POST.get("action") == "activate" else retire_entry
    with refusals_as_messages(request):
        messages.info(request, change(signed_in(request), entry))
    # Without its fragment, the address shows the version and does not scroll past the message.
    return redirect(urldefrag(entry.version.get_absolute_url()).url)


@require_safe
def runtime_list(request: HttpRequest) -> HttpResponse:
    context = {
        "runtimes": describe_runtimes(),
        "starters": LANGUAGES,
        "has_gateway": online_gateway() is not None,
        "build_seconds": BUILD_CPU_SECONDS,
        "build_mb": BUILD_MEMORY_MB,
    }
    return render(request, "botfray/runtimes.html", context)
