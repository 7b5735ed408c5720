"""The five Traits, the four States, and Special Terrain."""

import pytest

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules.damage import inflict
from tests.engine.games.tag_raid.positions import EAST, SOUTH_EAST, WEST, Table


def duel(*tools, drawing="T0 . . T1", theirs=()):
    table = Table(drawing)
    table.give("T0", *tools)
    table.give("T1", *theirs)
    table.move("T0")
    return table


def test_armor_zero_leaves_only_cover():
    table = duel("cutting-laser", drawing="T0 . o T1")
    table.idle()
    table.roll(1, 20, 20)
    table.attack("cutting-laser")
    assert table.needed("SAVING_ROLL") == [11 - 3]


def test_attack_without_a_line_ignores_walls_and_cover():
    table = duel("seismic-mortar", drawing="T0 . . # T1")
    assert table.weapons() == {"seismic-mortar"}
    table.attack("seismic-mortar")
    table.roll(1, 20)
    table.idle()
    assert (table.needed(), table.needed("SAVING_ROLL")) == ([12 - 3], [14 - 6])


def test_weapon_that_needs_no_line_grants_an_aro():
    table = duel(drawing="T0 . . # T1", theirs=["seismic-mortar"])
    assert table.is_asked("T1")
    assert table.weapons() == {"seismic-mortar"}


def test_weapon_that_says_so_fires_out_of_range():
    table = duel("core-sampler", "rifle", drawing="T0 . . . . . . . . . . T1")
    table.idle()
    assert table.weapons() == {"core-sampler"}
    table.roll(20, 20)
    table.attack("core-sampler")
    assert table.needed() == [12 - 6]


def test_dust_screen_hinders_ranged_attacks_on_its_bearer():
    table = duel(theirs=["dust-screen"])
    table.attack("rattler")
    table.roll(20, 20, 20, 20)
    table.attack("rattler")
    assert table.needed() == [15, 12]


@pytest.mark.parametrize(
    ("card", "dice"), [("rangefinder", 1), ("belt-feed", 2), ("sentry-module", 3)]
)
def test_aro_has_one_die_unless_a_card_says_otherwise(card, dice):
    table = duel(theirs=[card])
    table.attack("rattler")
    table.roll(*[20] * dice)
    table.idle()
    assert len(table.events("ATTACK_ROLL")[0].dice) == dice


def test_area_damage_corrodes_the_hexagon_and_lets_bystanders_evade():
    table = Table("""
        .  .  .  H0
         . T1 .  P1
          T0 R1
    """)
    table.unit("T0").cell = cell_at(-1, 2)
    for mark in ("P1", "R1"):
        table.unit(mark).facing = EAST
    table.give("T0", "acid-sprayer")
    table.move("T0")
    table.idle()
    table.attack("acid-sprayer", "T1", "T1")
    assert table.verbs() == {Verb.EVADE, Verb.IDLE}
    table.do(Verb.EVADE)
    table.roll(*(3, 20), 5, 20)
    table.idle()
    corroded = [mark for mark in ("T0", "H0", "T1", "P1", "R1") if table.unit(mark).corrosive]
    assert corroded == ["H0", "T1", "R1"]


def test_bystander_that_shoots_back_does_not_oppose_area_damage():
    table = Table(". . . P1\nT0 . T1")
    table.give("T0", "acid-sprayer")
    table.move("T0")
    table.idle()
    table.attack("crg")
    table.roll(9, *(3, 20), 20, 20)
    table.attack("acid-sprayer", "T1", "T1")
    assert table.unit("P1").corrosive == 1
    assert len(table.events("SAVING_ROLL", "T0")) == 1


def test_area_damage_spares_the_attacker():
    table = duel("acid-sprayer", drawing=".\n. T0 . T1")
    table.idle()
    table.roll(3, 20, 20)
    table.attack("acid-sprayer")
    assert (table.unit("T0").corrosive, table.unit("T1").corrosive) == (0, 1)


def test_state_is_caused_even_if_the_save_is_passed_and_only_after_the_saves():
    table = duel("cryo-lance")
    table.idle()
    table.roll(1, 2, 20, 20, 20)
    table.attack("cryo-lance")
    assert table.unit("T1").frozen
    table.move("T0")
    table.idle()
    table.roll(1, 20, 20, 20)
    table.attack("cryo-lance")
    assert table.needed("SAVING_ROLL") == [12 - 6, 12 - 3]


