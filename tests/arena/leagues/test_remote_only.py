"""Leagues of remote bots, whose clocks are long enough for language models."""

import random
import re
import tomllib

import pytest

from botfray import games
from botfray.contract.playouts import play_one
from botfray.errors import BotfrayError
from botfray_arena.bots import remote
from botfray_arena.leagues.editing import amend_league, create_league
from botfray_arena.models import League
from tests.rigs.commands import CHECKOUT
from tests.rigs.leagues import accepted, latest, make_league, queued, tick_leagues
from tests.rigs.manual import example

SLOW = {"remote_only": True, "clock": {"bank": 600, "increment": 60}}
LATER = {"schedule": {"cron": "0 19 * * FRI"}}
HOUSE = ["house/greedy", "house/random"]
SOLO = [(game, each) for game in games.every() for each in game.variants if not each.teams]


def advised_clock(game, variant):
    page = (CHECKOUT / "docs/language-models.md").read_text()
    row = re.search(rf"\| {game.name}(?: `{variant.id}`)? \| (\d+) \| (\d+) \|", page)
    return {"bank": int(row[1]), "increment": int(row[2])}


def test_manuals_league_queues_matches_with_its_clock(alice):
    version = accepted(alice, "llm", "tech", "duel", runtime="remote")
    gateway = remote.open_gateway("127.0.0.1:1", "key", 1, has_tls=False)
    remote.report_presences(gateway, {version.pk: remote.Streams(1, 1)}, [])
    create_league(alice, tomllib.loads(example("language-models.md", "toml")))
    tick_leagues()
    assert {(m.time_control().bank, m.time_control().increment) for m in queued()} == {(600, 60)}


def test_caps_allow_the_advised_clock_at_the_largest_table_of_every_variant(alice):
    for game, variant in SOLO:
        League.objects.update(next_start=None)
        stage = {"format": "heats" if max(variant.seats) > 2 else "round_robin"}
        values = {"game": game.id, "variant": variant.id, "clock": advised_clock(game, variant)}
        league = make_league(alice, [], remote_only=True, entry="open", **values | stage | LATER)
        assert league.config.limits.increment >= 60


@pytest.mark.parametrize(("game", "variant"), SOLO, ids=lambda each: each.id)
def test_advised_clock_pays_for_30_seconds_a_decision(game, variant):
    clock = advised_clock(game, variant)
    state, rng = games.new(game.id, variant.id, seed=1), random.Random(1)
    spent = [0] * state.setup.seats
    while due := state.to_act():
        spent[due[0]] += 30
        assert spent[due[0]] <= clock["bank"] + state.turns(due[0]) * clock["increment"]
        play_one(state, rng)


def test_other_leagues_keep_their_caps_and_are_told_of_this_kind(alice):
    with pytest.raises(BotfrayError, match=r"bank to 60 s\. One for remote bots only"):
        make_league(alice, HOUSE, clock=SLOW["clock"], allow_remote=True)
    league = make_league(alice, HOUSE, **SLOW)
    with pytest.raises(BotfrayError, match="bank to 60 s"):
        amend_league(alice, league, {"remote_only": False})


def test_operator_caps_how_long_a_match_holds_a_slot(alice, settings):
    # Two seats have 600 s, and 60 s for each of 121 turns, which comes to 262 minutes.
    settings.BOTFRAY_LEAGUE_REMOTE_MATCH_MINUTES = 260
    with pytest.raises(BotfrayError, match=r"could take 266 minutes, .* limit is 260"):
        make_league(alice, HOUSE, **SLOW)


@pytest.mark.parametrize("name", ["alice/near", "house/search"])
def test_bot_that_could_spend_the_clock_on_the_site_is_refused(alice, name):
    accepted(alice, "near")
    words = f"{name} runs on the site. This league is for remote bots, house/greedy and house/r"
    as_entrant = {"entrants": [name, "house/random"]}
    as_baseline = {"entrants": HOUSE, "format": "gauntlet", "baselines": [name]}
    for values in (as_entrant, as_baseline):
        with pytest.raises(BotfrayError, match=words):
            make_league(alice, **values | SLOW)
        league = make_league(alice, **values | LATER)
        with pytest.raises(BotfrayError, match=words):
            amend_league(alice, league, SLOW)


def test_upload_that_follows_a_remote_version_does_not_play(alice):
    connected = accepted(alice, "far", runtime="remote")
    accepted(alice, "far")
    league = make_league(alice, ["alice/far", "house/random"], **SLOW)
    assert latest(league).participants.get(bot=connected.bot).version == connected


def test_team_variant_is_refused(alice):
    with pytest.raises(BotfrayError, match="no team variant") as refusal:
        make_league(alice, HOUSE, game="tech", variant="teams", **SLOW)
    assert refusal.value.key == ("remote_only",)
