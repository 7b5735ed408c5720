"""What `state.text(viewer)` shows, and what it hides."""

import re
from random import Random

import pytest

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.units import Loot
from botfray.rules.viewers import EVERYTHING, SPECTATOR
from tests.engine.games.tag_raid.positions import EAST, GAME, Table, play_randomly

VARIANTS = [variant.id for variant in GAME.variants]


def marks_of(text):
    """Reads the map as its key says: q grows by 1 with each mark after a row's label."""
    rows = re.findall(r"^ *\((-?\d+), (-?\d+)\)  (.*)$", text, re.MULTILINE)
    return {
        cell_at(int(q) + number, int(r)): mark
        for q, r, row in rows
        for number, mark in enumerate(row.split())
    }


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_coordinates_on_the_map_lead_to_the_right_cells(seats):
    match = GAME.start(GAME.setup(seats=seats), 1)
    state = next(each for each in play_randomly(match, Random(1)) if each.raid.round)
    raid, marks = state.raid, marks_of(state.text(0))
    assert {cell for cell, mark in marks.items() if mark not in "_M"} == set(raid.board.heights)
    assert [marks[unit.cell] for unit in raid.units] == [f"T{seat}" for seat in range(seats)]
    assert [marks[cell] for cell in raid.extraction_points] == ["X", "X"]
    assert {marks[cell] for cell in raid.board.containers} == {"C"}


def test_text_gives_the_decision_the_order_and_each_unit():
    table = Table("T0 . . . T1")
    table.give("T1", "rifle")
    table.unit("T1").damage, table.unit("T1").frozen = 1, True
    table.raid.cargo[1], table.raid.warehouse[1] = Load(2, 1), Load(1)
    table.raid.loot = (Loot(8, cell_at(0, 3), Load(3), ("rifle",)),)
    table.move("T0", EAST)
    table.do(Verb.EVADE)
    lines = table.state.text(0).splitlines()
    assert lines[:4] == [
        "Round 1 of at most 8. Seat 0 is to declare the second Skill of Seat 0's TAG.",
        "You are Seat 0.",
        "The Active Miner is Seat 0's TAG. Its path: (0, 0), (1, 0).",
        "  Seat 1's TAG has declared Evade",
    ]
    assert {
        "Loot on (0, 3): 3 Teseum, Rifle",
        "Seat 1: 4 Neomaterial, of the 12 that end the match. "
        "Cargo Zone: 2 Teseum and 1 T-Bezoar. Warehouse: 1 Teseum.",
        "  T1, Seat 1's TAG, is on (4, 0): facing west, Wounds 2 of 3, Orders 2 of 2, Frozen",
        "    Weapon: Rattler, Burst 3, Damage 13 N, +3 up to 3 cells, +0 up to 6 cells",
    } <= set(lines)
    assert any(line.startswith("    Slot 0: Rifle.") for line in lines)


def test_only_the_view_of_everything_shows_the_order_of_the_decks():
    one, other = (GAME.start(GAME.setup(options={"beast": "stoorworm"}), seed) for seed in (1, 2))
    for viewer in (0, 1, SPECTATOR):
        assert one.text(viewer) == other.text(viewer)
    next_event = one.raid.catalogue.events[one.raid.events.hidden[-1]]
    assert f"Hidden Events, next first: {next_event.name}, " in one.text(EVERYTHING)


@pytest.mark.parametrize("variant", VARIANTS)
def test_sample_has_the_same_text(variant):
    match = GAME.start(GAME.setup(variant, seats=3), 1)
    for state in play_randomly(match, Random(1)):
        [seat] = state.to_act()
        sample = GAME.sample(state.setup, seat, state.observe(seat), Random(1))
        assert sample.text(seat) == state.text(seat)
    assert str(match) == match.text(EVERYTHING)
    assert "The match is over." in str(match)


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_survives_a_forfeit_in_the_middle_of_an_order(variant):
    for state in play_randomly(GAME.start(GAME.setup(variant, seats=3), 2), Random(2)):
        if state.raid.order and state.raid.order.declarations:
            left = state.clone()
            left.forfeit(1)
            assert "Seat 1 has left the match." in left.text(0)
