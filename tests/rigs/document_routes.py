"""Every route that takes a document, with an honest one for it."""

import json
from dataclasses import dataclass
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from botfray import games
from botfray_arena.accounts.tokens import issue_token
from botfray_arena.leagues.editing import create_league
from tests.rigs.documents import BOT, LEAGUE, upload_with
from tests.rigs.leagues import accepted

PACK = (games.get("tech").folder / "pack.toml").read_text()
_LEAGUE_FORM = {
    "name": "Cup",
    "description": "On Fridays.",
    "variant": "tech:duel",
    "pack": PACK,
    "when": "cron",
    "cron": "0 19 * * FRI",
    "timezone": "UTC",
    "bank": "5",
    "divisions": "1",
    "s0-format": "swiss",
    "s0-tie_breaks": "head to head, wins",
    "s0-rounds": "1",
    "tech:duel:rounds": "3",
    "entrants": "house/greedy\nhouse/random",
}


@dataclass(frozen=True)
class Route:
    client: Client
    method: str
    path: str
    honest: dict[str, Any]
    is_json: bool = True

    def send(self, values):
        """Then undoes it, so that no quota fills. A JSON route also takes the body as text."""
        with transaction.atomic():
            if self.is_json:
                body = values if isinstance(values, str) else json.dumps(values)
                response = self.client.generic(self.method, self.path, body, "application/json")
            else:
                response = self.client.post(self.path, dict(map(_as_field, values.items())))
            transaction.set_rollback(True)
        return response


def _as_field(item):
    key, data = item[0], str(item[1]).encode(errors="replace")
    if key == "file":
        return key, SimpleUploadedFile("bot.zip", upload_with(data))
    return key, data.decode()


def document_routes(user):
    """By name. `user` is an ordinary user who has no bot yet."""
    headers = {"Authorization": f"Bearer {issue_token(user, 'test')}", "Host": "localhost"}
    client = Client(headers=headers)
    client.force_login(user)
    version = accepted(user, "mine", "tech", "duel")
    version.bundle = "0" * 64  # only an upload can be compared
    version.save()
    league = create_league(user, LEAGUE | {"entry": "open"}).pk
    proposal, bot = LEAGUE | {"pack": PACK}, f"{user.username}/mine"
    pairing, removal = {"game": "tech", "variant": "duel"}, {"bot": "house/random", "reason": "No"}
    bodies = {
        "POST leagues": proposal,
        "POST leagues/preview": proposal,
        f"PUT leagues/{league}": proposal,
        f"PATCH leagues/{league}": proposal,
        f"POST leagues/{league}/enter": {"bot": bot},
        f"POST leagues/{league}/withdraw": removal,
        f"POST leagues/{league}/cancel": {"reason": "No"},
        "POST tokens": {"label": "Laptop"},
        "POST challenges": pairing | {"bot": bot, "opponent": "house/random"},
        "POST comparisons": pairing
        | {"new": bot, "old": "house/random", "elo0": 0, "elo1": 10, "max_pairs": 4},
        "POST bots/remote": {"name": "far", "game": "tech", "variants": ["duel"]},
        f"PUT versions/{version.pk}/entries/duel": {"active": False},
    }
    upload = {"file": BOT["bot.toml"].decode(), "name": "new", "game": "tech"}
    forms = {
        "/api/v1/bots": upload,
        "/upload/": upload,
        "/leagues/new/": _LEAGUE_FORM,
        "/leagues/new/?preview": _LEAGUE_FORM | {"preview": "1"},
        f"/leagues/{league}/edit/": _LEAGUE_FORM,
    }
    return {
        name: Route(client, name.split()[0], f"/api/v1/{name.split()[1]}", honest)
        for name, honest in bodies.items()
    } | {path: Route(client, "POST", path, honest, is_json=False) for path, honest in forms.items()}
