"""Libraries in `botfray check` and `botfray play`."""

import json
import os
import sys

import pytest

from botfray.libraries import local
from botfray.libraries.installing import LibraryError, pins
from botfray.libraries.provided import SiteLibraries
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import botfray, output_of

WITHOUT_SANDBOX = {"PATH": "/nowhere"}


@pytest.fixture
def make_bot(tmp_path):
    def make(before, requirements):
        folder = write_bot(tmp_path / "mybot", bot_source("return RESIGN", before))
        (folder / "bot.toml").write_text('game = "tactigonium"')
        (folder / "requirements.txt").write_text(requirements)
        return folder

    return make


def play(folder):
    done = botfray("play", "tactigonium", folder, "random", "--json")
    assert json.loads(output_of(done))["faults"] == []
    return done.stderr


@pytest.mark.parametrize("environment", [{}, WITHOUT_SANDBOX], ids=["sandbox", "no sandbox"])
def test_check_gives_the_listed_libraries_and_none_of_the_authors_others(
    index, make_bot, environment
):
    index.add("alpha")
    said = output_of(botfray("check", make_bot("import alpha", "alpha"), environment=environment))
    assert "Libraries, locked by hash: alpha==1.0." in said
    assert ("no sandbox" in said) == bool(environment)
    done = botfray("check", make_bot("import pytest", ""), environment=environment)
    assert (done.returncode, "No module named 'pytest'" in done.stdout) == (1, True)


def test_check_tells_a_wrong_name_from_an_outage(index, make_bot):
    folder = make_bot("", "alpah")
    done = botfray("check", folder)
    assert "alpah was not found" in done.stdout
    assert done.stderr.startswith("A server would reject mybot. No set of wheels")
    index.status = 503
    assert "Cannot check mybot, which needs libraries. The package index is out of reach." in (
        botfray("check", folder).stderr
    )


def test_play_installs_what_is_missing_once_and_then_needs_no_index(index, make_bot):
    index.add("alpha")
    folder = make_bot("import alpha", "alpha")
    assert "Installing alpha==1.0" in play(folder)
    index.asked.clear()
    assert (play(folder), index.asked) == ("", [])


def test_debugger_has_the_libraries_that_play_installed(index, make_bot, tmp_path):
    index.add("alpha")
    folder, replay = make_bot("import alpha", "alpha"), tmp_path / "match.botfray"
    output_of(botfray("play", "tactigonium", folder, "random", "--replay", replay))
    done = botfray("replay", "rerun", replay, "--bot", folder, "--at", 1, input="p alpha\nc\n")
    assert "<module 'alpha'" in output_of(done)


def test_play_uses_the_authors_python_if_that_will_do_or_nothing_else_can(index, make_bot):
    assert (play(make_bot("import pytest, django", "pytest>=1")), index.asked) == ("", [])
    warning = play(make_bot("import pytest", "-e ../mine"))
    assert "runs with the libraries of this Python. requirements.txt, line 1" in warning


def test_sites_python_decides_the_lock_and_this_machine_comes_as_near_as_it_can(index):
    site = SiteLibraries.here().model_copy(update={"python": "3.9.1"})
    index.add("alpha", "1.0")
    index.add("alpha", "2.0", tag=f"py3{sys.version_info.minor}-none-any")
    index.add("beta", "1.0", tag="cp39-none-any")
    index.add("beta", "2.0", tag=f"py3{sys.version_info.minor}-none-any")
    for name, nearest in [("alpha", "1.0"), ("beta", "2.0")]:
        lock = local.site_lock([name], site)
        assert pins(lock) == [f"{name}==1.0"]
        assert pins(local.nearest_lock([name], lock, site)) == [f"{name}=={nearest}"]


def test_author_on_another_system_learns_that_a_library_has_no_wheel_for_linux(index, monkeypatch):
    index.add("alpha", tag="py3-none-macosx_11_0_arm64")
    index.add("beta", tag="py3-none-manylinux_2_28_x86_64")
    site = SiteLibraries.here()
    monkeypatch.setattr(sys, "platform", "darwin")
    assert pins(local.site_lock(["beta", "alpha; sys_platform == 'darwin'"], site)) == ["beta==1.0"]
    with pytest.raises(LibraryError):
        local.site_lock(["alpha"], site)


@pytest.mark.django_db(transaction=True)
def test_check_follows_the_site_that_it_is_given(index, make_bot, live_server, settings):
    settings.BOTFRAY_LIBRARIES = False
    done = botfray("check", make_bot("", "alpha"), "--server", live_server.url)
    assert "would reject mybot. This site's operator has turned the installing" in done.stderr


def test_check_goes_on_if_the_site_does_not_say(index, make_bot):
    said = output_of(botfray("check", make_bot("", "numpy"), "--server", index.address))
    assert "since the site's is not known" in said


def test_authors_cache_keeps_within_its_size(index, monkeypatch):
    monkeypatch.setattr(local, "LOCAL_CACHE_MB", 1)
    folders = []
    for name in ("alpha", "beta"):
        index.add(name, files={"data": os.urandom(700_000)})
        folders.append(local.installed(local.remembered_lock([name])))
    assert [folder.exists() for folder in folders] == [False, True]
