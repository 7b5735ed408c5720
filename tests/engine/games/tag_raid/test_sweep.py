"""Seeded matches over all modes and seat counts: what they must keep, and what they must reach."""

from collections import Counter
from itertools import product
from random import Random
from typing import get_args

import pytest

from botfray import games
from botfray.games.tag_raid.actions import Verb, unpack
from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.data.cards import BearerTrait, WeaponTrait
from botfray.games.tag_raid.data.vocabulary import Ammunition, Condition
from botfray.games.tag_raid.grid.cells import STEPS, distance
from botfray.games.tag_raid.position.components import CARGO_CAP, WAREHOUSE_CAP, Load
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import BEAST
from botfray.rules.viewers import SPECTATOR
from botfray.v1.tag_raid_pb2 import TagRaidAction, TagRaidEvent, TagRaidObservation
from tests.engine.games.tag_raid.positions import GAME, play_randomly

PACK = GAME.setup().pack.data
TABLES = list(product([variant.id for variant in GAME.variants], (2, 3, 4)))
MOST_LAPS = 20  # of the sweep, which plays only while something is still to be reached


def neomaterial_in_play(raid):
    loads = raid.cargo + raid.warehouse + [loot.load for loot in raid.loot]
    loads += [unit.carried for unit in raid.units + raid.waiting]
    assert min(min(load) for load in loads) >= 0
    return Load(sum(load.teseum for load in loads), sum(load.bezoar for load in loads))


def check_cards(raid):
    catalogue = raid.catalogue
    held = [tool for unit in raid.units + raid.waiting for tool in unit.tools]
    held += [tool for loot in raid.loot for tool in loot.tools] + [t.card for t in raid.tasks]
    tools = [*raid.tools.hidden, *raid.tools.discards, *filter(None, held)]
    assert Counter(tools) == Counter(catalogue.tool_deck)
    assert len({*raid.events.hidden, *raid.events.discards}) == 8
    owned = [card for unit in raid.units + raid.waiting for card in unit.cards]
    assert len(set(owned)) == len(owned)
    if raid.beast:
        beast = raid.beast
        assert Counter(sum(beast.attacks, ())) == Counter(catalogue.attack_deck)
        assert Counter(sum(beast.events, ())) == Counter(catalogue.beast_decks[beast.species.id])


def check_tokens(raid):
    is_walking = raid.tasks[-1].step == Step.MOVE
    cells = [unit.cell for unit in raid.units]
    standing = [unit.cell for unit in raid.units if not (is_walking and unit is raid.active)]
    assert len(set(cells)) == len(cells)
    assert len({*standing, *raid.tokens()}) == len(standing) + len(raid.tokens())
    assert {*cells, *raid.tokens()} <= raid.board.heights.keys()
    assert len({loot.owner for loot in raid.loot}) == len(raid.loot)
    assert all(0 < unit.wounds <= unit.sheet.wounds and unit.orders >= 0 for unit in raid.units)
    assert all(len(unit.tools) == unit.sheet.slots for unit in raid.units)
    assert max(load.total for load in raid.cargo) <= CARGO_CAP
    assert max(load.total for load in raid.warehouse) <= WAREHOUSE_CAP
    if raid.round:
        crew = 1 + raid.mode.escort + raid.mode.companions
        miners = Counter(unit.seat for unit in raid.units + raid.waiting if unit.is_miner)
        assert miners == dict.fromkeys(raid.timeline, crew)
        assert len(raid.extraction_points) == 2


@pytest.mark.parametrize(("variant", "seats"), TABLES)
def test_neomaterial_cards_and_tokens_are_conserved_through_play_and_forfeits(variant, seats):
    for seed in range(3):
        rng, mark, issued = Random(seed), 0, Load()
        for state in play_randomly(games.new("tag-raid", variant, seats=seats, seed=seed), rng):
            if seed and len(state.raid.timeline) > 2 and rng.random() < 0.01:
                state.forfeit(rng.choice(state.raid.timeline))
                if state.outcome:
                    break
            for event in state.events(SPECTATOR, mark):
                load = Load(event.load.teseum, event.load.bezoar)
                if event.kind == TagRaidEvent.KIND_GAIN:
                    issued = issued.plus(load)
                elif event.kind == TagRaidEvent.KIND_LOSS:
                    issued = issued.minus(load)
            mark = state.event_mark
            assert neomaterial_in_play(state.raid) == issued
            check_cards(state.raid)
            check_tokens(state.raid)


def everything_in_the_game():
    wanted = {f"event kind {kind.name}" for kind in EventKind if kind != EventKind.FORFEIT}
    wanted |= {f"weapon {each.id}" for each in PACK.weapons}
    wanted |= {f"skill {each.id}" for each in PACK.skills}
    wanted |= {f"profile {each.id}" for each in PACK.profiles}
    wanted |= {f"card {each.id}" for each in PACK.corporations + PACK.tools + PACK.market}
    wanted |= {f"event {each.id}" for each in PACK.events}
    wanted |= {f"attack card {each.id}" for each in PACK.attack_deck}
    wanted |= {f"state {each}" for each in get_args(Condition)}
    wanted |= {f"ammunition {each}" for each in get_args(Ammunition)}
    wanted |= {f"trait {each}" for each in get_args(WeaponTrait) + get_args(BearerTrait)}
    for beast in PACK.beasts:
        wanted |= {f"{beast.id} event {each.id}" for each in beast.events} | {f"{beast.id} skill"}
        for name, level in zip(LEVELS, beast.levels, strict=True):
            wanted |= {f"{name} {beast.id} rage {n + 1}" for n in range(len(level.rage))}
    return wanted


