from collections import Counter

import pytest

from botfray import games
from botfray.errors import UsageError
from botfray.games.tactical_tech.board import Board, coordinates
from botfray.games.tactical_tech.layouts import turned
from tests.engine.games.tactical_tech.positions import GAME, edited_pack

TILES = GAME.setup().pack.data.drawings


def tiles_used(terrain):
    names = {tuple(turned(rows, turns)): name for name, rows in TILES.items() for turns in range(4)}
    cells = [
        tuple(row[x : x + 5] for row in terrain[y : y + 5])
        for y in range(0, len(terrain), 5)
        for x in range(0, len(terrain[0]), 5)
    ]
    return Counter(names[cell] for cell in cells if cell[0].strip())


def test_tile_turns_clockwise():
    assert turned(["ab", "cd"], 1) == ["ca", "db"]


def test_four_types_differ_however_they_are_turned():
    assert len({min(tuple(turned(rows, n)) for n in range(4)) for rows in TILES.values()}) == 4


@pytest.mark.parametrize("rows", TILES.values(), ids=TILES)
def test_tile_has_minerals_a_real_short_cut_and_an_opening_on_every_edge(rows):
    assert "".join(rows).count("*") in (1, 2)
    assert all(turned(rows, turns)[0][2] == "." for turns in range(4))
    board = Board(tuple(rows), 5)
    [passage] = board.passages
    sides = board.neighbours[passage]
    detours = [board.distances([one], board.passages)[other] for one in sides for other in sides]
    assert max(detours) == 4  # against 2 through the passage


@pytest.mark.parametrize(
    ("variant", "name", "tiles"),
    [("duel", "hygiea", 12), ("three", "vesta", 14), ("four", "ceres", 17), ("teams", "ceres", 17)],
)
def test_variant_defaults_to_its_named_layout(variant, name, tiles):
    view = games.new("tactical-tech", variant, seed=1).observe(0)
    assert (view.layout, tiles_used(view.terrain).total()) == (name, tiles)


def test_layout_for_another_seat_count_is_refused():
    with pytest.raises(UsageError, match="must be one of hygiea, random"):
        games.new("tactical-tech", layout="ceres")


def test_hygiea_is_the_same_from_both_ends():
    terrain = games.new("tactical-tech", seed=1).observe(0).terrain
    assert terrain == [row[::-1] for row in reversed(terrain)]


def test_ceres_is_the_same_from_all_four_sides_but_for_its_centre():
    terrain = list(games.new("tactical-tech", "four", seed=1).observe(0).terrain)
    terrain[10:15] = [f"{row[:10]}     {row[15:]}" for row in terrain[10:15]]
    assert turned(terrain, 1) == terrain


@pytest.mark.parametrize("variant", ["duel", "three", "four"])
def test_random_layouts_differ_connect_and_use_at_most_five_of_a_type(variant):
    seen = set()
    for seed in range(30):
        state = games.new("tactical-tech", variant, seed=seed, layout="random")
        view, board = state.observe(0), state.position.board
        assert view.layout == "random"
        assert max(tiles_used(view.terrain).values()) <= 5
        reached = board.distances([min(board.tile_of.keys() - board.passages)], board.passages)
        assert len(reached) == sum(row.count(".") + row.count("*") for row in view.terrain)
        assert all(max(coordinates(square)) < 30 for square in reached)
        seen.add(board.rows)
    assert len(seen) == 30


def test_random_layout_follows_the_seed():
    first, second = (games.new("tactical-tech", seed=5, layout="random") for _ in range(2))
    assert first.observe(0) == second.observe(0)


def test_named_layout_stands_in_when_no_random_one_passes_the_checks():
    rows = ["#####", "#...#", "#...#", "#...#", "#####"]
    sealed = "".join(f"[tiles.sealed{n}]\ncopies = 20\nrows = {rows}\n" for n in range(10))
    pack = edited_pack(("[layouts]", f"{sealed}[layouts]"))
    state = games.start(GAME.setup(options={"layout": "random"}, pack=pack), 1)
    assert state.observe(0).layout == "hygiea"


def test_random_layout_uses_the_tiles_of_the_pack():
    pack = edited_pack(('".....",\n    ".#+#.",', '".***.",\n    ".#+#.",'))
    state = games.start(GAME.setup("four", options={"layout": "random"}, pack=pack), 1)
    assert any("***" in row for row in state.observe(0).terrain)
