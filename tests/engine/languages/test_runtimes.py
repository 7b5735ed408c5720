"""Runtimes, builds and `botfray check`, on an author's machine."""

import json
import re
import subprocess
from dataclasses import replace

import pytest

from botfray import games
from botfray.builds import building
from botfray.builds.local import local_player_for
from botfray.builds.program import Program
from botfray.bundles.bundle import open_bundle
from botfray.bundles.runtimes import Runtime, runtimes
from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray.sandbox.host import SandboxHost
from botfray.starters import write_starter
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, play, write_bot
from tests.rigs.commands import PROGRAMS, botfray, output_of, refusal_of
from tests.rigs.manual import example

GAME = games.get("tactigonium")


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mybot").mkdir()
    return tmp_path / "mybot"


def opened(folder):
    return open_bundle(folder, folder.with_name("unpacked"), game=GAME.id)


@pytest.mark.parametrize(
    ("files", "manifest", "runtime", "entry"),
    [
        (["bot.py", "viewer.js"], "", "python", "bot.py"),
        (["tools.py", "main.cpp", "search.cpp"], "", "cpp", "main.cpp"),
        (["Clever.java"], "", "java", "Clever.java"),
        (["bot.py", "play.mjs"], 'entry = "play.mjs"', "node", "play.mjs"),
        (["bot.cpp"], 'runtime = "C++"', "cpp", "bot.cpp"),
        (["bot"], "", "stdio", "bot"),
    ],
)
def test_runtime_is_told_from_the_files(folder, files, manifest, runtime, entry):
    for name in files:
        (folder / name).touch()
    (folder / "bot.toml").write_text(manifest)
    found = opened(folder).manifest
    assert (found.runtime, found.entry) == (runtime, entry)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_source_is_saved_as_utf8_and_data_is_left_alone(folder, encoding):
    for name in ("Bot.java", "book.txt"):
        (folder / name).write_text("// café\n", encoding=encoding)
    unpacked = opened(folder).folder
    assert (unpacked / "Bot.java").read_bytes() == "// café\n".encode()
    assert (unpacked / "book.txt").read_bytes() == (folder / "book.txt").read_bytes()


def test_java_main_class_follows_its_package(folder):
    (folder / "Main.java").write_text("// package old;\npackage org.club;\nclass Main {}")
    assert Program.from_bundle(opened(folder)).run_command("/built", 512)[-1] == "org.club.Main"


@pytest.mark.parametrize(("memory_mb", "heap_mb"), [(200, 140), (1000, 700)])
def test_java_heap_follows_the_memory_limit_and_not_the_machine(folder, memory_mb, heap_mb):
    (folder / "Bot.java").touch()
    java, *flags, _ = Program.from_bundle(opened(folder)).run_command("/built", memory_mb)
    assert not any("MaxRAM" in flag for flag in flags)  # which the JDK is dropping
    shown = subprocess.check_output([java, *flags, "-XX:+PrintFlagsFinal", "--version"], text=True)
    sizes = dict(re.findall(r" (InitialHeapSize|MaxHeapSize) += (\d+)", shown))
    assert sizes == {"InitialHeapSize": str(8 * 2**20), "MaxHeapSize": str(heap_mb * 2**20)}


def test_operators_own_command_gets_the_memory_limit(folder, tmp_path, monkeypatch):
    (tmp_path / "more.toml").write_text('[java]\nrun = ["java", "{memory_mb}m", "{heap_mb}m"]')
    monkeypatch.setenv("BOTFRAY_RUNTIMES", str(tmp_path / "more.toml"))
    (folder / "Bot.java").touch()
    assert Program.from_bundle(opened(folder)).run_command("/built", 512) == [
        "java",
        "512m",
        "358m",
    ]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('[go]\ntitle = "Go"\nentries = ["main.go"]', "go: run: this key is required"),
        ("[node]\nbridged = true", "node: bridged: unknown key"),
        ('[remote]\ntitle = "R"', "cannot name a runtime"),
        ("go = 3", "go: "),
    ],
)
def test_bad_runtime_table_is_refused_with_its_place(tmp_path, monkeypatch, table, words):
    (tmp_path / "more.toml").write_text(table)
    monkeypatch.setenv("BOTFRAY_RUNTIMES", str(tmp_path / "more.toml"))
    with pytest.raises(BotfrayError, match=f"more.toml: .*{words}"):
        runtimes()


@pytest.mark.parametrize(
    ("language", "advice"),
    [
        ("rust", "rustup"),
        ("go", "go.dev"),
        ("node", "apt install nodejs"),
        ("cpp", "apt install g++"),
        ("java", "default-jdk-headless"),
    ],
)
def test_missing_program_is_named_with_how_to_get_it(folder, language, advice):
    bare = {"environment": {"PATH": str(PROGRAMS)}}
    assert advice in output_of(
        botfray("new", folder, "--game", GAME.id, "--lang", language, **bare)
    )
    assert advice in refusal_of(botfray("play", GAME.id, folder, "random", **bare))


