"""The `master` house bot, and the fast model of the rules that it searches."""

import random

import pytest

from botfray import games
from botfray.games.tech import actions
from botfray.games.tech.master.bot import TechMaster, geometry_of, trained_weights
from botfray.games.tech.master.model import model_of
from botfray.games.tech.master.policy import Policy
from botfray.games.tech.position import OVER, PICKING
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.simulation import simulate
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from tests.engine.games.tech.positions import GAME, VARIANTS, place, square, table


def odd_pack(*, size, archer_range, supply, value):
    units = "".join(
        f"[{unit}]\nvalue = {value * times}\nsupply = {supply}\n"
        for times, unit in enumerate(("swordsman", "archer", "shield"))
    )
    points = f"line_points = {value}\nstack_points = {2 * value}\narcher_range = {archer_range}\n"
    return GAME.parse_pack(f"{points}[board_size]\nteams = {size}\nduel = {size}\n{units}", "odd")


CRAMPED = odd_pack(size=3, archer_range=1, supply=2, value=0)
CROWDED = odd_pack(size=3, archer_range=1, supply=50, value=1)
VAST = odd_pack(size=7, archer_range=6, supply=50, value=50)
SETUPS = {
    "duel": GAME.setup("duel"),
    "teams": GAME.setup("teams", options={"random_opening": True}),
    "team lines": GAME.setup("teams", options={"team_lines": True}),
    "partner ties": GAME.setup("teams", options={"partner_ties": True}, pack=CROWDED),
    "crowded": GAME.setup("teams", options={"rounds": 15}, pack=CROWDED),
    "supply runs out": GAME.setup("duel", options={"rounds": 50}, pack=CRAMPED),
    "largest board": GAME.setup("teams", options={"rounds": 12}, pack=VAST),
}
every_setup = pytest.mark.parametrize("setup", SETUPS.values(), ids=SETUPS)


def facts(model):
    held = ("cells", "supply", "stack_record", "across", "upward", "rising", "falling")
    shared = ("swordsmen", "archers", "shields", "stacks", "full_stacks", "side_0", "lead", "round")
    return (
        [getattr(model, name) for name in (*shared, "phase", "due", "beaten", "bonuses")],
        [[getattr(holding, name) for name in held] for holding in model.holdings],
    )


def ask(state, seat, *, playouts=300, time_left=10):
    """Returns a seat's turn in a state, and the action that a new bot takes."""
    driver = MatchDriver(state.setup, 1)
    driver.state = state
    driver.advance({})
    bot, match = TechMaster(playouts=playouts), Match(driver.start_message(seat, Limits()).start)
    bot.start(match)
    turn = Turn(match, driver.turn_message(seat, time_left).turn)
    return turn, bot.act(turn)


@every_setup
@pytest.mark.parametrize("seed", range(8))
def test_model_agrees_with_the_rules_through_a_whole_match(setup, seed):
    state, rng, geometry = games.start(setup, seed), random.Random(seed), geometry_of(setup)
    model = model_of(state.position, geometry)
    policy = Policy(trained_weights()[setup.variant], model.config, seed)
    while state.outcome is None:
        seat, listed = model.seat, model.legal_actions(model.seat)
        assert policy.choose(model) in listed
        # Seats that pick at random seldom clash, so they often keep to the first two squares.
        crowd = [each for each in listed if each & 63 in (listed[0] & 63, listed[-1] & 63)]
        action = rng.choice([rng.choice(listed), rng.choice(crowd), policy.choose(model)])
        if len(listed) > 1:
            assert sorted(map(model.real_action, listed)) == sorted(state.legal_actions(seat))
            state.apply(seat, model.real_action(action))
        model.play(action)
        # The rules make a forced decision at once, and hold picks back until all are in.
        is_forced = model.phase != OVER and len(model.legal_actions(model.seat)) == 1
        if not (is_forced or model.picked or state.outcome):
            assert facts(model) == facts(model_of(state.position, geometry))
    while model.phase != OVER:
        (forced,) = model.legal_actions(model.seat)
        model.play(forced)
    scores, ranks = state.outcome.scores, state.outcome.ranks
    assert model.lead == scores[0] - scores[1]
    assert model.winner() == (ranks[0] < ranks[1]) - (ranks[0] > ranks[1])


@every_setup
def test_it_plays_legally_with_any_options_and_pack(setup):
    bots = [TechMaster(playouts=3) if side == 0 else "random" for side in setup.sides]
    assert simulate(setup, bots, seed=1).state.outcome.reason in ("round_limit", "no_actions")


@pytest.mark.parametrize("variant", VARIANTS)
def test_same_seed_and_playouts_give_the_same_match(variant):
    setup = GAME.setup(variant, options={"rounds": 3})
    first, second = (
        simulate(setup, [TechMaster(playouts=20) for _ in setup.sides], 1).state for _ in range(2)
    )
    assert first.events(0) == second.events(0)


def test_it_takes_the_capture_that_also_completes_a_line():
    state = table(
        """
        1A .  1S
        .  0S 0S
        .  .  1A
        """,
        round=10,
        no_supply=(0, 1),
    )
    assert ask(state, 1)[1] == actions.pack(
        actions.CAPTURE, 1, square(state, "c3"), square(state, "b2")
    )


def test_its_pick_does_not_depend_on_one_that_is_still_secret():
    def pick_after(secret):
        state = table(". . .\n. . .\n0H . 1H", phase=PICKING, round=8)
        return ask(place(state, actions.PICK, 0, secret), 1, playouts=50)[1]

    assert pick_after("S b2") == pick_after("A b2") == pick_after("H a3")


@pytest.mark.parametrize("variant", VARIANTS)
def test_it_does_not_search_when_its_clock_is_nearly_out(variant):
    turn, action = ask(games.new("tech", variant, seed=1), 0, playouts=None, time_left=0.1)
    assert action in turn.legal_actions
    assert turn.notes == ["0 playouts"]
