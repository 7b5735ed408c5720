"""A site whose games come and go."""

import random
import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from botfray import games
from botfray.errors import BotfrayError
from botfray.rules.game import HouseBot
from botfray_arena.attempts.claims import claim_match
from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.comparisons import start_comparison
from botfray_arena.bots.house import enter_house_bots, house_version
from botfray_arena.bots.remote import register_remote
from botfray_arena.bots.trials import waiting_for
from botfray_arena.ladders.epochs import current_ladder, open_ladders
from botfray_arena.ladders.fitting import anchor_version, refit
from botfray_arena.ladders.matchmaking import queue_ladder_matches
from botfray_arena.leagues.actions import start_season
from botfray_arena.models import Entry, Ladder, League, Match
from botfray_arena.site_games import game_problems, offered_ids
from botfray_arena.tick import tick
from botfray_arena.workers import report_worker
from tests.rigs.arena import claim, enter, finish, queue_rated, upload
from tests.rigs.leagues import make_league, play_out, tick_leagues

pytestmark = pytest.mark.usefixtures("no_duty_fails")
OURS = games.every()


@pytest.fixture(params=["uninstalled", "not chosen"])
def withdraw(request, install, settings):
    """Takes Tactigonium off the site, in one of the two ways."""
    if request.param == "uninstalled":
        return lambda: install(*OURS[1:])
    return lambda: setattr(settings, "BOTFRAY_GAMES", ["tech"])


def test_every_page_still_opens_once_a_game_is_withdrawn(alice, staff, match, visitor, withdraw):
    over = make_league(staff, ["alice/mybot", "bob/rival"])
    play_out()
    live = make_league(staff, ["alice/mybot", "bob/rival"], name="Live")
    tick_leagues()
    mine, greedy = match.sides[0].version, house_version("tactigonium", "greedy")
    comparison = start_comparison(alice, mine, greedy)
    running = claim(queue_rated(mine, greedy))
    upload(alice, "waiting")
    withdraw()
    tick()

    leagues = [f"leagues/{league.pk}" for league in (over, live)]
    parts = ["", "/standings", "/standings.csv", "/results.csv", "/seasons", "/ties", "/audit"]
    routes = [league + part for league in leagues for part in parts]
    routes += [f"matches/{match.pk}{part}" for part in ("", "/replay", "/logs")]
    routes += ["matches?game=tactigonium", "ladders/tactigonium/classic", "ladders/overall"]
    routes += ["leagues", "bots", f"bots/{mine.bot_id}/record", f"comparisons/{comparison.pk}"]
    client = visitor(staff)
    waiting = ["/", running.get_absolute_url(), *(f"/api/v1/{route}" for route in routes)]
    seen = set(waiting)
    while waiting:
        response = client.get(address := waiting.pop(), follow=True)
        assert response.status_code == 200, address
        if response["Content-Type"].startswith("text/html"):
            links = r'href="(/(?:matches|ladders|games|leagues|bots|compar|challenge)[^"#]*)'
            found = {link.replace("&amp;", "&") for link in re.findall(links, response.text)}
            waiting += found - seen
            seen |= found
    wanted = [match, over, mine.bot, match.ladder]
    assert {each.get_absolute_url() for each in wanted} | {"/games/tactigonium/"} <= seen
    assert "no longer offers this game" in client.get("/games/tactigonium/").text


def test_league_and_comparison_wait_for_a_variant_that_was_dropped(staff, match, install, visitor):
    entrants = ["alice/mybot", "bob/rival", "house/random"]
    league = make_league(staff, entrants, format="single_elimination")
    tick_leagues()
    comparison = start_comparison(staff, *(seat.version for seat in match.sides), max_pairs=9)
    for each in Match.objects.unfinished():
        finish(each)
    install(replace(OURS[0], variants=OURS[0].variants[1:]))
    open_ladders()
    tick()
    assert not Match.objects.unfinished().exists()
    edit = visitor(staff).get(f"{league.get_absolute_url()}edit/", follow=True)
    assert "no longer offers tactigonium:classic" in edit.text
    install(*OURS)
    tick()
    assert comparison.matches().unfinished().exists()
    assert Match.objects.unfinished().filter(kind="league").exists()


