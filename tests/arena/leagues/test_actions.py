"""What an organiser can do to a league under way."""

import pytest

from botfray_arena.attempts.claims import abort_attempt, claim_match, hand_back
from botfray_arena.errors import NotAllowedError
from botfray_arena.leagues import actions, corrections
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.editing import amend_league
from botfray_arena.matches.queueing import queue_status, retry_matches
from botfray_arena.models import Match
from tests.rigs.arena import claim, finish, record
from tests.rigs.leagues import (
    latest,
    make_league,
    names,
    order,
    play_out,
    points,
    queued,
    tick_leagues,
)


def test_only_the_organiser_and_staff_can_act(alice, bob, staff):
    league = make_league(alice, 2)
    attempts = [(action, "") for action in actions.LEAGUE_ACTIONS.values()] + [
        (actions.withdraw_entrant, "alice/b01"),
        (actions.disqualify_entrant, "alice/b01"),
        (corrections.reinstate_entrant, "alice/b01"),
        (corrections.void_match, queued()[0].pk),
        (amend_league, {"name": "Mine"}),
    ]
    for action, argument in attempts:
        with pytest.raises(NotAllowedError):
            action(bob, league, argument)
    actions.pause_league(staff, league, "Maintenance")
    entry = league.audit.latest("pk")
    assert (entry.user, entry.action, entry.reason) == (staff, "pause", "Maintenance")


def test_a_pause_lets_running_matches_end_and_starts_no_other(alice):
    league = make_league(alice, 4, format="single_elimination")
    running = claim(queued()[0])
    actions.pause_league(alice, league)
    assert record(running)
    tick_leagues()
    assert (league.status, claim_match("test")) == ("paused", None)
    actions.resume_league(alice, league)
    assert len(play_out()) == 2
    assert league.status == "finished"


def test_a_match_that_ends_in_a_pause_counts_and_nothing_is_drawn(alice):
    league = make_league(alice, 2, format="swiss", rounds=2)
    running = claim(queued()[0])
    actions.pause_league(alice, league)
    record(running)
    tick_leagues()
    assert (points(league), queued()) == ({"b01": 1, "b02": 0}, [])
    actions.resume_league(alice, league)
    assert len(play_out()) == 1


@pytest.mark.parametrize("way", ["handed back", "aborted", "retried", "voided", "series goes on"])
def test_no_match_finds_a_way_to_start_in_a_pause(alice, staff, settings, way):
    settings.BOTFRAY_RETRY_SECONDS = 0
    league = make_league(alice, 2, format="single_elimination")
    running = claim(queued()[0])
    if way == "retried":
        Match.objects.update(status="failed")
    actions.pause_league(alice, league)
    {
        "handed back": lambda: hand_back(running),
        "aborted": lambda: abort_attempt(running, "The sandbox died."),
        "retried": lambda: retry_matches(staff, Match.objects.all()),
        "voided": lambda: corrections.void_match(alice, league, running.pk),
        "series goes on": lambda: record(running, ranks=[1, 1]),
    }[way]()
    tick_leagues()
    queue = queue_status(alice)
    assert (len(queued()), claim_match("test")) == (1, None)
    assert (queue.next_up, queue.waiting["league"], queue.own_match) == ([], 0, None)
    actions.resume_league(alice, league)
    assert queue_status(alice).next_up == [claim_match("test")]


def test_a_disqualification_that_leaves_the_champion_alone_leaves_the_outcome_alone(alice):
    league = make_league(alice, 6, schedule={"cron": "0 0 * * *"})
    start_season(alice, league)
    play_out()
    before = latest(league)
    actions.disqualify_entrant(alice, league, "alice/b05")
    actions.pause_league(alice, league)
    actions.disqualify_entrant(alice, league, "alice/b06")
    after = latest(league)
    assert (after.status, after.finished_at) == ("finished", before.finished_at)
    assert after.champion == before.champion is not None
    assert league.audit.filter(action__in=["finish", "title"]).count() == 1


def test_cancelling_stops_the_matches_and_the_schedule(alice):
    league = make_league(alice, 3, schedule={"cron": "0 0 * * *"})
    start_season(alice, league)
    running = claim(queued()[0])
    actions.cancel_season(alice, league)
    assert (record(running), queued(), league.next_start is None) == (False, [], False)
    start_season(alice, league)
    actions.cancel_league(alice, league)
    assert (play_out(), league.next_start, league.status) == ([], None, "cancelled")


@pytest.mark.parametrize(
    ("remove", "table"),
    [
        (actions.withdraw_entrant, {"b02": 3, "b03": 2, "b04": 0, "b01": 1}),
        (actions.disqualify_entrant, {"b02": 3, "b03": 2, "b04": 1, "b01": 0}),
    ],
)
def test_a_withdrawn_entrants_results_stand_and_a_disqualified_ones_do_not(alice, remove, table):
    league = make_league(alice, 4)
    finish(queued()[0])  # b01 beats b04
    remove(alice, league, "alice/b01")
    assert not any("b01" in names(match) for match in play_out())
    assert (points(league), order(league)) == (table, list(table))


def test_when_everyone_withdraws_the_season_ends_with_no_champion(alice):
    first = {"format": "swiss", "advance": 2}
    league = make_league(alice, 3, stages=[first, {"format": "double_elimination"}])
    actions.pause_league(alice, league)
    for number in (1, 2, 3):
        actions.withdraw_entrant(alice, league, f"alice/b0{number}")
    actions.resume_league(alice, league)
    assert (play_out(), latest(league).status, latest(league).champion) == ([], "finished", None)


def test_disqualifying_the_champion_passes_the_title_on(alice):
    league = make_league(alice, 4, format="single_elimination")
    play_out()
    actions.disqualify_entrant(alice, league, "alice/b01")
    assert (latest(league).status, str(latest(league).champion)) == ("finished", "alice/b02@1")