def test_local_play_builds_again_only_after_a_change(folder):
    (folder / "bot.cpp").write_text(
        '#include "command.h"\n#include <stdlib.h>\nint main() { return system(COMMAND); }'
    )
    (folder / "command.h").write_text('#define COMMAND "sh play.sh"')
    (folder / "play.sh").write_text(example("languages.md", "sh"))
    first, second = (botfray("play", GAME.id, folder, "random", "--json") for _ in range(2))
    assert ("Building" in first.stderr, "Building" in second.stderr) == (True, False)
    assert json.loads(output_of(second))["faults"] == []
    (folder / "command.h").write_text("#error Not yet.")
    broken = botfray("play", GAME.id, folder, "random")
    assert (broken.returncode, "Not yet." in broken.stderr) == (1, True)
    assert sorted(path.name for path in folder.iterdir()) == ["bot.cpp", "command.h", "play.sh"]


def node_player(folder, source):
    write_starter(folder, GAME, "node")
    (folder / "bot.js").write_text(source)
    return local_player_for("node", Program(runtimes()["node"], folder, "bot.js"))


def test_node_bot_repeats_its_play_from_the_seed(folder):
    player = node_player(folder, example("languages.md", "js"))
    first, again = (play(player, player, seed=5) for _ in range(2))
    assert first.faults == []
    assert (first.board, first.decisions) == (again.board, again.decisions)


def test_node_bot_sees_what_a_python_bot_sees_and_can_resign(folder):
    source = """
        import { RESIGN, run } from "./botfray/index.js";
        run({
          start: (match) => console.log(match.game, match.seat, match.options.random_opening),
          async act(turn) {
            turn.note(`é ${turn.observation.phase} ${turn.describe(turn.legalActions[0])}`);
            return RESIGN;
          },
          end: (outcome) => console.log(outcome.reason, outcome.ranks),
        });
    """
    result = play(RANDOM, node_player(folder, source))
    state = games.new(GAME.id, seed=1)
    described = state.describe(1, state.legal_actions(1)[0])
    assert result.journals[1].notes[0][1] == f"é PHASE_LEADER {described}"
    assert result.journals[1].text == "tactigonium 1 false\nresignation [ 1, 2 ]\n"


@pytest.mark.parametrize(("body", "kind"), [("null.oops", "crash"), ("'e4'", "illegal")])
def test_node_bots_mistake_is_its_fault_and_is_in_its_log(folder, body, kind):
    source = f'import {{ run }} from "./botfray/index.js"; run({{ act: () => {body} }});'
    result = play(node_player(folder, source), RANDOM)
    assert fault_kinds(result) == [(0, kind)]
    assert body.strip("'") in result.journals[0].text


def test_java_builds_and_plays_in_a_sandbox_with_no_proc(folder, sandbox, tmp_path):
    write_starter(folder, GAME, "java")
    program, bare = (
        Program(runtimes()["java"], folder, "Bot.java"),
        replace(sandbox, has_proc=False),
    )
    result = building.build(program, tmp_path / "built", SandboxHost(bare))
    assert result.problem == "", result.log
    assert (
        play(SandboxHost(bare).player("java", program, tmp_path / "built", Limits()), RANDOM).faults
        == []
    )


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("while :; do :; done", "took more than"),
        ("tail /dev/zero", "MB of memory|failed"),
        ("touch /bot/mine", "failed"),
        ("kill -9 $$", "failed"),
        ("ln -s /etc/shadow {built}/stolen", "failed"),
    ],
)
def test_build_is_held_to_its_limits(folder, sandbox, tmp_path, monkeypatch, script, words):
    monkeypatch.setattr(building, "BUILD_CPU_SECONDS", 1 if "while" in script else 60)
    monkeypatch.setattr(building, "BUILD_MEMORY_MB", 64)
    runtime = Runtime(
        title="Shell", entries=["x"], run=["x"], build=["sh", "-c", script, "{built}"]
    )
    problem = building.build(
        Program(runtime, folder, "x"), tmp_path / "built", SandboxHost(sandbox)
    ).problem
    assert any(word in problem for word in words.split("|")), problem


def test_check_finds_what_only_the_sandbox_would(folder, tmp_path):
    (tmp_path / "weights").touch()
    write_bot(folder, bot_source(before=f"open({str(tmp_path / 'weights')!r})"))
    confined = botfray("check", folder, "--game", GAME.id)
    assert refusal_of(confined) == "A server would reject mybot in classic."
    assert "FileNotFoundError" in confined.stdout
    free = output_of(
        botfray("check", folder, "--game", GAME.id, environment={"PATH": str(PROGRAMS)})
    )
    assert "no sandbox here" in free
    assert free.endswith("A server would accept mybot.\n")


def test_check_tries_every_variant_and_refuses_as_the_server_does(folder):
    write_bot(folder, bot_source())
    (folder / "bot.toml").write_text('game = "tech"\nvariants = ["teams", "duel"]')
    said = output_of(botfray("check", folder))
    for words in ("tech:teams: Passed", "tech:duel: Passed", "It ran in the sandbox"):
        assert words in said
    write_bot(folder, "def act(:")
    broken = botfray("check", folder)
    assert ("The build failed" in refusal_of(broken), "SyntaxError" in broken.stdout) == (
        True,
        True,
    )
    (folder / "link").symlink_to("bot.py")
    assert "is a link" in refusal_of(botfray("check", folder))
