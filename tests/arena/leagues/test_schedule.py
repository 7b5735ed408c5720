"""When seasons start, and which versions play them."""

from datetime import UTC, datetime

import pytest
from django.db import OperationalError

from botfray.errors import BotfrayError
from botfray_arena import tick
from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.leagues import play, scheduling
from botfray_arena.leagues.actions import pause_league, resume_league, start_season
from botfray_arena.leagues.editing import amend_league
from botfray_arena.leagues.entrants import enter_bot, entry_note
from botfray_arena.models import Entry, Match, Version
from tests.rigs.arena import at_once, enter, finish, upload
from tests.rigs.leagues import accepted, latest, make_league, play_out, queued, tick_leagues

DAILY = {"cron": "0 19 * * *"}
ONCE = {"at": "2027-01-01T19:00"}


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
    league = make_league(alice, 2, schedule=when | {"timezone": "America/New_York"})
    for _ in range(20):
        clock.wait(minutes=15)
        play_out()
    assert [season.status for season in league.seasons.all()] == ["finished"]


def test_after_downtime_one_season_makes_up_for_all_that_were_missed(alice, clock):
    league = make_league(alice, 2, schedule=DAILY)
    clock.set("2027-02-10 08:00")
    for _ in range(3):
        play_out()
    league.refresh_from_db()
    assert starts(league) == ["02-09 19:00"]
    assert league.next_start == datetime(2027, 2, 10, 19, tzinfo=UTC)


@pytest.mark.django_db(transaction=True)
def test_two_beats_at_once_start_one_season(alice, clock):
    league = make_league(alice, 4, schedule=DAILY)
    clock.wait(days=3)
    at_once([tick_leagues] * 4)
    assert (league.seasons.count(), len(queued())) == (1, 6)


def test_a_start_waits_for_the_last_season_and_for_a_pause_to_end(alice, clock):
    league = make_league(alice, 2, schedule=DAILY)
    start_season(alice, league)
    clock.set("2027-01-03 20:00")
    tick_leagues()
    assert league.seasons.count() == 1
    play_out()
    pause_league(alice, league)
    tick_leagues()
    assert league.seasons.count() == 1
    resume_league(alice, league)
    tick_leagues()
    assert starts(league) == ["01-01 12:00", "01-03 19:00"]


def test_versions_and_entrants_freeze_at_the_deadline_even_if_the_beat_is_late(alice, bob, clock):
    league = make_league(alice, 2, schedule=DAILY, entry_closes_minutes=60, entry="open")
    accepted(bob, "late")
    clock.set("2027-01-01 17:59")
    accepted(alice, "b01")
    clock.set("2027-01-01 18:01")
    accepted(alice, "b02")
    note = entry_note(enter_bot(bob, league, "bob/late"))
    assert note == "bob/late is entered too late for season 1, and plays from the one after it."
    tick_leagues()
    assert (latest(league).status, queued()) == ("starting", [])
    clock.set("2027-01-01 19:00")
    play_out()
    assert playing(league) == ["alice/b01@2", "alice/b02@1"]
    clock.wait(days=1)
    tick_leagues()
    assert playing(league) == ["alice/b01@2", "alice/b02@2", "bob/late@1"]


@pytest.mark.parametrize(("trial", "number"), [("passes", 2), ("fails", 1), ("never ends", 1)])
def test_the_start_waits_for_a_trial_that_is_still_in_the_queue(alice, clock, trial, number):
    enter(alice)
    entry = upload(alice).entries.get()
    league = make_league(alice, ["alice/mybot", "house/greedy"])
    if trial == "never ends":
        Match.objects.filter(pk=entry.trial_id).update(status="failed")
    clock.wait(minutes=9)
    tick_leagues()
    assert (latest(league).status, queued()) == ("starting", [])
    if trial == "never ends":
        clock.wait(minutes=1)
    else:
        finish(entry.trial, faulty=[0] if trial == "fails" else [])
    tick_leagues()
    assert queued()[0].sides[0].version.number == number


def test_the_version_that_its_owner_went_back_to_plays(alice):
    for _ in range(2):
        accepted(alice, "mine")
    Entry.objects.filter(bot__name="mine").update(status="retired")
    Entry.objects.filter(bot__name="mine", version__number=1).update(status="active")
    assert playing(make_league(alice, ["alice/mine", "house/greedy"]))[0] == "alice/mine@1"


def test_a_version_that_its_owner_went_back_from_does_not_play_once_the_bot_is_retired(alice):
    first, _ = enter(alice).entries.get(), enter(alice)
    activate_entry(alice, first)
    retire_entry(alice, first)
    assert playing(make_league(alice, ["alice/mybot", "house/greedy"]))[0] == "alice/mybot@1"


def test_a_season_with_too_few_entrants_is_cancelled_and_the_schedule_goes_on(alice, clock):
    league = make_league(alice, 1, schedule=DAILY, entry="open")
    for _ in range(2):
        clock.wait(days=1)
        tick_leagues()
    assert latest(league).note == "It needs at least 2 entrants, and had 1."
    assert "Season 2 of Cup did not start" in alice.notices.get().text
    enter_bot(alice, league, "house/greedy")
    clock.wait(days=1)
    assert len(play_out()) == 1


