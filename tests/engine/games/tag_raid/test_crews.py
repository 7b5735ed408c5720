"""Hackers, Engineers, REMs, Deployable Tools, N4 TAGs and the Black Market."""

import pytest

from botfray import games
from botfray.games.tag_raid.actions import PASS, Verb, pack, unpack
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.tasks import Step
from tests.engine.games.tag_raid.positions import ACCESS_POINTS, EAST, WEST, Table, pack_with


def seats_asked(state, step, pick=0):
    """Answers every decision of that kind, and lists the seats in the order asked."""
    seats = []
    while state.raid.tasks[-1].step == step:
        [seat] = state.to_act()
        seats.append(seat)
        state.apply(seat, state.legal_actions(seat)[pick])
    return seats


def test_seats_pick_different_corporations_in_reverse_order():
    state = games.new("tag-raid", seats=3, seed=1)
    assert seats_asked(state, Step.CORPORATION) == [2, 1, 0]
    assert [unit.cards for unit in state.observe(0).units] == [
        ["deepvein"],
        ["longsight"],
        ["ironroot"],
    ]


@pytest.mark.parametrize(
    ("variant", "options", "crew"),
    [
        ("standard", {}, ["tag"]),
        ("royale", {}, ["tag", "prospector"]),
        ("prospecting", {}, ["prospector", "hacker", "gun-engineer"]),
        ("prospecting", {"companions": 1}, ["prospector", "hacker"]),
        ("n4", {}, ["bastion"]),
    ],
)
def test_mode_sets_the_crew(variant, options, crew):
    state = games.new("tag-raid", variant, seed=1, **options)
    for step in (Step.CORPORATION, Step.N4, Step.COMPANION):
        seats_asked(state, step)
    assert [unit.profile for unit in state.observe(0).units if unit.seat == 0] == crew


def test_crew_has_at_most_one_engineer():
    state = games.new("tag-raid", "prospecting", seed=1)
    seats_asked(state, Step.CORPORATION)
    state.apply(0, pack(Verb.COMPANION, 1))
    assert [state.action_detail(0, action).id for action in state.legal_actions(0)] == [
        "hacker",
        "rem",
    ]


@pytest.mark.parametrize(
    ("variant", "orders", "hackable"), [("prospecting", 2, True), ("royale", 1, False)]
)
def test_prospector_counts_as_a_tag_only_in_prospecting(variant, orders, hackable):
    sheet = Table("P0", variant).unit("P0").sheet
    assert (sheet.orders, sheet.hackable) == (orders, hackable)


def test_carbonite_blocks_through_walls_with_no_modifiers_and_no_wounds():
    table = Table("H0 . # T1")
    table.give("T1", "dust-screen")
    table.move("H0")
    table.attack("carbonite")
    table.roll(10)
    table.idle()
    assert (table.needed(), table.events("SAVING_ROLL")) == ([11], [])
    assert table.unit("T1").blocked


@pytest.mark.parametrize("drawing", ["H0 . # P1", "H0 . # . . T1"])
def test_carbonite_needs_a_hackable_target_within_a_hexagon(drawing):
    table = Table(drawing, "royale")
    table.move("H0")
    assert table.weapons() == set()


def test_carbonite_is_an_aro_that_needs_no_line():
    table = Table("T0 . # H1")
    table.move("T0")
    table.attack("carbonite")
    table.roll(10)
    table.idle()
    assert table.unit("T0").blocked


def test_carbonite_is_no_aro_against_a_miner_that_cannot_be_hacked():
    table = Table("P0 . H1", "royale")
    table.move("P0")
    assert table.verbs() == {Verb.EVADE, Verb.IDLE}


def test_pack_can_keep_a_weapon_from_aros():
    table = Table("T0 . H1", pack=pack_with("weapons", "carbonite", reacts=False))
    table.move("T0")
    assert table.verbs() == {Verb.EVADE, Verb.IDLE}


