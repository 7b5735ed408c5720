"""The adapter for OpenSpiel's games. tests/end_to_end/test_plugins.py has them on a site."""

import json
import random
from collections import Counter

import pytest

from botfray.errors import BotfrayError, NoSampleError
from botfray.rules.viewers import EVERYTHING, SPECTATOR
from tests.rigs.commands import CHECKOUT, botfray, output_of, refusal_of
from tests.rigs.plugins import Plugins

VARIABLE = "BOTFRAY_OPENSPIEL_GAMES"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Plugins(tmp_path_factory.mktemp("openspiel")).install_ours("openspiel").environment


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "plugins/openspiel")
    monkeypatch.delenv(VARIABLE, raising=False)
    from botfray_openspiel.games import load

    return lambda name: load(f"openspiel-{name}")


def start(game, seed, variant=None):
    return game.start(game.setup(variant), seed)


@pytest.mark.parametrize(
    "name", ["chess", "connect_four", "leduc_poker", "goofspiel", "matching_pennies_3p", "hearts"]
)
def test_game_keeps_the_contract(installed, name):
    printed = output_of(botfray("check-game", f"openspiel-{name}", environment=installed))
    assert printed.endswith(" keeps the contract.\n")


def test_variable_lists_the_games_and_one_that_is_refused_stops_no_other(installed):
    chosen = installed | {VARIABLE: " connect_four, hanabi,Leduc-Poker,,connect_four"}
    done = botfray("games", "--json", environment=chosen)
    ids = [game["id"] for game in json.loads(output_of(done))]
    assert ids[4:] == ["openspiel-connect-four", "openspiel-leduc-poker"]
    assert "hanabi cannot be hosted: its players all get the same result" in done.stderr
    unlisted = botfray("play", "openspiel-chess", "random", "random", environment=chosen)
    assert f"{VARIABLE} does not list it" in refusal_of(unlisted, 2)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("2048", "2 to 4 seats, and it has 1"),
        ("crazy-eights", "2 to 4 seats, and it has 5"),
        ("negotiation", "rolls its own dice"),
        ("mfg-garnet", "mean-field"),
        ("tiny-hanabi", "no match would have a winner"),
        ("misere", "needs parameters"),
        ("snap", "no game named snap"),
    ],
)
def test_game_that_cannot_be_hosted_is_refused_with_the_reason(load, name, reason):
    with pytest.raises(BotfrayError, match=reason):
        load(name)


def test_fools_mate_wins_for_black(load):
    state = start(load("chess"), 1)
    for move in ("f3", "e5", "g4", "Qh4#"):
        (seat,) = state.to_act()
        named = {state.describe(seat, action): action for action in state.legal_actions(seat)}
        state.apply(seat, named[move])
    # OpenSpiel's player 0 is Black.
    assert (state.outcome.ranks, state.outcome.scores) == ((1, 2), (1, -1))


def test_deals_come_from_the_seed_and_are_fair(load):
    game = load("leduc-poker")
    deals = [tuple(start(game, seed).spiel.history()) for seed in range(3000)]
    assert deals[:50] == [tuple(start(game, seed).spiel.history()) for seed in range(50)]
    counts = Counter(deals)
    # Each of the 30 deals is expected 100 times, with a standard deviation of about 10.
    assert len(counts) == 30
    assert 60 < min(counts.values()) <= max(counts.values()) < 140


def test_poker_seat_sees_its_own_card_and_nobody_else_does(load):
    game, seen = load("leduc-poker"), {viewer: set() for viewer in (0, 1, SPECTATOR, EVERYTHING)}
    for state in (start(game, seed) for seed in range(400)):
        own, _ = cards = state.spiel.history()
        assert f"[Private: {own}]" in state.text(0)
        for viewer, views in seen.items():
            known = cards[viewer] if viewer >= 0 else None
            views.add((known, str(state.observe(viewer)), str(state.events(viewer))))
    assert {viewer: len(views) for viewer, views in seen.items()} == {
        0: 6,
        1: 6,
        SPECTATOR: 1,
        EVERYTHING: 30,
    }


def test_hidden_bids_show_only_who_won(load):
    game, views = load("goofspiel"), set()
    for bid in range(1, 13):
        state = start(game, 1, "hidden-bids")
        state.apply(0, bid)
        state.apply(1, 0)
        views.add(str([(state.observe(each), state.events(each)) for each in (1, SPECTATOR)]))
    assert len(views) == 1
    with pytest.raises(NoSampleError):
        game.sample(state.setup, 0, state.observe(0), random.Random(1))


def test_match_of_four_plays_on_after_a_forfeit(load):
    state, rng = start(load("hearts"), 1), random.Random(1)
    state.forfeit(2)
    while not state.outcome:
        (seat,) = state.to_act()
        assert seat != 2
        state.apply(seat, rng.choice(state.legal_actions(seat)))
    assert (state.outcome.reason, state.outcome.ranks[2]) == ("game over", 4)
