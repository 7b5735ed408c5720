"""What a spectator or an organiser can tell from a league's pages and exports."""

import csv
import re
from datetime import datetime, timedelta
from html import unescape

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from botfray_arena.leagues import actions
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.editing import amend_league
from botfray_arena.leagues.seasons import open_season
from botfray_arena.models import Tie
from tests.rigs.arena import finish
from tests.rigs.leagues import (
    accepted,
    field_of,
    make_league,
    play_out,
    play_round,
    queued,
    tick_leagues,
)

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
    make_league(alice, 4, name="<b>Cup", format="single_elimination", best_of=3, third_place=True)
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
    league = make_league(alice, 3, format=format)
    play_out()
    if leave:
        leave(alice, league, "alice/b01", "")
    assert told in words(visitor().get(league.get_absolute_url()))


def test_a_final_that_was_not_played_is_a_walkover(visitor, alice):
    league = make_league(alice, 2, format="single_elimination")
    actions.withdraw_entrant(alice, league, "alice/b01", "")
    tick_leagues()
    home = words(visitor().get("/"))
    assert "alice/b02 beat alice/b01 by a walkover in the final." in home
    assert "Watch its last match" not in home


def test_a_level_final_says_that_the_seed_decided_it(visitor, alice):
    make_league(alice, 2, format="single_elimination", extra_matches=0)
    play_out(lambda match: [1, 1])
    assert "\u00bd\u2013\u00bd, as the higher seed, in the final." in words(visitor().get("/"))


def test_a_swiss_is_shown_by_round_and_a_round_robin_as_a_cross_table(visitor, alice):
    swiss = make_league(alice, 3, format="swiss", rounds=2)
    everyone = make_league(alice, ["house/greedy", "house/random"])
    play_round()
    page = words(visitor().get(swiss.get_absolute_url()))
    assert ("R1R2" in page, "bye" in page, "Cross table" in page) == (True, True, False)
    page = words(visitor().get(everyone.get_absolute_url()))
    assert ("R1" in page, "Cross table" in page) == (False, True)


def test_a_crash_shows_on_the_page_and_in_the_results_of_every_stage(visitor, alice):
    league, client = make_league(alice, 3, stages=SWISS_AND_FINAL), visitor()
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
    league = make_league(alice, 2, schedule=WEEKLY)
    actions.LEAGUE_ACTIONS["start"](alice, league, "")
    play_out()
    assert "Cup scheduled" in words(visitor().get(league.get_absolute_url()))
    shown = visitor().get(f"/api/v1/leagues/{league.pk}").json()
    assert (shown["status"], shown["overall_status"]) == ("finished", "scheduled")


def test_only_those_with_no_bot_in_an_open_league_are_told_to_upload_one(visitor, alice, bob):
    league = make_league(alice, 2, schedule=WEEKLY, entry="open")
    client, here = visitor(bob), league.get_absolute_url()
    assert 'variants = ["classic"]' in client.get(f"{here}entrants/").text
    bot = accepted(bob, "late").bot
    page = words(client.post(f"{here}act", {"action": "enter", "bot": str(bot)}, follow=True))
    assert ("3 entered." in page, "Upload a" in page) == (True, False)


GROUP_AND_KNOCKOUT = [{"format": "round_robin", "advance": 2}, {"format": "single_elimination"}]


def advanced(page):
    return re.findall(r">alice/(\w+)</a>(?:(?!</td>).)*tag advanced", page.text)


@pytest.mark.parametrize("leave", [actions.withdraw_entrant, actions.disqualify_entrant])
def test_only_those_who_were_drawn_into_the_next_stage_are_marked(visitor, alice, leave):
    league, client = make_league(alice, 4, stages=GROUP_AND_KNOCKOUT), visitor()
    assert "The best 2 will go on" in words(client.get(league.get_absolute_url()))
    play_round()
    leave(alice, league, "alice/b01")
    page = client.get(league.get_absolute_url())
    assert sorted(advanced(page)) == ["b01", "b02"]
    table = re.search(r'Download stage 1 as <a href="([^"]+)"', page.text)[1]
    rows = list(csv.DictReader(client.get(table.replace("&amp;", "&")).text.splitlines()))
    assert {row["bot"][-3:]: (row["stage"], row["move"]) for row in rows} == {
        **dict.fromkeys(["b01", "b02"], ("1", "advanced")),
        **dict.fromkeys(["b03", "b04"], ("1", "")),
    }
    assert rows[0]["bot"] == ("alice/b01" if leave is actions.withdraw_entrant else "alice/b02")


def test_nobody_advances_from_a_cancelled_season(visitor, alice):
    league = make_league(alice, 4, stages=GROUP_AND_KNOCKOUT)
    finish(queued()[0])
    tick_leagues()
    actions.cancel_season(alice, league)
    page = visitor().get(league.get_absolute_url())
    assert (advanced(page), "go on" in words(page)) == ([], False)


