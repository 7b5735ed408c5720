"""The local viewer shows a bot's log, notes and marks, and the replay stays safe to share."""

import json
import re
import shutil
from pathlib import Path
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from tests.rigs.bots import RANDOM, bot_source, local_player, play, write_bot
from tests.rigs.commands import botfray, output_of, refusal_of
from tests.test_docs import python_blocks

PRIVATE = "print('<i>printed'); turn.note('<b>noted'); turn.mark(4, 'mine', 'red')"


@pytest.fixture
def bot(tmp_path):
    return write_bot(tmp_path / "mybot", bot_source(PRIVATE))


def play_to(replay, *arguments):
    output_of(botfray("play", "tech:duel", *arguments, "--seed", 1, "--replay", replay))
    return replay.with_name(f"{replay.name}.logs.json")


def view(replay, *flags):
    page = replay.with_suffix(".html")
    done = botfray("replay", "view", replay, "--output", page, *flags)
    assert output_of(done) == f"{page}\n"
    return page, done.stderr


def expect_journal(tab, path):
    tab.goto(path.as_uri())
    expect(tab.locator("#viewer")).to_have_attribute("data-loaded", "true")
    expect(tab.locator(".viewer-journal")).to_contain_text("<b>noted")
    expect(tab.locator(".viewer-journal")).to_contain_text("<i>printed")
    expect(tab.locator(".viewer-board")).to_contain_text("mine")


def test_saved_match_is_shown_with_its_journal(bot, tmp_path, page):
    logs = play_to(tmp_path / "a.botfray", bot, "random")
    assert logs.stat().st_mode & 0o077 == 0
    path, said = view(tmp_path / "a.botfray")
    assert "--no-logs" in said
    expect_journal(page, path)


def test_replay_alone_gives_the_page_that_has_no_logs(bot, tmp_path):
    play_to(tmp_path / "a.botfray", bot, "random")
    shared = Path(shutil.copy(tmp_path / "a.botfray", tmp_path / "shared.botfray"))
    alone = view(shared)[0].read_text()
    assert "printed" not in re.sub(r"<style>.*</style>", "", alone, flags=re.S)
    assert view(tmp_path / "a.botfray", "--no-logs")[0].read_text() == alone
    assert view(tmp_path / "a.botfray")[0].read_text() != alone


def test_logs_of_another_replay_are_not_shown_even_if_it_had_the_same_moves(bot, tmp_path):
    first, second = tmp_path / "a.botfray", tmp_path / "b.botfray"
    play_to(first, bot, "random")
    play_to(second, write_bot(tmp_path / "other", bot_source()), "random")
    assert len({output_of(botfray("replay", "verify", it))[-20:] for it in (first, second)}) == 1
    shutil.copy(second, first)
    path, said = view(first)
    assert "belongs to another replay" in said
    assert path.read_text() == view(second)[0].read_text()


def test_new_match_takes_the_old_logs_away_and_each_of_a_series_has_its_own(bot, tmp_path):
    assert play_to(tmp_path / "a.botfray", bot, "random").exists()
    assert not play_to(tmp_path / "a.botfray", "random", "random").exists()
    play_to(tmp_path / "b.botfray", bot, "random", "--matches", 2)
    files = [tmp_path / f"b-{number}.botfray.logs.json" for number in (1, 2)]
    assert [json.loads(file.read_text())["items"][0]["seat"] for file in files] == [0, 1]


@pytest.mark.parametrize("damage", [('"red"', '"url(x)"'), ("{", "[" * 9999), ("}", "")])
def test_damaged_logs_are_left_out(bot, tmp_path, damage):
    logs = play_to(tmp_path / "a.botfray", bot, "random")
    logs.write_text(logs.read_text().replace(*damage, 1))
    assert view(tmp_path / "a.botfray")[1] == f"{logs} cannot be read, so no logs are shown.\n"


def test_browser_flag_shows_the_finished_match(bot, tmp_path, page):
    command = ["play", "tech:duel", bot, "random", "--browser"]
    done = botfray(*command, "--json", "--logs", environment={"TMPDIR": str(tmp_path)})
    assert json.loads(output_of(done))["faults"] == []
    assert "[marks at step 1] b2 mine red" in done.stderr
    expect_journal(page, Path(url2pathname(re.search(r"Watch it at file://(.*)", done.stderr)[1])))
    assert "one match" in refusal_of(botfray(*command, "--matches", 2), status=2)


def test_example_in_the_manual_draws_marks(tmp_path):
    [source] = [each for each in python_blocks("docs/improving-a-bot.md") if "Marker" in each]
    marker = local_player(tmp_path, source)
    result = play(marker, RANDOM, game="tech", variant="duel")
    assert result.faults == []
    assert [mark["label"] for mark in result.journals[0].marks[0][1]] == ["centre", "0.75"]
