"""What a spectator or an organiser can tell from a league's pages and exports."""

import csv
import re

import pytest
from django.utils.html import strip_tags

from botfray_arena.leagues import actions
from tests.rigs.arena import finish
from tests.rigs.leagues import accepted, beat, found, play_out, play_round, queued

WEEKLY = {"cron": "0 19 * * FRI"}
SWISS_AND_FINAL = [
    {"format": "swiss", "rounds": 2, "advance": 2},
    {"format": "single_elimination", "best_of": 3},
]


def words(page):
    return " ".join(strip_tags(page.text).split())


def link(page, text):
    return re.search(rf'href="([^"]+)">{text}', page.text)[1].replace("&amp;", "&")


def test_the_home_page_leads_to_the_last_match_of_the_final(visitor, alice):
    found(alice, 4, name="<b>Cup", format="single_elimination", best_of=3, third_place=True)
    play_out()
    home = visitor().get("/")
    assert "alice/b01 beat alice/b02 2\u20130 in the final." in words(home)
    match = visitor().get(link(home, "Watch its last match"))
    assert "Cup, season 1 \u00b7 Final, match 2 alice/b01 wins" in words(match)
    assert "How Tactigonium is won Two seats each hide an army" in words(match)
    assert "<b>" not in home.text + match.text


@pytest.mark.parametrize(
    ("format", "leave", "told"),
    [
        ("round_robin", None, "alice/b01 is the champion."),
        ("double_elimination", None, "alice/b01 beat alice/b02 1\u20130 in the final."),
        ("single_elimination", actions.disqualify_entrant, "alice/b02 is the champion."),
    ],
)
def test_a_final_is_named_only_if_the_champion_won_it(visitor, alice, format, leave, told):
    league = found(alice, 3, format=format)
    play_out()
    if leave:
        leave(alice, league, "alice/b01", "")
    assert told in words(visitor().get(league.get_absolute_url()))


def test_a_final_that_was_not_played_is_a_walkover(visitor, alice):
    league = found(alice, 2, format="single_elimination")
    actions.withdraw_entrant(alice, league, "alice/b01", "")
    beat()
    home = words(visitor().get("/"))
    assert "alice/b02 beat alice/b01 by a walkover in the final." in home
    assert "Watch its last match" not in home


def test_a_level_final_says_that_the_seed_decided_it(visitor, alice):
    found(alice, 2, format="single_elimination", extra_matches=0)
    play_out(lambda match: [1, 1])
    assert "\u00bd\u2013\u00bd, as the higher seed, in the final." in words(visitor().get("/"))


def test_a_swiss_is_shown_by_round_and_a_round_robin_as_a_cross_table(visitor, alice):
    swiss = found(alice, 3, format="swiss", rounds=2)
    everyone = found(alice, ["house/greedy", "house/random"])
    play_round()
    page = words(visitor().get(swiss.get_absolute_url()))
    assert ("R1R2" in page, "bye" in page, "Cross table" in page) == (True, True, False)
    page = words(visitor().get(everyone.get_absolute_url()))
    assert ("R1" in page, "Cross table" in page) == (False, True)


def test_a_crash_shows_on_the_page_and_in_the_results_of_every_stage(visitor, alice):
    league, client = found(alice, 3, stages=SWISS_AND_FINAL), visitor()
    crashed = finish(queued()[0], [1, 2], faulty=[1])
    culprit, rival = (str(seat.bot) for seat in reversed(crashed.sides))
    play_out()
    page = client.get(league.get_absolute_url())
    assert f"1 bot forfeited by a fault {culprit} crash" in words(page)
    faults = re.search(r'href="([^"]+fault=any)"', page.text)[1].replace("&amp;", "&")
    assert f"#{crashed.pk} " in words(client.get(faults))
    rows = list(csv.DictReader(client.get(link(page, "every result")).text.splitlines()))
    assert [row["stage"] for row in rows] == ["1"] * 6 + ["2"] * 2
    assert [(r["bot"], r["opponents"], r["points"], r["faults"]) for r in rows if r["faults"]] == [
        (culprit, rival, "0.0", "crash")
    ]


def test_a_weekly_league_is_scheduled_again_once_its_season_is_over(visitor, alice):
    league = found(alice, 2, schedule=WEEKLY)
    actions.ON_A_LEAGUE["start"](alice, league, "")
    play_out()
    assert "Cup scheduled" in words(visitor().get(league.get_absolute_url()))
    assert visitor().get(f"/api/v1/leagues/{league.pk}").json()["status"] == "finished"


def test_only_those_with_no_bot_in_an_open_league_are_told_to_upload_one(visitor, alice, bob):
    league = found(alice, 2, schedule=WEEKLY, entry="open")
    client, here = visitor(bob), league.get_absolute_url()
    assert 'variants = ["classic"]' in client.get(f"{here}entrants/").text
    bot = accepted(bob, "late").bot
    page = words(client.post(f"{here}act", {"action": "enter", "bot": str(bot)}, follow=True))
    assert ("3 entered." in page, "Upload a" in page) == (True, False)
