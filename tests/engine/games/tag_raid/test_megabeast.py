import pytest

from botfray import games
from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.data.catalogue import catalogue_of
from botfray.games.tag_raid.grid.cells import HEXAGON_STEPS, cell_at, distance
from botfray.games.tag_raid.position.components import Deck, Load
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules.beast_movement import pursue
from botfray.games.tag_raid.rules.sight import Scene
from tests.engine.games.tag_raid.positions import EAST, GAME, SOUTH_EAST, WEST, Table

HOLE = cell_at(0, 0)


def with_events(drawing, *events):
    """The Events are drawn in the order given, from the next round on."""
    table = Table(drawing)
    table.raid.events = Deck(events[::-1])
    return table


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_interior_lairs_have_four_tiles_beside_them_and_exterior_ones_ring_the_map(seats):
    board = catalogue_of(GAME.setup()).boards[seats]
    shores = {
        hole: sum(hole + step in board.terrain for step in HEXAGON_STEPS) for hole in board.holes
    }
    assert set(board.beast_holes["interior"]) == {hole for hole in shores if shores[hole] >= 4}
    assert set(board.beast_holes["exterior"]) >= {hole for hole in shores if shores[hole] <= 4}
    assert all(shores[hole] < 6 for hole in board.beast_holes["exterior"])


@pytest.mark.parametrize(("seats", "level"), [(2, "young"), (3, "adult"), (4, "adult")])
def test_seed_picks_the_species_and_the_seats_its_level(seats, level):
    beasts = [games.new("tag-raid", seats=seats, seed=seed).observe(0).beast for seed in range(8)]
    assert {(each.species, each.level) for each in beasts} == {
        ("stoorworm", level),
        ("megalodron", level),
    }


def test_last_seat_places_it_facing_a_miner_that_it_has_a_line_to():
    table = with_events("M . . . T0\n.\n.\n.\n.\n. . . . . T1", "clear-skies")
    beast = table.raid.beast
    beast.is_present, beast.hole = False, 0
    table.raid.board.beast_holes["interior"] = (HOLE,)
    table.unit("T1").cell = cell_at(-2, 6)
    table.end_turn()
    table.end_turn()
    assert (table.task.step, table.task.seat) == (Step.PLACE_BEAST, 1)
    assert [(choice.cell, choice.number) for choice in table.choices()] == [(HOLE, 0), (HOLE, 1)]


def test_it_leaves_and_returns_as_it_was_when_an_event_calls_it():
    table = with_events("M . . . T0", "dust-storm", "hard-ground", "clear-skies")
    table.behave("lurk", facing=WEST)
    table.raid.beast.events = Deck(("lurk", "burrow"))
    presence = []
    for _ in range(3):
        table.end_turn()
        presence.append(table.raid.beast.is_present)
    assert presence == [False, False, True]
    assert (table.raid.beast.hole, table.raid.beast.facing) == (HOLE, WEST)


def test_dead_megabeast_never_returns():
    table = with_events("M . . . T0", "clear-skies")
    table.raid.beast.wounds, table.raid.beast.is_present = 0, False
    table.end_turn()
    assert not table.raid.beast.is_present


def test_it_sees_over_holes_but_not_through_scenery():
    for drawing, seen in [
        ("M\n. . O\n.\n. . . . . . T0", True),
        ("M . . # # .\n. . . # T0\n. . . #", False),
    ]:
        table = Table(drawing)
        miner = table.unit("T0")
        assert Scene(table.raid, miner, miner.cell).is_seen_by_beast() == seen


def test_range_is_to_its_nearest_cell_and_twelve_cells_touch_it():
    table = Table("M . . . T0")
    assert table.raid.beast.range_to(table.unit("T0").cell) == 3
    assert sum(map(table.raid.beast.touches, table.raid.board.heights)) == 12


