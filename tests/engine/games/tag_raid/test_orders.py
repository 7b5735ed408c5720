"""Moves, Attacks, Evade and both ARO windows."""

import pytest

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.position.components import Deck, Load
from botfray.games.tag_raid.position.tasks import Step
from tests.engine.games.tag_raid.positions import (
    EAST,
    NORTH_EAST,
    NORTH_WEST,
    SOUTH_EAST,
    SOUTH_WEST,
    WEST,
    Table,
)


def steps(table):
    return {choice.number for choice in table.choices(Verb.STEP)}


def test_orders_of_different_miners_alternate_until_they_run_out():
    table = Table("T0 . . P0\n.\n.\n.\n.\n.\n. . . . . . . . . . T1", "royale")
    table.unit("T1").facing = SOUTH_EAST
    for mark in ("T0", "P0", "T0"):
        assert table.task.seat == 0
        table.move(mark)
        table.idle()
    assert table.task.seat == 1


def test_unspent_orders_are_not_saved():
    table = Table("T0")
    table.end_turn()
    assert (table.raid.round, table.unit("T0").orders) == (2, 2)


def test_move_goes_through_neither_models_nor_holes():
    table = Table(". . . \nT0 . O\nd0")
    table.activate("T0")
    assert steps(table) == {SOUTH_WEST, WEST, NORTH_WEST, NORTH_EAST}


@pytest.mark.parametrize("other", ["T1", "P0"])
def test_new_contact_with_any_miner_ends_the_move(other):
    table = Table(f"T0 . {other}")
    table.activate("T0")
    table.do(Verb.STEP, EAST)
    assert table.verbs() == {Verb.STOP}


def test_contact_that_was_already_made_does_not_end_the_move():
    table = Table("T0 T1")
    table.activate("T0")
    table.do(Verb.STEP, SOUTH_EAST)
    assert Verb.STEP in table.verbs()


def test_contact_with_the_megabeast_ends_the_move():
    table = Table("M . . T0")
    table.activate("T0")
    table.do(Verb.STEP, WEST)
    assert table.verbs() == {Verb.STOP}


def test_step_onto_a_token_is_offered_only_if_the_move_can_go_on():
    table = Table("T0 . . C")
    table.activate("T0")
    table.do(Verb.STEP, EAST)
    table.do(Verb.STEP, EAST)
    assert EAST not in steps(table)
    halting = Table("T0 C T1")
    halting.activate("T0")
    assert EAST not in steps(halting)


def test_miner_steps_out_shoots_and_steps_back():
    table = Table("T0 # . T1")
    table.move("T0", NORTH_EAST, SOUTH_WEST, facing=WEST)
    table.attack("rattler")
    table.roll(20, 20, 20, 20)
    table.attack("rattler")
    peek = cell_at(1, -1)
    assert [(e.origin, e.cell) for e in table.events("ATTACK_ROLL")] == [
        (cell_at(3, 0), peek),
        (peek, cell_at(3, 0)),
    ]


def test_only_points_of_attack_that_differ_are_offered():
    table = Table("T0 . . . . . T1")
    table.move("T0", EAST, EAST, EAST)
    table.idle()
    assert [choice.cell for choice in table.choices(Verb.ATTACK)] == [cell_at(3, 0), cell_at(2, 0)]


def test_aro_picks_its_point_over_both_moves():
    table = Table("T0 . . . . . . . T1")
    table.move("T0", EAST, EAST, EAST)
    table.attack("rattler")
    table.do(Verb.MOVE)
    table.walk(EAST, EAST)
    assert [choice.cell for choice in table.choices(Verb.POINT)] == [cell_at(5, 0), cell_at(4, 0)]


def test_aros_are_declared_in_timeline_order_and_only_once():
    table = Table("T0 . T2\n.\nT1")
    table.move("T0")
    assert table.is_asked("T1")
    table.idle()
    assert table.is_asked("T2")
    table.idle()
    table.do(Verb.MOVE)
    table.walk(WEST)
    assert table.task.step == Step.ACTIVATE


def test_second_move_opens_the_second_window():
    table = Table("T0 # . T1")
    table.move("T0")
    table.do(Verb.MOVE)
    table.walk(NORTH_EAST)
    assert table.is_asked("T1")
    assert table.verbs() == {Verb.ATTACK, Verb.IDLE}


def test_target_with_its_back_turned_may_only_evade_at_a_penalty():
    table = Table("T0 . . . T1")
    table.unit("T1").facing = EAST
    table.move("T0")
    table.attack("rattler")
    assert table.verbs() == {Verb.EVADE, Verb.IDLE}
    table.roll(20, 20, 20, 20)
    table.do(Verb.EVADE)
    assert table.needed("EVADE_ROLL") == [10 - 3]


def test_miner_in_the_same_hexagon_may_evade_unseen_with_a_normal_roll():
    table = Table(".\n. T0 . T1")
    table.unit("T1").facing = EAST
    table.move("T0")
    assert table.verbs() == {Verb.EVADE, Verb.IDLE}
    table.do(Verb.EVADE)
    table.roll(7)
    table.idle()
    assert table.needed("EVADE_ROLL") == [7]
    assert (table.task.step, table.task.seat) == (Step.DODGE, 1)


