"""A rated league's pairings count, whatever an owner does once they can be seen."""

import pytest

from botfray_arena.leagues import actions, corrections, play
from botfray_arena.models import LedgerEntry, Season
from tests.rigs.arena import claim, record
from tests.rigs.leagues import (
    accepted,
    field_of,
    latest,
    make_league,
    names,
    play_out,
    play_round,
    queued,
    tick_leagues,
)

HOUSE = ["house/greedy", "house/random"]


def test_a_rated_league_rates_no_match_between_one_owners_bots(alice, staff):
    make_league(staff, [*field_of(alice, 2), "house/greedy"], rated=True)
    rated = {tuple(sorted(names(match))) for match in play_out() if match.ledger_entries.exists()}
    assert rated == {("b01", "greedy"), ("b02", "greedy")}


def test_withdrawing_does_not_stop_a_rated_match_or_the_rest_of_its_tie(alice, staff):
    bot = str(accepted(alice, "weak").bot)
    league = make_league(
        staff, [bot, "house/greedy"], format="single_elimination", best_of=2, rated=True
    )
    running = claim(queued()[0])
    assert "still plays the rated ties" in actions.withdraw_entrant(alice, league, bot)[1]
    assert record(running, ranks=[2, 1])
    play_out()
    assert (LedgerEntry.objects.count(), latest(league).champion.bot.name) == (2, "greedy")


@pytest.mark.parametrize(("format", "matches"), [("round_robin", 2), ("swiss", 1)])
def test_a_withdrawn_bot_plays_the_rated_ties_that_were_drawn_and_no_others(
    alice, staff, clock, format, matches
):
    bot = field_of(alice, 1)[0]
    league = make_league(staff, [bot, *HOUSE], format=format, minutes_a_round=60, rated=True)
    actions.withdraw_entrant(alice, league, bot)
    clock.wait(days=1)
    assert sum("b01" in names(match) for match in play_out() if match.ladder) == matches
    assert latest(league).champion.bot.name == "greedy"


def test_a_disqualification_stops_a_rated_match(alice, staff):
    league = make_league(staff, [*field_of(alice, 1), "house/greedy"], rated=True)
    running = claim(queued()[0])
    actions.disqualify_entrant(staff, league, "alice/b01")
    assert (record(running), latest(league).status) == (False, "finished")


@pytest.mark.parametrize(("was_there", "matches"), [(True, 2), (False, 0)])
def test_only_a_bot_that_was_away_at_the_draw_misses_a_rated_tie_for_nothing(
    alice, staff, clock, monkeypatch, was_there, matches
):
    away = set() if was_there else {"b01"}
    monkeypatch.setattr(play, "is_available", lambda version: version.bot.name not in away)
    make_league(staff, [*field_of(alice, 1), *HOUSE], minutes_a_round=60, rated=True)
    away.add("b01")
    clock.wait(days=1)
    tick_leagues()
    clock.wait(minutes=10)
    tick_leagues()
    assert sum("b01" in names(match) for match in queued() if match.ladder) == matches


@pytest.mark.parametrize(("rated", "bots_asked"), [(True, 3), (False, 2)])
def test_only_a_rated_draw_asks_after_a_bot_that_has_no_match_due(
    alice, staff, monkeypatch, rated, bots_asked
):
    asked = set()
    monkeypatch.setattr(play, "is_available", lambda version: asked.add(version) or True)
    make_league(staff, [*field_of(alice, 1), *HOUSE], minutes_a_round=60, rated=rated)
    assert (len(queued()), len(asked)) == (1, bots_asked)


def test_a_season_whose_options_are_no_longer_the_ladders_is_not_rated(staff):
    make_league(staff, HOUSE, format="swiss", rounds=2, rated=True)
    season = Season.objects.get()
    season.rules["options"]["backward_maneuver"] ^= True
    season.save()
    assert [match.ladder is not None for match in play_out()] == [True, False]


def rivals(alice, bob):
    """Makes four bots of two owners, in order of seed. b01 and b02 win the semi-finals."""
    owners = [alice, bob, alice, bob]
    return [str(accepted(owner, f"b0{n}").bot) for n, owner in enumerate(owners, 1)]


def test_a_final_that_shows_during_a_pause_is_played(alice, bob, staff):
    league = make_league(staff, rivals(alice, bob), format="single_elimination", rated=True)
    semis = [claim(match) for match in queued()]
    actions.pause_league(staff, league)
    assert all(map(record, semis))
    tick_leagues()
    actions.withdraw_entrant(bob, league, "bob/b02")
    actions.resume_league(staff, league)
    (final,) = play_out()
    assert (final.ladder is not None, final.fixture.tie.decided_by) == (True, "play")


def test_a_bot_that_comes_after_the_draw_is_bound_from_its_first_match(
    alice, staff, clock, monkeypatch
):
    away = {"b01"}
    monkeypatch.setattr(play, "is_available", lambda version: version.bot.name not in away)
    league = make_league(
        staff, [*field_of(alice, 1), *HOUSE, "house/search"], minutes_a_round=60, rated=True
    )
    away.clear()
    play_out()
    actions.withdraw_entrant(alice, league, "alice/b01")
    clock.wait(days=1)
    assert sum("b01" in names(match) for match in play_out()) == 2


def test_voiding_the_rated_loss_of_a_bot_that_has_left_keeps_the_final(alice, bob, staff):
    league = make_league(staff, rivals(alice, bob), format="single_elimination", rated=True)
    semi = play_round()[0]
    actions.withdraw_entrant(bob, league, "bob/b04")
    play_out()
    assert (corrections.void_match(staff, league, semi.pk).undone, queued()) == ([], [])
