import json
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from botfray import games
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import PROGRAMS, botfray, holding_jobs, output_of, refusal_of
from tests.rigs.stack import is_alive
from tests.rigs.waiting import wait_for

PLAY = ["play", "tactigonium"]
PAIR = [*PLAY, "random", "random"]


def test_games_lists_ids_and_variants():
    listed = json.loads(output_of(botfray("games", "--json")))
    assert [game["id"] for game in listed] == games.IDS
    assert listed[0]["variants"] == ["classic", "full-army"]


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_new_bot_plays_and_its_replay_verifies(game, tmp_path):
    advice = output_of(botfray("new", "mybot", "--game", game.name, cwd=tmp_path))
    suggested = next(line for line in advice.splitlines() if "botfray play" in line).split()[1:]
    printed = output_of(botfray(*suggested, "--seed", "1", "--replay", "saved", cwd=tmp_path))
    assert "Seat 0  mybot" in printed
    assert "forfeits" not in printed
    assert "Verified" in output_of(botfray("replay", "verify", tmp_path / "saved"))


def test_new_bot_may_be_for_a_variant(tmp_path):
    advice = output_of(botfray("new", "mybot", "--game", "tech:duel", cwd=tmp_path))
    assert "botfray play tech:duel mybot greedy" in advice
    assert 'variants = ["duel"]' in (tmp_path / "mybot/bot.toml").read_text()
    done = botfray("play", "tech", "mybot", "random", "--seed", 1, cwd=tmp_path)
    assert done.stderr == "mybot does not list the variant teams. For its own, write tech:duel.\n"


def test_a_contests_link_is_not_taken_for_its_slug(tmp_path):
    link = ["--contest", "https://bots.example.org/join/abc/", "--token", "any"]
    assert "by its slug" in refusal_of(botfray("submit", tmp_path, *link), 2)


def test_file_folder_and_zip_play_alike_and_seats_rotate(tmp_path):
    folder = write_bot(tmp_path / "my bot", bot_source(before="import engine; print('noise')"))
    (folder / "engine.py").write_text("")
    archive = shutil.make_archive(tmp_path / "packed", "zip", folder)

    def series(bot, *flags):
        done = botfray(*PLAY, bot, "greedy", "--seed", "4", "--matches", "2", "--json", *flags)
        return [json.loads(line) for line in output_of(done).splitlines()]

    lines = series(folder, "--jobs", "2")
    assert [[player["name"] for player in line["players"]] for line in lines] == [
        ["my-bot", "greedy"],
        ["greedy", "my-bot"],
    ]
    assert [(line["seed"], line["ranks"]) for line in lines] == [("4", [2, 1]), ("4", [1, 2])]
    for other in (series(folder / "bot.py"), series(archive)):
        assert [line["decisions"] for line in other] == [line["decisions"] for line in lines]


def test_fault_is_a_result_and_shows_the_traceback(tmp_path):
    done = botfray(*PLAY, write_bot(tmp_path, bot_source(act="1 / 0")), "random", "--json")
    fault = json.loads(output_of(done))["faults"][0]
    assert (fault["seat"], fault["kind"]) == (0, "crash")
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (
            ["play", "chess", "random", "random"],
            2,
            "Unknown game 'chess'. Choose from: tactigonium",
        ),
        (["play", "tactigonium:blitz", "random", "random"], 2, "Choose from: classic, full-army"),
        ([*PAIR, "--option", "fog=on"], 2, "option 'fog'"),
        ([*PAIR, "--option", "random_opening=maybe"], 2, "must be on or off"),
        ([*PAIR, "--option", "random_opening"], 2, "NAME=VALUE"),
        ([*PLAY, "random"], 2, "takes 2 bots, not 1"),
        ([*PAIR, "random"], 2, "takes 2 bots, not 3"),
        ([*PAIR, "--seed", "-1"], 2, "A seed is"),
        ([*PAIR, "--matches", "0"], 2, "--matches"),
        ([*PAIR, "--bank", "nan"], 2, "bank limit"),
        ([*PAIR, "--frobnicate"], 2, "No such option"),
        ([*PAIR, "--replay", "nowhere/saved"], 1, "Cannot save the replay"),
        ([*PLAY, "random", "missing.py"], 1, "no file or folder missing.py"),
        ([*PLAY, "random", "empty"], 1, "empty: There is no bot.py"),
        (["replay", "verify", "missing"], 1, "Cannot read missing"),
        (["replay", "verify", "taken/bot.py"], 1, "not a Botfray replay"),
        (["replay", "verify", "cut"], 1, "cut off"),
        (["new", "mybot", "--game", "chess"], 2, "Unknown game"),
        (["new", "mybot", "--game", "tactigonium", "--lang", "cobol"], 2, "Unknown language"),
        (["new", "taken", "--game", "tactigonium"], 1, "already exists"),
        (["submit", "missing"], 1, "no file or folder missing"),
        (["submit", "taken"], 1, "No game is named"),
    ],
)
def test_bad_input_gets_one_line(arguments, status, words, tmp_path):
    write_bot(tmp_path / "taken", "precious")
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut").write_bytes(b"BOTFRAY\n\x50\x0a")
    assert words in refusal_of(botfray(*arguments, cwd=tmp_path), status)
    assert (tmp_path / "taken" / "bot.py").read_text() == "precious"
    assert not (tmp_path / "mybot").exists()


@pytest.mark.parametrize(("ending", "jobs"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_interrupted_play_leaves_no_bot_behind(ending, jobs, tmp_path):
    write_bot(tmp_path, bot_source(act="open('thinking', 'w').close(); time.sleep(60)"))
    command = [PROGRAMS / "botfray", *PLAY, tmp_path, "random", "--matches=9", f"--jobs={jobs}"]
    with subprocess.Popen(
        ["env", "--default-signal", *command], stderr=subprocess.PIPE, text=True
    ) as process:
        wait_for((tmp_path / "thinking").exists, "the bot to think")
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    wait_for(lambda: not any(map(is_alive, family)), "the bots to end", 10)


def test_name_in_another_script_prints_on_an_ascii_terminal(tmp_path):
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    done = botfray("new", tmp_path / "小", "--game", "tactigonium", environment=ascii_only)
    assert "\\u5c0f" in output_of(done)


def test_help_imports_neither_django_nor_grpc_nor_the_rules():
    done = botfray("--help", environment={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"django", "grpc", "numpy", "pydantic", "botfray.games"}


def test_memory_flag_sets_the_limit_that_a_league_would(tmp_path):
    folder = write_bot(tmp_path / "big", bot_source("x = b'x' * 300 * 2**20; time.sleep(999)"))
    line = output_of(botfray(*PLAY, folder, "random", "--memory", 200, "--bank", 100, "--json"))
    assert "more than 200 MB" in json.loads(line)["faults"][0]["detail"]


def test_ctrl_c_is_quiet_while_the_jobs_are_starting(tmp_path):
    held = holding_jobs(tmp_path / "starting")
    arguments = ["play", "tech:duel", "random", "random", "--matches", "999", "--jobs", "2"]
    with subprocess.Popen(
        [sys.executable, "-m", "botfray", *arguments],
        env=os.environ | {"PYTHONPATH": str(held)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job ignores SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for(lambda: len(list(held.glob("held *"))) == 2, "both jobs")
            os.killpg(process.pid, signal.SIGINT)
        finally:
            (held / "hold").unlink()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
