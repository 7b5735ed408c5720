"""Voiding a match, and reinstating a bot."""

from functools import partial

import pytest

from botfray.errors import BotfrayError
from botfray_arena.leagues import actions, corrections, play
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.entrants import enter_bot
from botfray_arena.leagues.results import standing_rows
from botfray_arena.models import Match, Rating
from tests.rigs.arena import claim, finish, record
from tests.rigs.leagues import (
    field_of,
    latest,
    make_league,
    names,
    order,
    play_out,
    play_round,
    points,
    queued,
    tick_leagues,
    upset,
)

GROUPS = [{"format": "round_robin", "groups": 2, "advance": 2}, {"format": "single_elimination"}]


def test_a_voided_match_is_played_again_in_the_same_seats_and_leaves_the_ratings(staff):
    league = make_league(staff, ["house/greedy", "house/random"], best_of=2, rated=True)
    first, _ = play_out()
    corrections.void_match(staff, league, first.pk)
    (again,) = queued()
    assert (names(again), again.seed, latest(league).status) == (
        names(first),
        first.seed,
        "running",
    )
    assert set(Rating.objects.values_list("matches", flat=True)) == {1}
    with pytest.raises(BotfrayError, match="voided or cancelled already"):
        corrections.void_match(staff, league, first.pk)
    play_out(upset)
    assert points(league) == {"greedy": 0.5, "random": 0.5}


def test_voiding_in_a_bracket_undoes_only_what_was_built_on_it(alice):
    league = make_league(alice, 8, format="single_elimination")
    opener = play_round()[0]  # b01 beats b08
    play_round()
    final = claim(queued()[0])
    corrections.void_match(alice, league, opener.pk)
    assert not record(final)
    assert league.audit.latest("pk").text.endswith("Other matches that are undone with it: 2.")
    assert [names(match) for match in play_out(upset)] == [
        ["b01", "b08"],
        ["b08", "b04"],
        ["b08", "b02"],
    ]
    assert str(latest(league).champion) == "alice/b08@1"


def test_voiding_a_group_match_draws_the_next_stage_again(alice):
    first = {"format": "round_robin", "advance": 2}
    league = make_league(alice, 3, stages=[first, {"format": "single_elimination"}])
    decider = next(match for match in play_out() if "b01" not in names(match))
    corrections.void_match(alice, league, decider.pk)
    play_round(upset)
    assert [names(match) for match in queued()] == [["b01", "b03"]]


def test_a_failed_match_can_be_replayed_but_not_one_from_the_archive(alice):
    league = make_league(alice, 2)
    failed = queued()[0]
    Match.objects.update(status="failed")
    corrections.void_match(alice, league, failed.pk)
    (played,) = play_out()
    start_season(alice, league)
    with pytest.raises(BotfrayError, match="in the archive"):
        corrections.void_match(alice, league, played.pk)


def test_a_preview_says_what_the_void_then_does_and_changes_nothing(alice):
    league = make_league(alice, 4, format="single_elimination")
    opener, _, final = play_out()
    void = partial(corrections.void_match, alice, league, opener.pk)
    shown = corrections.preview(void)
    assert (latest(league).status, queued(), league.audit.last().action) == (
        "finished",
        [],
        "finish",
    )
    assert (shown.undone, shown.notes[0]) == ([final.pk], f"Match {opener.pk} is played again.")
    assert void() == shown


@pytest.mark.parametrize("stages", [GROUPS, GROUPS[1:]], ids=["groups", "bracket"])
def test_voiding_the_loss_of_a_bot_that_has_left_says_so_and_keeps_the_final(alice, stages):
    league = make_league(alice, 6, stages=stages)
    loss = next(match for match in play_round() if "b06" in names(match))
    actions.withdraw_entrant(alice, league, "alice/b06")
    play_out()
    ended = latest(league).finished_at
    done = corrections.void_match(alice, league, loss.pk)
    assert done.notes == [
        f"Match {loss.pk} is not played again: alice/b06 is withdrawn, so the tie is forfeited."
    ]
    assert (done.undone, queued(), latest(league).finished_at) == ([], [], ended)
    assert league.audit.filter(action="finish").count() == 1


def test_voiding_the_win_of_a_bot_that_has_left_lets_its_opponent_through(alice):
    league = make_league(alice, 4, format="single_elimination")
    opener = play_round()[0]
    actions.withdraw_entrant(alice, league, "alice/b01")
    corrections.void_match(alice, league, opener.pk)
    assert [names(match) for match in play_out()] == [["b04", "b02"]]


def test_a_voided_match_is_played_again_though_the_others_would_settle_its_tie(alice):
    league = make_league(alice, 2, format="single_elimination", best_of=2)
    play_round(lambda match: [1, 2])
    last = play_out()[-1]
    corrections.void_match(alice, league, last.pk)
    assert [match.fixture.number for match in queued()] == [3]


def test_a_match_that_both_forfeited_can_be_played_again(alice):
    league = make_league(alice, 2)
    crashed = finish(queued()[0], [1, 1], faulty=[0, 1])
    tick_leagues()
    corrections.void_match(alice, league, crashed.pk)
    play_out()
    assert points(league) == {"b01": 1, "b02": 0}


