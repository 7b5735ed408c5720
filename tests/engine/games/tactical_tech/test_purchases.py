from itertools import permutations, product

import pytest

from botfray.games.tactical_tech import actions, items
from botfray.games.tactical_tech.cards import IRON, SECRET_PASSAGE, payments
from botfray.games.tactical_tech.position import PURCHASE
from tests.engine.games.tactical_tech.positions import (
    at,
    buy,
    cards,
    drawn,
    end_turn,
    hand,
    legal,
    on_offer,
    place,
    targets,
)

RICH = "IIIISSSGGGUU"
COSTS = {
    items.SHOOTER: "II",
    items.FIGHTER: "IS",
    items.MECH: "ISGU",
    items.SHIELD: "SG",
    items.ADVANCED_MINER: "IG",
    items.BARRICADE: "II",
    items.TURRET: "ISG",
    items.PORTAL: "SU",
    items.MINER: "IIS",
    items.RESEARCH_IRON: "IIII",
    items.RESEARCH_SILVER: "SSSI",
    items.RESEARCH_GOLD: "GGGI",
    items.RESEARCH_URANIUM: "UUGI",
}


def shop(drawing, variant="duel", hand=RICH, **position):
    return drawn(drawing, variant, phase=PURCHASE, hands=[hand], **position)


def sites(drawing, item, variant="duel"):
    return targets(buy(shop(drawing, variant), item, COSTS[item]), actions.PLACE)


def ways_to_pay(item, hand):
    offers = legal(shop("c0 . .", hand=hand), actions.BUY)
    return {actions.payment_of(offer) for offer in offers if actions.item_bought(offer) == item}


@pytest.mark.parametrize("item", COSTS, ids=lambda item: items.NAMES[item])
def test_purchase_moves_its_cost_from_the_hand_to_the_discards(item):
    state = buy(shop("c0 m0 * . .", hand=COSTS[item] + "UU"), item, COSTS[item])
    assert (hand(state), state.position.deck.discards) == (cards("UU"), cards(COSTS[item]))


def test_everything_but_a_command_is_for_sale():
    assert on_offer(shop("c0 m0 * . .")) == set(COSTS)


def test_two_of_a_mineral_stand_for_any_one():
    assert ways_to_pay(items.FIGHTER, "IGG") == {cards("IGG")}
    assert ways_to_pay(items.FIGHTER, "IGU") == set()


def test_secret_passage_stands_for_iron_and_is_never_half_of_a_pair():
    assert ways_to_pay(items.SHOOTER, "PP") == {cards("PP")}
    assert ways_to_pay(items.FIGHTER, "PPP") == ways_to_pay(items.FIGHTER, "IPP") == set()


def test_seat_chooses_among_the_payments_that_waste_no_card():
    assert ways_to_pay(items.FIGHTER, "IIISP") == set(map(cards, ["IS", "PS", "III", "PII"]))


def test_payments_match_a_search_over_all_ways_to_cover_each_card():
    for letters in set(COSTS.values()):
        covers = [[letter, "II", "SS", "GG", "UU"] + ["P"] * (letter == "I") for letter in letters]
        covering = {cards("".join(choice)) for choice in product(*covers)}
        wasteful = {
            larger
            for smaller, larger in permutations(covering, 2)
            if all(few <= many for few, many in zip(smaller, larger, strict=True))
        }
        assert sorted(payments(cards(letters), (9,) * 5)) == sorted(covering - wasteful)


def test_largest_payment_survives_packing():
    for payment in payments(cards("IIIIIII"), (99,) * 5):
        action = actions.encode_purchase(items.RESEARCH_URANIUM, payment)
        assert actions.payment_of(action) == payment
        assert actions.item_bought(action) == items.RESEARCH_URANIUM
    assert max(payments(cards("SSSSSSS"), (99,) * 5))[IRON] == 14
    assert payments(cards("IIIIIII"), (0, 0, 0, 0, 9))[0][SECRET_PASSAGE] == 7


@pytest.mark.parametrize("unit", items.UNITS)
def test_units_go_on_floor_of_the_command_tile_even_if_it_is_contested(unit):
    drawing = """
        c0 .  *  =  +  .  m0
        ## f1 ## ## ## .  .
    """
    assert sites(drawing, unit) == {(1, 0), (3, 0)}


@pytest.mark.parametrize("structure", [items.BARRICADE, items.TURRET, items.PORTAL])
def test_structures_go_on_floor_of_an_occupied_tile(structure):
    assert sites("f0 . * = + . . *", structure) == {(1, 0), (3, 0)}


def test_miners_go_on_mineral_squares():
    assert sites("f0 . * * . . . *", items.MINER) == {(2, 0), (3, 0)}


def test_nothing_is_built_on_a_contested_tile():
    assert not on_offer(shop("c0 . * b1")) & items.SELLABLE


def test_partner_neither_grants_nor_contests_a_tile():
    assert sites("f0 f2 . . ## f2 . .", items.TURRET, "teams") == {(2, 0), (3, 0)}


def test_one_upgrade_goes_on_an_own_piece_of_the_right_kind_on_any_tile():
    drawing = "c0 b0 x0 m0 f1 B0 X0 M0 m0 f0 s0 t0 p0 b2 m2"
    assert sites(drawing, items.SHIELD, "teams") == {(0, 0), (1, 0), (2, 0)}
    assert sites(drawing, items.ADVANCED_MINER, "teams") == {(3, 0), (8, 0)}
    assert at(place(buy(shop(drawing, "teams"), items.SHIELD, "SG"), 2, 0), 2, 0) == "X0"


@pytest.mark.parametrize(
    ("item", "piece", "supply"),
    [
        (items.MINER, "m0", 3),
        (items.BARRICADE, "b0", 3),
        (items.TURRET, "t0", 3),
        (items.PORTAL, "p0", 3),
        (items.FIGHTER, "f0", 4),
        (items.SHOOTER, "s0", 4),
        (items.MECH, "x0", 4),
    ],
)
def test_pieces_are_limited_by_the_supply(item, piece, supply):
    assert item in on_offer(shop(f"c0 . * {f'{piece} ' * (supply - 1)}"))
    assert item not in on_offer(shop(f"c0 . * {f'{piece} ' * supply}"))


@pytest.mark.parametrize(
    ("item", "upgraded", "bare", "supply"),
    [(items.SHIELD, "B0", "b0", 8), (items.ADVANCED_MINER, "M0", "m0", 3)],
)
def test_upgrades_are_limited_by_the_supply(item, upgraded, bare, supply):
    assert item in on_offer(shop(f"{bare} {f'{upgraded} ' * (supply - 1)}"))
    assert item not in on_offer(shop(f"{bare} {f'{upgraded} ' * supply}"))


def test_piece_with_nowhere_to_go_is_not_for_sale():
    assert on_offer(shop("C0 ##")) == items.RESEARCH


def test_research_is_bought_once_and_works_from_the_next_turn():
    state = buy(shop("f0 f0", hand="I" * 8), items.RESEARCH_IRON, "IIII")
    assert items.RESEARCH_IRON not in on_offer(state)
    assert state.observe(1).activations_left == 0
    assert end_turn(end_turn(state)).observe(1).activations_left == 2
