"""Projects play as their tools made them, on an author's machine and in a server's sandbox."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from botfray import games
from botfray.builds.building import build
from botfray.builds.hosts import UnsandboxedHost
from botfray.builds.program import Program
from botfray.bundles.bundle import open_bundle
from botfray.bundles.layouts.python import NEEDED_MODULES
from botfray.bundles.manifest import read_manifest
from botfray.bundles.runtimes import runtimes
from botfray.cli.players import find_players
from botfray.errors import BotfrayError
from botfray.folders import make_world_readable
from botfray.referee.limits import Limits
from botfray.sandbox.host import SandboxHost, installed_version
from botfray.starters import write_starter
from tests.engine.languages import projects
from tests.engine.languages.projects import GAME, PROJECTS, TOML, write, zipped
from tests.rigs.bots import RANDOM, play
from tests.rigs.commands import botfray, refusal_of

# Go compiles its standard library once for all of these.
pytestmark = pytest.mark.xdist_group("projects")


@pytest.fixture(autouse=True)
def _own_caches(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "mybot"


def submitted(source, scratch):
    """Opens a bot as `botfray submit` does, and then what that sends as a server does."""
    open_bundle(source, scratch / "sent").write_zip(scratch / "sent.zip")
    return open_bundle(scratch / "sent.zip", scratch / "received")


def plays(player, game=GAME):
    result = play(player, *[RANDOM] * (min(game.variant().seats) - 1), game=game.id)
    assert result.faults == [], result.journals[0].text
    return result


def plays_on(host, program, built):
    make_world_readable(program.folder)
    result = build(program, built, host)
    assert result.problem == "", result.log
    plays(host.player("mybot", program, built if program.runtime.has_product else None, Limits()))


def plays_locally(path, game=GAME):
    with ExitStack() as cleanup:
        return plays(*find_players([str(path)], game, cleanup), game)


def facts(manifest):
    return manifest.runtime, manifest.entry, manifest.recipe


@pytest.mark.parametrize("name", PROJECTS)
def test_project_plays_as_its_tools_made_it(name, folder, tmp_path, sandbox):
    make, runtime, entry = PROJECTS[name]
    make(folder)
    (tmp_path / "download.zip").write_bytes(zipped(folder))
    bundle = submitted(folder, tmp_path)
    assert facts(bundle.manifest)[:2] == (runtime, entry)
    download = open_bundle(tmp_path / "download.zip", tmp_path / "download")
    assert facts(download.manifest) == facts(bundle.manifest)
    assert facts(read_manifest(folder, [], default_name="mybot")) == facts(bundle.manifest)
    # A worker knows a version by these three alone.
    program = Program(runtimes()[runtime], bundle.folder, entry)
    # Each build of Go in a sandbox takes half a minute, so only the harder project gets one.
    if not name.startswith("go_mod_init"):
        plays_on(SandboxHost(replace(sandbox, has_proc=False)), program, tmp_path / "built")
    if runtime not in ("cpp", "java") or name in ("clion", "maven"):
        plays_locally(folder)


@pytest.mark.parametrize("language", ["rust", "go"])
def test_starter_plays_every_game_and_repeats_its_play(language, folder):
    write_starter(folder, GAME, language)
    (folder / "bot.toml").unlink()
    results = [plays_locally(folder, game) for game in (*games.every(), games.every()[0])]
    assert results[0].journals[0].notes[0][1].startswith("I chose: ")
    assert results[0].journals[0].notes == results[-1].journals[0].notes


def test_one_go_file_is_built_apart_from_its_neighbours(folder, tmp_path):
    main = "package main\n\nfunc main() { println(greeting) }\n"
    write(folder, {"a.go": main, "b.go": main, "c.go": 'package main\nconst greeting = "hi"\n'})
    result = build(
        Program.of_file(runtimes()["go"], folder / "a.go"), tmp_path / "out", UnsandboxedHost()
    )
    assert result.problem == "", result.log
    assert subprocess.run([tmp_path / "out/bot"], capture_output=True).stderr == b"hi\n"


def test_go_starts_in_the_sandbox_when_it_is_found_through_a_link(tmp_path, sandbox, monkeypatch):
    for name in ("real/bin", "real/go"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "real/go/bin").symlink_to(Path(shutil.which("go")).resolve().parent)
    (tmp_path / "real/bin/go").symlink_to("../go/bin/go")
    (tmp_path / "link").symlink_to("real")
    monkeypatch.setenv("PATH", f"{tmp_path / 'link/bin'}{os.pathsep}{os.environ['PATH']}")
    assert installed_version(runtimes()["go"], sandbox).startswith("go version")


NOT_VENDORED = {
    "cargo vendor": {
        "Cargo.toml": '[package]\nname = "a"\nversion = "1.0.0"\n[dependencies]\nrand = "0.8"\n',
        "src/main.rs": "fn main() {}\n",
    },
    "go mod vendor": {
        "go.mod": "module a\ngo 1.22\nrequire example.org/dice v1.0.0\n",
        "main.go": 'package main\nimport _ "example.org/dice"\nfunc main() {}\n',
    },
}


@pytest.mark.parametrize("command", NOT_VENDORED)
def test_build_says_how_to_bring_a_missing_dependency(command, folder):
    write(folder, NOT_VENDORED[command] | TOML)
    with pytest.raises(BotfrayError, match=f"has no network.*Run `{command}`"):
        plays_locally(folder)


def test_compilers_error_names_the_authors_file_and_gives_no_other_advice(folder):
    write_starter(folder, GAME, "rust")
    projects.append(folder / "src/main.rs", "fn broken() -> u8 { oops }\n")
    with pytest.raises(BotfrayError, match=r"--> src/main\.rs:\d+") as refusal:
        plays_locally(folder)
    assert "vendor" not in str(refusal.value)


def test_stored_version_keeps_the_commands_that_it_had(folder):
    """It has no recipe, so nothing is made of its layout or of its CMakeLists.txt."""
    lists = "add_executable(a bot.cpp)\ntarget_compile_definitions(a PRIVATE FAST)"
    names = ("bot.cpp", "tests/more.cpp", "src/Bot.java", "src/test/java/T.java", "p/__init__.py")
    write(
        folder, dict.fromkeys(names, "") | {"CMakeLists.txt": lists, "p/bot.py": "from . import x"}
    )
    cpp, java = (
        Program(runtimes()["cpp"], folder, "bot.cpp"),
        Program(runtimes()["java"], folder, "src/Bot.java"),
    )
    assert " ".join(cpp.build_command("/b")) == (
        "c++ -std=c++20 -O2 -Wall -pthread -I. -o /b/bot bot.cpp tests/more.cpp"
    )
    assert cpp.run_command("/b", 512) == ["/b/bot"]
    assert (
        " ".join(java.build_command("/b")[-6:])
        == "-cp .:lib/* -d /b src/Bot.java src/test/java/T.java"
    )
    assert java.run_command("/b", 512)[-3:] == ["-cp", "/b:.:lib/*", "Bot"]
    python = Program(runtimes()["python"], folder, "p/bot.py")
    assert python.run_command("", 512) == [sys.executable, "p/bot.py"]


def test_one_file_that_hides_a_module_is_refused_in_local_play_too(folder):
    write(folder, {"random.py": projects.PLAYER})
    with pytest.raises(BotfrayError, match=r"random\.py hides Python's standard module random"):
        plays_locally(folder / "random.py")


def test_command_names_its_flag_for_the_game(folder):
    write(folder, {"bot.py": projects.PLAYER})
    assert refusal_of(botfray("check", folder)).endswith("Add --game to choose one.")


def test_every_refused_module_name_is_one_that_the_sdk_or_its_rules_load():
    code = "from botfray import run; import botfray.rules.state, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {*loaded} >= NEEDED_MODULES


def test_operators_own_go_runtime_stays_as_it_was(tmp_path, monkeypatch):
    table = '[go]\ntitle = "Go"\nentries = ["main.go"]\nrun = ["yaegi", "{entry}"]\n'
    table += '[rust]\nlibraries = "few"'
    (tmp_path / "more.toml").write_text(table)
    monkeypatch.setenv("BOTFRAY_RUNTIMES", str(tmp_path / "more.toml"))
    assert (runtimes()["go"].build, runtimes()["go"].bridge) == ((), False)
    assert (runtimes()["rust"].libraries, runtimes()["rust"].has_product) == ("few", True)
