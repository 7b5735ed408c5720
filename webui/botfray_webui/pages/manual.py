"""The project's docs, and each game's rules, as pages."""

import posixpath
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

from botfray import games
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.ladders.standings import standings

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
    """Only these are served, so no address can reach outside the folder."""
    return {path.relative_to(FOLDER).as_posix(): path for path in sorted(FOLDER.glob("**/*.*"))}


@cache
def _document(name: str) -> Document:
    _, heading, _, *tokens = _MARKDOWN.parse(_files()[name].read_text(encoding="utf-8"))
    for token, following in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.type == "heading_open":
            token.attrSet("id", slugify(following.content))
        for child in following.children or ():
            for attribute in {"href", "src"} & set(child.attrs):
                child.attrSet(attribute, _address(str(child.attrs[attribute]), name))
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    # Wide tables scroll, and what scrolls must be within reach of the keyboard.
    html = html.replace("<table>", '<div class="table" tabindex="0"><table>')
    html = html.replace("</table>", "</table></div>").replace("<pre>", '<pre tabindex="0">')
    opening = _MARKDOWN.renderer.render(tokens[:3], _MARKDOWN.options, {})
    return Document(heading.content, mark_safe(opening), mark_safe(html))


def introduction(game_id: str) -> str:
    """A game's page opens by saying how it is won."""
    return _document(name).opening if (name := f"games/{game_id}.md") in _files() else ""


def _address(target: str, page: str) -> str:
    if target.startswith(("#", "http://", "https://")):
        return target
    return posixpath.normpath(f"/docs/{posixpath.dirname(page)}/{target}")


@require_safe
def contents(request: HttpRequest) -> HttpResponse:
    pages = [(name, _document(name).title) for name in _files() if name.endswith(".md")]
    return render(request, "botfray/manual.html", {"pages": pages})


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponseBase:
    folder, _, file = name.removesuffix(".md").partition("/")
    if folder == "games":
        return redirect("game", file) if file in games.IDS else redirect("ladders")
    if name not in _files():
        raise Http404
    if not name.endswith(".md"):
        return FileResponse(_files()[name].open("rb"))
    return render(request, "botfray/manual.html", {"document": _document(name)})


@require_safe
def game(request: HttpRequest, game_id: str) -> HttpResponse:
    if game_id not in games.IDS:
        raise Http404
    rules = games.get(game_id)
    ladders = [(variant, current_ladder(game_id, variant.id)) for variant in rules.variants]
    context = {
        "game": rules,
        "ladders": [(variant, ladder, standings(ladder)[:3]) for variant, ladder in ladders],
        "document": _document(name) if (name := f"games/{game_id}.md") in _files() else None,
    }
    return render(request, "botfray/game.html", context)
