"""What an organiser can do to a league under way."""

import pytest

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.leagues import actions
from botfray_arena.leagues.founding import amend_league, start_season
from botfray_arena.leagues.listing import league_status
from botfray_arena.matches.claims import claim_match
from botfray_arena.models import Match, Rating
from tests.rigs.arena import claim, finish, record
from tests.rigs.leagues import (
    beat,
    found,
    latest,
    names,
    order,
    play_out,
    play_round,
    points,
    queued,
    upset,
)


def test_only_the_organiser_and_staff_can_act(alice, bob, staff):
    league = found(alice, 2)
    attempts = [(action, "") for action in actions.ON_A_LEAGUE.values()] + [
        (actions.withdraw_entrant, "alice/b01"),
        (actions.disqualify_entrant, "alice/b01"),
        (actions.void_match, queued()[0].pk),
        (amend_league, {"name": "Mine"}),
    ]
    for action, argument in attempts:
        with pytest.raises(NotAllowedError):
            action(bob, league, argument)
    actions.pause_league(staff, league, "Maintenance")
    entry = league.audit.latest("pk")
    assert (entry.user, entry.action, entry.reason) == (staff, "pause", "Maintenance")


def test_a_pause_lets_running_matches_end_and_starts_no_other(alice):
    league = found(alice, 4, format="single_elimination")
    running = claim(queued()[0])
    actions.pause_league(alice, league)
    assert record(running)
    beat()
    assert (league_status(league), claim_match("test")) == ("paused", None)
    actions.resume_league(alice, league)
    assert len(play_out()) == 2
    assert league_status(league) == "finished"


def test_cancelling_stops_the_matches_and_the_schedule(alice):
    league = found(alice, 3, schedule={"cron": "0 0 * * *"})
    start_season(alice, league)
    running = claim(queued()[0])
    actions.cancel_season(alice, league)
    assert (record(running), queued(), league.next_start is None) == (False, [], False)
    start_season(alice, league)
    actions.cancel_league(alice, league)
    assert (play_out(), league.next_start, league_status(league)) == ([], None, "cancelled")


@pytest.mark.parametrize(
    ("remove", "table"),
    [
        (actions.withdraw_entrant, {"b02": 3, "b03": 2, "b04": 0, "b01": 1}),
        (actions.disqualify_entrant, {"b02": 3, "b03": 2, "b04": 1, "b01": 0}),
    ],
)
def test_a_withdrawn_entrants_results_stand_and_a_disqualified_ones_do_not(alice, remove, table):
    league = found(alice, 4)
    finish(queued()[0])  # b01 beats b04
    remove(alice, league, "alice/b01")
    assert not any("b01" in names(match) for match in play_out())
    assert (points(league), order(league)) == (table, list(table))


def test_when_everyone_withdraws_the_season_ends_with_no_champion(alice):
    first = {"format": "swiss", "advance": 2}
    league = found(alice, 3, stages=[first, {"format": "double_elimination"}])
    actions.pause_league(alice, league)
    for number in (1, 2, 3):
        actions.withdraw_entrant(alice, league, f"alice/b0{number}")
    actions.resume_league(alice, league)
    assert (play_out(), latest(league).status, latest(league).champion) == ([], "finished", None)


def test_disqualifying_the_champion_passes_the_title_on(alice):
    league = found(alice, 4, format="single_elimination")
    play_out()
    actions.disqualify_entrant(alice, league, "alice/b01")
    assert (latest(league).status, str(latest(league).champion)) == ("finished", "alice/b02@1")


def test_a_voided_match_is_played_again_in_the_same_seats_and_leaves_the_ratings(staff):
    league = found(staff, ["house/greedy", "house/random"], best_of=2, rated=True)
    first, _ = play_out()
    actions.void_match(staff, league, first.pk)
    (again,) = queued()
    assert (names(again), again.seed, latest(league).status) == (
        names(first),
        first.seed,
        "running",
    )
    assert set(Rating.objects.values_list("matches", flat=True)) == {1}
    with pytest.raises(BotfrayError, match="counts for nothing already"):
        actions.void_match(staff, league, first.pk)
    play_out(upset)
    assert points(league) == {"greedy": 0.5, "random": 0.5}


def test_voiding_in_a_bracket_undoes_only_what_was_built_on_it(alice):
    league = found(alice, 8, format="single_elimination")
    opener = play_round()[0]  # b01 beats b08
    play_round()
    final = claim(queued()[0])
    actions.void_match(alice, league, opener.pk)
    assert not record(final)
    assert league.audit.latest("pk").text.endswith("Later matches that fell with it: 2.")
    assert [names(match) for match in play_out(upset)] == [
        ["b01", "b08"],
        ["b08", "b04"],
        ["b08", "b02"],
    ]
    assert str(latest(league).champion) == "alice/b08@1"


def test_voiding_a_group_match_draws_the_next_stage_again(alice):
    first = {"format": "round_robin", "advance": 2}
    league = found(alice, 3, stages=[first, {"format": "single_elimination"}])
    decider = next(match for match in play_out() if "b01" not in names(match))
    actions.void_match(alice, league, decider.pk)
    play_round(upset)
    assert [names(match) for match in queued()] == [["b01", "b03"]]


def test_a_failed_match_can_be_replayed_but_not_one_from_the_archive(alice):
    league = found(alice, 2)
    failed = queued()[0]
    Match.objects.update(status="failed")
    actions.void_match(alice, league, failed.pk)
    (played,) = play_out()
    start_season(alice, league)
    with pytest.raises(BotfrayError, match="in the archive"):
        actions.void_match(alice, league, played.pk)