def test_cell_on_a_border_takes_the_higher_threat():
    table = Table("M . . . T0")
    table.behave("scent-of-ore")
    border = HOLE + HEXAGON_STEPS[1] + HEXAGON_STEPS[2]
    assert table.raid.beast.threats() == [8, 5, 2, 2, 2, 5]
    assert table.raid.beast.threat_towards(border) == 5


def test_behavior_with_no_angle_sees_all_round():
    table = Table("M . . . T0")
    table.behave("tremor")
    assert table.raid.beast.threats() == [8] * 6


@pytest.mark.parametrize("facing", [EAST, WEST])
@pytest.mark.parametrize("mark", ["R0", "H0", "E0"])
def test_it_never_reacts_to_a_companion_but_turns_to_face_it(mark, facing):
    table = Table(f"M . {mark}")
    table.behave("lurk", facing=facing)
    table.move(mark)
    table.idle()
    assert table.events("BEAST_ATTACK") == []
    assert table.raid.beast.is_looking_at(table.unit(mark).cell)


def test_it_reacts_once_in_an_order_and_in_the_second_window_if_not_before():
    table = Table("M . . . T0")
    table.behave("scent-of-ore", facing=SOUTH_EAST)
    table.unit("T0").cell = cell_at(1, 3)
    table.move("T0")
    assert table.events("BEAST_ATTACK") == []
    table.do(Verb.MOVE)
    table.roll(20, 20)
    table.walk(WEST, SOUTH_EAST)
    assert len(table.events("BEAST_ATTACK")) == 1
    table.move("T0")
    table.do(Verb.MOVE)
    table.roll(20, 20)
    table.walk()
    assert len(table.events("BEAST_ATTACK")) == 2


def test_it_neither_moves_nor_turns_when_already_nearest():
    table = Table("M . . . . . . O\n. . T0")
    table.behave("prowl", facing=SOUTH_EAST)
    table.move("T0")
    assert (table.raid.beast.hole, table.raid.beast.facing) == (HOLE, SOUTH_EAST)


def test_hunt_turns_it_to_its_prey_even_when_it_is_already_nearest():
    table = Table("M . . T0")
    table.behave("scent-of-ore", facing=WEST)
    table.end_turn()
    assert table.raid.beast.is_looking_at(table.unit("T0").cell)


@pytest.mark.parametrize(
    ("card", "column", "saves", "damage"),
    [
        ("lunge", 2, 2, 9),
        ("heavy-lunge", 2, 2, 11),
        ("frenzy", 2, 4, 9),
        ("onslaught", 2, 3, 9),
        ("lunge", 5, 0, 0),
        ("long-lunge", 5, 2, 9),
        ("barrage", 5, 1, 6),
    ],
)
def test_attack_card_sets_the_attack_and_its_damage_hits_and_reach(card, column, saves, damage):
    table = Table("M " + ". " * (column - 1) + "T0")
    table.raid.beast.attacks = Deck((card,))
    table.move("T0")
    table.roll(*[20] * saves)
    table.idle()
    rolls = [(len(event.dice), event.value) for event in table.events("SAVING_ROLL")]
    assert rolls == ([(saves, damage)] if saves else [])


def test_attack_lands_where_the_miner_was_first_in_reach():
    table = Table("M . T0")
    table.move("T0", EAST, EAST, EAST)
    table.roll(20, 20)
    table.idle()
    assert table.events("BEAST_HIT")[0].cell == cell_at(2, 0)


def test_exhausted_attack_deck_is_shuffled_anew():
    table = Table("M . . . . . . T0")
    table.raid.beast.attacks = Deck((), ("lunge", "frenzy"))
    table.move("T0")
    assert [len(pile) for pile in table.raid.beast.attacks] == [1, 1]


@pytest.mark.parametrize(("die", "escapes"), [(8, False), (9, True), (10, True), (11, False)])
def test_evade_must_succeed_and_beat_the_frontal_threat(die, escapes):
    table = Table("M . T0")
    table.move("T0")
    table.roll(die, 20, 20)
    table.do(Verb.EVADE)
    assert (table.task.step == Step.DODGE) == escapes == (not table.events("BEAST_HIT"))


