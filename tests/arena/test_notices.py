"""A notice stays for as long as its matter is open, and no longer."""

import pytest

from botfray_arena.bots.entries import activate_entry
from botfray_arena.bots.house import house_version
from botfray_arena.leagues.actions import (
    cancel_league,
    disqualify_entrant,
    start_season,
    withdraw_entrant,
)
from botfray_arena.leagues.corrections import reinstate_entrant
from botfray_arena.leagues.entrants import enter_bot
from tests.rigs.arena import enter, finish, queue_rated, upload
from tests.rigs.leagues import field_of, make_league, tick_leagues

HOUSE = ["house/greedy", "house/random"]
WEEKLY = {"cron": "0 19 * * FRI"}


def notices(user):
    return [notice.text for notice in user.notices.order_by("pk")]


@pytest.fixture
def benched(alice, settings):
    settings.BOTFRAY_FAULTS_TO_BENCH = 1
    version = enter(alice)
    finish(queue_rated(version, house_version("tactigonium", "greedy")), faulty=[0])
    return version


def test_benching_is_settled_by_bringing_the_version_back(alice, benched):
    assert "is benched" in notices(alice)[0]
    activate_entry(alice, benched.entries.get())
    assert notices(alice) == []


def test_benching_is_settled_only_by_an_upload_of_that_bot_that_passes(alice, benched):
    enter(alice, "other")
    finish(upload(alice).entries.get().trial, faulty=[0])
    benched, rejected = notices(alice)
    assert ("is benched" in benched, "failed its trial" in rejected) == (True, True)
    enter(alice)
    assert notices(alice) == []


def test_dropped_variant_is_remarked_on_once_until_the_bot_is_back(alice):
    old, new = enter(alice, variants=["classic", "full-army"]), enter(alice, variants=["classic"])
    left = old.entries.get(variant="full-army")
    assert left.reason == "Version 2 does not enter full-army."
    assert "so version 1 was taken off that ladder" in new.entries.get().summary
    assert enter(alice, variants=["classic"]).entries.get().reason == ""
    [notice] = notices(alice)
    assert notice.startswith("alice/mybot has left the tactigonium:full-army ladder.")
    activate_entry(alice, left)
    assert (notices(alice), old.entries.get(variant="full-army").reason) == ([], "")


@pytest.mark.parametrize("answer", [enter_bot, withdraw_entrant])
def test_invitation_is_settled_by_its_own_answer(alice, bob, answer):
    league = make_league(alice, [*HOUSE, *field_of(bob, 2)], schedule=WEEKLY)
    answer(bob, league, "bob/b01")
    assert notices(bob) == ["alice invites bob/b02 to the league Cup."]


@pytest.mark.parametrize(
    ("schedule", "action", "left"),
    [
        (WEEKLY, cancel_league, 0),
        ({"at": "2100-01-01T10:00"}, start_season, 0),
        (WEEKLY, start_season, 1),
    ],
)
def test_invitation_lapses_when_no_season_is_left_to_accept_for(alice, bob, schedule, action, left):
    action(alice, make_league(alice, [*HOUSE, *field_of(bob, 1)], schedule=schedule))
    assert len(notices(bob)) == left


def test_owner_has_only_the_latest_word_on_a_place_in_a_league(alice, bob):
    league = make_league(alice, [*HOUSE, *field_of(bob, 1)], schedule=WEEKLY)
    for action, word in [
        (disqualify_entrant, "was disqualified"),
        (reinstate_entrant, "was reinstated"),
        (withdraw_entrant, "was withdrawn"),
        (enter_bot, "invites"),
    ]:
        action(alice, league, "bob/b01")
        assert [word in text for text in notices(bob)] == [True]


def test_missed_start_is_settled_by_a_season_that_starts(alice, clock):
    league = make_league(alice, HOUSE[:1], entry="open", schedule=WEEKLY)
    clock.wait(days=1)
    tick_leagues()
    assert "did not start" in notices(alice)[0]
    enter_bot(alice, league, HOUSE[1])
    start_season(alice, league)
    assert notices(alice) == []
