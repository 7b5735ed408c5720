import pytest

from botfray import games, registry, wire
from botfray.errors import BotfrayError
from botfray.games.tactical_tech.actions import ATTACK
from botfray.games.tactical_tech.items import SHOOTER
from botfray.games.tactical_tech.position import PURCHASE
from botfray.referee.simulation import simulate
from tests.engine.games.tactical_tech.positions import (
    GAME,
    PACK_TEXT,
    activate,
    drawn,
    edited_pack,
    on_offer,
    targets,
)

FIRST_TILE = '{ column = 0, row = 0, tile = "quarry", seat = 0 }'
BARRICADE = "barricade = { supply = 3, cost = { iron = 2 } }"
RIDGE = '"#...#",\n    ".....",\n    ".#+#.",\n    "..*..",\n    "#...#",'

MISTAKES = {
    "unknown key": ("starting_cards", "starting_card", "starting_card: unknown key"),
    "unknown mineral": ("{ iron = 2 }", "{ irn = 2 }", "pieces.barricade.cost.irn: unknown key"),
    "missing piece": (BARRICADE, "", "pieces.barricade: this key is required"),
    "negative cost": (
        "{ iron = 2 }",
        "{ iron = -2 }",
        "pieces.barricade.cost.iron: Input should be greater than or equal to 0",
    ),
    "free piece": ("{ iron = 2 }", "{}", "pieces.barricade.cost: a cost is 1 to 7 cards"),
    "huge cost": ("{ iron = 2 }", "{ iron = 4, gold = 4 }", "pieces.barricade.cost: a cost is 1"),
    "flag for a number": ("iron = 24", "iron = true", "deck.iron: Input should be a valid integer"),
    "huge deck": ("iron = 24", "iron = 1000000", "deck.iron: Input should be less than"),
    "empty deck": (
        "iron = 24\nsilver = 18\ngold = 13\nuranium = 9\nsecret_passage = 10",
        "iron = 0\nsilver = 0\ngold = 0\nuranium = 0\nsecret_passage = 0",
        "deck: the deck has no cards",
    ),
    "no Miner for set-up": ("supply = 3", "supply = 0", "pieces.miner.supply: Input should be"),
    "ragged tile": ('".#+#.",', '".#+#",', "tiles.ridge.rows: row 3 has 4 squares"),
    "unknown square": ('".#+#.",', '".#?#.",', "tiles.ridge.rows: row 3 has '?'"),
    "smaller tile": (RIDGE, '"...", ".*.", "..."', "tiles.ridge.rows: it has 3 rows"),
    "tile with no floor": (RIDGE, '"#####",' * 5, "tiles.ridge.rows: a tile needs two floor"),
    "unknown tile": (
        FIRST_TILE,
        FIRST_TILE.replace("quarry", "query"),
        "layouts.hygiea.0.tile: unknown tile 'query'",
    ),
    "too many of a type": (
        "copies = 5",
        "copies = 3",
        "layouts.hygiea.10.tile: there are only 3 copies of 'ridge'",
    ),
    "two tiles in one place": (
        "column = 1, row = 0",
        "column = 0, row = 0",
        "layouts.hygiea.1: column 0, row 0 already has a tile",
    ),
    "seat that does not exist": ("seat = 1", "seat = 2", "layouts.hygiea.7.seat: hygiea has seats"),
    "tile that touches no other": (
        "column = 0, row = 2",
        "column = 6, row = 6",
        "layouts.hygiea: the layout does not connect",
    ),
    "square behind a closed passage": (
        RIDGE,
        '"#...#", ".###.", ".#*+.", ".###.", "#...#"',
        "layouts.hygiea: the layout does not connect",
    ),
    "one starting tile": (
        ", seat = 0 }",
        " }",
        "layouts.hygiea: set-up cannot be completed: seat 0 needs two starting tiles",
    ),
    "starting tile with no mineral": (
        '".#*..",',
        '".#...",',
        "layouts.hygiea: set-up cannot be completed",
    ),
    "seats too close": (
        'tile = "ridge", turns = 1 }',
        'tile = "ridge", turns = 1, seat = 1 }',
        "layouts.hygiea: a piece could be attacked in round 1",
    ),
    "Fighter too fast": (
        "movement = 5",
        "movement = 12",
        "layouts.hygiea: a piece could be attacked in round 1",
    ),
}


@pytest.mark.parametrize(("old", "new", "complaint"), MISTAKES.values(), ids=MISTAKES)
def test_mistake_is_refused_with_file_key_and_reason(old, new, complaint):
    with pytest.raises(BotfrayError) as refusal:
        edited_pack((old, new))
    assert str(refusal.value).startswith(f"mine.toml: {complaint}")


def test_pack_changes_ranges_and_costs():
    shooter = "movement = 4, range = 1, cost = { iron = 2 }"
    pack = edited_pack((shooter, "movement = 4, range = 3, cost = { gold = 1 }"))
    assert targets(activate(drawn("s0 . . b1", pack=pack), 0, 0), ATTACK) == {(3, 0)}
    assert on_offer(drawn("c0 .", phase=PURCHASE, hands=["G"], pack=pack)) == {SHOOTER}


def test_own_pack_is_read_from_a_file_and_travels_to_the_bots(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(PACK_TEXT.replace("starting_cards = 2", "starting_cards = 9"))
    state = games.new("tactical-tech", seed=1, pack=path)
    assert state.observe(0).factions[0].hand_size == 9
    assert state.setup.pack_digest != GAME.setup().pack_digest
    assert registry.setup_from(wire.setup_message(state.setup)).pack.data.starting_cards == 9


def test_pack_with_larger_tiles_can_be_played():
    changes = [
        ('",\n    "'.join(rows), '",\n    "'.join(["." * 8] * 3 + [f"{row}..." for row in rows]))
        for rows in GAME.setup().pack.data.drawings.values()
    ]
    setup = GAME.setup("four", options={"round_limit": 8}, pack=edited_pack(*changes))
    view = simulate(setup, ["greedy"] * 4, seed=1).state.observe(0)
    assert (view.tile_size, len(view.terrain), view.round) == (8, 40, 8)
