"""Leagues through the API and the pages."""

import csv
import json
import re
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from icalendar import Calendar

from botfray import games
from botfray.rules.packs import pack_from_toml
from botfray_arena.formats.config import Clock, LeagueConfig, Stage
from botfray_arena.leagues.demo import create_demo_leagues
from botfray_arena.models import League, Tie
from botfray_webui.pages.leagues.forms import LeagueForm
from tests.rigs.leagues import field_of, latest, make_league, play_out, play_round, queued

API = "/api/v1/leagues"
HOUSE = ["house/greedy", "house/random"]
SHORT = {"name": "Cup", "game": "tactigonium", "format": "round_robin", "entrants": HOUSE}
WEEKLY = {"cron": "0 19 * * FRI", "timezone": "America/New_York"}
FORM = {"name": "Cup", "variant": "tactigonium:classic", "s0-format": "swiss"}
FORM |= {"entrants": "house/greedy\r\nhouse/random\r\n"}
TECH_PACK = (games.get("tech").folder / "pack.toml").read_text().replace("= 3 ", "= 5 ", 1)


def send(client, route="", body=None, method="post"):
    return getattr(client, method)(API + route, json.dumps(body or {}), "application/json")


def as_opened(league):
    form = LeagueForm(league=league, offers_rated=False)
    return {f.name: f.value() for f in form if f.value() is not None and f.value() is not False}


def test_the_short_form_starts_at_once_and_ends_with_standings(visitor, alice):
    assert send(visitor(), body=SHORT).status_code == 401
    created = send(visitor(alice), body=SHORT | {"variant": "classic", "best_of": 2})
    league = created.json()
    assert (created.status_code, league["status"]) == (201, "running")
    assert [(s["format"], s["best_of"]) for s in league["stages"]] == [("round_robin", 2)]
    make_league(alice, 2)
    play_out()
    client, route = visitor(), f"{API}/{league['id']}"
    over = client.get(route).json()
    assert (over["status"], over["champion"]) == ("finished", "house/greedy")
    assert client.get(API).json()["items"][1] == over
    rows = client.get(f"{route}/standings").json()["items"]
    assert [(r["rank"], r["bot"], r["score"]) for r in rows] == [(1, HOUSE[0], 2), (2, HOUSE[1], 0)]
    assert client.get(f"{route}/standings.json").json()["items"] == rows
    exported = list(csv.DictReader(client.get(f"{route}/standings.csv").text.splitlines()))
    assert [(row["bot"], float(row["points"])) for row in exported] == [
        (HOUSE[0], 1),
        (HOUSE[1], 0),
    ]
    matches = client.get(f"/api/v1/matches?league={league['id']}").json()["items"]
    (tie,) = client.get(f"{route}/ties").json()["items"]
    assert sorted(match["id"] for match in matches) == tie["matches"]
    assert len(matches) == 2


def test_every_action_is_in_the_api_and_in_the_log(visitor, alice, bob):
    entrants = [*HOUSE, *field_of(bob, 1)]
    league = send(visitor(alice), body=SHORT | {"schedule": WEEKLY, "entrants": entrants}).json()
    route, hers, his = f"/{league['id']}", visitor(alice), visitor(bob)
    assert (league["status"], len(league["next_starts"])) == ("scheduled", 5)
    entry = {"bot": "bob/b01", "reason": "Gladly"}
    assert send(his, f"{route}/enter", entry).json()["status"] == "entered"
    assert his.get(f"{API}{route}/audit").json()["items"][0]["reason"] == "Gladly"
    assert send(his, f"{route}/start").status_code == 403
    assert send(hers, route, {"best_of": 3}, "patch").json()["stages"][0]["best_of"] == 3
    assert (
        send(hers, route, SHORT | {"schedule": WEEKLY}, "put").json()["stages"][0]["best_of"] == 2
    )
    assert hers.post(f"{API}{route}/start", "", "application/json").json()["status"] == "running"
    for action, body, status in [
        ("pause", {}, "paused"),
        ("resume", {}, "running"),
        ("void", {"match": queued()[0].pk}, "running"),
        ("withdraw", {"bot": "house/random"}, "running"),
        ("disqualify", {"bot": "bob/b01", "reason": "Read the seed"}, "finished"),
        ("reinstate", {"bot": "bob/b01"}, "running"),
        ("cancel", {}, "cancelled"),
    ]:
        assert send(hers, f"{route}/{action}", body).json()["status"] == status
    log = visitor().get(f"{API}{route}/audit").json()["items"][::-1]
    assert [entry["action"] for entry in log[4:]] == [
        *("enter", "edit", "edit", "start", "pause", "resume", "void", "withdraw"),
        *("disqualify", "finish", "reinstate", "cancel", "cancel"),
    ]
    assert (log[-5]["user"], log[-5]["reason"]) == ("alice", "Read the seed")


