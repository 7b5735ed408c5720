"""Parameters, tournaments, tuning and resuming, through the commands."""

import json
import re
import shlex

import pytest

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import CHECKOUT, botfray, output_of, refusal_of
from tests.rigs.tunable import BEST, SHORT, write_tunable_bot

# It counts its matches, and at the one that STOP_AT names it sends the command a signal.
STOPPING = """
if turn.observation.phase == 1 and turn.observation.attempt == 1:
    with open("started.txt", "a") as file:
        file.write("x")
    if str(os.path.getsize("started.txt")) == os.environ.get("STOP_AT"):
        os.kill(os.getppid(), int(os.environ["SIGNAL"]))
        time.sleep(5)
"""


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_each_seat_gets_its_own_values_and_a_rerun_needs_the_same(tmp_path):
    write_tunable_bot(tmp_path / "mine", "print(turn.match.params)")
    changed = "mine?depth=7&c=0.3&style=a b"
    arguments = (changed, "mine/bot.py", *SHORT, "--seed", 1, "--logs", "--replay", "m.botfray")
    done = botfray("play", "tech:duel", *arguments)
    _, first, second = output_of(done) and done.stderr.split("--- Seat")
    assert "{'c': 0.3, 'depth': 7, 'style': 'a b'}" in first
    assert "{'c': 1.5, 'depth': 2, 'style': 'plain'}" in second
    assert "are the same" in output_of(botfray("replay", "rerun", "m.botfray", "--bot", changed))
    worst = botfray("replay", "rerun", "m.botfray", "--bot", "mine?depth=1&c=2")
    assert "differs" in output_of(worst)


def test_round_robin_and_gauntlet_play_whom_they_should_and_rank_them(tmp_path):
    # Whoever holds out longer wins, so no result is luck.
    quitter = "if turn.observation.round >= turn.match.params['until']: return RESIGN"
    write_bot(tmp_path, bot_source(quitter))
    bots = [f"bot.py?until={rounds}" for rounds in (4, 2, 6, 3, 5)]
    command = ("tournament", "tech:duel", *bots, "--matches", 3, "--seed", 1)
    ratings = json.loads(output_of(botfray(*command, "--jobs", 2, "--json")))["ratings"]
    assert [(row["bot"][-1], row["matches"], row["points"]) for row in ratings] == [
        ("6", 12, 12),
        ("5", 12, 9),
        ("4", 12, 6),
        ("3", 12, 3),
        ("2", 12, 0),
    ]
    assert all(row["low"] < row["elo"] < row["high"] for row in ratings)
    assert sum(row["elo"] for row in ratings) / 5 == pytest.approx(1500, abs=1)
    text = output_of(botfray(*command, "--gauntlet", "--jobs", 1))
    assert re.search(r"3  bot\?until=4 +\d+ +\d+ to \d+ +12 +50.0%", text)
    assert re.search(r"3  bot\?until=4 +0% +0% +- +100% +100%", text)
    assert re.search(r"1  bot\?until=[56] +- +- +100% +- +-", text)


def test_tuning_finds_the_known_best_values_and_proves_the_gain(tmp_path):
    write_tunable_bot(tmp_path / "mine")
    sizes = ("--pairs", 320, "--check-pairs", 30, "--seed", 1)
    done = botfray("tune", "mine", *SHORT, *sizes, "--json")
    found = json.loads(output_of(done))
    assert found["params"] == {"depth": BEST["depth"], "c": pytest.approx(BEST["c"], abs=0.15)}
    assert found["check"]["low"] > 0
    assert re.search(r"Pair \d+ of 320: depth=\d, c=", done.stderr)


