import pytest

from botfray import games
from botfray.games.tactical_tech.actions import END, SELL
from botfray.games.tactical_tech.cards import plus
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE, SELLING
from tests.engine.games.tactical_tech.positions import (
    at,
    cards,
    drawn,
    end_turn,
    hand,
    play,
    sell,
    targets,
)


def test_turn_goes_through_its_phases_in_order():
    state, seen = drawn("f0 m0 ## f1"), []
    for _ in range(4):
        seen.append((state.position.seat, state.position.phase))
        play(state, END)
    assert seen == [(0, ACTIVATION), (0, PURCHASE), (0, SELLING), (1, ACTIVATION)]
    assert state.turns(1) == 1


def test_only_own_barricades_turrets_portals_and_miners_can_be_sold():
    state = drawn("b0 t0 p0 m0 c0 f0 s0 x0 b2 b1", "teams", phase=SELLING)
    assert targets(state, SELL) == {(0, 0), (1, 0), (2, 0), (3, 0)}


@pytest.mark.parametrize("piece", ["t0", "B0", "M0"])
def test_sale_draws_one_card_and_nothing_for_an_upgrade(piece):
    state = sell(drawn(f"{piece} b0", phase=SELLING, deck="GGGG"), 0, 0)
    assert (at(state, 0, 0), hand(state)) == (None, cards("UUG"))
    assert state.observe(0).factions[0].earned == 0


@pytest.mark.parametrize(("pieces", "income"), [("t0 m1", 1), ("m0", 2), ("M0 M0 m0", 6)])
def test_command_miners_and_advanced_miners_each_earn_a_card(pieces, income):
    state = end_turn(drawn(f"C0 {pieces}", phase=PURCHASE))
    assert sum(hand(state)) - 2 == state.observe(0).factions[0].earned == income


def test_sold_miner_earns_nothing():
    assert sum(hand(sell(drawn("M0", phase=SELLING), 0, 0))) == 2 + 1 + 1


def test_discards_are_shuffled_only_when_the_deck_runs_out():
    state = end_turn(drawn("M0", deck="GGG", discards="SSSS"))
    assert state.position.deck.discards == cards("SSSS")
    state = end_turn(drawn("M0", deck="G", discards="SSSS"))
    assert hand(state) == cards("UUGSS")
    assert (state.position.deck.cards, state.position.deck.discards) == (cards("SS"), cards(""))


def test_nothing_is_drawn_when_deck_and_discards_are_both_empty():
    state = end_turn(drawn("M0", deck="G"))
    assert (hand(state), state.observe(0).factions[0].earned) == (cards("UUG"), 1)


def test_deck_has_74_cards_of_which_each_seat_starts_with_two():
    state = games.new("tactical-tech", "three", seed=1)
    assert [sum(hand(state, seat)) for seat in range(3)] == [2, 2, 2]
    assert state.observe(0).deck_size == 74 - 6


def test_draws_follow_the_mix_of_the_deck():
    total = cards("")
    for seed in range(1000):
        total = plus(total, hand(games.new("tactical-tech", seed=seed)))
    expected = [2000 * count / 74 for count in (24, 18, 13, 9, 10)]
    chi_squared = sum((total[kind] - mean) ** 2 / mean for kind, mean in enumerate(expected))
    assert chi_squared < 18.47  # four degrees of freedom, at 0.1%
