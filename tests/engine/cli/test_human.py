"""`botfray play GAME human BOT`."""

import json
import os
import random
import signal
import subprocess

import httpx
import psutil
import pytest

from botfray.replays.reader import Replay
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import PROGRAMS, botfray, output_of, refusal_of
from tests.rigs.seats import Chair


def test_typing_numbers_plays_a_whole_match_and_no_bot_reads_them(tmp_path):
    bot = write_bot(tmp_path / "nosy", bot_source(before="assert sys.stdin.read() == ''"))
    done = botfray("play", "tech:duel", bot, "human", "--json", input="1\n" * 200)
    said = output_of(done)
    assert "You are seat 1.\n   1. Secretly pick a1 for a Swordsman\n" in said
    result = json.loads(said[said.rindex('{"game"') :])
    assert (result["faults"], result["players"][1]) == ([], {"name": "human"})
    assert result["reason"] not in ("resignation", "forfeit")


def test_mistakes_hints_and_a_set_up_then_the_input_ends():
    typed = "0\n999\nwhat\n\n SETUP \nsetup\nhint\n\n"
    said = output_of(botfray("play", "tactigonium", "human", "random", "--seed", "1", input=typed))
    assert said.count("Type a number from 1 to") == 5
    assert (said.count("Hint: "), said.count("You are seat 0.")) == (1, 3)
    assert "The input has ended, so you resign." in said


def test_the_terminal_shows_none_of_the_other_seats_secrets(tmp_path):
    def seen_against(pick):
        bot = write_bot(tmp_path / str(len(pick)) / "bot", bot_source(f"return {pick}"))
        said = output_of(botfray("play", "tactigonium", "human", bot, input="1\n" * 8))
        return said.partition("The input has ended")[0]

    # Both choose the same Leader, and then put different cards on the same squares.
    picks = [
        f"min(turn.legal_actions, key=lambda a: (a % 100, {sign} * a * (a >= 20000), a))"
        for sign in (1, -1)
    ]
    assert seen_against(picks[0]) == seen_against(picks[1])


def test_a_house_bot_is_the_partner_in_a_game_of_teams():
    said = output_of(botfray("play", "tech:teams", "random", "human", "--json", input="resign\n"))
    players = json.loads(said[said.rindex('{"game"') :])["players"]
    assert [each["name"] for each in players] == ["random", "human", "random", "greedy"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["human"], "Only one seat"), (["random", "--matches", "2"], "one match at a time")],
)
def test_what_a_person_cannot_play_is_refused(arguments, words):
    assert words in refusal_of(botfray("play", "tech:duel", "human", *arguments), 2)


@pytest.fixture
def start():
    processes = []

    def started(*arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [PROGRAMS / "botfray", "play", *map(str, arguments)]
        processes.append(subprocess.Popen(command, text=True, **pipes))
        return processes[-1]

    yield started
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("thread", [0, 1], ids=["main", "referee"])
def test_ctrl_c_at_the_question_stops_quietly_whichever_thread_hears_it(start, thread):
    process = start("tech:duel", "human", "random")
    said = ""
    while not said.endswith("resign): "):
        said += process.stdout.read(1) or pytest.fail(said)
    os.kill(psutil.Process(process.pid).threads()[thread].id, signal.SIGINT)
    assert (process.wait(60), process.stderr.read().strip()) == (130, "")


def test_the_local_page_is_sent_only_its_seats_view_and_only_at_its_own_address(start, tmp_path):
    saved = tmp_path / "mine.botfray"
    process = start("tactigonium", "random", "human", "--browser", "--replay", saved)
    address = process.stdout.readline().split()[-1]
    with httpx.Client(timeout=60) as client:
        chair = Chair(client, address)
        first = chair.turn()
        root = address.rsplit("/", 2)[0]
        for path in ("/state", "/", "/wrong/state"):
            assert client.get(root + path).status_code == 404
        assert client.post(f"{root}/reply", json={"kind": "resign"}).status_code == 404
        assert client.get(f"{address}replay").status_code == 404
        assert chair.send("play", first, actions=[5]) == "That action is not legal now."
        chair.play(random.Random(1), decisions=14)
        assert chair.send("set-up", first) == "That turn is over."
        chair.send("resign")
        assert chair.ending()["text"] == "You resigned."
        chair.assert_saw_just_its_view(Replay.open(saved), 1)
        assert "<html" in client.get(f"{address}replay").text
    assert any("Ctrl-C" in line for line in process.stdout)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