@pytest.mark.parametrize(
    "command",
    [
        ("tournament", "tech:duel", "mine", "random", "greedy", "--matches", 8),
        ("compare", "mine", "random", "--max-pairs", 8),
        ("tune", "mine", "--pairs", 9, "--check-pairs", 2),
    ],
    ids=["tournament", "compare", "tune"],
)
def test_resumed_run_plays_only_the_rest_and_ends_as_an_unbroken_one(tmp_path, command):
    counter = write_tunable_bot(tmp_path / "mine", STOPPING) / "started.txt"
    command = (*command, *SHORT, "--json", "--jobs", 1)
    stopped = botfray(*command, environment={"STOP_AT": "12", "SIGNAL": "2"})
    assert (stopped.returncode, "--resume" in stopped.stderr) == (130, True)
    resumed = output_of(botfray(*command, "--resume"))
    in_both = len(counter.read_text())
    counter.unlink()
    assert output_of(botfray(*command, "--seed", json.loads(resumed)["seed"])) == resumed
    # Only the match that was cut short is played twice, and in tuning both its seats count.
    assert in_both - len(counter.read_text()) in (1, 2)
    assert "nothing to resume" in refusal_of(botfray(*command, "--resume"))


def test_killed_run_outlasts_a_fresh_one_and_resumes_only_with_the_same_bot(tmp_path):
    bot = write_tunable_bot(tmp_path / "mine", STOPPING.replace("started", "../started"))
    command = ("compare", "mine", "random", "--max-pairs", 4, *SHORT, "--jobs", 1)
    assert botfray(*command, environment={"STOP_AT": "6", "SIGNAL": "9"}).returncode == -9
    (log,) = (tmp_path / "cache/botfray/runs").iterdir()
    log.write_text(log.read_text() + '{"ranks": [1')
    assert "stopped after match 5." in botfray(*command).stderr
    (bot / "weights.txt").write_text("new")
    assert "mine has changed" in refusal_of(botfray(*command, "--resume"))
    (bot / "weights.txt").unlink()
    done = botfray(*command, "--resume")
    assert "in 8 matches" in output_of(done)
    assert "Going on after match 5." in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["play", "tech:duel", "greedy?depth=1", "random"], 2, "house bot takes no parameters"),
        (["play", "tech:duel", "plain?depth=1", "random"], 2, "Declare it in bot.toml"),
        (["tournament", "tech:duel", "greedy"], 2, "takes 2 to 200 bots"),
        (["tournament", "tech:duel", "greedy", "greedy"], 2, "named twice"),
        (["tournament", "tech", "greedy", "random", "--matches", 10**9], 2, "limit is 200,000"),
        (["tune", "plain", "--game", "tech"], 1, "no parameter to search"),
    ],
)
def test_bad_request_gets_one_line(tmp_path, arguments, status, words):
    write_bot(tmp_path / "plain", bot_source())
    assert words in refusal_of(botfray(*arguments), status)


def test_commands_in_the_manual_work(tmp_path):
    blocks = re.findall(
        r"```(\w+)\n(.*?)```", (CHECKOUT / "docs/improving-a-bot.md").read_text(), re.S
    )
    (manifest,) = [text for language, text in blocks if language == "toml"]
    trying, marker = [text for language, text in blocks if language == "python"]
    (write_bot(tmp_path / "mybot", trying) / "bot.toml").write_text(manifest)
    (tmp_path / "marker.py").write_text(marker)
    shorter = {
        "play": ("--replay", "match.botfray"),
        "tune": ("--pairs", 2, "--check-pairs", 1, "--jobs", 1),
        "tournament": ("--matches", 1, "--jobs", 1),
        "compare": ("--max-pairs", 1, "--jobs", 1),
        "replay": ("--seat", 0),
    }
    lines = "".join(text for language, text in blocks if language == "sh").splitlines()
    for line in lines:
        line = line.replace("FILE_OR_URL", "match.botfray").replace("PATH", "marker.py")
        _, *arguments = shlex.split(line)
        done = botfray(*arguments, *shorter[arguments[0]], environment={"BROWSER": "true"})
        assert "forfeit" not in output_of(done) + done.stderr
    assert {line.split()[1] for line in lines} == set(shorter)
