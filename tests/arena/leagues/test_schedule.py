"""When seasons start, and which versions play them."""

from datetime import UTC, datetime

import pytest
from django.db import OperationalError

from botfray_arena import tick
from botfray_arena.leagues import progress, seasons
from botfray_arena.leagues.actions import pause_league, resume_league
from botfray_arena.leagues.entrants import enter_bot
from botfray_arena.leagues.founding import amend_league, start_season
from botfray_arena.models import Entry
from tests.rigs.arena import at_once, enter, finish, upload
from tests.rigs.leagues import accepted, beat, found, latest, play_out, queued

DAILY = {"cron": "0 19 * * *"}


def starts(league):
    return [f"{season.starts_at:%m-%d %H:%M}" for season in league.seasons.order_by("number")]


def playing(league):
    return sorted(str(each.version) for each in latest(league).participants.all())


@pytest.mark.parametrize("is_recurring", [True, False])
@pytest.mark.parametrize(("day", "hour"), [("2027-03-14", 2), ("2027-11-07", 1)])
def test_a_new_york_start_at_a_change_of_the_clocks_runs_once(
    alice, clock, day, hour, is_recurring
):
    clock.set(f"{day} 04:00")
    when = {"cron": f"30 {hour} * * *"} if is_recurring else {"at": f"{day}T0{hour}:30"}
    league = found(alice, 2, schedule=when | {"timezone": "America/New_York"})
    for _ in range(20):
        clock.wait(minutes=15)
        play_out()
    assert [season.status for season in league.seasons.all()] == ["finished"]


def test_after_downtime_one_season_makes_up_for_all_that_were_missed(alice, clock):
    league = found(alice, 2, schedule=DAILY)
    clock.set("2027-02-10 08:00")
    for _ in range(3):
        play_out()
    league.refresh_from_db()
    assert starts(league) == ["02-09 19:00"]
    assert league.next_start == datetime(2027, 2, 10, 19, tzinfo=UTC)


@pytest.mark.django_db(transaction=True)
def test_two_beats_at_once_start_one_season(alice, clock):
    league = found(alice, 4, schedule=DAILY)
    clock.wait(days=3)
    at_once([beat] * 4)
    assert (league.seasons.count(), len(queued())) == (1, 6)


def test_a_start_waits_for_the_last_season_and_for_a_pause_to_end(alice, clock):
    league = found(alice, 2, schedule=DAILY)
    start_season(alice, league)
    clock.set("2027-01-03 20:00")
    beat()
    assert league.seasons.count() == 1
    play_out()
    pause_league(alice, league)
    beat()
    assert league.seasons.count() == 1
    resume_league(alice, league)
    beat()
    assert starts(league) == ["01-01 12:00", "01-03 19:00"]


def test_versions_and_entrants_freeze_at_the_deadline_even_if_the_beat_is_late(alice, clock):
    league = found(alice, 2, schedule=DAILY, entry_closes_minutes=60)
    clock.set("2027-01-01 17:59")
    accepted(alice, "b01")
    clock.set("2027-01-01 18:01")
    accepted(alice, "b02")
    enter_bot(alice, league, "house/greedy")
    beat()
    assert (latest(league).status, queued()) == ("starting", [])
    clock.set("2027-01-01 19:00")
    play_out()
    assert playing(league) == ["alice/b01@2", "alice/b02@1"]
    clock.wait(days=1)
    beat()
    assert playing(league) == ["alice/b01@2", "alice/b02@2", "house/greedy@1"]


@pytest.mark.parametrize(("trial", "number"), [("passes", 2), ("fails", 1), ("never ends", 1)])
def test_the_start_waits_for_a_trial_that_is_still_in_the_queue(alice, clock, trial, number):
    enter(alice)
    entry = upload(alice).entries.get()
    league = found(alice, ["alice/mybot", "house/greedy"])
    clock.wait(minutes=9)
    beat()
    assert (latest(league).status, queued()) == ("starting", [])
    if trial == "never ends":
        clock.wait(minutes=1)
    else:
        finish(entry.trial, faulty=[0] if trial == "fails" else [])
    beat()
    assert queued()[0].sides[0].version.number == number


def test_the_version_that_its_owner_went_back_to_plays(alice):
    for _ in range(2):
        accepted(alice, "mine")
    Entry.objects.filter(bot__name="mine").update(status="retired")
    Entry.objects.filter(bot__name="mine", version__number=1).update(status="active")
    assert playing(found(alice, ["alice/mine", "house/greedy"]))[0] == "alice/mine@1"


def test_a_season_with_too_few_entrants_is_cancelled_and_the_schedule_goes_on(alice, clock):
    league = found(alice, 1, schedule=DAILY, entry="open")
    for _ in range(2):
        clock.wait(days=1)
        beat()
    assert latest(league).note == "It needs at least 2 entrants, and had 1."
    assert "Season 2 of Cup did not start" in alice.notices.get().text
    enter_bot(alice, league, "house/greedy")
    clock.wait(days=1)
    assert len(play_out()) == 1


def test_an_edit_leaves_the_season_under_way_alone(alice, clock):
    league = found(alice, 2, schedule=DAILY, entry_closes_minutes=60)
    clock.set("2027-01-01 18:30")
    beat()
    amend_league(alice, league, {"best_of": 3, "entry_closes_minutes": 0})
    clock.set("2027-01-01 19:30")
    assert (len(play_out()), len(play_out())) == (1, 0)
    clock.wait(days=1)
    assert len(play_out()) == 3
    assert league.audit.get(action="edit").text == "Changed: stages, entry closes minutes."


@pytest.mark.parametrize(
    ("module", "verb"), [(seasons, "open_season"), (progress, "advance_season")]
)
def test_an_outage_in_mid_tick_is_one_line_and_the_next_tick_goes_on(
    alice, clock, monkeypatch, caplog, module, verb
):
    def fail(*_):
        raise OperationalError("the server closed the connection")

    found(alice, 2, schedule=DAILY)
    clock.wait(days=1)
    with monkeypatch.context() as patch:
        patch.setattr(module, verb, fail)
        patch.setattr(tick, "close_old_connections", lambda: None)  # the test's is in a transaction
        tick.tick()
    assert [(line.levelname, line.exc_info) for line in caplog.records] == [("WARNING", None)]
    beat()
    assert queued()
