"""What a bot and a spectator read."""

from google.protobuf.json_format import MessageToDict

from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.items import RESEARCH_SILVER, RESEARCH_URANIUM, TURRET
from botfray.games.tactical_tech.position import PURCHASE
from tests.engine.games.tactical_tech.positions import (
    activate,
    attack,
    buy,
    drawn,
    legal,
    move,
    open_passage,
    place,
    play,
    sell,
)


def fields(message):
    return MessageToDict(message, preserving_proto_field_name=True)


def test_events_tell_a_turn_in_plain_sentences():
    state = drawn("f0 + . M1 ## c0 . . b0", hands=["PISG"], deck="U", discards="I")
    attack(move(activate(open_passage(state, 1, 0), 0, 0), 2, 0), 3, 0)
    play(sell(place(buy(state, TURRET, "ISG"), 6, 0), 8, 0), actions.END)
    assert [event.text for event in state.events(1)] == [
        "Seat 0 opens the secret passage on (1, 0).",
        "Seat 0 activates its Fighter on (0, 0).",
        "Seat 0 moves its Fighter from (0, 0) to (2, 0).",
        "Seat 0's Fighter on (2, 0) destroys the Advanced Miner of Seat 1's Miner on (3, 0).",
        "Seat 0 buys a Turret for 1 Iron, 1 Silver and 1 Gold.",
        "Seat 0 places a Turret on (6, 0).",
        "Seat 0 sells its Barricade on (8, 0).",
        "Seat 0 draws 1 card.",
        "The discard pile is shuffled into a new deck of 5 cards.",
        "Seat 0 earns 1 card.",
        "Seat 1 begins its turn in round 1.",
    ]


def test_attack_has_typed_fields_as_an_action_and_as_an_event():
    state = drawn(". t0 X1")
    [shot] = legal(state, actions.ATTACK)
    shared = {"item": "ITEM_TURRET", "source": {"x": 1}, "target": {"x": 2}}
    assert fields(state.action_detail(0, shot)) == {"kind": "KIND_ATTACK", **shared}
    assert fields(play(state, shot).events(1)[0]) == {
        "kind": "KIND_ATTACKED",
        "text": "Seat 0's Turret on (1, 0) destroys the Shield of Seat 1's Mech on (2, 0).",
        "victim": 1,
        "victim_kind": "ITEM_MECH",
        "lost": "ITEM_SHIELD",
        **shared,
    }


def test_purchase_is_described_with_its_payment():
    state = drawn("c0 .", phase=PURCHASE, hands=["SP"])
    [offer] = legal(state, actions.BUY)
    assert state.describe(0, offer) == "Buy a Fighter for 1 Silver and 1 Secret Passage"
    assert fields(state.action_detail(0, offer).payment) == {"silver": 1, "secret_passage": 1}


def test_observation_shows_research_at_work_and_the_active_unit():
    state = drawn("f0 . . b1 X0", research=[RESEARCH_SILVER, RESEARCH_URANIUM])
    view = move(activate(state, 0, 0), 2, 0).observe(1)
    assert fields(view.active_unit) == {"square": {"x": 2}, "steps_left": 3, "may_attack": True}
    assert [(each.movement, each.attack_range, each.spent) for each in view.pieces[:3]] == [
        (5, 1, True),
        (0, 0, False),
        (3, 6, False),
    ]
