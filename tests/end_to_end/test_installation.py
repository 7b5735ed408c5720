"""Installs the product as users do, outside the checkout."""

import json
import shutil
import subprocess
import sys

import httpx
import pytest

from botfray import compiled, games
from tests.rigs.commands import CHECKOUT, botfray, output_of, run
from tests.rigs.stack import ONE_SLOT, Stack
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("installation")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a fresh repository, so that uncommitted changes are tested too."""
    copy = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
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
        boards = [f"static/viewer/boards/{game}.js" for game in games.IDS]
        for path in ("", f"matches/{match['id']}/", "static/botfray/site.css", *boards):
            assert httpx.get(f"{site.url}/{path}").status_code == 200
        done = site.botfray(site.token("alice"), "submit", tmp_path / "mybot", "--wait")
        assert "On the ladder" in output_of(done)


def test_installs_from_a_git_url_with_no_compiler(repository, tmp_path):
    no_compiler = {"CC": str(tmp_path / "missing")}
    programs = install(f"git+{repository.as_uri()}", tmp_path / "venv", environment=no_compiler)
    assert "plain Python" in output_of(botfray("--version", programs=programs))
    play_a_new_bot(programs, tmp_path)
