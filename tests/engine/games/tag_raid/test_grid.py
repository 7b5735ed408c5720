from itertools import combinations
from random import Random

import pytest

from botfray.games.tag_raid.data.catalogue import catalogue_of
from botfray.games.tag_raid.grid.board import trace
from botfray.games.tag_raid.grid.cells import (
    HEXAGON_STEPS,
    cell_at,
    coordinates,
    distance,
    flower,
    hexagon_distance,
    hexagon_of,
    is_in_front,
    offset,
    sides_towards,
)
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.routes import steps_to_touch
from tests.engine.games.tag_raid.positions import EAST, GAME, WEST, Table

BOARDS = catalogue_of(GAME.setup()).boards
CENTRE = cell_at(0, 0)


def look(drawing):
    """Draws a table, with Seat 0's TAG as the Active Miner and Seat 1's as the other unit."""
    table = Table(drawing)
    mover, other = table.unit("T0"), table.unit("T1")
    return Scene(table.raid, mover, mover.cell), mover, other


def has_line(drawing):
    scene, mover, other = look(drawing)
    assert (scene.line(mover, other) is None) == (scene.line(other, mover) is None)
    return scene.line(mover, other) is not None


def has_cover(drawing):
    scene, mover, other = look(drawing)
    assert scene.sees(mover, other)
    return scene.has_cover(other, mover)


def test_flowers_tile_the_grid():
    for q in range(-12, 13):
        for r in range(-12, 13):
            centre = hexagon_of(cell_at(q, r))
            assert cell_at(q, r) in flower(centre)
            assert {hexagon_of(cell) for cell in flower(centre)} == {centre}


def test_range_in_hexagons_counts_rings_of_six_twelve_and_eighteen():
    centres = {hexagon_of(cell_at(q, r)) for q in range(-12, 13) for r in range(-12, 13)}
    rings = [hexagon_distance(CENTRE + 1, centre) for centre in centres]
    assert [rings.count(ring) for ring in range(4)] == [1, 6, 12, 18]


def test_each_side_of_a_hexagon_looks_at_a_neighbour():
    assert [sides_towards(CENTRE, CENTRE + step) for step in HEXAGON_STEPS] == [
        [n] for n in range(6)
    ]
    assert sides_towards(CENTRE, CENTRE + HEXAGON_STEPS[0] + HEXAGON_STEPS[1]) == [0, 1]