@pytest.mark.parametrize("odd", [None, -1, 10**30, "", "\0", "\ud800", "x" * 3000, [[]], {"\0": 1}])
def test_no_odd_value_is_a_server_error(visitor, alice, settings, odd):
    settings.BOTFRAY_LEAGUES_AN_ORGANISER = 100
    client, route = visitor(alice), f"/{make_league(alice, HOUSE, schedule=WEEKLY).pk}"
    keys = ["name", "description", "game", "variant", "options", "pack", "format", "stages"]
    bodies = [{key: odd} for key in [*keys, "entrants", "schedule", "clock", "tie_breaks"]]
    bodies += [{"schedule": {key: odd}} for key in ("at", "cron", "timezone")]
    bodies += [{"entrants": [odd]}, {"options": {"random_opening": odd}}, {str(odd): 1}]
    answers = [send(client, "/preview", SHORT | body) for body in bodies]
    answers.append(client.post(API, json.dumps(odd), "application/json"))
    for action in ("enter", "withdraw", "void", "reinstate/preview", "pause"):
        usual = {"bot": HOUSE[0], "match": 1, "reason": ""}
        answers += [send(client, f"{route}/{action}", usual | {key: odd}) for key in usual]
    assert {answer.status_code for answer in answers} <= {200, 400}


def test_the_calendar_has_past_and_coming_starts_and_keeps_a_name_as_text(visitor, alice):
    name = "Cup; a, b END:VEVENT"
    league = make_league(alice, 2, name=name, description="one\r\nBEGIN:VEVENT", schedule=WEEKLY)
    send(visitor(alice), f"/{league.pk}/start")
    calendar = Calendar.from_ical(visitor().get(f"{API}/{league.pk}/schedule.ics").content)
    past, *coming = calendar.walk("VEVENT")
    assert (past["summary"], len({event["uid"] for event in coming})) == (f"{name}, season 1", 52)
    assert past.start < datetime.now(UTC) < coming[0].start
    zone = league.config.schedule.zone
    assert {f"{event.start.astimezone(zone):%a %H:%M}" for event in coming} == {"Fri 19:00"}


def test_a_calendar_with_no_event_has_the_one_component_that_it_must(visitor, alice):
    league = make_league(alice, 2, schedule=WEEKLY)
    send(visitor(alice), f"/{league.pk}/cancel")
    calendar = Calendar.from_ical(visitor().get(f"{API}/{league.pk}/schedule.ics").content)
    assert [(each.name, sorted(each)) for each in calendar.walk()[1:]] == [
        ("VTIMEZONE", ["TZID"]),
        ("STANDARD", ["DTSTART", "TZOFFSETFROM", "TZOFFSETTO"]),
    ]


def test_the_api_document_has_every_schema_that_it_refers_to(visitor):
    answer = visitor().get("/api/v1/openapi.json")
    used = set(re.findall(r"#/components/schemas/([^\"]+)", answer.text))
    assert "Stage" in used
    assert used <= answer.json()["components"]["schemas"].keys()