def test_evade_of_a_miner_that_nothing_threatens_is_void():
    table = Table("T0 . . . . T1")
    table.move("T0")
    table.do(Verb.EVADE)
    table.idle()
    assert len(table.events("VOID", "T1")) == 1


def test_aro_may_count_on_a_second_move_and_is_void_without_it():
    table = Table("T0 . . T1")
    table.move("T0")
    assert table.weapons() == {"rattler", "drill"}
    table.attack("drill")
    table.idle()
    assert len(table.events("VOID", "T1")) == 1


def test_aro_that_no_second_move_could_bring_in_range_is_not_offered():
    table = Table("T0 . . . . . . . . T1")
    table.move("T0")
    assert table.verbs() == {Verb.EVADE, Verb.IDLE}


def test_evade_opposes_each_attack_and_moves_only_if_it_beats_all():
    table = Table("T0 . . T1\n.\nT2")
    table.move("T0")
    table.attack("rattler")
    table.attack("rattler")
    table.roll(4, 9, 6, 20)
    table.do(Verb.EVADE)
    assert [event.amount for event in table.events("HIT")] == [0, 1]
    assert table.task.step == Step.ACTIVATE


def test_evade_saves_only_the_miner_that_evades():
    table = Table("T0 . . T1\n.\nT2")
    table.move("T0")
    table.do(Verb.EVADE)
    table.idle()
    table.roll(*(3, 4), 3, 9, 20)
    table.attack("rattler", "T1", "T1", "T2")
    assert [event.unit for event in table.events("SAVING_ROLL")] == [table.unit("T2").id]


def test_active_miner_dodges_first_and_may_enter_contact():
    table = Table(".\n. T0 . T1")
    table.move("T0")
    table.do(Verb.EVADE)
    table.roll(1, 1)
    table.do(Verb.EVADE)
    table.do(Verb.PLACE, EAST, cell_at(2, 1))
    assert (table.task.step, table.task.seat) == (Step.DODGE, 1)


def test_cover_lowers_both_the_attack_and_its_damage():
    table = Table("T0 . o T1")
    table.move("T0")
    table.idle()
    table.roll(5, 20, 20, 4)
    table.attack("rattler")
    assert table.needed() == [12 + 3 - 3]
    assert table.needed("SAVING_ROLL") == [13 - 6 - 3]
    assert table.raid.cargo[0] == Load(1)


def test_miner_in_contact_with_an_enemy_cannot_shoot():
    table = Table("T0 T1")
    table.move("T0")
    assert table.weapons() == {"drill", "rattler"}
    table.attack("rattler")
    assert table.weapons() == {"drill"}
    table.idle()
    assert len(table.events("VOID", "T1")) == 1


def test_shooting_into_a_melee_is_allowed():
    table = Table("T0 . . T1 P0")
    table.move("T0")
    assert table.weapons() == {"rattler"}


@pytest.mark.parametrize(("second", "penalty"), [("P1", 3), ("R1", 0)])
def test_two_enemy_diggers_in_contact_hinder_close_combat_and_evade(second, penalty):
    table = Table(f"{second} T0 T1")
    table.move("T0")
    table.idle(2)
    table.roll(20)
    table.attack("drill", "T1")
    table.move("T0")
    table.idle(2)
    table.roll(20)
    table.do(Verb.EVADE)
    assert table.needed() + table.needed("EVADE_ROLL") == [14 - penalty, 10 - penalty]


def test_two_enemy_diggers_in_contact_hinder_the_evade_that_an_event_asks_for():
    table = Table("P1 T0 T1")
    table.raid.events = Deck(("acid-rain",))
    table.end_turn()
    table.roll(20, 20, 20)
    table.end_turn()
    assert table.needed("EVADE_ROLL") == [10 - 3, 10, 12]


def test_both_miners_can_die_in_one_order_and_collect_before_they_drop():
    table = Table("T0 . . T1\n.\nT2")
    table.unit("T0").damage = table.unit("T2").damage = 2
    table.move("T0")
    table.attack("rattler")
    table.idle()
    table.roll(5, *(5, 20, 20), 1, 1, 1)
    table.attack("rattler", "T2", "T2", "T2")
    assert [event.seat for event in table.events("DEATH")] == [0, 2]
    assert table.raid.cargo == [Load(1), Load(1), Load()]


@pytest.mark.parametrize(("variant", "teseum"), [("standard", 2), ("royale", 4), ("n4-royale", 4)])
def test_wounds_pay_teseum_and_double_in_royale(variant, teseum):
    table = Table("T0 . . T1", variant)
    table.move("T0")
    table.idle()
    table.roll(1, 2, 3, 7, 7, 8)
    table.attack("rattler")
    assert (table.raid.cargo[0], table.unit("T1").wounds) == (Load(teseum), 1)


def test_each_turn_and_each_order_earn_the_clock_increment():
    table = Table("T0")
    table.move("T0", EAST)
    assert table.state.turns(0) == 2


def test_miner_that_is_charged_may_shoot_before_the_contact():
    table = Table("T0 . . T1")
    table.move("T0", EAST, EAST)
    table.attack("rattler")
    table.roll(20)
    table.idle()
    assert table.events("ATTACK_ROLL")[0].cell == cell_at(1, 0)


def test_contact_with_a_deployable_tool_ends_no_move():
    table = Table("T0 . c1")
    table.activate("T0")
    table.do(Verb.STEP, EAST)
    assert Verb.STEP in table.verbs()
