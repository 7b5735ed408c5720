"""The worked examples of the rulebook, with its numbers and the stock pack.

Where it shows dice only in a picture, they are picked to fit its text.
"""

import pytest

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.dice.rolls import Roll, hits_kept
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.position.components import Deck, Load
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Loot
from botfray.games.tag_raid.rules.attacks import range_modifier
from botfray.games.tag_raid.rules.beast_movement import turn_towards
from botfray.games.tag_raid.rules.sight import Scene
from tests.engine.games.tag_raid.positions import EAST, SOUTH_EAST, WEST, Table


def test_normal_roll_at_nine_passes_on_eight_and_fails_on_twelve():
    assert hits_kept(Roll(12 - 3, (8,))).total == 1
    assert hits_kept(Roll(12 - 3, (12,))).total == 0


def test_face_to_face_one_against_one():
    table = Table("T0 o . . . . . o T1")
    table.give("T0", "rifle")
    table.give("T1", "rifle")
    table.move("T0")
    table.attack("rifle")
    table.roll(8, *(2, 5, 7), 20)
    table.attack("rifle")
    assert [(e.value, len(e.dice)) for e in table.events("ATTACK_ROLL")] == [(9, 1), (9, 3)]
    assert [event.unit for event in table.events("SAVING_ROLL")] == [table.unit("T0").id]


def test_face_to_face_and_normal_roll():
    table = Table("""
        T0 o . . . . . o T1
         o .
          o .
           T2
    """)
    table.give("T0", "rifle")
    table.give("T1", "rifle")
    table.move("T0")
    table.attack("rifle")
    table.attack("rattler")
    table.roll(9, 14, *(9, 4, 6))
    table.attack("rifle", "T1", "T1", "T1")
    assert table.needed() == [9, 12, 9]
    assert table.events("SAVING_ROLL") == []


def test_two_face_to_face_rolls():
    table = Table("""
        T0 o . . . . . o T1
         o
          H1
    """)
    table.give("T0", "rifle")
    table.give("T1", "rifle")
    table.move("T0")
    table.attack("rifle")
    table.attack("carbonite")
    table.roll(5, 11, *(8, 3), 11, 20)
    table.attack("rifle", "T1", "T1", "H1")
    assert table.needed() == [9, 11, 9, 9]
    assert [event.unit for event in table.events("SAVING_ROLL")] == [table.unit("T1").id]
    assert table.unit("T0").blocked


def test_order_against_a_tag_and_the_megabeast():
    table = Table("""
        M . . . . .  . T1
         . . . T0
    """)
    table.behave("prowl")
    table.move("T0", EAST)
    table.attack("rattler")
    assert len(table.events("BEAST_ATTACK")) == 1
    table.roll(3, *(10, 18), 9, 20)
    table.attack("rattler", "T1", "T1", BEAST)
    table.do(Verb.POINT, cell=cell_at(4, 1))
    assert table.raid.cargo[0] == Load(bezoar=1)
    assert [event.unit for event in table.events("SAVING_ROLL")] == [table.unit("T1").id]


def test_shots_at_the_start_and_at_the_end_of_a_move_are_simultaneous():
    table = Table("T0 . . . . . T1")
    table.give("T0", "rifle")
    table.move("T0", EAST, EAST, EAST)
    table.attack("rattler")
    table.attack("rifle", origin=(2, 0))
    table.roll(10, *(11, 2, 3), 20)
    table.do(Verb.POINT, cell=cell_at(3, 0))
    assert table.needed() == [15, 15]
    assert [event.amount for event in table.events("HIT")] == [0, 1]


def test_evade_against_two_attacks_moves_a_segment_and_grants_no_aro():
    table = Table("""
        T2 . . T0 # . T3
         . . . .
          . . . T1
    """)
    table.unit("T2").facing = EAST
    table.move("T0")
    table.attack("rattler")
    table.attack("rattler")
    table.roll(4, 6, 8)
    table.do(Verb.EVADE)
    table.do(Verb.PLACE, EAST, cell_at(4, -1))
    dodger = table.unit("T0")
    assert Scene(table.raid, dodger, dodger.cell).sees(table.unit("T3"), dodger)
    assert table.task.step == Step.ACTIVATE
    assert table.events("SAVING_ROLL") == []


def test_move_is_three_segments_and_then_two():
    table = Table("T0")
    table.activate("T0")
    for steps in (3, 2):
        for _ in range(steps):
            table.do(Verb.STEP, EAST)
        assert table.verbs() == {Verb.STOP}
        table.do(Verb.STOP)
        if steps == 3:
            table.do(Verb.MOVE)
    assert table.unit("T0").cell == cell_at(5, 0)


@pytest.mark.parametrize("scenery", ["o", "#"])
def test_third_segment_climbs_onto_scenery_of_any_height(scenery):
    table = Table(f"T0 . . {scenery}")
    table.move("T0", EAST, EAST, EAST)
    assert table.unit("T0").cell == cell_at(3, 0)


def test_miner_passes_where_it_could_not_stand():
    table = Table("T0 X .")
    table.activate("T0")
    table.do(Verb.STEP, EAST)
    assert table.verbs() == {Verb.STEP}
    table.walk(EAST)
    assert table.unit("T0").cell == cell_at(2, 0)