def test_an_edit_leaves_the_season_under_way_alone(alice, clock):
    league = make_league(alice, 2, schedule=DAILY, entry_closes_minutes=60)
    clock.set("2027-01-01 18:30")
    tick_leagues()
    amend_league(alice, league, {"best_of": 3, "entry_closes_minutes": 0})
    clock.set("2027-01-01 19:30")
    assert (len(play_out()), len(play_out())) == (1, 0)
    clock.wait(days=1)
    assert len(play_out()) == 3
    assert league.audit.get(action="edit").text == "Changed: stages, entry deadline."


def closed(organiser, clock, schedule=ONCE):
    """A league whose entry closed half an hour ago, and which starts in half an hour."""
    league = make_league(organiser, 2, schedule=schedule, entry_closes_minutes=60, entry="open")
    clock.set("2027-01-01 18:30")
    return league


@pytest.mark.parametrize("has_ticked", [True, False])
def test_until_the_draw_staff_can_enter_a_bot_and_its_owner_cannot(bob, staff, clock, has_ticked):
    league = closed(staff, clock)
    accepted(bob, "late")
    if has_ticked:
        tick_leagues()
    with pytest.raises(BotfrayError, match="has closed"):
        enter_bot(bob, league, "bob/late")
    assert "season 1" in entry_note(enter_bot(staff, league, "bob/late"))
    clock.wait(hours=1)
    assert (len(play_out()), playing(league)[0], league.seasons.count()) == (3, "bob/late@1", 1)


def test_a_late_invitation_can_be_accepted_and_brings_no_late_version(alice, bob, clock):
    accepted(bob, "late")
    Version.objects.update(created_at=clock.now)
    league = closed(alice, clock)
    tick_leagues()
    enter_bot(alice, league, "bob/late")
    accepted(bob, "late")
    assert entry_note(enter_bot(bob, league, "bob/late")).endswith("plays in season 1.")
    assert playing(league)[-1] == "bob/late@1"


@pytest.mark.parametrize(
    ("schedule", "said"),
    [({}, "It plays only if the organiser starts season 2."), (DAILY, "It plays from season 2.")],
)
def test_an_entry_after_the_draw_says_that_the_bot_does_not_play(staff, schedule, said):
    league = make_league(staff, 2, schedule=schedule)
    if schedule:
        start_season(staff, league)
    note = entry_note(enter_bot(staff, league, "house/greedy"))
    assert note == f"house/greedy is entered, but not for season 1, whose entry has closed. {said}"


@pytest.mark.parametrize(
    ("before", "after", "start", "entry"),
    [
        (ONCE, {"at": "2027-01-02T09:00"}, "01-02 09:00", "is open again"),
        (ONCE, {"at": "2027-01-01T19:20"}, "01-01 19:20", "stays closed"),
        (ONCE, {"at": "2027-01-01T18:40"}, "01-01 18:40", "stays closed"),
        (DAILY, {"cron": "0 21 * * *"}, "01-01 21:00", "is open again"),
        (DAILY, {"cron": "15 19 * * *"}, "01-01 19:15", "stays closed"),
    ],
)
def test_moving_the_date_after_entry_has_closed_moves_that_season(
    alice, clock, before, after, start, entry
):
    league = closed(alice, clock, before)
    tick_leagues()
    notes = amend_league(alice, league, {"schedule": after})
    assert notes == [f"Moved the start of season 1. Its entry {entry}."]
    for _ in range(20):
        clock.wait(hours=1)
        play_out()
    assert starts(league) == [start]


def test_a_single_start_is_not_played_twice_whatever_is_edited(alice, clock):
    league = make_league(alice, 2, schedule=ONCE)
    start_season(alice, league)
    amend_league(alice, league, {"entry_closes_minutes": 5})
    with pytest.raises(BotfrayError, match="Season 1 has begun, so its date cannot be moved"):
        amend_league(alice, league, {"schedule": {"at": "2027-01-01T20:00"}})
    play_out()
    clock.wait(days=1)
    assert (play_out(), league.seasons.count()) == ([], 1)


def test_a_season_that_waits_for_its_start_can_be_started_early(alice, clock):
    league = closed(alice, clock)
    tick_leagues()
    start_season(alice, league)
    assert (len(play_out()), starts(league)) == (1, ["01-01 18:30"])


@pytest.mark.parametrize(
    ("module", "verb"), [(scheduling, "open_season"), (play, "advance_season")]
)
def test_an_outage_in_mid_tick_is_one_line_and_the_next_tick_goes_on(
    alice, clock, monkeypatch, caplog, module, verb
):
    def fail(*_):
        raise OperationalError("the server closed the connection")

    make_league(alice, 2, schedule=DAILY)
    clock.wait(days=1)
    with monkeypatch.context() as patch:
        patch.setattr(module, verb, fail)
        patch.setattr(tick, "close_old_connections", lambda: None)  # the test's is in a transaction
        tick.tick()
    assert [(line.levelname, line.exc_info) for line in caplog.records] == [("WARNING", None)]
    tick_leagues()
    assert queued()