def test_every_page_opens_at_every_point_and_keeps_names_as_text(visitor, alice):
    groups = {"format": "swiss", "groups": 2, "advance": 2}
    stages = [groups, {"format": "double_elimination"}]
    league = make_league(alice, 5, name="<b>Cup", description="<b>", stages=stages, schedule=WEEKLY)
    here, clients = league.get_absolute_url(), [visitor(), visitor(alice)]

    def look(*paths):
        for client in clients:
            for path in paths:
                page = client.get(path)
                assert (page.status_code, "<b>" in page.text) == (200, False), path
                assert "&lt;b&gt;Cup" in page.text

    tabs = [here + tab for tab in ("", "entrants/", "rules/", "log/", "seasons/")]
    look("/leagues/", *tabs)
    manual = re.search(r'href="([^"]+)">How leagues work', clients[0].get("/leagues/").text)
    assert "Tie-breaks" in clients[0].get(manual[1]).text
    clients[1].post(f"{here}act", {"action": "start"})
    while queued():
        look(here)
        match = play_round()[0]
    tie = Tie.objects.last().get_absolute_url()
    look("/leagues/", *tabs, f"{here}seasons/1/rounds/", tie, match.get_absolute_url())
    assert (clients[0].get(f"{here}edit/").status_code, latest(league).status) == (302, "finished")


def test_a_bracket_names_its_open_places_and_links_the_ties_that_exist(visitor, alice):
    league = make_league(alice, 3, format="single_elimination")
    before = visitor().get(league.get_absolute_url()).text
    play_round()
    after = visitor().get(league.get_absolute_url()).text
    assert ("Winner of 1" in before, before.count('href="/leagues/ties/')) == (True, 1)
    assert ("Winner of 1" in after, after.count('href="/leagues/ties/')) == (False, 2)


def test_the_form_shows_five_starts_before_it_saves(visitor, alice):
    weekly = FORM | {"when": "weekly", "weekday": "SUN", "time": "02:30", "timezone": "Asia/Tokyo"}
    page = visitor(alice).post("/leagues/new/", weekly | {"name": "", "preview": "1"})
    assert len(re.findall(r"Sun \d+ \w+ \d+, 02:30 JST", page.text)) == 5
    assert not League.objects.exists()
    visitor(alice).post("/leagues/new/", weekly)
    assert League.objects.get().config.schedule.cron == "30 2 * * SUN"


def test_the_form_has_a_field_for_every_setting(arena):
    fields = LeagueForm(league=None, offers_rated=True).fields
    compound = {"game", "options", "clock", "stages", "schedule"}
    assert LeagueConfig.model_fields.keys() - fields.keys() == compound
    assert {f"s0-{key}" for key in Stage.model_fields} | Clock.model_fields.keys() <= fields.keys()


@pytest.mark.parametrize(
    "schedule",
    [{}, WEEKLY, {"cron": "5 4 1 * *"}, {"cron": "0 9 * * *"}, {"at": "2100-01-01T10:00:30+02:00"}],
)
def test_saving_the_form_as_it_came_changes_nothing(visitor, alice, bob, schedule):
    first = {"format": "round_robin", "groups": 2, "advance": 1, "tie_breaks": ["wins"]}
    stages = [first, {"format": "single_elimination", "best_of": 3}]
    league = make_league(
        alice, 4, stages=stages, schedule=schedule, options={"random_opening": False}
    )
    shown, edit = as_opened(league), f"/leagues/{league.pk}/edit/"
    assert visitor(bob).post(edit, shown).status_code == 403
    assert visitor(alice).post(edit, shown).status_code == 302
    assert not league.audit.filter(action="edit").exists()


def test_a_form_that_was_opened_earlier_brings_back_no_bot_and_no_old_rule(visitor, alice, bob):
    league, client = (
        make_league(alice, [*HOUSE, *field_of(bob, 1)], schedule=WEEKLY),
        visitor(alice),
    )
    stale, edit = as_opened(league) | {"name": "Shield"}, f"/leagues/{league.pk}/edit/"
    send(visitor(bob), f"/{league.pk}/withdraw", {"bot": "bob/b01"})
    send(client, f"/{league.pk}", {"best_of": 4}, "patch")
    refused = client.post(edit, stale)
    assert (refused.status_code, "differs from the form in: name, stages" in refused.text) == (
        400,
        1,
    )
    stale["revision"] = re.search(r'name="revision" value="(\w+)"', refused.text)[1]
    for _ in range(2):
        assert "bob/b01 stays withdrawn" in client.post(edit, stale, follow=True).text
    assert (League.objects.get().name, bob.notices.count()) == ("Shield", 0)
    assert league.entrants.get(bot__owner=bob.account).status == "withdrawn"


