"""Death, Respawn, Loot, Tools, extraction, and the caps on Neomaterial."""

import pytest

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.grid.cells import cell_at, distance
from botfray.games.tag_raid.position.components import Deck, Load, stow
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import Loot
from botfray.games.tag_raid.rules.damage import die
from tests.engine.games.tag_raid.positions import ACCESS_POINTS, EAST, WEST, Table

BESIDE = cell_at(1, 0)


def shot_dead(drawing="T0 . . T1", cargo=0, **options):
    """Sets up a table on which T0 dies of T1's ARO as soon as it idles."""
    table = Table(drawing, **options)
    table.unit("T0").damage, table.raid.cargo[0] = 2, Load(cargo)
    table.move("T0")
    table.attack("rattler")
    table.roll(1, 1)
    return table


def cells_offered(table):
    return {choice.cell for choice in table.choices(Verb.PLACE)}


@pytest.mark.parametrize(
    ("mark", "variant", "kept", "dropped"),
    [
        ("T0", "standard", Load(0, 3), Load(2, 0)),
        ("P0", "royale", Load(1, 3), Load(1, 0)),
        ("P0", "prospecting", Load(0, 3), Load(2, 0)),
    ],
)
def test_dead_digger_drops_its_tools_and_its_cheapest_cargo(mark, variant, kept, dropped):
    table = Table(mark, variant)
    table.give(mark, "rifle")
    table.raid.cargo[0], table.raid.warehouse[0] = Load(2, 3), Load(4)
    die(table.raid, table.unit(mark))
    assert (table.raid.cargo[0], table.raid.warehouse[0]) == (kept, Load(4))
    assert table.raid.loot == (Loot(table.unit(mark).id, cell_at(0, 0), dropped, ("rifle",)),)


def test_dead_rem_drops_what_it_carries_and_a_hacker_nothing():
    table = Table("R0 H0")
    table.raid.cargo[0], table.unit("R0").carried = Load(5), Load(1, 2)
    die(table.raid, table.unit("R0"))
    die(table.raid, table.unit("H0"))
    assert [loot.load for loot in table.raid.loot] == [Load(1, 2)]
    assert table.raid.cargo[0] == Load(5)


def test_secured_slot_keeps_its_tool():
    table = Table("T0")
    table.unit("T0").cards = ("ironroot",)
    table.give("T0", "rifle", "rock-saw")
    die(table.raid, table.unit("T0"))
    assert (table.unit("T0").tools, table.raid.loot[0].tools) == (("rifle", ""), ("rock-saw",))


def test_second_death_clears_the_first_loot_token():
    table = Table("T0")
    table.raid.loot, table.raid.cargo[0] = (Loot(0, BESIDE, Load(3), ("rifle",)),), Load(2)
    die(table.raid, table.unit("T0"))
    assert table.raid.loot == (Loot(0, cell_at(0, 0), Load(1), ()),)
    assert table.raid.tools.discards == ("rifle",)


@pytest.mark.parametrize(("die_roll", "point"), [(10, 0), (11, 1)])
def test_miner_respawns_whole_where_the_die_says_and_keeps_its_orders(die_roll, point):
    table = shot_dead()
    table.unit("T0").frozen = True
    table.roll(die_roll)
    table.idle()
    assert cells_offered(table) == set(ACCESS_POINTS[point].cells)
    table.do(Verb.PLACE, EAST, ACCESS_POINTS[point].cells[0])
    miner = table.unit("T0")
    assert (miner.wounds, miner.has_a_state, miner.orders) == (3, False, 1)
    assert (table.task.step, table.task.seat) == (Step.ACTIVATE, 0)


def test_access_point_with_no_room_is_rolled_again():
    table = shot_dead()
    table.raid.extraction_points = ACCESS_POINTS[0].cells
    table.roll(3, 10, 11)
    table.idle()
    assert table.events("ACCESS_ROLL")[0].dice == [3, 10, 11]
    assert cells_offered(table) == set(ACCESS_POINTS[1].cells)


