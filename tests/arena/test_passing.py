"""House bots to pass, and the sparing use of the costly one."""

import random
from datetime import timedelta

import pytest

from botfray_arena.bots.house import house_version
from botfray_arena.ladders import matchmaking, passing
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.ladders.fitting import refit
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Match
from botfray_arena.workers import report_worker
from tests.arena.test_ladders import play_series
from tests.rigs.arena import enter


def standing_after(version, opponent, wins, losses):
    play_series(version, house_version("tactigonium", opponent), wins, losses)
    refit(current_ladder("tactigonium"))
    rating = version.ratings.get()
    return rating.passed, rating.next_house_bot


def queued_with_master():
    """Returns the bots of each match with `master` that a tick queues, and empties the queue."""
    report_worker("worker", 1, "")
    matchmaking.queue_ladder_matches(random.Random(1))
    queued = Match.objects.filter(status="queued")
    tables = [sorted(seat.bot.name for seat in match.seats.all()) for match in queued]
    cancel_matches(queued)
    return [table for table in tables if "master" in table]


def test_house_bot_is_passed_only_by_a_lead_that_luck_would_not_give(alice):
    mine = enter(alice)
    assert standing_after(mine, "greedy", 13, 7) == ("", "random")
    assert standing_after(mine, "greedy", 12, 0) == ("greedy", "search")
    assert standing_after(mine, "search", 3, 9) == ("greedy", "search")
    assert standing_after(mine, "greedy", 0, 20) == ("", "random")
    assert house_version("tactigonium", "greedy").ratings.get().next_house_bot == ""


def test_house_bot_that_has_hardly_played_cannot_be_passed(alice, monkeypatch):
    monkeypatch.setattr(passing, "PASSING_LEAD", 0)
    mine = enter(alice)
    assert standing_after(mine, "search", 10, 0) == ("search", "master")
    assert standing_after(mine, "master", 9, 0) == ("search", "master")
    assert standing_after(mine, "master", 1, 0) == ("master", "")


def test_pages_and_the_api_show_what_is_passed_and_what_is_next(client, alice):
    mine = enter(alice)
    standing_after(mine, "greedy", 22, 2)
    page = client.get(mine.bot.get_absolute_url()).text
    assert "passed greedy" in page
    assert f'href="{house_version("tactigonium", "search").bot.get_absolute_url()}"' in page
    page = client.get("/ladders/tactigonium/classic/").text
    assert (page.count("passed greedy"), page.count("next: search")) == (1, 1)
    first, second, *_ = client.get("/api/v1/ladders/tactigonium/classic").json()["items"]
    assert (first["passed"], first["next_to_pass"]) == ("greedy", "search")
    assert (second["passed"], second["next_to_pass"]) == (None, None)


@pytest.mark.parametrize(("wins", "losses"), [(22, 2), (2, 22)])
def test_master_plays_seldom_and_only_while_that_can_tell(
    clock, alice, bob, settings, wins, losses
):
    settings.BOTFRAY_DEMO = True
    mine = enter(alice, "strong")
    standing_after(enter(bob, "weak"), "greedy", 1, 1)
    assert queued_with_master() == []
    standing_after(mine, "search", 22, 2)
    assert queued_with_master() == [["master", "strong"]] * 2
    clock.now += timedelta(minutes=9)
    assert queued_with_master() == []
    clock.now += timedelta(minutes=2)
    assert queued_with_master() == [["master", "strong"]] * 2
    standing_after(mine, "master", wins, losses)
    clock.now += timedelta(minutes=11)
    assert queued_with_master() == []