@pytest.mark.parametrize(
    ("format", "ranks", "told"),
    [
        ("single_elimination", [1, 2], "That came after this knockout tie"),
        ("round_robin", [2, 1], "The tie was played 1\u20130, and now counts as forfeited."),
    ],
)
def test_a_disqualified_winner_is_marked_everywhere(visitor, alice, format, ranks, told):
    league, client = make_league(alice, 2, format=format), visitor()
    play_out()
    actions.disqualify_entrant(alice, league, "alice/b01")
    (tie,) = client.get(f"/api/v1/leagues/{league.pk}/ties").json()["items"]
    assert (tie["ranks"], tie["disqualified"]) == (ranks, ["alice/b01"])
    here, its_page = league.get_absolute_url(), f"/leagues/ties/{tie['id']}/"
    for path in (here, f"{here}seasons/1/rounds/", its_page):
        assert re.search(r"alice/b01(@1 )?disqualified", words(client.get(path))), path
    assert "The title passed on when alice/b01 was disqualified." in words(client.get(here))
    assert told in words(client.get(its_page))


@pytest.mark.parametrize(
    ("extra", "told"),
    [
        (0, "It was level, and there were no extra matches"),
        (2, "still level after 2 extra matches"),
    ],
)
def test_a_tie_says_how_many_extra_matches_it_had(visitor, alice, extra, told):
    make_league(alice, 2, format="single_elimination", extra_matches=extra)
    play_out(lambda match: [1, 1])
    assert told in words(visitor().get(Tie.objects.get().get_absolute_url()))


@pytest.mark.parametrize(
    ("values", "headings"),
    [
        (
            {"format": "heats", "game": "tactical-tech", "variant": "four"},
            ["Round 1", "Final"],
        ),
        (
            {"format": "double_elimination", "game": "tech", "variant": "duel"},
            [
                *("Winners' quarter-finals", "Winners' semi-finals", "Losers' round 1"),
                *("Winners' final", "Losers' round 2", "Losers' final", "Grand final"),
            ],
        ),
    ],
)
def test_rounds_have_their_usual_names(visitor, alice, values, headings):
    league = make_league(
        alice, field_of(alice, 5, game=values["game"], variant=values["variant"]), **values
    )
    play_out()
    page = unescape(visitor().get(f"{league.get_absolute_url()}seasons/1/rounds/").text)
    assert sorted(re.findall(r'<h3 class="round">(.*?)</h3>', page)) == sorted(headings)
    overview = unescape(visitor().get(league.get_absolute_url()).text)
    assert all(f">{heading}<" in overview for heading in headings)


def test_a_season_is_described_by_the_rules_that_it_was_played_under(visitor, alice):
    league, client = make_league(alice, 2, schedule=WEEKLY, clock={"bank": 7}), visitor()
    here = league.get_absolute_url()
    start_season(alice, league)
    amend_league(alice, league, {"format": "swiss", "variant": "classic", "clock": {"bank": 9}})
    for path in ("/leagues/", here, Tie.objects.get().get_absolute_url()):
        assert re.findall(r"\u00b7 (Round robin|Swiss)", client.get(path).text) == ["Round robin"]
    now, later = words(client.get(f"{here}rules/")).split("From the next season")
    assert ("Clock7 s" in now, "Clock9 s" in later) == (True, True)
    play_out()
    start_season(alice, league)
    past = client.get(link(client.get(f"{here}seasons/1/"), "Rules")).text
    assert ("Round robin" in past, "Swiss" in past) == (True, False)
    seasons = client.get(f"/api/v1/leagues/{league.pk}/seasons").json()["items"]
    assert [each["rules"]["clock"]["bank"] for each in seasons] == [9, 7]
    calendar = client.get(f"/api/v1/leagues/{league.pk}/schedule.ics").text
    assert calendar.count("DESCRIPTION:Round robin") == 1


def test_the_next_start_is_that_of_a_season_whose_entry_has_closed(visitor, alice):
    league = make_league(alice, 2, schedule=WEEKLY)
    soon = timezone.now() + timedelta(minutes=30, seconds=30)
    open_season(league, None, soon)
    assert "Next start: 30 minutes from now" in words(visitor().get("/leagues/"))
    first = visitor().get(f"/api/v1/leagues/{league.pk}").json()["next_starts"][0]
    assert abs(datetime.fromisoformat(first) - soon) < timedelta(seconds=1)


def test_a_void_is_shown_first_and_is_not_made_if_it_would_now_undo_more(visitor, alice):
    league, client = make_league(alice, 4, format="single_elimination"), visitor(alice)
    opener = finish(queued()[0])
    tick_leagues()

    def void(seen):
        sent = {"action": "void", "match": opener.pk, "seen": seen}
        page = client.post(f"{league.get_absolute_url()}act", sent, follow=True)
        shown = re.search(r'name="seen" value="([^"]*)"', page.text)
        return words(page), shown and unescape(shown[1])

    assert 'name="seen" value=""' in client.get(opener.fixture.tie.get_absolute_url()).text
    page, seen = void("")
    assert "No other match is undone." in page
    final = play_out()[-1]
    page, seen = void(seen)
    assert ("Nothing was done" in page, f"#{final.pk} " in page, queued()) == (True, True, [])
    assert f"Match {opener.pk} is played again." in void(seen)[0]
    assert "voided or cancelled already" in void(seen)[0]
    assert len(queued()) == 1