def test_with_no_room_anywhere_the_miner_takes_the_nearest_free_cell():
    table = shot_dead()
    table.raid.extraction_points = ACCESS_POINTS[0].cells + ACCESS_POINTS[1].cells
    table.roll(3)
    table.idle()
    [cell] = cells_offered(table)
    assert distance(cell, ACCESS_POINTS[0].cells[0]) == 1


def test_crew_respawns_anywhere_in_the_hexagon_of_the_access_point():
    table = Table("T0 . . R1")
    table.move("T0")
    table.idle()
    table.roll(1, 20, 20, 1, 1)
    table.attack("rattler")
    assert len(cells_offered(table)) == 7


def test_controlled_respawn_pays_two_units_to_one_or_two_seats():
    table = shot_dead(cargo=4, seats=3)
    table.idle()
    table.do(Verb.ACCESS, 1)
    table.do(Verb.PAY, 1)
    table.do(Verb.PAY, 2)
    assert table.raid.cargo == [Load(), Load(2), Load(1)]
    assert cells_offered(table) == set(ACCESS_POINTS[1].cells)


@pytest.mark.parametrize(
    ("cargo", "warehouse", "gained", "expected"),
    [
        (Load(14), Load(), Load(3), (Load(15), Load(2), Load())),
        (Load(15), Load(7), Load(3), (Load(15), Load(8), Load(2))),
        (Load(15), Load(8), Load(0, 2), (Load(13, 2), Load(8), Load(2))),
        (Load(0, 15), Load(8), Load(1, 1), (Load(0, 15), Load(7, 1), Load(2))),
    ],
)
def test_full_cargo_spills_into_the_warehouse_and_teseum_goes_first(
    cargo, warehouse, gained, expected
):
    assert stow(cargo, warehouse, gained) == expected


def searching(drawing, *deck):
    table = Table(drawing)
    table.raid.tools = Deck(deck)
    return table


def test_container_gives_one_card_a_round():
    table = searching("T0 C", "teseum-cache", "teseum-cache")
    table.move("T0")
    table.do(Verb.SEARCH, cell=BESIDE)
    table.idle()
    table.move("T0")
    assert (table.task.step, table.raid.cargo[0]) == (Step.SKILL, Load(1))
    table.idle()
    table.move("T0")
    assert table.task.step == Step.SEARCH


def test_only_one_of_a_container_and_loot_can_be_taken():
    table = searching("T0 C", "teseum-cache")
    table.raid.loot = (Loot(8, cell_at(0, 1), Load(1), ()),)
    table.move("T0")
    assert table.verbs() == {Verb.SEARCH, Verb.LOOT, Verb.PASS}
    table.do(Verb.LOOT, cell=cell_at(0, 1))
    assert table.task.step == Step.SKILL


@pytest.mark.parametrize(("drawing", "mark"), [("T1 T0 C\n. X", "T0"), ("R0 C\nX", "R0")])
def test_miner_in_melee_or_of_the_wrong_kind_takes_nothing(drawing, mark):
    table = searching(drawing, "rifle")
    table.move(mark)
    assert table.task.step in (Step.REACT, Step.SKILL)


def test_tool_goes_into_a_free_slot_if_there_is_one():
    table = searching("T0 C", "rock-saw")
    table.give("T0", "rifle")
    table.move("T0")
    table.do(Verb.SEARCH, cell=BESIDE)
    assert [choice.number for choice in table.choices(Verb.EQUIP)] == [1]


def test_empty_tool_deck_is_made_again_from_its_discards():
    table = searching("T0 C")
    table.raid.tools = Deck((), ("rifle",))
    table.move("T0")
    table.do(Verb.SEARCH, cell=BESIDE)
    assert (table.task.card, table.raid.tools) == ("rifle", Deck())