def test_line_crosses_the_cells_that_points_along_it_are_nearest_to():
    for q, r in [(4, 1), (5, -2), (-3, 7), (6, 0), (1, 8), (-7, 2)]:
        nearest = set()
        for part in range(1, 997):
            x, y = q * part / 997, r * part / 997
            around = [(round(x) + i, round(y) + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
            gaps = {c: (c[0] - x) ** 2 + (c[0] - x) * (c[1] - y) + (c[1] - y) ** 2 for c in around}
            nearest.add(offset(*min(gaps, key=gaps.get)))
        assert set(trace(q, r).crossed) == nearest - {0, offset(q, r)}


@pytest.mark.parametrize("seats", BOARDS)
def test_line_of_fire_is_the_same_both_ways_for_every_pair_of_cells(seats):
    board = GAME.setup().pack.data.maps[seats - 2].board()

    def obstacles(line):
        return line and (line.lane, sorted(line.gaps))

    pairs = list(combinations(board.heights, 2))
    assert all(obstacles(board.line(a, b)) == obstacles(board.line(b, a)) for a, b in pairs)
    assert 0.2 < sum(board.line(a, b) is not None for a, b in pairs) / len(pairs) < 0.8


@pytest.mark.parametrize("seats", [3, 4])
def test_every_extraction_site_is_far_nearer_to_a_likely_access_point_than_to_a_rare_one(seats):
    # The balance rests on this: it lets the early seats, which roll first, dig first.
    board = BOARDS[seats]
    likely = [point for point in board.access_points if point.last > point.first]
    rare = [point for point in board.access_points if point.last == point.first]
    for site in [cell for cells in board.extraction_sites.values() for cell in cells]:
        steps = steps_to_touch(board, site)
        near, far = (
            min(steps[cell] for point in points for cell in point.cells)
            for points in (likely, rare)
        )
        assert near + 3 <= far


@pytest.mark.parametrize("seats", BOARDS)
def test_map_is_fair_by_rotation_and_has_every_feature(seats):
    def turned(cell):
        q, r = coordinates(cell)
        return cell_at(-q, -r)

    board = BOARDS[seats]
    access = {cell for point in board.access_points for cell in point.cells}
    assert {turned(cell): height for cell, height in board.heights.items()} == board.heights
    assert {turned(cell): kind for cell, kind in board.terrain.items()} == board.terrain
    assert set(map(turned, access)) == access
    assert set(map(turned, board.containers)) == set(board.containers)
    assert 20 <= len(board.terrain) <= 30
    assert len(set(board.terrain.values())) == 5
    assert set(board.heights.values()) == {0, 1, 2}


def test_tall_scenery_blocks_and_low_scenery_does_not():
    assert not has_line("T0 . # . T1")
    assert has_line("T0 . o . T1")


def test_models_block_but_tokens_and_small_tools_do_not():
    assert not has_line("T0 . P0 . T1")
    assert not has_line("T0 . g0 . T1")
    assert has_line("T0 C X d0 c0 . T1")


def test_hole_blocks():
    assert not has_line(".\nT0 . O . T1")


def test_model_on_scenery_sees_and_is_seen_over_models():
    assert has_line("T0^ . P0 . T1")
    assert not has_line("T0^ . # . T1")


@pytest.mark.parametrize(
    ("above", "below", "is_open"),
    [
        ("#", ".", True),
        (".", "P0", True),
        ("#", "#", False),
        ("#", "P0", False),
        ("R0", "P0", False),
    ],
)
def test_line_along_an_edge_is_blocked_only_from_both_sides(above, below, is_open):
    assert has_line(f"T0 {above}\n{below} T1") == is_open


def test_front_arc_is_the_half_plane_with_its_border():
    assert is_in_front(CENTRE, EAST, cell_at(-1, 2))
    assert is_in_front(CENTRE, WEST, cell_at(-1, 2))
    assert not is_in_front(CENTRE, EAST, cell_at(-1, 1))


def test_miner_with_its_back_turned_is_seen_but_does_not_see():
    scene, mover, other = look("T0 . . T1")
    other.facing, mover.facing = EAST, WEST
    assert scene.sees(mover, other)
    assert not scene.sees(other, mover)


def test_miner_in_contact_sees_all_round_but_only_what_it_touches():
    scene, mover, other = look("T0 . . T1 P0")
    assert not scene.sees(other, mover)
    assert scene.sees(other, scene.raid.unit(1))


def test_cover_needs_contact_with_scenery_that_is_in_the_way():
    assert has_cover("T0 . . o T1")
    assert not has_cover("T0 . o . T1")
    assert not has_cover("T0 . . T1 o")


def test_scenery_that_the_line_grazes_gives_cover():
    assert has_cover("T0 #\n. T1")


def test_scenery_gives_cover_only_if_it_is_higher():
    assert not has_cover("T0 . . o T1^")
    assert has_cover("T0 #\n. T1^")


def test_deployable_cover_shelters_whoever_touches_it():
    assert has_cover("T0 . . c1 T1")
    assert has_cover("T0 . . c0 T1")
    assert not has_cover("T0 . c1 . T1")


def test_contact_needs_the_same_height():
    for drawing, touches in [("T0 T1", True), ("T0^ T1", False), ("T0^ T1^", True)]:
        scene, mover, other = look(drawing)
        assert scene.touches(mover, other.cell) == touches


def test_distance_is_the_fewest_steps():
    board, rng = Table("T0").raid.board, Random(1)
    steps, frontier = {CENTRE: 0}, [CENTRE]
    for cell in frontier:
        for _, beside in board.exits[cell]:
            if beside not in steps:
                steps[beside] = steps[cell] + 1
                frontier.append(beside)
    assert all(distance(CENTRE, cell) == steps[cell] for cell in rng.sample(frontier[:150], 60))
