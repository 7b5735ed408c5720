"""A league's memory limit, from its settings to the matches that it queues."""

import pytest

from botfray.errors import BotfrayError
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.editing import amend_league
from botfray_arena.models import League, Season
from tests.rigs.leagues import make_league, play_out, play_round, queued, tick_leagues


def queued_limits():
    tick_leagues()
    return {match.time_control().memory_mb for match in queued()}


@pytest.mark.parametrize(("given", "limit"), [(None, 512), (128, 128), (1024, 1024)])
def test_matches_get_the_leagues_limit(alice, given, limit):
    make_league(alice, 2, memory_mb=given)
    assert queued_limits() == {limit}


@pytest.mark.parametrize("given", [127, 1025, 10**30, 256.5, "lots", True])
def test_limit_out_of_range_is_refused_even_for_staff(alice, staff, given):
    for user in (alice, staff):
        with pytest.raises(BotfrayError) as refusal:
            make_league(user, 2, memory_mb=given)
        assert refusal.value.key == ("memory_mb",)
    assert not League.objects.exists()


def test_new_limit_applies_from_the_next_season(alice):
    league = make_league(alice, 4, format="swiss", memory_mb=256)
    amend_league(alice, league, {"memory_mb": 1024})
    assert league.audit.get(action="edit").text == "Changed: memory limit."
    play_round()
    assert queued_limits() == {256}
    play_out()
    start_season(alice, league)
    assert queued_limits() == {1024}


def test_league_keeps_its_limit_when_the_cap_is_lowered(alice, settings):
    league = make_league(alice, 2, memory_mb=1024)
    settings.BOTFRAY_LEAGUE_MEMORY_MB = 600
    amend_league(alice, league, {"name": "Shield"})
    assert League.objects.get().config.memory_mb == 1024
    with pytest.raises(BotfrayError, match="memory to 600 MB"):
        amend_league(alice, league, {"memory_mb": 700})


def test_league_that_was_stored_without_a_limit_keeps_512(alice):
    make_league(alice, 4, format="swiss")
    for row in (League.objects.get(), Season.objects.get()):
        del row.rules["memory_mb"]
        row.save()
    play_round()
    assert queued_limits() == {512}
