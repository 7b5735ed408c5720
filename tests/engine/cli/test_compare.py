import json

import pytest

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import botfray, output_of, refusal_of

QUICK = ("--game", "tech:duel", "--option", "rounds=3", "--seed", 1)


def test_stronger_bot_is_found_before_the_cap():
    done = botfray("compare", "greedy", "random", *QUICK, "--elo1", 600, "--jobs", 2, "--json")
    report = json.loads(output_of(done))
    assert (report["verdict"], report["counts"]) == ("stronger", [0, 0, 0, 0, 6])
    assert report["low"] > 0


def test_same_play_splits_every_pair_and_the_game_comes_from_the_manifest(tmp_path):
    folder = write_bot(tmp_path / "mine", bot_source())
    (folder / "bot.toml").write_text('game = "tech"\nvariants = ["duel"]')
    text = output_of(botfray("compare", folder, "house/random", "--max-pairs", 2, "--jobs", 1))
    assert text.startswith("Undecided")
    assert "50.0% in 4 matches of tech:duel" in text
    assert "0 with 0, 0 with 0.5, 2 with 1, 0 with 1.5, 0 with 2 points" in text
    assert "For a verdict, raise --max-pairs" in text


def test_win_over_a_broken_bot_shows_its_traceback(tmp_path):
    broken = write_bot(tmp_path / "broken", bot_source("1 / 0"))
    done = botfray("compare", "random", broken, *QUICK, "--max-pairs", 1, "--jobs", 1)
    assert f"Forfeits    2 by {broken}" in output_of(done)
    assert done.stderr.count("ZeroDivisionError") == 1


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["greedy", "random"], 2, "--game"),
        (["nowhere", "random"], 1, "no file or folder nowhere"),
        (["greedy", "random", *QUICK, "--elo0", 30], 2, "elo0 must be below elo1"),
    ],
)
def test_bad_request_gets_one_line(arguments, status, words):
    assert words in refusal_of(botfray("compare", *arguments), status)