@pytest.mark.parametrize(
    ("tool", "values"), [("rifle", {3: 15, 4: 12}), ("rangefinder", {3: 15, 4: 14})]
)
def test_new_tool_counts_only_from_where_it_was_found(tool, values):
    table = searching("T1 . . T0 . C", tool)
    table.unit("T1").facing = WEST
    table.move("T0", EAST)
    table.do(Verb.SEARCH, cell=cell_at(5, 0))
    table.do(Verb.EQUIP, 0)
    details = [table.state.action_detail(0, action) for action in table.state.legal_actions(0)]
    rattler = {
        each.cell - cell_at(0, 0): each.shots[0].value for each in details if each.id == "rattler"
    }
    assert rattler == values
    assert {each.cell for each in details if each.id == "rifle"} <= {cell_at(4, 0)}


@pytest.mark.parametrize(
    ("drawing", "container", "damage"),
    [
        pytest.param("M . T0 . . C", 5, 15 - 6, id="megabeast"),
        pytest.param("d1 T0 . . C", 4, 14 - 3, id="d-charge"),
    ],
)
def test_new_armor_is_no_help_against_a_hit_earlier_on_the_path(drawing, container, damage):
    table = searching(drawing, "ablative-plates")
    table.move("T0", EAST, EAST)
    table.do(Verb.SEARCH, cell=cell_at(container, 0))
    table.do(Verb.EQUIP, 0)
    table.roll(20, 20, 20)
    table.idle()
    assert table.needed("SAVING_ROLL") == [damage]


def test_single_use_weapon_is_discarded_even_if_its_attack_is_void():
    table = Table("T0 . . . . . . . . . T1")
    table.give("T1", "blasting-rocket")
    table.move("T0")
    table.attack("blasting-rocket")
    table.idle()
    assert len(table.events("VOID")) == 1
    assert table.raid.tools.discards == ("blasting-rocket",)


def test_miner_extracts_once_a_round_even_at_another_point():
    table = Table("T0 X . . X")
    table.move("T0")
    table.do(Verb.EXTRACT, cell=BESIDE)
    table.idle()
    table.move("T0", EAST, EAST, EAST)
    assert table.task.step == Step.SKILL
    assert table.weapons() == set()


@pytest.mark.parametrize(("die_roll", "teseum"), [(15, 0), (13, 1), (14, 2)])
def test_attack_on_an_extraction_point_gives_a_teseum_for_each_saving_roll(die_roll, teseum):
    table = Table("T0 X")
    table.move("T0")
    table.do(Verb.PASS)
    table.roll(die_roll)
    table.attack("drill")
    assert (table.raid.cargo[0], table.unit("T0").has_extracted) == (Load(teseum), teseum > 0)


def test_missed_swing_leaves_the_extraction_for_the_next_order():
    table = Table("T0 X")
    table.move("T0")
    table.do(Verb.PASS)
    table.roll(15, 13)
    table.attack("drill")
    table.move("T0")
    table.do(Verb.EXTRACT, cell=BESIDE)
    table.attack("drill")
    assert table.raid.cargo[0] == Load(2)


def test_missed_swing_does_not_give_back_an_extraction_by_moving():
    table = Table("T0 X")
    table.move("T0")
    table.do(Verb.EXTRACT, cell=BESIDE)
    table.roll(15)
    table.attack("drill")
    table.move("T0")
    assert (table.task.step, table.weapons()) == (Step.SKILL, set())


def test_nobody_respawns_in_impassable_terrain():
    table = shot_dead()
    table.raid.impassable = (ACCESS_POINTS[0].cells[0],)
    table.roll(3, 11)
    table.idle()
    assert cells_offered(table) == set(ACCESS_POINTS[1].cells)


def test_patch_kit_heals_before_the_wounds_of_its_order_are_taken():
    table = Table("T0 . . T1")
    table.unit("T0").damage = 2
    table.give("T0", "patch-kit")
    table.move("T0")
    table.attack("rattler")
    table.roll(1, 1)
    table.use("patch-up")
    assert (table.unit("T0").wounds, table.raid.tools.discards) == (2, ("patch-kit",))
