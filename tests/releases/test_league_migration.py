"""Leagues as the first release stored them get the facts that later ones record."""

from datetime import UTC, datetime
from importlib import import_module

import pytest
from django.apps import apps
from django.db.migrations import RunPython

from botfray_arena.attempts.claims import claim_match
from botfray_arena.leagues import actions, corrections
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.editing import amend_league
from botfray_arena.leagues.seasons import record_missing_moves
from botfray_arena.models import Account, Entrant, Group, League, Match, Participant, Tie
from tests.rigs.leagues import field_of, latest, make_league, play_out, play_round

MIGRATION = import_module("botfray_arena.migrations.0002_leagues").Migration
# The columns that the migration adds and fills, with what they hold before it fills them.
ADDED = {
    Match: {"is_paused": False},
    Entrant: {"former_status": ""},
    Participant: {"former_status": "", "move": ""},
    Group: {"withdrawn": [], "disqualified": []},
    Tie: {"left": [], "decided_by": "", "extra_matches": 0},
}


@pytest.fixture(autouse=True)
def _owners_as_users(monkeypatch):
    """The migration is run here on today's models. In its own, a bot's owner is a user."""
    monkeypatch.setattr(Account, "username", property(lambda self: self.name), raising=False)


def facts():
    return {model: list(model.objects.order_by("pk").values(*ADDED[model])) for model in ADDED}


def forget_and_upgrade():
    Match.objects.filter(is_paused=True).update(not_before=datetime(9000, 1, 1, tzinfo=UTC))
    for model, blanks in ADDED.items():
        model.objects.update(**blanks)
    for operation in MIGRATION.operations:
        if isinstance(operation, RunPython):
            operation.code(apps, None)
    record_missing_moves()


def test_the_upgrade_works_out_what_would_have_been_recorded(alice):
    entrants = field_of(alice, 7)
    stages = [{"format": "swiss", "advance": 4}, {"format": "single_elimination"}]
    cup = make_league(alice, entrants, stages=stages)
    actions.disqualify_entrant(alice, cup, "alice/b01")
    actions.withdraw_entrant(alice, cup, "alice/b02")
    actions.disqualify_entrant(alice, cup, "alice/b02")
    play_round()
    actions.withdraw_entrant(alice, cup, "alice/b03")
    play_out(lambda match: [1, 1])
    divided = make_league(alice, entrants, divisions=2, promote=2)
    play_out()
    start_season(alice, divided)
    play_out()
    paused = make_league(alice, entrants[:2])
    actions.pause_league(alice, paused)
    recorded = facts()
    assert {tie["decided_by"] for tie in recorded[Tie]} == {"", "play", "seed", "forfeit", "bye"}
    forget_and_upgrade()
    for each in (*recorded[Participant], *(now := facts())[Participant]):
        each["move"] = each["move"].removesuffix("stays")
    assert now == recorded
    assert claim_match("test") is None
    actions.resume_league(alice, paused)
    assert len(play_out()) == 1
    corrections.reinstate_entrant(alice, cup, "alice/b01")
    play_out()
    assert str(latest(cup).champion) == "alice/b01@1"


def test_a_rated_league_follows_its_ladders_new_default(staff):
    league = make_league(staff, 2, rated=True, schedule={"cron": "0 0 * * *"})
    league.rules["options"]["backward_maneuver"] = True
    league.save()
    forget_and_upgrade()
    league = League.objects.get()
    amend_league(staff, league, {"name": "Still rated"})
    assert (league.config.rated, league.config.options["backward_maneuver"]) == (True, False)


def test_a_rated_tie_that_was_open_at_the_upgrade_is_still_played(staff):
    league = make_league(staff, ["house/greedy", "house/random"], rated=True)
    Tie.objects.update(committed=[])
    forget_and_upgrade()
    actions.withdraw_entrant(staff, league, "house/random")
    assert len(play_out()) == 1