FOUR = {"game": "tactical-tech", "variant": "four"}


@pytest.mark.parametrize("rounds_before", [0, 1, 9])
@pytest.mark.parametrize(
    "values",
    [
        {"format": "round_robin"},
        {"format": "swiss"},
        {"format": "double_elimination"},
        {"stages": GROUPS},
        {"format": "heats", **FOUR},
        {"format": "heats", "rounds": 2, **FOUR},
    ],
    ids=["round robin", "swiss", "bracket", "groups", "heats", "points"],
)
def test_a_reinstated_bot_ends_as_if_it_had_never_been_disqualified(alice, values, rounds_before):
    entrants = field_of(alice, 5, **FOUR if "game" in values else {})
    undisturbed = make_league(alice, entrants, **values)
    play_out()
    league = make_league(alice, entrants, **values)
    for _ in range(rounds_before):
        play_round()
    actions.disqualify_entrant(alice, league, "alice/b01")
    play_out()
    assert latest(league).champion.bot.name != "b01"
    corrections.reinstate_entrant(alice, league, "alice/b01")
    assert rounds_before < 9 or queued() == []
    play_out()
    assert standing_rows(latest(league)) == standing_rows(latest(undisturbed))
    assert (str(latest(league).champion), latest(league).note) == ("alice/b01@1", "")
    with pytest.raises(BotfrayError, match="is not disqualified"):
        corrections.reinstate_entrant(alice, league, "alice/b01")


def test_reinstating_gives_back_a_title_in_the_archive_and_plays_nothing_there(alice):
    league = make_league(alice, 3)
    play_out()
    actions.disqualify_entrant(alice, league, "alice/b01")
    start_season(alice, league)
    notes = corrections.reinstate_entrant(alice, league, "alice/b01").notes
    assert {"Season 2 began without it.", "The title goes to alice/b01@1."} <= set(notes)
    assert (len(play_out()), order(league)) == (1, ["b02", "b03"])


def test_reinstating_does_not_make_up_for_an_owners_consent(alice, bob):
    league = make_league(alice, field_of(bob, 3), schedule={"cron": "0 0 * * *"})
    for name in ("bob/b02", "bob/b03"):
        enter_bot(bob, league, name)
    actions.withdraw_entrant(bob, league, "bob/b02")
    for name in ("bob/b01", "bob/b02", "bob/b03"):
        actions.disqualify_entrant(alice, league, name)
    actions.withdraw_entrant(bob, league, "bob/b03")
    for name in ("bob/b01", "bob/b02", "bob/b03"):
        corrections.reinstate_entrant(alice, league, name)
    assert [each.status for each in league.entrants.all()] == ["invited", "withdrawn", "withdrawn"]


def test_a_bot_that_left_between_seasons_plays_a_voided_match_unless_withdrawn_again(alice):
    league = make_league(alice, 4, format="single_elimination")
    semi = play_out()[0]
    actions.withdraw_entrant(alice, league, "alice/b04")
    corrections.void_match(alice, league, semi.pk)
    assert [names(match) for match in queued()] == [["b01", "b04"]]
    actions.withdraw_entrant(alice, league, "alice/b04")
    assert [names(match) for match in play_out()] == [["b01", "b02"]]


def test_reinstating_leaves_a_heat_that_the_bot_did_not_come_to(alice, clock, monkeypatch):
    monkeypatch.setattr(play, "is_available", lambda version: version.bot.name != "b01")
    league = make_league(
        alice, field_of(alice, 4, **FOUR), format="heats", no_show_minutes=0, **FOUR
    )
    assert len(play_out()) == 1
    actions.disqualify_entrant(alice, league, "alice/b01")
    assert corrections.reinstate_entrant(alice, league, "alice/b01").undone == []


def test_a_bot_whose_place_has_been_taken_gets_its_title_back(alice):
    league = make_league(alice, 2, max_entrants=2)
    play_out()
    actions.disqualify_entrant(alice, league, "alice/b01")
    enter_bot(alice, league, "house/greedy")
    notes = corrections.reinstate_entrant(alice, league, "alice/b01").notes
    assert notes[0] == "alice/b01 is now withdrawn from the seasons to come."
    assert str(latest(league).champion) == "alice/b01@1"


def test_a_bot_that_missed_an_archived_final_does_not_take_its_title(alice):
    league = make_league(alice, field_of(alice, 8, **FOUR), format="heats", **FOUR)
    heats = [claim(match) for match in queued()]
    actions.pause_league(alice, league)
    assert all(map(record, heats))
    tick_leagues()
    actions.disqualify_entrant(alice, league, "alice/b01")
    actions.resume_league(alice, league)
    play_out()
    first = latest(league)
    start_season(alice, league)
    corrections.reinstate_entrant(alice, league, "alice/b01")
    first.refresh_from_db()
    assert str(first.champion) == "alice/b02@1"
    assert [row["bot"][-3:] for row in standing_rows(first)[:4]] == ["b02", "b03", "b04", "b01"]
