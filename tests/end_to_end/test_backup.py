"""Backups, and moving a site from one machine to a cluster's services and back."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from tests.engine.bundles.archives import tar_of
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of, refusal_of
from tests.rigs.stack import ONE_SLOT, Site, Stack
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("storage")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup of a site on SQLite, taken while it played."""
    folder = tmp_path_factory.mktemp("saved")
    bot = write_bot(folder / "mybot", bot_source(before="print('Grüß dich')"))
    with Stack(folder, ONE_SLOT) as site:
        site.alice, site.backup = site.token("alice"), folder / "site.tar.gz"
        output_of(site.botfray(site.alice, "submit", bot, "--game", "tactigonium", "--wait"))
        wait_for(lambda: site.ladder_row("alice/mybot")["matches"], "a rated match")
        own = site.get("matches", bot="alice/mybot", status="finished", kind="ladder")
        site.match = own["items"][0]
        site.replay = site.request("GET", f"matches/{site.match['id']}/replay").content
        assert "rows and" in output_of(site.server_command("backup", site.backup))
        assert "already running" in refusal_of(site.server_command("restore", site.backup))
    return site


def members(backup):
    with tarfile.open(backup) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive}


def test_site_moves_to_postgres_and_s3_unchanged_and_plays_on(
    saved, postgres, object_store, tmp_path
):
    services = object_store.new_bucket() | {"DATABASE_URL": postgres.new_database()}
    moved, again = Stack(tmp_path, ONE_SLOT, services), tmp_path / "again.tar.gz"
    output_of(moved.server_command("restore", saved.backup))
    output_of(moved.server_command("backup", again))
    assert saved.backup.stat().st_mode & 0o077 == 0

    def comparable(backup):
        return {
            name: list(map(json.loads, data.splitlines())) if "tables/" in name else data
            for name, data in members(backup).items()
        }

    assert comparable(again) == comparable(saved.backup)
    with moved:
        route = f"matches/{saved.match['id']}"
        assert moved.get(route) == saved.match
        assert moved.request("GET", f"{route}/replay").content == saved.replay
        assert moved.get(f"{route}/logs", saved.alice)["items"][0]["log"] == "Grüß dich\n"
        before = moved.ladder_row("alice/mybot")["matches"]
        wait_for(lambda: moved.ladder_row("alice/mybot")["matches"] > before + 2, "more matches")
        assert moved.get("matches", fault="any")["items"] == []


def users(site):
    with closing(sqlite3.connect(site.data / "botfray.sqlite3")) as database:
        return {name for (name,) in database.execute("SELECT username FROM arena_user")}


def test_existing_site_is_replaced_only_on_request_and_by_a_sound_backup(saved, tmp_path):
    site, sound, files = Site(tmp_path), saved.backup.read_bytes(), members(saved.backup)
    site.token("bob")
    assert "--replace" in refusal_of(site.server_command("restore", saved.backup))
    manifest = json.loads(files["manifest.json"])
    later = manifest | {"migrations": [*manifest["migrations"], ["arena", "9999_later"]]}
    unsound = {
        "cut off": sound[:-4],
        "not a backup": tar_of({"bot.py": b""}, "w:gz"),
        "later release": tar_of(files | {"manifest.json": json.dumps(later).encode()}, "w:gz"),
        "it holds 'files/../out'": tar_of(files | {"files/../out": b"x"}, "w:gz"),
    }
    for words, content in unsound.items():
        (tmp_path / "bad").write_bytes(content)
        assert words in refusal_of(site.server_command("restore", tmp_path / "bad", "--replace"))
    assert "bob" in users(site)
    output_of(site.server_command("restore", saved.backup, "--replace"))
    assert users(site) == {"admin", "house", "alice"}


def test_folder_with_no_site_gives_no_backup(tmp_path):
    assert "no site here" in refusal_of(Site(tmp_path).server_command("backup", tmp_path / "b"))
    assert [path.name for path in tmp_path.iterdir()] == ["data"]
