"""What the platform relies on, checked for every game, variant and seat count."""

import random
from random import Random

import pytest

from botfray import contract, games
from botfray.contract.playouts import play_out

SETUPS = {
    f"{game.id}:{setup.variant}:{setup.seats}": setup
    for game in games.every()
    for setup in contract.setups(game)
}


@pytest.fixture(params=SETUPS)
def setup(request):
    return SETUPS[request.param]


# "determinism" plays the matches of "every match ends" too, so that one need not run twice.
@pytest.mark.parametrize("check", [name for name in contract.CHECKS if name != "every match ends"])
def test_game_keeps_the_contract(setup, check):
    """A check raises at a fault. tests/plugins/test_check_game.py shows that each can fail."""
    contract.CHECKS[check](games.get(setup.game), setup)


def test_every_seat_earns_an_increment(setup):
    state = play_out(games.start(setup, 1), random.Random(1))
    assert all(state.turns(seat) > 0 for seat in range(setup.seats))


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_our_games_have_every_part_in_their_own_folders(game):
    parts = [game.board, game.rules_page, game.starter]
    assert [part.parent for part in parts] == [game.folder] * 3
    assert game.sample is not None
    assert game.anchor.name == "greedy"


def test_playing_out_in_one_call_gives_the_same_match_as_step_by_step(setup):
    quick, slow, rng = games.start(setup, 1), games.start(setup, 1), Random(1)
    decisions = 0
    while due := slow.to_act():
        actions = slow.legal_actions(due[0])
        slow.apply(due[0], actions[int(rng.random() * len(actions))])
        decisions += 1
    assert quick.play_out(Random(1)) == decisions > 0
    assert (quick.outcome, quick.frames()) == (slow.outcome, slow.frames())
    assert quick.play_out(rng) == 0
