"""The project's docs, and each game's rules, as pages."""

import posixpath
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

from botfray import registry
from botfray.documents import decode_text
from botfray.rules.game import as_id
from botfray_arena.ladders.epochs import latest_ladders
from botfray_arena.ladders.standings import standings
from botfray_arena.site_games import offered_games, offered_ids
from botfray_webui.requests import site_address

# A link to docs/ in a checkout, and a copy of it in a wheel.
FOLDER = Path(__file__).parents[1] / "manual"

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Document:
    title: str
    opening: SafeString  # its first paragraph
    body: SafeString


@cache
def _files() -> dict[str, Path]:
    """Lists the files that are served, so that no address can reach outside the folder."""
    return {path.relative_to(FOLDER).as_posix(): path for path in sorted(FOLDER.glob("**/*.*"))}


@cache
def _document(path: Path, name: str = "") -> Document:
    """Renders a Markdown file. `name` is its place in the manual, if it has one."""
    tokens = _MARKDOWN.parse(decode_text(path.read_bytes()))
    title = ""
    if tokens and tokens[0].tag == "h1":
        title, tokens = tokens[1].content, tokens[3:]
    for token, following in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.type == "heading_open":
            token.attrSet("id", slugify(following.content))
        for child in following.children or ():
            for attribute in {"href", "src"} & set(child.attrs):
                if address := _address(str(child.attrs.pop(attribute)), name):
                    child.attrSet(attribute, address)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    # Wide tables scroll, and what scrolls must be within reach of the keyboard.
    html = html.replace("<table>", '<div class="table" tabindex="0"><table>')
    html = html.replace("</table>", "</table></div>").replace("<pre>", '<pre tabindex="0">')
    first = tokens[:3] if tokens and tokens[0].tag == "p" else []
    opening = _MARKDOWN.renderer.render(first, _MARKDOWN.options, {})
    return Document(title, mark_safe(opening), mark_safe(html))


def _rules(game_id: str) -> Document | None:
    game = registry.find(game_id)
    return _document(game.rules_page) if game and game.rules_page else None


def introduction(game_id: str) -> str:
    """Returns the first paragraph of a game's page, which says how it is won."""
    return rules.opening if (rules := _rules(game_id)) else ""


def _address(target: str, page: str) -> str:
    """Returns where a link leads on the site. It is empty for a file that is not served."""
    if target.startswith(("#", "http://", "https://")):
        return target
    if rules := re.fullmatch(r"\.\./engine/botfray/games/(\w+)/rules\.md(#.*)?", target):
        return f"/docs/games/{as_id(rules[1])}.md{rules[2] or ''}"
    address = posixpath.normpath(f"/docs/{posixpath.dirname(page)}/{target}")
    return address if page and address.startswith("/docs/") else ""


@require_safe
def contents(request: HttpRequest) -> HttpResponse:
    files = {name: path for name, path in _files().items() if name.endswith(".md")}
    pages = [(name, _document(path, name).title) for name, path in files.items()]
    pages += [(f"games/{game.id}.md", game.name) for game in offered_games()]
    return render(request, "botfray/manual.html", {"pages": pages})


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponseBase:
    folder, _, file = name.removesuffix(".md").partition("/")
    if folder == "games":
        return redirect("game", file) if file in offered_ids() else redirect("ladders")
    if name not in _files():
        raise Http404
    if not name.endswith(".md"):
        return FileResponse(_files()[name].open("rb"))
    return render(request, "botfray/manual.html", {"document": _document(_files()[name], name)})


@require_safe
def game(request: HttpRequest, game_id: str) -> HttpResponse:
    if not (ladders := latest_ladders(game_id)):
        raise Http404
    context = {
        "game_id": game_id,
        "game": registry.find(game_id),
        "is_offered": game_id in offered_ids(),
        "site": site_address(request),
        "ladders": [(ladder, standings(ladder)[:3]) for ladder in ladders],
        "document": _rules(game_id),
    }
    return render(request, "botfray/game.html", context)


@require_safe
@gzip_page
@cache_control(max_age=300)
def board(request: HttpRequest, game_id: str) -> HttpResponse:
    """Serves a game's board.js, which is no static file since games are installed at any time."""
    found = registry.find(game_id)
    if found is None or found.board is None:
        raise Http404
    return HttpResponse(found.board.read_bytes(), content_type="text/javascript; charset=utf-8")
