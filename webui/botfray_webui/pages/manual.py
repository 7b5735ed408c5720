"""The project's docs, and each game's rules, as pages."""

import posixpath
import re
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

from botfray import registry
from botfray.documents import decode_text
from botfray.rules.game import as_id
from botfray_arena.files import zip_bytes
from botfray_arena.ladders.epochs import latest_ladders
from botfray_arena.ladders.standings import leaders
from botfray_arena.site_games import offered_games, offered_ids
from botfray_webui.requests import site_address

# These are links to docs/ and proto/ in a checkout, and copies of them in a wheel.
FOLDER = Path(__file__).parents[1] / "manual"
PROTO_FOLDER = Path(__file__).parents[1] / "proto"
PROTO_ARCHIVE = "proto.zip"

# The contents, in the order of reading. A page that is not named here is listed last.
TOPICS = {
    "For authors: first steps": (
        *("playing", "getting-started", "writing-a-bot", "improving-a-bot", "site", "ladders"),
        *("accounts", "notifications"),
    ),
    "For authors: reference": (
        *("bots", "languages", "libraries", "rules-in-any-language", "house-bots", "learning"),
        *("training-a-bot", "remote-bots", "language-models", "windows-and-macos", "protocol"),
    ),
    "For organisers": ("contests", "leagues", "adding-a-game"),
    "For operators": ("operations", "configuration", "public-server", "kubernetes", "security"),
    "For contributors": ("architecture", "performance"),
}

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Document:
    title: str
    opening: SafeString  # its first paragraph
    body: SafeString
    headings: list[tuple[str, str]]  # each section's anchor and title


@cache
def _files() -> dict[str, Path]:
    """Lists the files that are served, so that no address can reach outside the folder."""
    docs = {path.relative_to(FOLDER).as_posix(): path for path in sorted(FOLDER.glob("**/*.*"))}
    protos = sorted(PROTO_FOLDER.glob("**/*.proto"))
    return docs | {f"proto/{path.relative_to(PROTO_FOLDER).as_posix()}": path for path in protos}


def _game_files(game_id: str) -> dict[str, Path]:
    """Lists the files of a game's folder that are served: its data pack and its own messages."""
    if (game := registry.find(game_id)) is None:
        return {}
    paths = [*game.folder.glob("pack.toml"), *game.folder.glob("*.proto")]
    return {f"games/{game.id}/{path.name}": path for path in paths}


@cache
def _proto_archive() -> bytes:
    protos = {name: path for name, path in _files().items() if name.startswith("proto/")}
    return zip_bytes({name: path.read_bytes() for name, path in protos.items()})


@cache
def _document(path: Path, name: str) -> Document:
    """Renders a Markdown file. `name` is its place in the manual, from which its links start."""
    tokens = _MARKDOWN.parse(decode_text(path.read_bytes()))
    title, headings = "", []
    if tokens and tokens[0].tag == "h1":
        title, tokens = tokens[1].content, tokens[3:]
    for token, following in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.type == "heading_open":
            token.attrSet("id", slugify(following.content))
            if token.tag == "h2":
                headings.append((slugify(following.content), following.content.replace("`", "")))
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
    return Document(title, mark_safe(opening), mark_safe(html), headings)


def _rules(game_id: str) -> Document | None:
    game = registry.find(game_id)
    if game is None or game.rules_page is None:
        return None
    return _document(game.rules_page, f"games/{game.id}/rules.md")


def introduction(game_id: str) -> str:
    """Returns the first paragraph of a game's page, which says how it is won."""
    return rules.opening if (rules := _rules(game_id)) else ""


def _address(target: str, page: str) -> str:
    """Returns where a link leads on the site. It is empty for a file that is not served."""
    if target.startswith(("#", "http://", "https://")):
        return target
    if rules := re.fullmatch(r"\.\./engine/botfray/games/(\w+)/rules\.md(#.*)?", target):
        return f"/docs/games/{as_id(rules[1])}.md{rules[2] or ''}"
    file, mark, anchor = target.partition("#")
    if top := re.fullmatch(r"(?:\.\./)+(?:docs/(.+)|(proto.*))", file):
        name = top[1] or top[2]
    else:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(page), file))
    if name == "proto":
        return f"/docs/{PROTO_ARCHIVE}"
    return f"/docs/{name}{mark}{anchor}" if _file(name) else ""


def _file(name: str) -> Path | None:
    game = re.fullmatch(r"games/([^/]+)/.+", name)
    return (_game_files(game[1]) if game else _files()).get(name)


@require_safe
def contents(request: HttpRequest) -> HttpResponse:
    context = {"topics": _topics(), "games": offered_games()}
    return render(request, "botfray/manual_contents.html", context)


@cache
def _topics() -> dict[str, list[tuple[str, str]]]:
    """Returns the name and the title of every page, by topic."""
    pages = {name: path for name, path in _files().items() if name.endswith(".md")}
    titles = {name: _document(path, name).title for name, path in pages.items()}
    topics = {
        topic: [(name, titles.pop(name)) for stem in stems if (name := f"{stem}.md") in titles]
        for topic, stems in TOPICS.items()
    }
    return topics | {"More": list(titles.items())} if titles else topics


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponseBase:
    folder, _, file = name.removesuffix(".md").partition("/")
    if folder == "games" and "/" not in file:
        return redirect("game", file) if file in offered_ids() else redirect("ladders")
    if name == PROTO_ARCHIVE:
        return FileResponse(BytesIO(_proto_archive()), as_attachment=True, filename=name)
    if (path := _file(name)) is None:
        raise Http404
    if path.suffix in (".proto", ".toml"):
        return FileResponse(path.open("rb"), content_type="text/plain; charset=utf-8")
    if path.suffix != ".md":
        return FileResponse(path.open("rb"))
    context = {"document": _document(path, name), "name": name, "topics": _topics()}
    return render(request, "botfray/manual.html", context)


@require_safe
def game(request: HttpRequest, game_id: str) -> HttpResponse:
    if not (ladders := latest_ladders(game_id)):
        raise Http404
    context = {
        "game_id": game_id,
        "game": registry.find(game_id),
        "is_offered": game_id in offered_ids(),
        "site": site_address(request),
        "ladders": [(ladder, leaders(ladder, 3)) for ladder in ladders],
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


def board_address(game_id: str, board: Path | None) -> str:
    """Returns the address of a game's board.js, or of the text board if there is none to use."""
    return reverse("board", args=[game_id]) if board else static("viewer/text-board.js")
