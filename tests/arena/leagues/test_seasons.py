"""A season, from its draw to its champion."""

from collections import Counter

import pytest

from botfray_arena.attempts.claims import hand_back
from botfray_arena.bots.remote import Streams, open_gateway, report_presences
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.leagues import play
from botfray_arena.leagues.editing import create_league
from botfray_arena.matches import waking
from botfray_arena.models import Match, Rating, Tie, Version
from botfray_arena.workers import report_worker
from tests.rigs.arena import at_once, claim, finish, record
from tests.rigs.leagues import (
    accepted,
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


@pytest.mark.parametrize(
    ("values", "matches"),
    [
        ({"format": "round_robin"}, 10),
        ({"format": "round_robin", "double": True}, 20),
        ({"format": "swiss"}, 6),
        ({"format": "single_elimination", "third_place": True}, 5),
        ({"format": "single_elimination", "best_of": 3}, 8),
        ({"format": "double_elimination"}, 8),
    ],
)
def test_five_entrants_play_to_a_champion(alice, values, matches):
    league = make_league(alice, 5, **values)
    assert len(play_out()) == matches
    assert (latest(league).status, str(latest(league).champion)) == ("finished", "alice/b01@1")
    assert not Match.objects.exclude(ladder=None).exists()


def test_groups_lead_to_a_knockout(alice):
    groups = {"format": "round_robin", "groups": 2, "advance": 2}
    league = make_league(alice, 6, stages=[groups, {"format": "single_elimination"}])
    assert len(play_round()) == 6
    assert [names(match) for match in queued()] == [["b01", "b03"], ["b02", "b04"]]
    play_out()
    assert order(league) == ["b01", "b02", "b04", "b03", "b05", "b06"]


def test_a_series_rotates_seats_over_shared_seeds(alice):
    make_league(alice, 2, best_of=4, clock={"bank": 3}, options={"backward_maneuver": "on"})
    matches = queued()
    assert [names(match)[0] for match in matches] == ["b01", "b02", "b01", "b02"]
    assert matches[0].seed == matches[1].seed != matches[2].seed == matches[3].seed
    assert (matches[0].limits["bank"], matches[0].options["backward_maneuver"]) == (3, True)


def test_matches_wait_for_a_remote_bot_and_share_no_seed(alice):
    remote = accepted(alice, "far", runtime="remote")
    make_league(alice, [str(remote.bot), "house/greedy"], best_of=2, allow_remote=True)
    assert queued() == []
    gateway = open_gateway("127.0.0.1:0", "key", 0, has_tls=False)
    report_presences(gateway, {remote.pk: Streams(1, 1)}, [])
    tick_leagues()
    assert len({match.seed for match in queued()}) == 2


def test_a_level_knockout_gets_its_extra_matches_and_then_goes_to_the_higher_seed(alice):
    league = make_league(
        alice, field_of(alice, 2)[::-1], format="single_elimination", extra_matches=3
    )
    assert len(play_out(lambda match: [1, 1])) == 4
    assert order(league) == ["b02", "b01"]


def test_nobody_scores_in_a_match_that_both_forfeit(alice):
    league = make_league(alice, 2)
    finish(queued()[0], [1, 1], faulty=[0, 1])
    tick_leagues()
    assert (Tie.objects.get().scores, points(league)) == ([0, 0], {"b01": 0, "b02": 0})


def test_a_bracket_goes_on_where_it_can_without_waiting_for_its_round(alice):
    make_league(alice, 8, format="single_elimination")
    for match in queued()[:2]:
        finish(match)
    tick_leagues()
    assert [names(match) for match in queued()] == [["b02", "b07"], ["b03", "b06"], ["b01", "b04"]]


def test_seeding_follows_the_ladder(alice):
    entrants = field_of(alice, 4)
    for name, elo in (("b04", 1900), ("b01", 1100)):
        version = Version.objects.get(bot__name=name)
        Rating.objects.create(ladder=current_ladder("tactigonium"), version=version, elo=elo)
    accepted(alice, "b04")
    make_league(alice, entrants, format="single_elimination", seeding="ladder")
    assert [names(match) for match in queued()] == [["b04", "b01"], ["b02", "b03"]]


@pytest.mark.parametrize(
    ("game", "variant", "format", "entrants", "best_of"),
    [
        ("tech", "duel", "round_robin", 2, 2),
        ("tech", "teams", "single_elimination", 2, 2),
        ("tactical-tech", "four", "heats", 4, 4),
        ("tag-raid", "standard", "heats", 4, None),
        ("tag-raid", "standard", "heats", 3, None),
    ],
)
def test_by_default_each_entrant_takes_each_seat_once(
    alice, game, variant, format, entrants, best_of
):
    field = field_of(alice, entrants, game=game, variant=variant)
    values = {"name": "Cup", "game": game, "variant": variant, "format": format}
    league = create_league(alice, values | {"entrants": field})
    seats = Counter(place for match in play_out() for place in enumerate(names(match)))
    assert (len(seats), set(seats.values())) == (entrants**2, {1})
    assert league.rules["stages"][0]["best_of"] == best_of


def test_paced_rounds_wait_for_their_time(alice, clock):
    make_league(alice, 4, minutes_a_round=60)
    assert len(play_out()) == 2
    clock.wait(minutes=60)
    assert len(play_out()) == 2


def test_a_large_round_robin_is_queued_a_part_at_a_time(alice):
    make_league(alice, 20)
    assert (Tie.objects.count(), len(queued())) == (190, 64)
    finish(queued()[0])
    tick_leagues()
    assert len(queued()) == 64


def test_a_season_does_not_close_while_a_match_runs_or_has_failed(alice):
    league = make_league(alice, 2, best_of=2)
    first, second = queued()
    finish(first)
    running = claim(second)
    for status in ("failed", "running"):
        Match.objects.filter(pk=second.pk).update(status=status)
        tick_leagues()
        assert (latest(league).status, Match.objects.count()) == ("running", 2)
    record(running)
    tick_leagues()
    assert latest(league).status == "finished"


def test_a_late_or_repeated_result_changes_nothing(alice):
    league = make_league(alice, 2, format="single_elimination")
    late = claim(queued()[0])
    hand_back(late)
    second = claim(queued()[0])
    record(second, ranks=[1, 2])
    tick_leagues()
    assert not record(late, ranks=[2, 1])
    assert not record(second, ranks=[2, 1])
    tick_leagues()
    assert (order(league), league.audit.filter(action="finish").count()) == (["b01", "b02"], 1)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("format", ["swiss", "double_elimination"])
def test_beats_at_once_never_make_a_round_twice(alice, format):
    league = make_league(alice, 4, format=format)
    while matches := queued():
        for match in matches:
            finish(match)
        at_once([tick_leagues] * 4)
    assert latest(league).status == "finished"
    assert set(Counter(Match.objects.values_list("fixture__tie", flat=True)).values()) == {1}
    assert Match.objects.count() == {"swiss": 4, "double_elimination": 6}[format]
    assert league.audit.filter(action="finish").count() == 1


def test_a_tie_waits_for_an_absent_entrant_until_the_no_show_deadline(alice, clock, monkeypatch):
    away = {"b01", "b02", "b03"}
    monkeypatch.setattr(play, "is_available", lambda version: version.bot.name not in away)
    league = make_league(alice, 4, no_show_minutes=5)
    clock.wait(minutes=4)
    assert play_out() == []
    away.remove("b03")
    assert [names(match) for match in play_out()] == [["b04", "b03"]]
    assert latest(league).status == "running"
    clock.wait(minutes=1)
    tick_leagues()
    assert points(league) == {"b03": 3, "b04": 2, "b01": 0, "b02": 0}
    assert latest(league).status == "finished"


def test_a_long_series_is_queued_a_part_at_a_time(staff, monkeypatch):
    monkeypatch.setattr("botfray_arena.leagues.play.MATCHES_AT_ONCE", 6)
    league = make_league(staff, 2, best_of=14)
    assert len(queued()) == 6
    play_out()
    assert latest(league).status == "finished"
    assert sorted(latest(league).fixtures.values_list("number", flat=True)) == list(range(14))


def test_its_start_wakes_every_idle_slot(alice, monkeypatch, django_capture_on_commit_callbacks):
    woken = []
    monkeypatch.setattr(waking, "wake_workers", woken.append)
    report_worker("only", 3, "")
    with django_capture_on_commit_callbacks(execute=True):
        make_league(alice, 4)
    assert woken == [3]