def test_blocked_miner_cannot_react():
    table = Table("T0 . . T1")
    table.unit("T1").blocked = True
    table.move("T0")
    assert table.task.step == Step.SKILL


def test_blocked_miner_spends_a_whole_order_to_recover():
    table = Table("T0 C\nX")
    table.unit("T0").blocked = True
    table.activate("T0")
    for _ in range(2):
        assert table.verbs() == {Verb.STOP}
        table.walk()
    assert (table.unit("T0").blocked, table.unit("T0").orders) == (False, 1)
    assert table.task.step == Step.ACTIVATE


def test_slowed_miner_moves_one_segment():
    table = Table("T0")
    table.unit("T0").slowed = True
    table.activate("T0")
    table.do(Verb.STEP, EAST)
    assert table.verbs() == {Verb.STOP}


@pytest.mark.parametrize(("path", "remains"), [((), False), ((EAST, WEST), True)])
@pytest.mark.parametrize("state", ["frozen", "corrosive"])
def test_only_a_move_of_no_steps_cancels_a_state(state, path, remains):
    table = Table("T0")
    inflict(table.raid, table.unit("T0"), state)
    table.move("T0", *path)
    table.idle()
    assert table.unit("T0").has_a_state == remains


@pytest.mark.parametrize(("strong", "weak"), [("blocked", "slowed"), ("corrosive", "frozen")])
@pytest.mark.parametrize("order", [1, -1])
def test_stronger_state_cancels_the_weaker_whichever_comes_first(strong, weak, order):
    table = Table("T0")
    for state in (strong, weak)[::order]:
        inflict(table.raid, table.unit("T0"), state)
    assert getattr(table.unit("T0"), strong)
    assert not getattr(table.unit("T0"), weak)


def test_immune_miner_does_not_enter_the_state():
    table = Table("T0")
    table.give("T0", "sealed-joints")
    inflict(table.raid, table.unit("T0"), "corrosive")
    assert not table.unit("T0").has_a_state


def test_immunity_cancels_no_state_that_the_miner_already_has():
    table = Table("T0")
    inflict(table.raid, table.unit("T0"), "corrosive")
    table.give("T0", "sealed-joints")
    table.end_turn()
    assert table.unit("T0").corrosive == 2


def test_corrosive_turns_over_and_then_wounds_at_each_end_of_turn():
    table = Table("T0")
    miner, wounds = table.unit("T0"), []
    for _ in range(3):
        inflict(table.raid, miner, "corrosive")
        table.end_turn()
        wounds.append(miner.wounds)
    assert wounds == [3, 2, 1]


def test_death_by_corrosive_drops_loot_pays_nobody_and_respawns_at_once():
    table = Table("T0 . . . . T1")
    table.unit("T0").damage = table.unit("T0").corrosive = 2
    table.raid.cargo[0] = Load(2)
    table.roll(1)
    table.end_turn()
    assert (table.task.step, table.task.seat) == (Step.DEPLOY, 0)
    assert (table.raid.cargo, table.raid.loot[0].load) == ([Load(1), Load()], Load(1))


def test_impassable_terrain_cannot_be_entered_but_can_be_left():
    for hexagon, can_step_east in [((2, 1), False), ((0, 0), True)]:
        table = Table(".\nT0")
        table.raid.impassable = (cell_at(*hexagon),)
        table.activate("T0")
        assert (EAST in [choice.number for choice in table.choices(Verb.STEP)]) == can_step_east


def test_difficult_terrain_slows_whoever_acts_in_it_once_the_order_ends():
    table = Table("T0 . . T1\n. . . P1")
    table.raid.difficult = (cell_at(2, 1),)
    table.move("T0", SOUTH_EAST, EAST, WEST)
    table.do(Verb.EVADE)
    table.idle()
    assert not table.unit("T0").slowed
    table.roll(20)
    table.idle()
    assert [table.unit(mark).slowed for mark in ("T0", "T1", "P1")] == [True, True, False]