def test_range_ruler_has_three_bands():
    raid = Table("T0").raid
    rifle = raid.catalogue.weapons["rifle"]
    modifiers = [range_modifier(raid, rifle, cells) for cells in range(1, 11)]
    assert modifiers == [0, 0, 0, 3, 3, 3, 0, 0, 0, None]


def test_last_wound_of_a_tag_pays_one_teseum_to_each_seat_that_dealt_it():
    table = Table("T2 . T0 . T1")
    table.unit("T0").damage, table.unit("T2").facing = 2, EAST
    table.move("T0")
    table.attack("rattler")
    table.attack("rattler")
    table.roll(15, 3, *(1, 1), 1, 5)
    table.idle()
    assert table.raid.cargo == [Load(), Load(1), Load(1)]


def test_last_wound_of_the_megabeast_pays_four_bezoar():
    table = Table("M . T0")
    table.raid.beast.wounds = 1
    table.move("T0")
    table.roll(12, 13, 14)
    table.attack("rattler")
    assert table.raid.cargo[0] == Load(bezoar=4)
    assert not table.raid.beast.is_present


def test_equipping_from_a_container_with_full_slots():
    table = Table("T0 . C")
    table.give("T0", "rifle", "rangefinder")
    table.raid.tools = Deck(("jackhammer",))
    table.move("T0", EAST)
    table.do(Verb.SEARCH, cell=cell_at(2, 0))
    table.do(Verb.EQUIP, 1)
    assert table.unit("T0").tools == ("rifle", "jackhammer")
    assert table.raid.tools == Deck((), ("rangefinder",))


def test_equipping_loot_comes_before_aros():
    table = Table("T0 . . . T1")
    table.raid.loot = (Loot(8, cell_at(2, 0), Load(bezoar=4), ("rifle",)),)
    table.move("T0", EAST)
    table.do(Verb.LOOT, cell=cell_at(2, 0))
    table.do(Verb.EQUIP, 0)
    assert (table.raid.cargo[0], table.raid.loot) == (Load(bezoar=4), ())
    assert table.is_asked("T1")


def test_extraction_gives_up_to_four_teseum():
    table = Table("T0 . X")
    table.give("T0", "jackhammer")
    table.move("T0", EAST)
    table.do(Verb.EXTRACT, cell=cell_at(2, 0))
    table.roll(14)
    table.attack("jackhammer")
    assert table.events("AIM")[0].target == EXTRACTION_POINT
    assert table.raid.cargo[0] == Load(4)


def test_threat_levels_of_the_stoorworm_are_eight_five_and_two():
    table = Table("M . . T0")
    table.behave("prowl")
    assert table.raid.beast.threats() == [8, 8, 5, 2, 5, 8]


@pytest.mark.parametrize(("die", "wounds", "bitten"), [(9, 3, False), (8, 0, True), (15, 0, True)])
def test_jackhammer_against_threat_eight(die, wounds, bitten):
    table = Table("M . T0")
    table.give("T0", "jackhammer")
    table.move("T0")
    table.roll(die, 20, 20)
    table.attack("jackhammer")
    assert table.needed("THREAT") == [8]
    assert table.raid.cargo[0] == Load(bezoar=wounds)
    assert bool(table.events("BEAST_HIT")) == bitten


@pytest.mark.parametrize(("others", "facing"), [((-3, 5), 0), ((5, -3), 5)])
def test_megabeast_turns_to_see_the_active_miner_and_the_most_others(others, facing):
    table = Table("M . . . . . . . . T1 T2\n. . . T0")
    table.behave("lurk", facing=WEST)
    table.unit("T1").cell, table.unit("T2").cell = cell_at(*others), cell_at(*others) + 1
    turn_towards(table.raid, table.raid.beast, table.unit("T0"))
    assert table.raid.beast.facing == facing


def test_megabeast_moves_to_the_nearest_hole_and_attacks():
    table = Table("M . . . . . . O\n.\n. . . . . . T0")
    table.behave("prowl")
    table.move("T0", WEST, EAST)
    assert table.raid.beast.hole == cell_at(7, 0)
    table.roll(20, 20)
    table.idle()
    assert [event.card for event in table.events("BEAST_HIT")] == ["Bite"]


def test_megabeast_that_did_not_see_turns_at_the_conclusion():
    table = Table("M . . T0")
    table.behave("lurk", facing=WEST)
    table.move("T0", SOUTH_EAST, WEST)
    assert table.raid.beast.facing == WEST
    table.idle()
    assert table.events("BEAST_ATTACK") == []
    assert table.raid.beast.is_looking_at(table.unit("T0").cell)


def test_failed_shot_from_behind_is_answered_with_the_first_attack():
    table = Table("M . T0")
    table.behave("lurk", facing=WEST)
    table.give("T0", "em-cannon")
    table.move("T0")
    table.roll(2, 20, 20)
    table.attack("em-cannon")
    assert table.needed("THREAT") == [2]
    assert table.events("BEAST_ATTACK") == []
    assert [event.card for event in table.events("BEAST_HIT")] == ["Bite"]
    assert table.raid.beast.is_looking_at(table.unit("T0").cell)
