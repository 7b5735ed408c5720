import json
from pathlib import Path
from random import Random

import pytest

from botfray import games
from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from tests.engine.games.tag_raid.positions import GAME, pack_values, play_randomly

TEXT = (GAME.folder / "pack.toml").read_text()
PACK = GAME.setup().pack.data


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("ranges = [3, 6, 9]", "ranges = [6, 3, 9]", "ranges: each must be longer"),
        ("burst = 3", "brust = 3", "weapons.0.brust: unknown key"),
        ("burst = 3", "burst = 300", "weapons.0.burst: Input should be less than or equal to 6"),
        ("burst = 3", "burst = true", "weapons.0.burst: Input should be a valid integer"),
        (", ranges = [3, 0], printed", ", printed", "weapons.0: ranges: every Ranged Weapon"),
        ('id = "rifle"', 'id = "rattler"', "weapons.1.id: 'rattler' is used twice"),
        ('name = "Rifle"', 'name = "Rattler"', "weapons.1.name: 'Rattler' is used twice"),
        ('["rattler", "drill"]', '["ratler"]', "profiles.0.weapons: 'ratler' is not the id of"),
        ('do = "heal"', 'do = "mend"', "skills.0.effects.0: do: must be one of"),
        ('do = "heal"', 'do = "heal", damage = 3', "damage: a 'heal' effect does not use"),
        ('do = "heal"', 'do = "leave"', "skills.0: effects.0.do: here it must be one of"),
        (', profile = "automatic-crg"', "", "profile: a 'deploy' effect needs this key"),
        ('profile = "automatic-crg"', 'profile = "tag"', "skills.1.effects: 'tag' is not"),
        ('uses = 1, effects = [{ do = "order"', 'effects = [{ do = "order"', "needs a limit"),
        ('do = "order", who = "tags"', 'do = "order"', "effects.0.who: an Event has no subject"),
        ("modifiers = { armor = 2 }", "modifiers = { wounds = 1 }", "modifiers.wounds: only"),
        ('back = "lifeboat-pilot"', 'back = "bastion"', "n4.1.front: 'bastion' is not"),
        ('tag = "tag"', 'tag = "rem"', "crew.tag: 'rem' is not the id of a TAG"),
        ('"first", copies = 3', '"first", copies = 4', "attack_deck: the copies must add up to 15"),
        ("copies = 3, vision = 3", "vision = 3", "beasts.0: events: the copies must add up"),
        ('do = "state", within = 2, state = "slowed"', 'do = "order"', "skill: effects.0.do: here"),
        ("threat = [8, 5, 2]", "threat = [2, 5, 8]", "beasts.0.levels.1: threat: give red"),
        ("{ after = 2,", "{ after = 4,", "beasts.0.levels.0: rage: each comes after"),
        ("rolls = [1, 5]", "rolls = [1, 4]", "maps.0: access_points: their rolls must share"),
        ("at = [0, 0]", "at = [1, 0]", "at: not a Hexagon's centre"),
        ("at = [0, 0]", "at = [2, 1]", "maps.0: tiles: two are on the same Hexagon"),
        ("at = [0, 0]", "at = [11, 9]", "maps.0: tiles: some cannot be reached"),
        ("containers = [[-4, 5]", "containers = [[14, 14]", "containers: [14, 14] is on no tile"),
        ("seats = 3", "seats = 2", "maps: give one each for 2, 3 and 4 seats"),
    ],
)
def test_faulty_pack_is_refused_with_the_file_the_key_and_the_reason(tmp_path, old, new, complaint):
    assert old in TEXT
    path = tmp_path / "mine.toml"
    path.write_text(TEXT.replace(old, new, 1))
    with pytest.raises(BotfrayError) as refusal:
        games.new("tag-raid", pack=path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert complaint in str(refusal.value)


def test_own_pack_changes_the_game_with_no_code(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(TEXT.replace("armor = 6, wounds = 3", "armor = 6, wounds = 5", 1))
    state = games.new("tag-raid", seed=1, pack=path)
    state.apply(1, state.legal_actions(1)[0])
    assert state.observe(0).units[0].wounds == 5


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_stock_pack_of_the_first_release_still_plays(seats):
    replay = Path(__file__).parents[3] / "releases/0.1.0/tag-raid.botfray"
    pack = GAME.restore_pack(Replay(replay.read_bytes()).header.setup.pack_json)
    state = games.start(GAME.setup("prospecting", seats=seats, pack=pack), 1)
    for _ in play_randomly(state, Random(1)):
        pass
    assert not state.raid.catalogue.weapons["carbonite"].reacts
    assert state.outcome.reason in ("neomaterial", "rounds")


def test_printed_values_are_the_rulebooks():
    weapons = {weapon.id: weapon for weapon in PACK.weapons}
    profiles = {profile.id: profile for profile in PACK.profiles}
    assert (profiles["tag"].ranged, profiles["tag"].orders, profiles["tag"].move) == (12, 2, (3, 2))
    assert {profiles[each].orders for each in ("prospector", *PACK.crew.companions)} == {1}
    assert (profiles["hacker"].will, weapons["carbonite"].kind) == (11, "program")
    assert weapons["carbonite"].reacts
    assert (weapons["rifle"].ranges[::2], weapons["rattler"].ranges[0]) == ((0, 0), 3)
    assert weapons["jackhammer"].ammunition == "EXP"
    assert (weapons["d-charge"].ammunition, weapons["d-charge"].damage) == ("AP+EXP", 14)
    assert PACK.beasts[0].levels[1].threat == (8, 5, 2)


def test_tools_use_every_ammunition_trait_and_state():
    carried = [each for each in PACK.weapons if each.id in [tool.weapon for tool in PACK.tools]]
    assert len({weapon.ammunition for weapon in carried}) == 5
    assert len({trait for each in carried + list(PACK.tools) for trait in each.traits}) == 5
    assert len({weapon.state for weapon in carried} - {None}) == 4


def numbers_in(values):
    """Finds the container and key of each whole number, except slots, which must agree."""
    for key, value in values.items() if isinstance(values, dict) else enumerate(values):
        if isinstance(value, dict | list):
            yield from numbers_in(value)
        elif type(value) is int and key != "slots":
            yield values, key


@pytest.mark.parametrize("seed", range(6))
def test_pack_with_extreme_numbers_that_is_accepted_can_be_played(seed):
    rng, values = Random(seed), pack_values()
    tables = ("weapons", "skills", "profiles", "corporations", "tools", "market", "events")
    for table in tables:
        for entry, parsed in zip(values[table], getattr(PACK, table), strict=True):
            for container, key in numbers_in(entry):
                before, container[key] = container[key], rng.choice([-9, -2, 0, 1, 2, 6, 20])
                try:
                    type(parsed).model_validate(entry)
                except ValueError:
                    container[key] = before
    pack = GAME.restore_pack(json.dumps(values))
    state = games.start(GAME.setup(GAME.variants[seed].id, seats=3, pack=pack), seed)
    for _ in play_randomly(state, rng):
        assert state.frames()
    assert all(event.text for event in state.events(0))