@pytest.mark.parametrize(("die", "wounds", "blocked"), [(12, 2, False), (13, 1, True)])
def test_engineer_repairs_an_ally_in_contact_on_a_willpower_roll(die, wounds, blocked):
    table = Table("E0 T0")
    table.unit("T0").damage, table.unit("T0").blocked = 2, True
    table.move("E0")
    table.roll(die)
    table.use("repair", (1, 0))
    assert (table.unit("T0").wounds, table.unit("T0").blocked) == (wounds, blocked)


def test_limited_skill_runs_out():
    table = Table("E0")
    table.move("E0")
    table.use("place-crg", (1, 0))
    assert [unit.kind for unit in table.raid.units] == ["engineer", "turret"]
    table.move("E0")
    assert Verb.USE not in table.verbs()


def test_skill_with_a_use_for_each_round_comes_back_and_can_be_an_aro():
    table = Table("T0 . . T1")
    table.unit("T1").cards, table.unit("T1").damage = ("repair-swarm",), 2
    table.give("T1")
    table.move("T0")
    table.use("self-repair")
    table.roll(1)
    table.idle()
    table.move("T0")
    assert (table.unit("T1").wounds, Verb.USE in table.verbs()) == (2, False)
    table.idle(2)
    table.end_turn()
    table.move("T0")
    assert Verb.USE in table.verbs()


def test_automatic_crg_sees_all_round_and_only_shoots_with_its_full_burst():
    table = Table("g1 . T0")
    table.move("T0")
    assert table.verbs() == {Verb.ATTACK, Verb.IDLE}
    table.attack("automatic-crg")
    table.roll(1, 2, 1, 20)
    table.idle()
    assert table.raid.cargo[1] == Load(1)


@pytest.mark.parametrize("drawing", ["R0 g1 . T0", "g1 T0"])
def test_enemy_in_contact_does_not_silence_an_automatic_crg(drawing):
    table = Table(drawing)
    table.move("T0")
    table.attack("automatic-crg")
    table.roll(1, 2, 1, 20)
    table.idle()
    assert table.raid.cargo[1] == Load(1)


def test_automatic_crg_in_contact_may_wait_for_a_second_move_into_its_range():
    table = Table("R0 g1 . . . . . . T0")
    table.move("T0")
    table.attack("automatic-crg")
    table.do(Verb.MOVE)
    table.roll(20, 20)
    table.walk(WEST)
    assert table.needed() == [10]


def test_modifiers_of_an_event_leave_an_automatic_crg_alone():
    table = Table("g1 . T0")
    table.raid.events_in_force = ("dust-storm",)
    for unit in table.raid.units:
        table.raid.refresh_sheet(unit)
    assert [table.unit(mark).sheet.ranged for mark in ("T0", "g1")] == [12 - 3, 10]


def test_deployable_tool_can_be_destroyed_and_pays_nothing():
    table = Table("T0 . . d1")
    table.move("T0")
    table.roll(1, 20, 20, 1)
    table.attack("rattler")
    assert (len(table.raid.units), table.raid.waiting, table.raid.cargo[0]) == (1, [], Load())


def test_d_charge_hits_an_enemy_that_passes_through_its_hexagon():
    table = Table(".\nT0 . . d1")
    table.move("T0", EAST, WEST)
    table.roll(11, 12, 12)
    table.idle()
    assert [(len(e.dice), e.value) for e in table.events("SAVING_ROLL")] == [(3, 14 - 3)]
    assert (len(table.raid.units), table.raid.cargo[1]) == (1, Load(1))


def test_d_charge_is_evaded_by_a_normal_roll_and_is_still_spent():
    table = Table(".\n. T0 . d1")
    table.move("T0")
    table.roll(1)
    table.do(Verb.EVADE)
    assert (len(table.raid.units), table.events("SAVING_ROLL")) == (1, [])


@pytest.mark.parametrize(("reacts", "detonations"), [(True, 1), (False, 0)])
def test_d_charge_goes_off_under_an_aro_but_not_under_none(reacts, detonations):
    table = Table("T0 . . T1\n. . . d0")
    table.move("T0")
    table.attack("rattler") if reacts else table.idle()
    table.roll(20, 20, 20, 20)
    table.idle()
    assert len(table.events("DETONATION")) == detonations