def reached_in(state):
    """Weapons, ammunition and traits count once dice are rolled with them, or against them."""
    catalogue, beast = state.raid.catalogue, state.raid.beast
    profiles = {}
    for event in state.events(SPECTATOR):
        kind, card = EventKind(event.kind), event.card
        yield f"event kind {kind.name}"
        match kind:
            case EventKind.RECRUIT | EventKind.DEPLOYMENT | EventKind.FLIP:
                profiles[event.unit] = catalogue.profiles[card]
                yield f"profile {card}"
            case EventKind.ATTACK_ROLL | EventKind.DETONATION:
                weapon = catalogue.weapons[card or profiles[event.unit].weapons[0]]
                yield from (f"weapon {weapon.id}", f"ammunition {weapon.ammunition}")
                yield from (f"trait {trait}" for trait in weapon.traits)
                target = profiles.get(event.target)
                if weapon.kind == "ranged" and target and "ranged-attack-3" in target.traits:
                    yield "trait ranged-attack-3"
            case EventKind.CORPORATION | EventKind.PURCHASE | EventKind.TOOL_EQUIPPED:
                yield f"card {card}"
            case EventKind.TOOL_DRAWN if catalogue.tools[card].effects:
                yield f"card {card}"
            case EventKind.SKILL | EventKind.EVENT | EventKind.STATE:
                yield f"{kind.name.lower()} {card}"
            case EventKind.BEAST_ATTACK:
                yield f"attack card {card}"
            case EventKind.BEAST_EVENT:
                yield f"{beast.species.id} event {card}"
            case EventKind.BEAST_SKILL:
                yield f"{card} skill"
            case EventKind.BEAST_RAGE:
                yield f"{LEVELS[beast.age]} {card} rage {event.amount}"


def played_out(state, rng, interest):
    """Mostly picks the action of most interest, since plain random play gets to very little."""
    while not state.outcome:
        [seat] = state.to_act()
        actions = state.legal_actions(seat)
        keenest = max(actions, key=lambda each: interest(state.raid, unpack(each)) + rng.random())
        state.apply(seat, keenest if rng.random() < 0.9 else rng.choice(actions))
    return state


def approach(raid, choice, places, gap):
    """Scores a step or a stop for a Miner that wants to be `gap` cells from such a place."""
    cell = raid.active.cell + (STEPS[choice.number] if choice.verb == Verb.STEP else 0)
    return -2 * min(abs(distance(cell, place) - gap) for place in places)


def rummager(raid, choice):
    if choice.verb in (Verb.STEP, Verb.STOP):
        miner = raid.active
        if miner.carried.total:
            return approach(raid, choice, [point.cells[0] for point in raid.board.access_points], 0)
        fresh = [cell for cell in raid.board.containers if cell not in miner.searched]
        if miner.is_digger and fresh and not all(miner.tools):
            return approach(raid, choice, fresh, 1)
        return approach(raid, choice, [unit.cell for unit in raid.units if unit is not miner], 1)
    return {Verb.PASS: -1, Verb.IDLE: -1, Verb.EVADE: -0.5, Verb.MOVE: -0.2}.get(choice.verb, 0)


def hunter(raid, choice):
    if choice.verb in (Verb.STEP, Verb.STOP) and raid.present_beast:
        return approach(raid, choice, [raid.beast.hole], 4)
    if choice.verb == Verb.ATTACK:
        return 1 if choice.cell else -9  # no AROs, which would only get hunters killed
    if choice.verb == Verb.AIM:
        return choice.number == BEAST
    return -9 if choice.verb in (Verb.PASS, Verb.ACCESS, Verb.EXTRACT) else 0


def test_sweep_reaches_every_card_skill_state_ammunition_trait_and_rage_level():
    missing, rng = everything_in_the_game(), Random(1)
    for _ in range(MOST_LAPS):
        setups = []
        if any(" rage " not in each for each in missing):
            setups += [(GAME.setup(variant, seats=seats), rummager) for variant, seats in TABLES]
        for beast, level in product(PACK.beasts, LEVELS):
            if any(each.startswith(f"{level} {beast.id}") for each in missing):
                options = {"beast": beast.id, "beast_level": level}
                setups.append((GAME.setup("garage", seats=4, options=options), hunter))
        for setup, interest in setups:
            state = played_out(games.start(setup, rng.getrandbits(64)), rng, interest)
            missing.difference_update(reached_in(state))
    assert not missing, f"No match reached: {', '.join(sorted(missing))}"


@pytest.mark.parametrize(
    ("ours", "theirs", "prefix"),
    [
        (Step, TagRaidObservation.Step, "STEP_"),
        (Verb, TagRaidAction.Kind, "KIND_"),
        (EventKind, TagRaidEvent.Kind, "KIND_"),
    ],
)
def test_enums_have_the_numbers_of_the_wire_contract(ours, theirs, prefix):
    numbers = {prefix + each.name: each.value for each in ours}
    assert dict(theirs.items()) == {prefix + "UNSPECIFIED": 0} | numbers
