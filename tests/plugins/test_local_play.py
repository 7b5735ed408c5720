"""Games that are installed apart, on a bot author's machine."""

import json
from io import BytesIO

import pytest
from google.protobuf.proto import parse_length_prefixed, serialize_length_prefixed
from playwright.sync_api import expect

from botfray import games
from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from botfray.replays.viewing import closing_words, match_json
from botfray.replays.writer import MAGIC
from botfray.v1.replay_pb2 import ReplayRecord
from tests.rigs.commands import botfray, output_of, refusal_of, run
from tests.rigs.plugins import Plugins

GAME = "    start=GameState,\n"


def play(plugins, *arguments):
    done = botfray("play", *arguments, "--seed", 1, "--json", environment=plugins.environment)
    return json.loads(output_of(done))


@pytest.fixture(scope="module")
def pebbles(tmp_path_factory):
    return Plugins(tmp_path_factory.mktemp("pebbles")).install_ours("pebbles")


@pytest.fixture(scope="module")
def pebbles_replay(pebbles):
    play(pebbles, "pebbles", "greedy", "random", "--replay", path := pebbles.folder / "a.botfray")
    return path


@pytest.mark.parametrize("flags", [[], ["-e"]], ids=["built", "editable"])
def test_new_game_installs_and_passes_its_own_tests(plugins, tmp_path, flags):
    project = tmp_path / "my game"
    assert "check-game high-cards" in output_of(botfray("new-game", project, "--id", "High_Cards"))
    plugins.install(*flags, project)
    tested = run("pytest", "-q", "tests", cwd=project, environment=plugins.environment)
    assert "3 passed" in output_of(tested)
    code = "from botfray import games; print(games.get('high-cards').rules_page.read_text())"
    assert "# High Cards" in output_of(run("python", "-c", code, environment=plugins.environment))


def test_new_game_overwrites_nothing_and_refuses_a_bad_id(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "already exists" in refusal_of(botfray("new-game", tmp_path, "--id", "cards"))
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]
    folder = tmp_path / "new"
    assert "installed already" in refusal_of(botfray("new-game", folder, "--id", "tech"))
    assert "installed already" in refusal_of(botfray("new-game", folder, "--id", "arena"))
    for bad in ("../up", 'a"b', "x" * 41, "-"):
        assert "cannot be the id" in refusal_of(botfray("new-game", folder, f"--id={bad}"), 2)
    assert not folder.exists()


@pytest.mark.parametrize("language", ["python", "node", "cpp", "java"])
def test_general_starter_plays_a_small_game(plugins, tmp_path, language):
    plugins.add_new_game("cards")
    made = ["new", tmp_path / "bot", "--game", "cards", "--lang", language]
    assert "bot random\n" in output_of(botfray(*made, environment=plugins.environment))
    result = play(plugins, "cards", tmp_path / "bot", "random")
    assert (result["reason"], result["faults"]) == ("most tricks", [])


def test_bot_gets_text_and_descriptions_and_a_clear_error_from_sample_state(plugins, tmp_path):
    plugins.add_new_game("cards")
    (bot := tmp_path / "bot.py").write_text(
        "from botfray import Bot, run\n"
        "class MyBot(Bot):\n"
        "    def act(self, turn):\n"
        "        print(turn.text(), turn.detail(turn.legal_actions[0]).text, turn.events[0].text)\n"
        "        turn.sample_state()\n"
        "run(MyBot())\n"
    )
    command = ["play", "cards", bot, "random", "--seed", 1, "--logs"]
    done = botfray(*command, environment=plugins.environment)
    printed = done.stdout + done.stderr
    for words in ("cards: 5 hidden", "Legal actions:", ": Play ", "Seat 0 is dealt"):
        assert words in printed
    assert "sample_state() does not work in Cards: it has no `sample`" in printed
    assert "Seat 1 is dealt" not in printed


@pytest.mark.parametrize(
    ("edits", "entry_point", "words"),
    [
        ([("HAND = 5", "import missing_library")], None, "No module named 'missing_library'"),
        ([("HAND = 5", "raise SystemExit(3)")], None, "SystemExit: 3"),
        ([("HAND = 5", "def")], None, "SyntaxError"),
        ([('id="broken"', 'id="other"')], None, "its Game says 'other'"),
        ([(GAME, f"{GAME}    variants=(),\n")], None, "has no variant"),
        ([(GAME, f"{GAME}    check=lambda setup: 1 / 0,\n")], None, "ZeroDivisionError"),
        ([("rules_version=1,", 'rules_version="1.1",')], None, "must be whole numbers"),
        ([(GAME, f"{GAME}    most_turns=50,\n")], None, "Game.most_turns cannot be 50"),
        ([], "broken = botfray_broken.game:HAND", "is not a Game"),
        ([('id="broken"', 'id="tech"')], "tech = botfray_broken.game:GAME", "has that id"),
    ],
)
def test_plugin_that_fails_to_load_is_named_and_stops_nothing(plugins, edits, entry_point, words):
    plugins.add_new_game("cards").add_new_game("broken", *edits, entry_point=entry_point)
    done = botfray("games", "--json", environment=plugins.environment)
    listed = {game["id"]: game["name"] for game in json.loads(output_of(done))}
    assert (list(listed), listed["tech"]) == ([*games.IDS, "cards"], "Tech")
    assert "botfray-broken" in done.stderr
    assert words in done.stderr


def test_example_game_keeps_the_contract(pebbles):
    printed = output_of(botfray("check-game", "pebbles", environment=pebbles.environment))
    assert printed.endswith("Pebbles keeps the contract.\n")


def test_replay_is_drawn_by_its_games_board_and_as_text_without_the_game(
    pebbles, pebbles_replay, page, tmp_path
):
    view = ["replay", "view", pebbles_replay, "--output", tmp_path / "match.html"]
    verify = ["replay", "verify", pebbles_replay]
    assert "Verified" in output_of(botfray(*verify, environment=pebbles.environment))
    output_of(botfray(*view, environment=pebbles.environment))
    page.goto((tmp_path / "match.html").as_uri())
    heap = page.locator(".viewer-board circle")
    expect(heap.first).to_be_visible()
    pebbles_at_first = heap.count()

    assert "Intact, but not played again" in output_of(botfray(*verify))
    output_of(botfray(*view))
    page.reload()
    expect(page.locator(".text-board")).to_contain_text(f"heap: {pebbles_at_first}")
    expect(page.locator(".viewer-moves li").first).to_contain_text("greedy takes 3.")
    assert " takes " in closing_words(Replay.open(pebbles_replay), ["a", "b"])


@pytest.mark.parametrize(
    "damage",
    [{"descriptors": b"\xff"}, {"descriptors": b""}, {"event": "no.Such"}, {"event": "\0"}],
)
def test_replay_with_damaged_message_types_is_refused(pebbles_replay, damage):
    rest, damaged = BytesIO(pebbles_replay.read_bytes().removeprefix(MAGIC)), BytesIO()
    record = parse_length_prefixed(ReplayRecord, rest)
    for field, value in damage.items():
        setattr(record.header.message_types, field, value)
    serialize_length_prefixed(record, damaged)
    with pytest.raises(BotfrayError, match="the types of its messages cannot be read"):
        match_json(Replay(MAGIC + damaged.getvalue() + rest.read()))
