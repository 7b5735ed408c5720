"""What a match's page and the home page say without their scripts."""

import re
from dataclasses import replace

import pytest

from botfray import games
from botfray_arena.bots.comparisons import start_comparison
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.leagues.actions import reveal_round
from botfray_arena.leagues.corrections import void_match
from botfray_arena.models import Match, Rating
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.contests import make_contest
from tests.rigs.leagues import accepted, make_league, play_out, play_round, tick_leagues
from tests.rigs.pages import words_of


def words_at(client, match):
    return words_of(client.get(match.get_absolute_url()))


def test_a_comparisons_match_names_the_version_that_won(visitor, alice):
    old, new = enter(alice), enter(alice)
    comparison = start_comparison(alice, new, old)
    match = finish(comparison.pairs.first().second, (2, 1))
    assert "alice/mybot@2 wins" in words_at(visitor(), match)


def test_page_gives_the_deciding_figures_in_place_of_the_last_event(visitor, alice, bob):
    match = finish(queue_rated(enter(alice, game="tag-raid"), enter(bob, game="tag-raid")))
    Match.objects.filter(pk=match.pk).update(reason="neomaterial")
    for number, score in enumerate((17, 9)):
        match.seats.filter(number=number).update(score=score)
    page = visitor().get(match.get_absolute_url())
    assert "alice/mybot wins the race for Neomaterial, 17\u20139" in words_of(page)
    assert '<p id="ending"></p>' in page.text


def test_a_finals_match_shows_the_series_and_then_the_champion(visitor, alice):
    make_league(alice, 4, format="single_elimination", best_of=1)
    semi_final, _, final = play_out()
    assert "The series: alice/b01 1, alice/b04 0." in words_at(visitor(), semi_final)
    assert "champion" not in words_at(visitor(), semi_final)
    assert "alice/b01 1, alice/b02 0. alice/b01 is the champion." in words_at(visitor(), final)


def test_a_series_leaves_out_the_matches_that_are_withheld(visitor, alice):
    league = make_league(alice, 2, format="single_elimination", best_of=3, reveal_rounds=True)
    first, *_ = play_out()
    assert visitor().get(first.get_absolute_url()).status_code == 404
    Match.objects.filter(pk=first.pk).update(is_withheld=False)
    assert "The series so far: alice/b01 1, alice/b02 0." in words_at(visitor(), first)
    assert "champion" not in words_at(visitor(), first)
    reveal_round(alice, league, 1)
    tick_leagues()
    assert "alice/b01 2, alice/b02 0. alice/b01 is the champion." in words_at(visitor(), first)


def test_a_voided_match_is_not_shown_as_rated(visitor, alice, bob, staff):
    entrants = [str(accepted(owner, "bot").bot) for owner in (alice, bob)]
    league = make_league(staff, entrants, rated=True)
    tick_leagues()
    match, *_ = play_round()

    def shown():
        text, listed = words_at(visitor(), match), visitor().get("/matches/?kind=league").text
        return ", rated" in text, "live Elo" in text, 'class="change' in listed

    assert shown() == (True, True, True)
    void_match(staff, league, match.pk)
    assert shown() == (False, False, False)


def test_provisional_bots_stand_below_the_leaders_and_are_marked(visitor, alice, greedy):
    ladder = current_ladder("tactigonium")
    Rating.objects.create(ladder=ladder, version=greedy, elo=1500, margin=20, matches=500)
    Rating.objects.create(ladder=ladder, version=enter(alice), elo=1900, margin=400, matches=2)
    for path in ("/", "/games/tactigonium/"):
        shown = words_of(visitor().get(path))
        assert re.search("house/greedy ?1500 ±20 alice/mybot ?1900 provisional", shown)


@pytest.mark.parametrize("secret", ["is_withheld", "contest", "kind", "is_void", "reason"])
def test_home_page_features_only_public_matches_even_for_staff(visitor, match, staff, secret):
    assert visitor(staff).get("/featured").json()["address"] == match.get_absolute_url()
    values = {"contest": make_contest(staff), "kind": "practice", "reason": "forfeit"}
    Match.objects.filter(pk=match.pk).update(**{secret: values.get(secret, True)})
    assert visitor(staff).get("/featured").json() is None


def test_a_game_is_played_once_for_its_picture_and_may_fail_or_lack_a_board(visitor, install):
    started, tech = [], games.get("tech")

    def start(setup, seed):
        started.append(seed)
        return tech.start(setup, seed)

    broken = replace(games.get("tactigonium"), start=lambda setup, seed: 1 / 0)
    boardless = replace(games.get("tech"), start=start)
    vars(boardless)["board"] = None
    install(boardless, broken)
    first, second = (visitor().get("/games/tech/sample").json() for _ in range(2))
    assert (first, len(started)) == (second, 1)
    assert first["board"].endswith("text-board.js")
    assert visitor().get("/games/tactigonium/sample").json() is None
    assert visitor().get("/games/tag-raid/sample").status_code == 404