def test_an_old_form_does_not_silently_put_the_seeds_back(visitor, alice):
    league, client = make_league(alice, HOUSE, schedule=WEEKLY), visitor(alice)
    stale = as_opened(league)
    send(client, f"/{league.pk}", {"entrants": HOUSE[::-1]}, "patch")
    assert "in: order of entrants" in client.post(f"/leagues/{league.pk}/edit/", stale).text
    assert [str(each.bot) for each in league.entrants.all()] == HOUSE[::-1]


def test_an_old_page_cannot_cancel_a_later_season(visitor, alice):
    league, client = make_league(alice, HOUSE), visitor(alice)
    here = league.get_absolute_url()
    seen = re.search(r'name="latest" value="(\d+)"', client.get(here).text)[1]
    play_out()
    client.post(f"{here}act", {"action": "start", "latest": seen})
    page = client.post(f"{here}act", {"action": "cancel-season", "latest": seen}, follow=True)
    assert "Nothing was done, because season 2 began" in page.text
    assert latest(league).status == "running"


@pytest.mark.parametrize(
    ("typed", "field", "said"),
    [
        ({"s0-best_of": "0"}, "s0-best_of", "It must be at least 1."),
        ({"s1-format": "swiss", "s0-advance": "1"}, "s0-advance", "the next needs 2"),
        ({"s1-format": "swiss", "s0-advance": "2", "s1-rounds": "0"}, "s1-rounds", "It must be"),
        ({"s0-tie_breaks": "wins, luck"}, "s0-tie_breaks", "Choose from: head to head, Buchholz"),
        ({"s0-format": "heats"}, "s0-format", "heats are for three or more"),
        ({"s1-format": "swiss"}, "s0-advance", "needs to say how many advance"),
        ({"variant": "tactical-tech:four", "s0-format": "round_robin"}, "s0-format", "round robin"),
        ({"description": "x" * 2001}, "description", "It must have at most 2000 characters."),
        ({"memory_mb": "1025"}, "memory_mb", "limits a league's memory to 1,024 MB"),
        ({"memory_mb": "1"}, "memory_mb", "It must be at least"),
        (
            {"variant": "tactical-tech:duel", "tactical-tech:duel:round_limit": "0"},
            "tactical-tech:duel:round_limit",
            "It must be a whole number from 1 to 500",
        ),
        ({"bank": "61"}, "bank", "to 60 s"),
        ({"increment": "-1"}, "increment", "It must be"),
        ({"entrants": "house/nobody"}, "entrants", "There is no bot"),
        ({"max_entrants": "500"}, "max_entrants", "At most 128 would fit"),
        ({"when": "cron", "cron": "fridays"}, "cron", "five fields"),
        ({"when": "once", "day": "2020-01-01", "time": "10:00"}, "day", "still to come"),
        ({"when": "daily"}, "time", "Give the time"),
        ({"variant": "tech:duel", "tech:duel:rounds": "99"}, "tech:duel:rounds", "from 1 to 50"),
        ({"variant": "tech:duel", "pack": "lines = 3"}, "pack", "lines: unknown key"),
    ],
)
def test_a_refusal_stands_beside_its_field(visitor, alice, typed, field, said):
    page = visitor(alice).post("/leagues/new/", FORM | typed)
    assert list(page.context["form"].errors) == [field]
    assert said in page.context["form"].errors[field][0]
    assert not re.search(r"\w_\w|`|Input|String", page.context["form"].errors[field][0])
    assert (f'href="#id_{field}"' in page.text, "stages." in page.text) == (True, False)


