"""What one season decides about the divisions of the next."""

import pytest

from botfray_arena.leagues import actions
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.entrants import enter_bot
from botfray_arena.leagues.results import standing_rows
from tests.rigs.leagues import accepted, latest, make_league, order, play_out

TWO_STAGES = [{"format": "round_robin", "advance": 2}, {"format": "single_elimination"}]


def moves(season):
    return {row["bot"][-3:]: row["move"] for row in standing_rows(season) if row["move"]}


def next_season(organiser, league):
    start_season(organiser, league)
    play_out()


@pytest.mark.parametrize("stages", [[{"format": "round_robin"}], TWO_STAGES], ids=["one", "two"])
def test_those_who_are_marked_are_those_who_change_division(alice, stages):
    league = make_league(alice, 7, divisions=2, promote=2, stages=stages)
    assert moves(latest(league)) == {}
    play_out()
    assert moves(latest(league)) == {"b04": "relegated", "b05": "promoted"}
    next_season(alice, league)
    assert (order(league), order(league, 2)) == (
        ["b01", "b02", "b03", "b05"],
        ["b04", "b06", "b07"],
    )


@pytest.mark.parametrize(
    ("leave", "join", "top"),
    [
        (["b05", "b06"], ["n"], ["b01", "b02", "b04"]),
        (["b01"], [], ["b02", "b04", "b05"]),
        ([], ["n", "o"], ["b01", "b02", "b04", "b05"]),
    ],
)
def test_a_promotion_and_a_relegation_hold_when_others_join_or_leave(alice, leave, join, top):
    league = make_league(alice, 6, divisions=2)
    play_out()
    first = latest(league)
    for name in leave:
        actions.withdraw_entrant(alice, league, f"alice/{name}")
    for name in join:
        enter_bot(alice, league, str(accepted(alice, name).bot))
    next_season(alice, league)
    assert (order(league), order(league, 2)[0]) == (top, "b03")
    assert moves(first) == {"b03": "relegated", "b04": "promoted"}


def test_a_relegated_bot_with_no_division_to_go_to_is_reprieved(alice):
    league = make_league(alice, 6, divisions=2)
    play_out()
    first = latest(league)
    for name in ("alice/b05", "alice/b06"):
        actions.withdraw_entrant(alice, league, name)
    next_season(alice, league)
    assert order(league) == ["b01", "b02", "b03", "b04"]
    assert moves(first) == {"b03": "reprieved", "b04": "promoted"}
    assert league.audit.filter(text__startswith="alice/b03 plays season 2 in division 1").exists()


def test_a_disqualification_passes_a_promotion_on(alice):
    league = make_league(alice, 6, divisions=2)
    play_out()
    actions.disqualify_entrant(alice, league, "alice/b04")
    assert moves(latest(league)) == {"b03": "relegated", "b05": "promoted"}
    assert league.audit.last().text == "After season 1, promoted: alice/b05; relegated: alice/b03."


def test_leaving_and_coming_back_is_no_way_around_relegation(alice):
    league = make_league(alice, 4, divisions=2)
    actions.withdraw_entrant(alice, league, "alice/b02")
    play_out()
    for name in ("b02", "m", "n", "o"):
        enter_bot(alice, league, str(accepted(alice, name).bot))
    next_season(alice, league)
    assert "b02" in order(league, 2)


def test_a_bot_that_stayed_up_is_not_sent_down_to_fill_a_division(alice):
    league = make_league(alice, 7, divisions=2)
    play_out()
    for name in ("b05", "b06", "b07"):
        actions.withdraw_entrant(alice, league, f"alice/{name}")
    next_season(alice, league)
    assert order(league) == ["b01", "b02", "b03", "b04"]