@pytest.mark.parametrize(
    ("drawing", "card", "value"),
    [
        ("M . . T0 . T1", "barrage", 10),
        ("M . . T0 T1", "barrage", 10 - 3),
        pytest.param("M . T0 T1", "barrage", 10, id="touches both"),
        pytest.param("M . . . . T0 T1", "lunge", 10, id="out of reach"),
    ],
)
def test_evade_has_a_penalty_against_an_attack_of_a_megabeast_out_of_sight(drawing, card, value):
    table = Table(drawing)
    table.raid.beast.attacks = Deck((card,))
    table.move("T0")
    table.idle()
    table.roll(20, 20)
    table.do(Verb.EVADE)
    assert table.needed("EVADE_ROLL") == [value]


def test_behavior_with_a_skill_draws_no_attack_card():
    table = Table("M . T0")
    table.behave("undermine")
    table.move("T0", EAST)
    table.idle()
    assert table.unit("T0").slowed
    assert table.raid.beast.attacks.discards == ()


@pytest.mark.parametrize(("column", "escapes"), [(2, False), (9, True)])
def test_evade_need_not_beat_the_threat_of_a_skill_that_cannot_reach(column, escapes):
    table = Table("M " + ". " * (column - 1) + "T0")
    table.behave("undermine")
    table.move("T0")
    table.roll(1)
    table.do(Verb.EVADE)
    assert len(table.events("BEAST_SKILL")) == 1
    assert (table.task.step == Step.DODGE) == escapes


def test_failed_attack_from_afar_and_out_of_sight_goes_unanswered():
    table = Table("M . . . . T0")
    table.behave("lurk", facing=WEST)
    table.move("T0")
    table.roll(1, 2, 20)
    table.attack("rattler")
    assert (table.events("BEAST_HIT"), table.raid.beast.wounds) == ([], 6)


def test_rage_builds_up_and_outlasts_healing():
    table = with_events("M . . . . T0", "dust-storm")
    table.give("T0", "bolt-driver")
    table.raid.beast.events = Deck(("burrow",))
    table.move("T0")
    table.roll(9, 9)
    table.attack("bolt-driver")
    beast = table.raid.beast
    assert (beast.wounds, beast.rage, beast.frontal_threat) == (2, 2, 10)
    assert table.raid.cargo[0] == Load(bezoar=4)
    table.end_turn()
    assert (beast.wounds, beast.rage) == (3, 2)


def test_it_never_heals_beyond_its_card():
    table = Table("M . . . . T0")
    table.raid.beast.events = Deck(("burrow",))
    table.end_turn()
    assert table.raid.beast.wounds == 6


def test_rage_effect_strikes_in_the_same_order():
    table = Table("M . T0")
    table.add_beast(HOLE, level="adult")
    table.raid.beast.wounds -= 5
    table.move("T0")
    table.roll(13)
    table.attack("drill")
    assert table.unit("T0").corrosive == 1


def test_neither_side_has_cover_from_the_other():
    table = Table("M . o T0")
    table.move("T0")
    table.roll(20, 20, 20, 20, 20)
    table.attack("rattler")
    assert (table.needed(), table.needed("SAVING_ROLL")) == ([12 + 3], [15 - 6])


def test_tie_between_lairs_goes_to_the_lowest_cell():
    table = Table("M . . . . . . O\n.\n.\n. . . . . . T0\n.\n.\n. . . . . O")
    table.behave("tremor")
    prey = table.unit("T0")
    pursue(table.raid, table.raid.beast, prey)
    assert distance(prey.cell, cell_at(7, 0)) == distance(prey.cell, cell_at(5, 6))
    assert table.raid.beast.hole == cell_at(7, 0)
