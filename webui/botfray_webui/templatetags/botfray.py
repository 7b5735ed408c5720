"""Filters and tags that every template has."""

from collections.abc import Iterable
from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from botfray import registry
from botfray.rules.game import Game
from botfray_arena.models import Contest, Ladder, Match
from botfray_arena.site_games import chosen_games, game_name
from botfray_webui.client import serving

# An image could come from nowhere, since the site's policy blocks other hosts, so it is a link.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")

register = template.Library()
register.filter(game_name)


@register.filter
def is_installed(game_id: str) -> bool:
    return registry.find(game_id) is not None


@register.filter
def variant_summary(ladder: Ladder) -> str:
    game = registry.find(ladder.game)
    variants = game.variants if game else ()
    return next((each.summary for each in variants if each.id == ladder.variant), "")


@register.simple_tag
def example_game(game: Game | None, contest: Contest | None) -> dict[str, str]:
    """Returns the words for a sample command: for a contest, a game, or else the site's first."""
    game = registry.find(contest.game) if contest else game or next(iter(chosen_games()), None)
    if game is None:
        return {"id": "GAME", "opponents": " random"}
    variant = next(
        (v for v in game.variants if contest and v.id == contest.variant), game.variant()
    )
    name = game.id if variant == game.variant() else f"{game.id}:{variant.id}"
    rivals = variant.side_counts[0] - 1
    return {"id": name, "opponents": f" {game.anchor.name}" * rivals}


@register.simple_tag(takes_context=True)
def client_url(context: template.RequestContext) -> str:
    return serving.client_url(context.request)


@register.simple_tag(takes_context=True)
def section_link(context: template.Context, route: str, title: str) -> SafeString:
    """Returns a link of the header, which is marked on every page beneath its address."""
    address, request = reverse(route), context.get("request")
    is_current = request is not None and request.path.startswith(address)
    link = '<a href="{}" aria-current="true">{}</a>' if is_current else '<a href="{}">{}</a>'
    return format_html(link, address, title)


@register.simple_tag(takes_context=True)
def account_menu(context: template.Context) -> list[tuple[str, str, bool]]:
    """Returns each link's title and address, and whether it is this page's.

    The list is empty on a page that is not among them.
    """
    request = context.get("request")
    if request is None or not (user := context.get("user")) or not user.is_authenticated:
        return []
    links = {
        "My bots": reverse("my-bots"),
        "My matches": f"{reverse('matches')}?{urlencode({'owner': user.username})}",
        "Drafts": f"{reverse('start')}#drafts",
        "Teams": reverse("teams"),
        "API tokens": reverse("tokens"),
        "Email": reverse("account_email"),
        "Notifications": reverse("notifications"),
        "Webhooks": reverse("webhooks", args=[user.username]),
        "Connected logins": context.get("sso_providers") and reverse("socialaccount_connections"),
        "Change password": reverse("account_change_password"),
        "Delete account": reverse("delete-account"),
        "Staff": user.is_staff and reverse("staff"),
    }
    if request.path not in links.values():
        return []
    return [(title, path, path == request.path) for title, path in links.items() if path]


@register.filter
def signed(change: float) -> str:
    rounded = round(change)
    return f"{rounded:+}".replace("-", "\u2212") if rounded else "±0"


@register.filter
def in_words(name: str) -> str:
    """Returns a name from the code, such as `no_show`, as a page writes it."""
    return name.replace("_", " ")


@register.filter
def paired_with(firsts: Iterable[object], seconds: Iterable[object]) -> list[tuple[object, object]]:
    return list(zip(firsts, seconds, strict=True))


@register.filter
def faults_of_side(match: Match, side: int) -> list[str]:
    """Returns each kind of fault that any seat of the side had."""
    return sorted({seat.fault for seat in match.seats.all() if seat.side == side and seat.fault})


@register.simple_tag
def ladder_url(contest: Contest | None, game: str, variant: str) -> str:
    """Returns the address of a contest's ladder, or else of the variant's."""
    if contest:
        return reverse("contest-ladder", args=[contest.slug])
    return reverse("ladder", args=[game, variant])


@register.filter
def markdown(text: str) -> SafeString:
    """Renders what a user wrote. HTML in it stays text, and its headings rank below the page's."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 1)}"
        for link in (each for each in token.children or () if each.type == "link_open"):
            link.attrSet("rel", "nofollow ugc")
    html: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    html = html.replace("<table>", '<div class="table" tabindex="0"><table>')
    return mark_safe(
        html.replace("</table>", "</table></div>").replace("<pre>", '<pre tabindex="0">')
    )


@register.filter
def seconds_until(moment: datetime) -> int:
    return int((moment - timezone.now()).total_seconds())
