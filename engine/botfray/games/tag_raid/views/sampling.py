"""Rebuilds a whole position from an observation, with the decks and the dice drawn afresh."""

from collections import Counter
from collections.abc import Iterable
from random import Random
from typing import Any

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.components import Deck, Load
from botfray.games.tag_raid.position.order import Declaration, Find, Order
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import Loot
from botfray.games.tag_raid.rules.opening import empty_raid
from botfray.rules.setup import Setup


def sample_raid(setup: Setup, view: Any, rng: Random) -> Raid:
    if not view.HasField("decision"):
        raise ValueError("The match is over, so there is no state to sample.")
    raid = empty_raid(setup, rng.getrandbits(128))
    raid.round = view.round
    raid.timeline = tuple([seat for seat, each in enumerate(view.seats) if each.playing])
    raid.shoppers = tuple([seat for seat, each in enumerate(view.seats) if each.shopping])
    raid.cargo = [_load(each.cargo) for each in view.seats]
    raid.warehouse = [_load(each.warehouse) for each in view.seats]
    raid.extraction_points = tuple(view.extraction_points)
    raid.loot = tuple(
        [Loot(each.owner, each.cell, _load(each.load), tuple(each.tools)) for each in view.loot]
    )
    raid.difficult, raid.impassable = tuple(view.difficult), tuple(view.impassable)
    raid.events_in_force = tuple(view.events_in_force)
    for unit in view.units:
        _restore_unit(raid, unit)
    if view.HasField("order"):
        raid.order = _order(view.order)
    if view.HasField("beast"):
        raid.beast = _beast(raid, view.beast, rng)
    tasks = [view.decision, *view.agenda]
    raid.schedule(*[Task(Step(t.step), t.seat, t.unit, t.number, t.card) for t in tasks])
    in_play = [tool for unit in view.units for tool in unit.tools]
    in_play += [tool for loot in raid.loot for tool in loot.tools]
    in_play += [task.card for task in raid.tasks]
    raid.tools = _deck(raid.catalogue.tool_deck, view.tools, rng, in_play)
    raid.events = _deck(raid.catalogue.events, view.events, rng)
    return raid


def _load(message: Any) -> Load:
    return Load(message.teseum, message.bezoar)


def _deck(cards: Iterable[str], known: Any, rng: Random, in_play: Iterable[str] = ()) -> Deck:
    unseen = Counter(list(cards))
    unseen.subtract([*known.discards, *in_play])
    return Deck(tuple(rng.sample(list(unseen.elements()), known.hidden)), tuple(known.discards))


def _restore_unit(raid: Raid, seen: Any) -> None:
    unit = raid.new_unit(seen.id, raid.catalogue.profiles[seen.profile], tuple(seen.cards))
    unit.tools = tuple(seen.tools)
    raid.refresh_sheet(unit)
    unit.cell, unit.facing, unit.orders = seen.cell, seen.facing, seen.orders
    unit.damage = unit.sheet.wounds - seen.wounds
    unit.blocked, unit.frozen, unit.slowed = seen.blocked, seen.frozen, seen.slowed
    unit.corrosive = seen.corrosive
    unit.used, unit.searched = tuple(seen.used_skills), tuple(seen.searched)
    unit.has_extracted, unit.carried = seen.has_extracted, _load(seen.carried)
    (raid.units if unit.cell else raid.waiting).append(unit)


def _order(seen: Any) -> Order:
    order = Order(seen.unit, tuple(seen.path))
    order.steps_left, order.has_stepped = seen.steps_left, seen.has_stepped
    order.rested, order.is_extracting = seen.rested, seen.extracting
    order.finds = tuple([Find(find.tool, find.place) for find in seen.finds])
    for each in seen.declarations:
        order.declare(
            Declaration(each.unit, Verb(each.kind), each.means, each.cell, tuple(each.targets))
        )
    order.beast_reacted, order.attack_card = seen.beast_reacted, seen.attack_card
    return order


def _beast(raid: Raid, seen: Any, rng: Random) -> Beast:
    catalogue = raid.catalogue
    beast = Beast(
        catalogue.species[seen.species],
        LEVELS.index(seen.level),
        _deck(catalogue.beast_decks[seen.species], seen.events, rng),
        _deck(catalogue.attack_deck, seen.attacks, rng),
    )
    beast.wounds, beast.rage, beast.is_present = seen.wounds, seen.rage, seen.present
    beast.hole, beast.facing = seen.cell, seen.facing
    if beast.events.discards:
        beast.behavior = catalogue.beast_events[seen.species][beast.events.discards[-1]]
    return beast
