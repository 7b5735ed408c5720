"""Creating and editing a league: what is refused, who may enter, and the operator's caps."""

import pytest

from botfray import games
from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.leagues import editing
from botfray_arena.leagues.actions import (
    cancel_league,
    disqualify_entrant,
    start_season,
    withdraw_entrant,
)
from botfray_arena.leagues.editing import amend_league, preview_league
from botfray_arena.leagues.entrants import enter_bot
from botfray_arena.models import AuditEntry, Entrant, League, Match, Notice, Season
from tests.rigs.arena import upload
from tests.rigs.leagues import accepted, field_of, latest, make_league

HOUSE = ["house/greedy", "house/random"]
WEEKLY = {"cron": "0 19 * * FRI"}
SWISS = {"format": "swiss"}


def assert_nothing_was_made():
    assert not any(
        model.objects.exists() for model in (League, Entrant, Season, AuditEntry, Notice)
    )
    assert not Match.objects.filter(kind="league").exists()


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"entrants": HOUSE[:1]}, "needs at least 2, and has 1"),
        ({"divisions": 2}, "needs at least 4, and has 2"),
        ({"entrants": [*HOUSE, "House/Greedy"]}, "house/greedy is listed twice"),
        ({"entrants": [*HOUSE, "house/no\0ne"]}, "There is no bot"),
        ({"entrants": [*HOUSE, "house/greedy@1"]}, "Leave the version off"),
        ({"entrants": [*HOUSE, "alice/other"]}, "alice/other plays chess, not tactigonium"),
        ({"entrants": [*HOUSE, "alice/new"]}, "no accepted version .* trial has not been played"),
        ({"entrants": [*HOUSE, "alice/far"]}, "is a remote bot"),
        ({"entrants": [*HOUSE, "bob/his"]}, "needs its owner's consent"),
        ({"name": " "}, "name: String should have at least 1"),
        ({"name": "a\0b"}, "control character"),
        ({"game": "chess"}, "Unknown game"),
        ({"variant": "blitz"}, "Unknown Tactigonium variant"),
        ({"options": {"colour": 1}}, "Unknown .* option 'colour'"),
        ({"pack": "x = 1"}, "takes no data pack"),
        ({"format": "heats"}, "has 2 sides, and heats are for three or more"),
        ({"format": "ladder"}, "format: Input should be 'round_robin'"),
        ({"best_of": 0}, "best_of: Input should be greater"),
        ({"bestof": 3}, "bestof: unknown key"),
        ({"third_place": True}, "third_place is for single_elimination"),
        ({"stages": [SWISS, SWISS]}, "stage 1 needs to say how many advance"),
        ({"stages": [SWISS | {"advance": 1}, SWISS]}, "sends on 1, and the next needs 2"),
        ({"stages": [SWISS | {"groups": 2}]}, "the last stage needs one group"),
        ({"stages": [SWISS], "best_of": 3}, "best_of belongs inside each stage"),
        ({"schedule": {"cron": "every friday"}}, "five fields"),
        ({"schedule": {"cron": "0 25 * * *"}}, "bad hour"),
        ({"schedule": {"cron": "0 0 30 2 *"}}, "bad day-of-month"),
        ({"schedule": WEEKLY | {"timezone": "Mars/Olympus"}}, "no time zone 'Mars/Olympus'"),
        ({"schedule": WEEKLY | {"at": "2100-01-01T00:00"}}, "not both"),
        ({"schedule": {"at": "2020-01-01T00:00"}}, "no start that is still to come"),
        ({"schedule": {"at": "9999-12-31T23:00-12:00"}}, "the year must be"),
        ({"schedule": {"cron": "* * * * *"}}, "at least 10 minutes between"),
        ({"clock": {"bank": 61}}, "limits a league's bank to 60 s"),
        ({"clock": {"increment": float("nan")}}, "clock.increment"),
        ({"best_of": 1000, "double": True, "entrants": [*HOUSE, "alice/ok"]}, "6,000 matches"),
        ({"max_entrants": 42, "best_of": 10}, "8,610 matches.* At most 20 would fit"),
        ({"max_entrants": 200, "format": "swiss"}, "room for 128 entrants, not 200"),
        ({"rated": True}, "Only staff"),
    ],
)
def test_a_league_that_cannot_work_is_refused_whole(alice, bob, values, reason):
    accepted(alice, "ok")
    accepted(alice, "other", game="chess")
    accepted(alice, "far", runtime="remote")
    accepted(bob, "his")
    if "alice/new" in values.get("entrants", ()):
        upload(alice, "new")
    with pytest.raises(BotfrayError, match=reason):
        make_league(alice, **{"entrants": HOUSE} | values)
    assert_nothing_was_made()


def test_a_preview_gives_five_starts_and_saves_nothing(alice, bob, clock):
    entrants = [*HOUSE, str(accepted(bob, "his").bot)]
    values = {"name": "Cup", "game": "Tactigonium", "format": "Round robin", "entrants": entrants}
    schedule = WEEKLY | {"timezone": "europe/paris"}
    preview = preview_league(alice, values | {"schedule": schedule})
    days = ["01", "08", "15", "22", "29"]
    assert [f"{start:%d %H}" for start in preview.starts] == [f"{day} 18" for day in days]
    assert preview.most_matches == 6
    assert_nothing_was_made()