def test_withdrawn_game_takes_nothing_new(alice, match, withdraw, install, settings):
    mine, rival = (seat.version for seat in match.sides)
    due = {"at": (timezone.now() + timedelta(days=1)).isoformat()}
    league = make_league(alice, ["alice/mybot", "bob/rival"], schedule=due)
    League.objects.update(next_closing=timezone.now())
    report_worker("worker", 1, "")
    withdraw()
    for attempt in (
        lambda: upload(alice),
        lambda: register_remote(alice, "far", "tactigonium"),
        lambda: challenge(alice, mine, rival),
        lambda: start_comparison(alice, mine, rival),
        lambda: make_league(alice, ["alice/mybot", "bob/rival"]),
        lambda: start_season(alice, league),
    ):
        with pytest.raises(BotfrayError, match="Unknown game 'tactigonium'"):
            attempt()
    tick()
    assert not Match.objects.unfinished().exists()

    install(*OURS)
    settings.BOTFRAY_GAMES = []
    tick()
    assert Match.objects.unfinished().filter(kind="ladder").exists()
    assert league.seasons.count() == 1


def test_worker_without_a_game_leaves_its_matches_to_others(alice):
    first, second = upload(alice), upload(alice, "other", game="tech")
    report_worker("lacking", 1, "", games=["tech"])
    assert "No worker has its game" in waiting_for(first)
    assert claim_match("lacking", games=["tech"]) == second.entries.get().trial
    assert claim_match("lacking", games=["tech"]) is None
    report_worker("complete", 1, "", games=games.IDS)
    assert waiting_for(first) == ""
    assert claim_match("complete", games=games.IDS) == first.entries.get().trial


def test_matches_that_no_worker_can_play_stop_no_other_ladder(alice, greedy, settings):
    settings.BOTFRAY_LADDER_BACKLOG = 1
    mine = enter(alice)
    enter(alice, "other", game="tech")
    stuck = queue_rated(mine, greedy)
    report_worker("worker", 1, "", games=["tech"])
    queue_ladder_matches(random.Random(1))
    made = Match.objects.unfinished().exclude(pk=stuck.pk)
    assert set(made.values_list("game", flat=True)) == {"tech"}


def test_new_game_is_offered_from_the_next_tick(alice, install, visitor):
    install(*OURS, replace(games.get("tech"), id="twin", house_bots=()))
    assert "twin" not in offered_ids()
    assert visitor().get("/").status_code == 200
    tick()
    assert offered_ids()[-1] == "twin"
    assert current_ladder("twin").anchor == house_version("twin", "random").bot.name


def test_anchor_stays_when_a_game_gains_greedy_or_loses_a_house_bot(alice, install):
    plain = replace(games.get("tech"), id="twin", house_bots=(HouseBot("steady", 1, "a:B"),))
    install(plain)
    tick()
    steady = house_version("twin", "steady")
    ladder = finish(queue_rated(enter(alice, game="twin"), steady)).ladder
    install(replace(plain, house_bots=(HouseBot("greedy", 1, "a:C"),), variants=plain.variants[:1]))
    open_ladders()
    enter_house_bots()
    refit(ladder)
    assert (anchor_version(ladder), steady.ratings.get().elo) == (steady, 1500)
    active = Entry.objects.filter(bot__game="twin", bot__is_house=True, status="active")
    assert set(active.values_list("bot__name", flat=True)) == {"greedy", "random"}
    assert list(Ladder.objects.filter(game="twin", is_current=True)) == [ladder]


def test_site_opens_and_doctor_complains_when_no_chosen_game_exists(alice, visitor, settings):
    settings.BOTFRAY_GAMES = ["chess"]
    (problem,) = game_problems()
    assert problem == "BOTFRAY_GAMES lists chess, which is not installed or does not load."
    for address in ("/", "/ladders/", "/leagues/new/", "/docs/", "/api/v1/ladders/overall"):
        assert visitor(alice).get(address).status_code == 200, address
