import pytest

from botfray import games
from botfray.errors import BotfrayError
from botfray.games.tech.actions import KILL, STACK
from botfray.referee.simulation import simulate
from tests.engine.games.tech.positions import GAME, deploy, play, players, table, targets

PRINTED = (GAME.folder / "pack.toml").read_text()


def write_pack(folder, *changes):
    text = PRINTED
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "mine.toml").write_text(text)
    return folder / "mine.toml"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("line_points", "line_point", "line_point: unknown key"),
        ("value = 3", "value = -3", "archer.value: .* greater than or equal to 0"),
        ("value = 1\nsupply = 7", "value = 1", "shield.supply: this key is required"),
        ("value = 2\nsupply = 7", "value = 2\nsupply = 0", "swordsman.supply: .* equal to 1"),
        ("teams = 5", "teams = 500", "board_size.teams: .* less than or equal to 7"),
        ("archer_range = 2", "archer_range = true", "archer_range: .* valid integer"),
    ],
)
def test_mistake_is_refused_with_the_file_the_key_and_the_reason(tmp_path, old, new, message):
    with pytest.raises(BotfrayError, match=f"mine.toml: {message}"):
        games.new("tech", pack=write_pack(tmp_path, (old, new)))


def test_own_pack_sets_the_points_values_supply_and_range(tmp_path):
    path = write_pack(
        tmp_path,
        ("line_points = 3", "line_points = 10"),
        ("stack_points = 4", "stack_points = 20"),
        ("archer_range = 2", "archer_range = 3"),
        ("value = 1\nsupply = 7", "value = 5\nsupply = 3"),
    )
    state = table("0A . . 1S 1S\n0HH 0H . . .", pack=GAME.read_pack(path))
    assert targets(state, KILL, "a2") == {"d2"}
    deploy(play(state, STACK, "b1", "a1"), "H c2")
    assert players(state, "score")[:2] == [20 + 3 * 5 + 3, 10 + 5 + 2 + 2]
    assert players(state, "supply")[1].shields == 2


@pytest.mark.parametrize("size", [3, 7])
def test_greedy_plays_on_the_smallest_and_largest_boards(tmp_path, size):
    pack = GAME.read_pack(write_pack(tmp_path, ("teams = 5", f"teams = {size}")))
    setup = GAME.setup("teams", options={"random_opening": True}, pack=pack)
    state = simulate(setup, ["greedy", "random"] * 2, seed=1).state
    assert (state.observe(0).size, state.outcome.winners) == (size, (0, 2))