@pytest.mark.parametrize(
    "typed", ["head to head, Buchholz cut 1; wins", "head_to_head buchholz_cut_1 WINS"]
)
def test_tie_breaks_are_taken_as_the_pages_spell_them(visitor, alice, typed):
    visitor(alice).post("/leagues/new/", FORM | {"s0-tie_breaks": typed})
    chosen = League.objects.get().config.stages[0].tie_breaks
    assert chosen == ("head_to_head", "buchholz_cut_1", "wins")


def test_an_own_data_pack_outlives_a_refused_form_and_reaches_the_matches(visitor, alice):
    form = FORM | {"variant": "tech:duel"}
    file = SimpleUploadedFile("pack.toml", TECH_PACK.encode("utf-16"))
    refused = visitor(alice).post("/leagues/new/", form | {"entrants": "", "pack_file": file})
    assert (refused.status_code, "line_points = 5" in refused.text) == (400, True)
    visitor(alice).post("/leagues/new/", form | {"pack": TECH_PACK})
    assert queued()[0].setup().pack.data.line_points == 5
    route = f"/{League.objects.get().pk}"
    send(visitor(alice), route, {"name": "Renamed"}, "patch")
    assert visitor().get(f"{API}{route}/pack").json()["line_points"] == 5
    assert send(visitor(alice), route, {"pack": ""}, "patch").json()["pack_digest"] is None


def test_staff_pause_a_league_from_the_admin(visitor, alice, staff):
    league, client = make_league(alice, 2), visitor(staff)
    for model in ("league", "season", "entrant", "auditentry"):
        assert "Cup" in client.get(f"/admin/arena/{model}/").text
    client.post("/admin/arena/league/", {"action": "pause", "_selected_action": league.pk})
    assert league.audit.get(action="pause").user == staff


def test_the_demo_has_a_finished_bracket_and_a_running_league(visitor):
    for _ in range(2):
        create_demo_leagues()
    assert len(play_out()) == 9
    leagues = visitor().get(API).json()["items"]
    assert [(each["stages"][0]["format"], each["status"]) for each in leagues] == [
        ("round_robin", "running"),
        ("single_elimination", "finished"),
    ]


def test_pack_is_parsed_with_no_transaction_open(visitor, alice, slow_work):
    league = {"name": "Cup", "game": "tech", "format": "round_robin", "pack": TECH_PACK}
    league["entrants"] = ["house/greedy", "house/random"]
    client = visitor(alice)
    pack_from_toml.cache_clear()
    with slow_work.watched():
        route = f"/{send(client, '', league).json()['id']}"
        for where, method in [("/preview", "post"), (route, "put"), (route, "patch")]:
            assert send(client, where, league, method).status_code == 200
    assert ("toml" in slow_work.done, slow_work.in_transactions) == (True, [])


def test_the_form_and_the_api_set_a_memory_limit_that_the_rules_show(visitor, alice):
    client = visitor(alice)
    assert "Empty for 512. At most 1,024." in client.get("/leagues/new/").text
    client.post("/leagues/new/", FORM | {"memory_mb": "256"})
    league = League.objects.get()
    assert as_opened(league)["memory_mb"] == 256
    changed = send(client, f"/{league.pk}", {"memory_mb": 1024}, "patch").json()
    assert (changed["season"]["rules"]["memory_mb"], changed["memory_mb"]) == (256, 1024)
    rules = client.get(f"{league.get_absolute_url()}rules/").text
    assert re.findall(r"([\d,]+) MB for each bot", rules) == ["256", "1,024"]


def test_the_form_makes_a_slow_league_of_remote_bots_and_the_rules_say_so(visitor, alice):
    client = visitor(alice)
    assert 'name="remote_only"' in client.get("/leagues/new/").text
    client.post("/leagues/new/", FORM | {"remote_only": "on", "bank": "600", "increment": "60"})
    league = League.objects.get()
    assert (league.config.allow_remote, league.config.limits.increment) == (True, 60)
    assert "It is for remote bots only." in client.get(f"{league.get_absolute_url()}rules/").text
