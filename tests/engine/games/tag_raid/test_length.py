import json
from random import Random

import pytest

from botfray import games
from botfray.games.tag_raid.actions import Verb, unpack
from botfray.games.tag_raid.position.tasks import Step
from tests.engine.games.tag_raid.positions import GAME, pack_values, play_randomly


def pack_of_orders(*, overdrive=None, event=None, tool=None):
    """Returns a pack in which nobody scores, and only the given effects give Orders."""
    values = pack_values()
    values["events"] = [
        {"id": f"e{n}", "name": f"E{n}", "text": "E", "effects": [event] if event else []}
        for n in range(8)
    ]
    values["tools"] = [{"id": "t", "name": "T", "text": "T", "effects": [tool]}] if tool else []
    for skill in values["skills"]:
        if skill["id"] == "overdrive":
            skill.update(overdrive or {"effects": [{"do": "heal"}]})
    for corporation in values["corporations"]:
        corporation["skill"] = "overdrive"
    return GAME.restore_pack(json.dumps(values))


def turns_of_a_busy_seat(setup, *, before_each=lambda raid: None):
    """Counts a seat's turns when all stand still and take every Order that they can get."""
    state = games.start(setup, 1)
    liked = (Verb.ACTIVATE, Verb.SEARCH, Verb.USE, Verb.STOP, Verb.IDLE, Verb.PASS)
    while not state.outcome:
        before_each(state.raid)
        [seat] = state.to_act()
        actions = state.legal_actions(seat)
        choices = [action for verb in liked for action in actions if unpack(action).verb == verb]
        state.apply(seat, (choices or actions)[0])
    return max(state.turns(seat) for seat in range(setup.seats))


@pytest.mark.parametrize("variant", [variant.id for variant in GAME.variants])
@pytest.mark.parametrize(
    "cards",
    [
        {},
        {"event": {"do": "order", "who": "all", "amount": 2}},
        {"event": {"do": "order", "who": "tags"}, "overdrive": {"uses": 2, "per": "round"}},
    ],
)
def test_seat_that_takes_every_order_reaches_the_bound(variant, cards):
    setup = GAME.setup(variant, pack=pack_of_orders(**cards))
    assert turns_of_a_busy_seat(setup) == GAME.most_turns(setup)


def test_bound_is_reached_with_an_order_from_every_container():
    setup = GAME.setup(pack=pack_of_orders(tool={"do": "order"}))

    def carry_to_a_container(raid):
        if raid.tasks[-1].step == Step.MOVE:
            fresh = [cell for cell in raid.board.containers if cell not in raid.active.searched]
            if fresh:
                raid.active.cell = min(raid.board.contacts[fresh[0]] - set(raid.taken_cells()))

    assert turns_of_a_busy_seat(setup, before_each=carry_to_a_container) == 8 * (1 + 2 + 4)
    assert GAME.most_turns(setup) == 8 * (1 + 2 + 4)


def test_bound_allows_for_orders_that_other_seats_give():
    overdrive = {"per": "round", "effects": [{"do": "order", "who": "all"}]}
    setup = GAME.setup("standard", seats=4, pack=pack_of_orders(overdrive=overdrive))
    assert turns_of_a_busy_seat(setup) == GAME.most_turns(setup) == 8 * (1 + 2 + 4)


@pytest.mark.parametrize("variant", [variant.id for variant in GAME.variants])
def test_match_with_the_stock_pack_stays_within_the_bound(variant):
    setup = GAME.setup(variant, seats=3)
    state = games.start(setup, 1)
    for _ in play_randomly(state, Random(1)):
        pass
    assert max(state.turns(seat) for seat in range(3)) <= GAME.most_turns(setup) <= 100
