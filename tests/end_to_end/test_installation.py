"""Installs the product as users do, outside the checkout."""

import json
import shutil
import subprocess
import sys

import httpx
import pytest

from botfray import compiled, games
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import CHECKOUT, botfray, output_of, run
from tests.rigs.manual import example
from tests.rigs.stack import NO_LADDERS, ONE_SLOT, Stack
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("installation")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a fresh repository, so that uncommitted changes are tested too."""
    copy = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file() or (CHECKOUT / name).is_symlink():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name, follow_symlinks=False)
    author = ["-c", "user.name=Tests", "-c", "user.email=tests@example.org"]
    for step in (["init", "-q"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-qm", "All"]):
        subprocess.run(["git", *step], cwd=copy, check=True)
    return copy


def install(what, folder, **options):
    output_of(run("uv", "venv", "--python", sys.executable, folder))
    pins = ["--constraint", CHECKOUT / "requirements.txt"]
    python = ["--python", folder / "bin" / "python"]
    output_of(run("uv", "pip", "install", *python, *pins, what, **options))
    return folder / "bin"


def play_a_new_bot(programs, folder):
    here = {"programs": programs, "cwd": folder}
    output_of(botfray("new", "mybot", "--game", "tactigonium", **here))
    line = output_of(botfray("play", "tactigonium", "mybot", "greedy", "--json", **here))
    assert json.loads(line)["faults"] == []


def test_the_environment_that_the_scripts_make_has_the_pip_that_the_docs_use():
    assert sys.prefix in output_of(run("pip", "--version"))


def test_wheel_plays_and_serves_the_demo(repository, tmp_path):
    output_of(
        run("uv", "build", "--wheel", "-p", sys.executable, "--out-dir", tmp_path, repository)
    )
    programs = install(next(tmp_path.glob("*.whl")), tmp_path / "environment")
    assert compiled.summary() in output_of(botfray("--version", programs=programs))
    play_a_new_bot(programs, tmp_path)
    with Stack(tmp_path, ["--demo", *ONE_SLOT], programs=programs) as site:
        match = wait_for(lambda: site.get("matches", status="finished")["items"], "a result")[0]
        assert match["faults"] == []
        boards = [f"games/{game}/board.js" for game in games.IDS]
        files = ["protocol.md", "proto/botfray/v1/bot.proto", "games/tech/pack.toml"]
        docs = [f"docs/{name}" for name in files]
        for path in ("", f"matches/{match['id']}/", "static/botfray/site.css", *boards, *docs):
            assert httpx.get(f"{site.url}/{path}").status_code == 200
        done = site.botfray(site.token("alice"), "submit", tmp_path / "mybot", "--wait")
        assert "On the ladder" in output_of(done)


def test_installs_from_a_git_url_with_no_compiler(repository, tmp_path):
    no_compiler = {"CC": str(tmp_path / "missing")}
    programs = install(f"git+{repository.as_uri()}", tmp_path / "venv", environment=no_compiler)
    assert "plain Python" in output_of(botfray("--version", programs=programs))
    play_a_new_bot(programs, tmp_path)


@pytest.fixture(scope="module")
def oldest(repository, tmp_path_factory):
    """The programs of an installation with every extra, at each lower bound in pyproject.toml."""
    folder = tmp_path_factory.mktemp("oldest") / "environment"
    output_of(run("uv", "venv", "--python", sys.executable, folder))
    command = ["uv", "pip", "install", "--python", folder / "bin" / "python"]
    # A release that has no wheel for this Python gives way to the first that has one.
    lowest = ["--resolution", "lowest-direct", "--only-binary", ":all:", "--all-extras"]
    output_of(run(*command, *lowest, "--requirement", repository / "pyproject.toml"))
    output_of(run(*command, "--no-deps", repository, environment={compiled.SWITCH: "0"}))
    return folder / "bin"


def test_commands_work_at_the_lowest_bounds(oldest, tmp_path):
    play_a_new_bot(oldest, tmp_path)
    learning = example("learning.md", "python")
    assert "ranks=" in output_of(run("python", "-c", learning, programs=oldest, cwd=tmp_path))


def test_site_works_at_the_lowest_bounds(oldest, tmp_path, postgres, object_store):
    settings = NO_LADDERS | object_store.new_bucket() | {"DATABASE_URL": postgres.new_database()}
    bot, league = write_bot(tmp_path / "mybot", bot_source()), tmp_path / "cup.toml"
    (bot / ".gitignore").write_text("*.log")
    league.write_text(
        'name = "Cup"\ngame = "tactigonium"\nformat = "swiss"\nbest_of = 1\n'
        'entrants = ["alice/mybot", "house/random"]\n'
        '[schedule]\ncron = "0 19 * * FRI"\ntimezone = "Europe/Kyiv"'
    )
    # With no zones of the system's, as on Windows, they come from the tzdata package.
    with Stack(tmp_path, ONE_SLOT, settings | {"PYTHONTZPATH": ""}, oldest) as site:
        token = site.token("alice", "--staff")
        for *command, words in (
            ("submit", bot, "--game", "tactigonium", "--wait", "On the ladder"),
            ("league", "create", league, "Cup"),
            ("league", "start", 1, "Cup"),
        ):
            assert words in output_of(site.botfray(token, *command))
        match = wait_for(
            lambda: site.get("matches", kind="league", status="finished")["items"], "a result"
        )[0]
        assert match["faults"] == []
        assert site.get("gateway")["url"].startswith("grpc://")
        for path in (
            *("", "ladders/tactigonium/classic/", "bots/alice/mybot/", "matches/?game=tactigonium"),
            *(f"matches/{match['id']}/", "leagues/1/", "games/tech/", "accounts/signup/"),
            *("static/botfray/site.css", "api/v1/openapi.json", "api/v1/leagues/1/schedule.ics"),
        ):
            assert httpx.get(f"{site.url}/{path}", timeout=60).status_code == 200, path
        metrics = httpx.get(f"{site.url}/metrics", headers={"Authorization": f"Bearer {token}"})
        assert "match_wait_seconds_bucket" in metrics.text
    assert "Traceback" not in site.output
