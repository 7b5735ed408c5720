"""Variants of three or four sides, and of teams."""

import pytest

from botfray.errors import BotfrayError
from botfray_arena.leagues.actions import withdraw_entrant
from botfray_arena.leagues.results import standing_rows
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
)

FOUR_SIDES = {"game": "tactical-tech", "variant": "four"}


def heats(organiser, count, **values):
    return make_league(
        organiser,
        field_of(organiser, count, **FOUR_SIDES),
        **FOUR_SIDES | {"format": "heats"} | values,
    )


def test_the_best_of_each_heat_go_through_to_one_final_table(alice):
    league = heats(alice, 7)
    assert [names(match) for match in play_round()] == [
        ["b01", "b04", "b05", "random"],
        ["b02", "b03", "b06", "b07"],
    ]
    assert [names(match) for match in play_out()] == [["b01", "b02", "b03", "b04"]]
    ranks = {row["bot"][-1]: row["rank"] for row in standing_rows(latest(league))}
    assert ranks == {"1": 1, "2": 2, "3": 3, "4": 4, "5": 5, "6": 5, "7": 7}


def test_a_short_table_is_filled_by_the_house_whose_place_does_not_count(alice):
    league = heats(alice, 3, rounds=1, best_of=4)
    assert [names(match).index("random") for match in queued()] == [3, 2, 1, 0]
    play_out(lambda match: [1 if name == "random" else int(name[1:]) + 1 for name in names(match)])
    assert points(league) == {"b01": 1, "b02": 0.5, "b03": 0}


@pytest.mark.parametrize("rounds", [None, 1])
def test_a_table_plays_on_without_one_who_withdraws(alice, rounds):
    league = heats(alice, 4, rounds=rounds)
    withdraw_entrant(alice, league, "alice/b01")
    tick_leagues()
    assert [names(match) for match in play_out()] == [["b02", "b03", "b04", "random"]]
    assert order(league) == ["b02", "b03", "b04", "b01"]
    assert points(league) == pytest.approx(
        {"b02": 1, "b03": 2 / 3, "b04": 1 / 3, "b01": 0}, abs=1e-5
    )


@pytest.mark.parametrize(
    ("values", "reason"),
    [({"format": "swiss"}, "swiss is for two. Use heats"), ({"table_size": 3}, "cannot be 3")],
)
def test_a_format_that_does_not_fit_the_variant_is_refused(alice, values, reason):
    with pytest.raises(BotfrayError, match=reason):
        heats(alice, 4, **values)


def test_an_entrant_takes_both_seats_of_its_team(alice):
    teams = {"game": "tech", "variant": "teams"}
    league = make_league(alice, field_of(alice, 2, **teams), **teams)
    (match,) = play_out()
    assert [seat.bot.name for seat in match.seats.all()] == ["b01", "b02", "b01", "b02"]
    assert points(league) == {"b01": 1, "b02": 0}
