"""A person's seat in a browser on this machine, served on loopback."""

import json
import mimetypes
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import Template
from typing import Any
from urllib.parse import parse_qs, urlsplit

from botfray import registry, wire
from botfray.errors import BotfrayError
from botfray.human.advice import Hint
from botfray.human.screen import MAX_REPLY_BYTES, POLL_SECONDS, Prompt, Reply
from botfray.replays.live import LiveFeed
from botfray.replays.step import Step
from botfray.replays.viewing import chunk_json, opening_json
from botfray.rules.setup import Setup
from botfray.viewer import STATIC, TEXT_BOARD

_JSON = "application/json"


class LocalPage:
    """Holds what the page asks for, in the same form as a site gives it to static/play.js."""

    def __init__(self, setup: Setup, names: list[str], seat: int) -> None:
        game = registry.get(setup.game)
        self._files = {path.name: path for path in STATIC.iterdir()}
        self._files["board.js"] = game.board or TEXT_BOARD
        match = opening_json(wire.setup_message(setup), names, game.messages)
        self._page = Template((STATIC.parent / "play.html").read_text("utf-8")).substitute(
            title=escape(f"{game.name}: {' v '.join(names)}"),
            seat=json.dumps({"match": match, "seat": seat}).replace("<", "\\u003c"),
        )
        self._feed = LiveFeed(seat)
        self._lock = threading.Lock()
        self._replied = threading.Event()
        self._steps: list[dict[str, Any]] = []
        self._turn: dict[str, Any] | None = None
        self._hint: dict[str, Any] | None = None
        self._reply: Reply | None = None
        self._ending: dict[str, Any] | None = None
        self._replay_page = ""

    def show(self, steps: Sequence[Step], prompt: Prompt | None) -> None:
        for step in steps:
            self._feed.add(step)
        with self._lock:
            self._steps += chunk_json(self._feed.take())
            self._turn, self._hint = prompt.as_json() if prompt else None, None

    def show_hint(self, prompt: Prompt, hint: Hint) -> None:
        self._hint = asdict(hint)

    def poll(self) -> Reply | None:
        self._replied.wait(POLL_SECONDS / 4)
        self._replied.clear()
        return self._reply

    def end(self, ending: dict[str, Any], replay_page: str) -> None:
        self._replay_page, self._ending = replay_page, ending

    def get(self, name: str, query: dict[str, list[str]]) -> tuple[str, bytes] | None:
        """Returns the type and the content of one of the page's addresses."""
        if name == "state":
            after = query.get("after", [""])[0]
            with self._lock:
                state = {
                    "steps": self._steps[int(after) if after.isdecimal() else 0 :],
                    "turn": self._turn,
                    "hint": self._hint,
                    "ending": self._ending,
                }
                return _JSON, json.dumps(state).encode()
        if page := {"": self._page, "replay": self._replay_page}.get(name):
            return "text/html; charset=utf-8", page.encode()
        if path := self._files.get(name):
            # Windows takes types from its registry, where scripts are often plain text.
            kind = "text/javascript" if path.suffix == ".js" else mimetypes.guess_type(name)[0]
            return f"{kind}; charset=utf-8", path.read_bytes()
        return None

    def take(self, reply: Reply) -> None:
        with self._lock:
            reply.check(self._turn)
            if reply.kind != "hint":
                self._turn = None
            if self._reply != Reply("resign"):
                self._reply = reply
        self._replied.set()


@contextmanager
def serving(page: LocalPage) -> Iterator[str]:
    """Serves the page, and yields its address. That is secret, so no other page can play."""
    prefix = f"/{secrets.token_urlsafe(12)}/"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            address = urlsplit(self.path)
            name = address.path.removeprefix(prefix)
            if found := page.get(name, parse_qs(address.query)):
                self._send(200, *found)
            else:
                self.send_error(404)

        def do_POST(self) -> None:
            length = self.headers.get("content-length", "")
            if self.path != f"{prefix}reply" or not length.isdecimal():
                self.send_error(404)
                return
            try:
                page.take(Reply.parse(self.rfile.read(min(int(length), MAX_REPLY_BYTES + 1))))
                answer = {}
            except BotfrayError as error:
                answer = {"refusal": str(error)}
            self._send(200, _JSON, json.dumps(answer).encode())

        def _send(self, status: int, kind: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(body)))
            self.send_header("cache-control", "no-store")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        # A page asks for all its modules at once.
        request_queue_size = 64

        def handle_error(self, *_: object) -> None:
            pass  # A tab that closes in the middle of an answer is no news.

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}"
        finally:
            server.shutdown()
