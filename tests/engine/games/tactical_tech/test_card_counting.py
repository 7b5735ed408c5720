"""With three or four seats, a sample deals each rival only cards that it could be holding."""

from random import Random

import pytest

from botfray import games
from botfray.games.tactical_tech import actions, greedy, items
from botfray.games.tactical_tech.cards import minus
from botfray.games.tactical_tech.position import PURCHASE
from botfray.games.tactical_tech.shuffles import MOST_DECKS, MOST_SHUFFLES, Shuffle, most_recent
from botfray.v1.tactical_tech_pb2 import TacticalTechEvent as Event
from tests.engine.games.tactical_tech.card_counting import could_be_dealt
from tests.engine.games.tactical_tech.positions import (
    GAME,
    buy,
    cards,
    drawn,
    edited_pack,
    end_turn,
    hand,
    legal,
    play,
)

# A third of the deck, so that a short match has many shuffles.
SMALL_DECK = edited_pack(
    (
        "iron = 24\nsilver = 18\ngold = 13\nuranium = 9\nsecret_passage = 10",
        "iron = 8\nsilver = 6\ngold = 5\nuranium = 3\nsecret_passage = 3",
    )
)


def new(variant, rounds):
    return games.start(GAME.setup(variant, options={"round_limit": rounds}, pack=SMALL_DECK), 1)


def as_greedy(state, rng):
    return greedy.choose(state.position, legal(state), rng)


def as_hoarder(state, rng):
    """Picks an action, mostly keeping its cards, so that old shuffles still matter."""
    choices = legal(state)
    return actions.END if actions.END in choices and rng.random() < 0.6 else rng.choice(choices)


def fits(state, seat, sampled):
    hands = [faction.hand for faction in sampled.position.factions]
    return could_be_dealt(state.events(seat), state.position.specs.deck, hands)


def sample(state, seat, rng):
    return GAME.sample(state.setup, seat, state.observe(seat), rng)


def rivals_hands(state):
    """Each pair of hands that seat 0's samples give to seats 1 and 2."""
    rng = Random(1)
    return {(hand(each, 1), hand(each, 2)) for each in (sample(state, 0, rng) for _ in range(200))}


def just_shuffled(*hands):
    """Seat 0 has shuffled and drawn, and seat 1 is to buy. Seats 1 and 2 have not drawn since."""
    rest = minus(GAME.setup().pack.data.deck.cards, cards("UU" + "".join(hands)))
    discards = "".join(letter * count for letter, count in zip("ISGUP", rest, strict=True))
    state = end_turn(drawn("f0", "three", hands=["UU", *hands], deck="", discards=discards))
    assert (state.to_act(), state.position.phase) == ((1,), PURCHASE)
    return state


def test_rival_that_has_not_drawn_since_the_shuffle_holds_only_cards_that_missed_it():
    assert rivals_hands(just_shuffled("GI", "IS")) == {
        (cards(one), cards(other))
        for one, other in [("GI", "IS"), ("GS", "II"), ("II", "GS"), ("IS", "GI")]
    }


def test_card_that_one_rival_spent_before_drawing_was_not_in_the_hand_of_the_other():
    state = buy(just_shuffled("SSSI", "GU"), items.RESEARCH_SILVER, "SSSI")
    pairs = rivals_hands(state)
    assert {other for _, other in pairs} == {cards("GU")}
    assert len(pairs) == 5  # seat 1 has since drawn one card, of any kind


def test_hand_of_a_seat_that_leaves_shows_what_the_other_rival_held():
    state = just_shuffled("GI", "SP")
    state.forfeit(2)
    assert rivals_hands(state) == {(cards("GI"), cards(""))}


def moments(variant, choose):
    """Copies of a match, now and then after its first shuffle. Seat 1 leaves on the way."""
    state = new(variant, 16)
    rng, found = Random(1), []
    while not state.outcome:
        if state.position.shuffles:
            found.append(state.clone())
        if state.position.round == 12 and state.is_playing(1):
            state.forfeit(1)
        else:
            play(state, choose(state, rng))
    assert len(state.position.shuffles) >= 4
    return found[:: len(found) // 12]


@pytest.mark.parametrize("variant", ["three", "four"])
@pytest.mark.parametrize("choose", [as_greedy, as_hoarder])
def test_samples_fit_all_the_events_that_the_seat_has_seen(variant, choose):
    rng = Random(2)
    for state in moments(variant, choose):
        seat = rng.randrange(state.setup.seats)
        sampled = sample(state, seat, rng)
        assert sampled.observe(seat) == state.observe(seat)
        assert fits(state, seat, sampled)


def test_check_accepts_the_real_deal_and_refuses_samples_that_ignore_the_record():
    rng, verdicts = Random(2), []
    for state in moments("four", as_hoarder):
        assert fits(state, 0, state)
        seen = state.observe(0)
        del seen.shuffles[:]
        verdicts.append(fits(state, 0, GAME.sample(state.setup, 0, seen, rng)))
    assert False in verdicts


def test_sample_is_a_whole_match_that_a_rival_can_sample_in_turn():
    rng = Random(3)
    for state in moments("four", as_greedy):
        sampled = sample(state, 0, rng)
        for _ in range(30):
            if not sampled.outcome:
                play(sampled, as_greedy(sampled, rng))
        assert sample(sampled, 2, rng).observe(2) == sampled.observe(2)


@pytest.mark.parametrize(("size", "kept"), [(3, MOST_SHUFFLES), (50, MOST_DECKS * 74 // 50)])
def test_record_keeps_the_latest_shuffles_that_it_has_room_for(size, kept):
    shuffles = tuple(Shuffle(cards("I" * size), [], []) for _ in range(100))
    assert most_recent(shuffles, (24, 18, 13, 9, 10)) == shuffles[-kept:]


def test_match_that_outgrows_the_record_can_still_be_sampled():
    state, rng = new("three", 200), Random(1)
    while not state.outcome:
        play(state, rng.choice(legal(state)))
    shuffled = [event for event in state.events(0) if event.kind == Event.KIND_SHUFFLED]
    assert len(state.observe(0).shuffles) < len(shuffled)
    assert sample(state, 0, rng).observe(0) == state.observe(0)
