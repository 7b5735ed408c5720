"""Documents past their limits, and a quick fuzz, through the routes and `restore`."""

import gzip
import json
import tarfile
from html import unescape
from pathlib import Path
from random import Random

import pytest

from botfray.errors import BotfrayError
from botfray_webui.api.bodies import StorableJson
from botfray_webui.backups import layout
from botfray_webui.backups.restoring import restore_backup
from botfray_webui.backups.writing import _dump
from tests.engine.bundles.archives import tar_of
from tests.rigs import documents as rig
from tests.rigs.document_routes import document_routes

BACKUP = Path(__file__).parents[1] / "releases" / "0.1.0" / "backup.tar.gz"
USERS = "tables/arena_user.jsonl"
BODIES = rig.JSON | {
    "many entrants": (lambda: json.dumps({"entrants": [1] * 2_000}), "limit of 2,000 values"),
    "long text": (lambda: json.dumps({"a": [rig.ACCENTS * 2_501]}), "a.0: the text is longer"),
    "infinity": (lambda: '{"a": 1e999}', "a: the number is too large"),
    "NUL in a key": (lambda: '{"\\u0000": 1}', "not text"),
}


@pytest.fixture
def routes(alice, settings):
    settings.ALLOWED_HOSTS = ["localhost"]
    return document_routes(alice)


@pytest.mark.parametrize("shape", BODIES)
def test_body_past_a_limit_is_refused_by_name(shape, rf):
    make, words = BODIES[shape]
    with pytest.raises(BotfrayError) as refusal:
        StorableJson().parse_body(rf.post("/", make(), "application/json"))
    assert words in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_largest_league_is_within_the_limits_of_a_body(encoding, rf):
    league = rig.LEAGUE | {"description": "é" * 2_000, "pack": "#" * 900_000}
    league["entrants"] = [f"{'a' * 40}/{number:040}" for number in range(512)]
    body = json.dumps(league, ensure_ascii=False).encode(encoding)
    assert StorableJson().parse_body(rf.generic("POST", "/", body)) == league


def test_every_route_that_takes_toml_names_the_limit(routes):
    make, words = rig.TOML["long header"]
    takers = [(r, key) for r in routes.values() for key in ("pack", "file") if key in r.honest]
    assert len(takers) == 9
    for route, key in takers:
        assert words in unescape(route.send(route.honest | {key: make()}).text), route.path


def test_every_json_route_names_the_limit(routes):
    for route in routes.values():
        if route.is_json:
            response = route.send("[" * 100)
            assert (response.status_code, response.json()["detail"]) == (
                400,
                "The body, line 1: brackets are nested deeper than the limit of 16.",
            )


def test_entrant_with_a_huge_name_is_refused(routes):
    form = routes["/leagues/new/"]
    assert form.send(form.honest | {"entrants": "a" * 60_000 + "/b"}).status_code == 400


def test_no_change_to_a_document_is_a_server_error(routes):
    rng, statuses = Random(1), []
    for route in routes.values():
        assert route.send(route.honest).status_code < 400, route.path
        for _ in range(12 if route.is_json else 4):
            statuses.append(route.send(rig.with_odd_value(route.honest, rng)).status_code)
            if route.is_json:
                typo = rig.with_typo(json.dumps(route.honest), rng)
                statuses.append(route.send(typo).status_code)
    assert max(statuses) < 500
    assert {200, 201, 400} <= set(statuses)


@pytest.fixture(scope="module")
def sound():
    with tarfile.open(BACKUP) as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive}
    migrations = [tuple(each) for each in json.loads(files["manifest.json"])["migrations"]]
    return files, layout.models_after(migrations)


@pytest.fixture
def restore(sound, db, tmp_path, monkeypatch):
    """Gives the refusal. A sound backup is refused last of all, since this database is in use."""
    monkeypatch.setattr(layout, "models_after", lambda migrations: sound[1])  # it is slow

    def attempt(changes, **options):
        archive = gzip.compress(tar_of(sound[0] | changes, **options), 1)
        (tmp_path / "backup").write_bytes(archive)
        with pytest.raises(BotfrayError) as refusal:
            restore_backup(tmp_path / "backup", replace=False)
        return str(refusal.value)

    return attempt


def test_backup_past_a_limit_is_refused_before_anything_is_erased(restore, sound):
    users = sound[0][USERS]
    assert "already holds a site" in restore({})
    assert "limit of 16" in restore({"manifest.json": b"[" * 100_000})
    assert "headers are over 32,768 bytes" in restore({"files/" + "a" * 100_000: b""})
    assert "it holds" in restore({}, pax_headers={"comment": "for every member"})
    assert "limit of 32,000,000 bytes" in restore({USERS: users + b" " * 32_000_001})
    assert "20,000 tables and lists" in restore({USERS: users + b"[" + b"[]," * 900_000})
    assert "arena_user, line 1: this is not a row" in restore({USERS: b"[" * 100_000})
    assert "with no heading" in restore({USERS: b""})


def test_any_damage_to_a_table_is_found_or_harmless(restore, sound):
    rng = Random(1)
    tables = [
        name for name, rows in sound[0].items() if "tables/" in name and rows.count(b"\n") > 1
    ]
    refusals = []
    for name in rng.choices(tables, k=60):
        rows = rig.with_odd_value(list(map(json.loads, sound[0][name].splitlines())), rng)
        refusals.append(restore({name: "\n".join(map(json.dumps, rows)).encode()}))
    assert 10 < sum("this is not a row" in each for each in refusals) < 60


def test_backup_holds_no_row_that_restore_would_refuse(alice, monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "MAX_ROW_BYTES", 50)
    with (tmp_path / "rows").open("wb") as file, pytest.raises(BotfrayError, match="limit of 50"):
        _dump(type(alice), file)


@pytest.mark.parametrize("path", ["/api/v1/bots?owner=", "/matches/?bot=a/", "/bots/"])
def test_huge_name_in_an_address_is_refused(path, visitor):
    response = visitor().get(path + "a" * 60_000)
    assert (response.status_code, "limit of 8,192" in response.text) == (414, True)