def test_d_charge_is_not_live_in_the_order_that_lays_it_and_spares_its_own_side():
    table = Table(".\n. R0 . T1")
    table.move("R0")
    table.attack("rattler")
    table.roll(20)
    table.use("place-charge", (2, 1))
    assert [unit.kind for unit in table.raid.units] == ["rem", "charge", "tag"]


def test_rem_carries_neomaterial_from_a_digger_to_the_warehouse():
    table = Table("R0 T0")
    table.raid.cargo[0] = Load(5, 1)
    table.move("R0")
    table.use("load")
    assert (table.unit("R0").carried, table.raid.neomaterial(0)) == (Load(3, 1), Load(2))
    table.end_turn()
    table.unit("R0").cell = ACCESS_POINTS[0].cells[0]
    table.move("R0")
    table.use("unload")
    assert (table.unit("R0").carried, table.raid.warehouse[0]) == (Load(), Load(3, 1))


def test_flipped_card_keeps_its_wounds_and_states():
    table = Table("T0", "n4")
    table.make("T0", "courser")
    miner = table.unit("T0")
    miner.damage, miner.frozen = 1, True
    table.move("T0", EAST)
    table.use("transform")
    assert (miner.profile.id, miner.wounds, miner.frozen) == ("courser-wheeled", 2, True)
    assert miner.sheet.move == (5, 3)


def test_escape_system_flips_unhurt_and_the_pilot_dies_for_real():
    table = Table("T0 . . T1", "n4")
    table.make("T1", "lifeboat")
    miner = table.unit("T1")
    miner.slowed = True
    for expected in [("lifeboat-pilot", 2, True, 0), ("lifeboat", 2, False, 1)]:
        table.move("T0")
        table.idle()
        table.roll(1, 2, 3, 1, 1, 1, *[1] * expected[-1])
        table.attack("rattler")
        assert (
            miner.profile.id,
            miner.wounds,
            miner.slowed,
            len(table.events("DEATH")),
        ) == expected
    assert table.raid.cargo[0] == Load(4)


def at_the_market(seats):
    state = games.new("tag-raid", "garage", seats=seats, seed=1)
    seats_asked(state, Step.CORPORATION)
    return state


def buy(state, card):
    [seat] = state.to_act()
    state.apply(seat, pack(Verb.BUY, list(state.raid.catalogue.market).index(card)))


def test_draft_snakes_until_the_slots_are_full():
    assert seats_asked(at_the_market(3), Step.BUY, pick=-2) == [0, 1, 2, 2, 1, 0, 0, 1, 2]


def test_seat_that_passes_leaves_the_draft_to_the_others():
    state = at_the_market(2)
    state.apply(0, PASS)
    assert seats_asked(state, Step.BUY, pick=-2) == [1, 1, 1]


def test_market_offers_only_unsold_cards_within_twenty_four_oceanas():
    state = at_the_market(2)
    buy(state, "lockbox")
    buy(state, "saw-arm")
    view, market = state.observe(1), state.raid.catalogue.pack.market
    offered = [market[unpack(action).number] for action in state.legal_actions(1)[:-1]]
    assert [seat.oceanas for seat in view.seats] == [24 - market[11].cost, 24 - market[2].cost]
    assert offered == [c for c in market if c.id in view.market and c.cost <= view.seats[1].oceanas]
    assert "lockbox" not in view.market
    assert len(view.units[0].tools) == 3
    assert view.units[1].sheet.weapons == ["rattler", "rock-saw"]


def test_seats_pick_different_n4_tags_and_no_corporation():
    state = games.new("tag-raid", "n4", seats=4, seed=1)
    seats_asked(state, Step.N4)
    units = state.observe(0).units
    assert len({unit.profile for unit in units}) == 4
    assert not any(unit.cards for unit in units)


@pytest.mark.parametrize(("deployed", "can_place"), [(4, True), (5, False)])
def test_seat_has_at_most_five_deployable_tools(deployed, can_place):
    table = Table("F0 . " + "c0 " * deployed)
    table.move("F0")
    assert (Verb.USE in table.verbs()) == can_place