@pytest.mark.parametrize(("limit", "entrants", "matches"), [(None, 20, 1_900), (8, 8, 280)])
def test_the_preview_of_an_open_league_is_of_a_full_one(alice, limit, entrants, matches):
    values = {"name": "Cup", "game": "tech", "format": "round_robin", "best_of": 10}
    values |= {"entry": "open", "schedule": WEEKLY, "max_entrants": limit}
    preview = preview_league(alice, values)
    assert (preview.entrants, preview.most_entrants, preview.most_matches) == (0, entrants, matches)


@pytest.mark.parametrize("game", games.IDS)
def test_the_longest_clock_fits_each_variant_with_its_usual_options(alice, game):
    for variant in games.get(game).variants:
        format = "heats" if max(variant.side_counts) > 2 else "swiss"
        values = {"name": "Cup", "game": game, "variant": variant.id, "format": format}
        values |= {"clock": {"bank": 60, "increment": 2}, "schedule": WEEKLY}
        assert preview_league(alice, values).config.limits.bank == 60


def test_a_league_whose_matches_could_outlast_the_sites_limit_is_refused(alice):
    four = {"game": "tactical-tech", "variant": "four", "format": "heats"}
    with pytest.raises(
        NotAllowedError, match=r"could take \d+ minutes, and this site's limit is 240"
    ):
        make_league(
            alice, HOUSE, clock={"bank": 60, "increment": 2}, options={"round_limit": 500}, **four
        )
    assert_nothing_was_made()


def test_anothers_bot_plays_only_once_its_owner_accepts(alice, bob):
    league = make_league(alice, [*HOUSE, *field_of(bob, 2)], schedule=WEEKLY)
    assert bob.notices.count() == 2
    assert enter_bot(alice, league, "bob/b02").status == "invited"
    assert enter_bot(bob, league, "bob/b01").status == "entered"
    start_season(alice, league)
    assert {str(each.bot) for each in latest(league).participants.all()} == {*HOUSE, "bob/b01"}


def test_staff_need_no_consent_and_have_no_caps(bob, staff):
    league = make_league(staff, field_of(bob, 2), clock={"bank": 600})
    assert latest(league).status == "running"


def test_open_entry_is_for_ones_own_bots_within_the_limits(alice, bob):
    field_of(bob, 2)
    accepted(alice, "hers")
    league = make_league(alice, HOUSE, schedule=WEEKLY, entrants_per_owner=1, max_entrants=4)
    with pytest.raises(NotAllowedError, match="by invitation"):
        enter_bot(bob, league, "bob/b01")
    amend_league(alice, league, {"entry": "open"})
    enter_bot(bob, league, "bob/b01")
    for name, reason in (("alice/hers", "not your bot"), ("bob/b02", "at most 1 from each owner")):
        with pytest.raises(NotAllowedError, match=reason):
            enter_bot(bob, league, name)
    amend_league(alice, league, {"entrants_per_owner": None, "entrants": ["alice/hers"]})
    with pytest.raises(NotAllowedError, match="room for 4 entrants"):
        enter_bot(bob, league, "bob/b02")
    assert league.entrants.count() == 4


def test_a_withdrawn_bot_may_come_back_and_a_disqualified_one_may_not(alice, bob):
    field_of(bob, 1)
    league = make_league(alice, [], schedule=WEEKLY, entry="open")
    enter_bot(bob, league, "bob/b01")
    withdraw_entrant(bob, league, "bob/b01")
    assert enter_bot(bob, league, "bob/b01").status == "entered"
    disqualify_entrant(alice, league, "bob/b01")
    withdraw_entrant(bob, league, "bob/b01")
    amend_league(alice, league, {"entrants": ["bob/b01"]})
    with pytest.raises(NotAllowedError, match="was disqualified"):
        enter_bot(bob, league, "bob/b01")


def test_an_organiser_has_only_so_many_live_leagues(alice, settings):
    settings.BOTFRAY_LEAGUES_AN_ORGANISER = 2
    running = make_league(alice, HOUSE)
    make_league(alice, HOUSE, schedule=WEEKLY)
    with pytest.raises(QuotaError):
        make_league(alice, HOUSE)
    cancel_league(alice, running)
    assert latest(make_league(alice, HOUSE)).status == "running"


def test_a_league_that_is_now_over_the_caps_can_be_renamed_but_not_resized(alice, settings):
    league = make_league(alice, HOUSE, schedule=WEEKLY, max_entrants=20)
    settings.BOTFRAY_LEAGUE_MATCHES = 100
    amend_league(alice, league, {"name": "Shield"})
    with pytest.raises(NotAllowedError, match="At most 14 would fit"):
        amend_league(alice, league, {"max_entrants": 19})


def test_the_default_length_of_a_tie_follows_the_size_of_its_table(alice):
    three = {"game": "tactical-tech", "variant": "three", "format": "heats", "best_of": None}
    league = make_league(alice, [], schedule=WEEKLY, **three)
    amend_league(alice, league, {"variant": "four", "table_size": 4, "options": {}})
    assert (league.config.stages[0].best_of, league.config.stages[0].extra_matches) == (4, 4)


def test_edit_that_comes_while_another_is_being_read_is_not_lost(alice, monkeypatch):
    league, read = make_league(alice, 2), editing.parse_league

    def interrupted(*arguments):
        monkeypatch.undo()
        editing.amend_league(alice, League.objects.get(), {"description": "Theirs"})
        return read(*arguments)

    monkeypatch.setattr(editing, "parse_league", interrupted)
    editing.amend_league(alice, league, {"name": "Mine"})
    config = League.objects.get().config
    assert (config.name, config.description) == ("Mine", "Theirs")
