"""The rules, the text of a turn and parameters in each starter, with its real toolchain."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from botfray import games
from botfray.builds.building import build
from botfray.builds.hosts import UnsandboxedHost
from botfray.builds.program import Program
from botfray.bundles.bundle import open_bundle
from botfray.bundles.runtimes import runtimes
from botfray.folders import make_world_readable
from botfray.referee.limits import Limits
from botfray.referee.series import PlannedMatch, play_series
from botfray.sandbox.host import SandboxHost
from botfray.starters import LANGUAGES, write_starter
from tests.engine.languages.rules_bots import SOURCES
from tests.rigs.bots import RANDOM, fault_kinds, play
from tests.rigs.manual import example

# Go's standard library is compiled once for these and for test_projects.py.
pytestmark = pytest.mark.xdist_group("projects")

GAME = games.get("tech")
PARAMS = '[params]\ndepth = 3\nrate = -0.25\nbold = false\nstyle = "é \\"x\\""\n'
PATIENT = Limits(startup=100, bank=100)
NEEDS = {"rust": ["cargo"], "go": ["go"]}
REFUSALS = [
    "There is no parameter dept. Declare it in bot.toml.",
    "7 is not a legal action for seat",
    "This state has been freed.",
    "it has been freed, or is from an earlier match.",
]


@pytest.fixture(autouse=True)
def _shared_go_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))


def player_of(language, source, host, scratch):
    """Builds the starter with this source as its entry, to be played on `host`."""
    folder, runtime = scratch / "mine", runtimes()[language]
    write_starter(folder, GAME, language)
    (folder / runtime.entries[0]).write_text(source, encoding="utf-8")
    with (folder / "bot.toml").open("a", encoding="utf-8") as manifest:
        manifest.write(PARAMS)
    program = Program.from_bundle(open_bundle(folder, scratch / "unpacked"))
    make_world_readable(program.folder)
    result = build(program, scratch / "built", UnsandboxedHost())
    assert (result.problem, "warning" in result.log) == ("", False), result.log
    return host.player("mine", program, scratch / "built" if runtime.has_product else None, PATIENT)


def lines_printed(player):
    """Plays two matches in one process, in other seats and with other parameters."""
    fixtures = [PlannedMatch((0, 1), 1), PlannedMatch((1, 0), 2, {0: {"depth": 8, "bold": True}})]
    with ExitStack() as cleanup:
        series = play_series(GAME.setup("duel"), [player, RANDOM], fixtures, PATIENT, 1, cleanup)
        results = list(series)
    log = results[0].journals[0].text + results[1].journals[1].text
    assert [result.outcome.reason for result in results] == ["resignation"] * 2, log
    return log.splitlines()


@pytest.fixture(scope="module")
def lines_of_python(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("python")
    lines = lines_printed(player_of("python", SOURCES["python"], UnsandboxedHost(), scratch))
    assert [line for line in lines if "é" in line] == ['3 -25 0 é "x"'] * 3 + ['8 -25 1 é "x"'] * 3
    assert "Recent events:" in lines
    return lines


@pytest.mark.parametrize(
    "language",
    [
        pytest.param(each, marks=pytest.mark.needs(*NEEDS.get(each, [])))
        for each in LANGUAGES
        if each != "python"
    ],
)
def test_starter_gets_in_the_sandbox_what_python_gets(language, lines_of_python, sandbox, tmp_path):
    host = SandboxHost(replace(sandbox, has_proc=False))
    lines = lines_printed(player_of(language, SOURCES[language], host, tmp_path))
    assert [line for line in lines if not line.startswith("refused")] == lines_of_python
    refused = [line for line in lines if line.startswith("refused")]
    # Rust's compiler refuses the use of a state that has been dropped.
    expected = REFUSALS[: 2 if language == "rust" else None] * 6
    assert [line for words, line in zip(expected, refused, strict=True) if words not in line] == []


def node_player(act, host, scratch):
    source = f'import {{ run }} from "./botfray/index.js"; run({{ act(turn) {{ {act} }} }});'
    return player_of("node", source, host, scratch)


def test_playouts_are_on_the_bots_clock(sandbox, tmp_path):
    player = node_player("turn.playouts(1e9);", SandboxHost(sandbox), tmp_path)
    (fault,) = play(player, RANDOM, game="tech", variant="duel", bank=1.5, increment=0).faults
    assert (fault.seat, fault.detail) == (0, "The bot used up its 1.5 s of CPU time.")


def test_states_are_in_the_bots_memory(sandbox, tmp_path):
    # The shell holds next to nothing, so only the server's states can pass the limit.
    script = r"""#!/bin/sh
        echo '{"hello":{}}'; read -r start; read -r turn
        { printf '["message",%s]\n' "$start" "$turn"; yes '["sample"]'; } |
            "$BOTFRAY_PYTHON" -P -m botfray.sdk.rules_server > /dev/null
    """
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.sh").write_text(script)
    program = Program.from_bundle(open_bundle(tmp_path / "mine", tmp_path / "out", game=GAME.id))
    make_world_readable(program.folder)
    player = SandboxHost(sandbox).player("mine", program, None, Limits(memory_mb=80))
    result = play(RANDOM, player, bank=100, memory_mb=80)
    assert fault_kinds(result) == [(1, "memory")], result.journals[1].text


def test_server_that_cannot_start_is_named_in_the_log(tmp_path):
    act = f"process.env.BOTFRAY_PYTHON = {str(tmp_path / 'absent')!r}; turn.text();"
    result = play(node_player(act, UnsandboxedHost(), tmp_path), RANDOM)
    assert fault_kinds(result) == [(0, "crash")]
    assert "The rules server could not be started" in result.journals[0].text


def test_manuals_bot_beats_random(tmp_path):
    source = example("rules-in-any-language.md", "cpp")
    player = player_of("cpp", source, UnsandboxedHost(), tmp_path)
    result = play(player, RANDOM, game="tech", variant="duel", bank=100)
    assert (result.faults, result.outcome.ranks) == ([], (1, 2))
