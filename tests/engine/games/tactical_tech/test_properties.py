"""What holds at every decision of seeded random matches."""

from collections import Counter
from functools import reduce
from random import Random

import pytest

from botfray import games
from botfray.games.tactical_tech import actions, events, items, position, reach
from botfray.games.tactical_tech.board import coordinates, square_at
from botfray.games.tactical_tech.cards import plus
from botfray.referee.driver import MatchDriver
from botfray.v1.tactical_tech_pb2 import TacticalTech, TacticalTechAction, TacticalTechEvent
from tests.engine.games.tactical_tech.positions import VARIANTS, legal, random_play

OPTIONS = [{}, {"layout": "random", "starting_portal": True, "free_placement": True}]


@pytest.fixture(params=[(variant, options) for variant in VARIANTS for options in OPTIONS], ids=str)
def match(request):
    variant, options = request.param
    return games.new("tactical-tech", variant, seed=3, round_limit=30, **options)


def test_cards_and_pieces_are_conserved(match):
    for state in random_play(match, Random(3)):
        now = state.position
        hands = [faction.hand for faction in now.factions]
        piles = [now.deck.cards, now.deck.discards, *hands]
        assert reduce(plus, piles) == (24, 18, 13, 9, 10)
        assert min(map(min, piles)) >= 0
        assert not now.closed & now.pieces.keys()
        on_board = Counter(
            (piece.seat, item)
            for piece in now.pieces.values()
            for item in (piece.kind, piece.upgrade)
        )
        for seat, faction in enumerate(now.factions):
            for item in range(items.COMMAND, items.ADVANCED_MINER + 1):
                assert on_board[seat, item] == faction.owned[item] <= now.specs.supply[item]
    assert match.outcome.reason in ("command_destroyed", "round_limit")


def walk(view, sides, unit):
    """Where a Unit can stop, by following the rules step by step on an observation."""
    pieces = {(piece.square.x, piece.square.y): piece for piece in view.pieces if piece != unit}
    portals = {
        at
        for at, piece in pieces.items()
        if piece.kind == items.PORTAL and sides[piece.seat] == sides[unit.seat]
    }
    ground = {
        (x, y) for y, row in enumerate(view.terrain) for x, mark in enumerate(row) if mark in ".*="
    }

    def around(x, y):
        return {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)}

    start = (unit.square.x, unit.square.y)
    found = {start}
    for _ in range(unit.movement):
        exits = {out for at in found for door in around(*at) & portals for out in portals - {door}}
        found |= {to for at in found | exits for to in around(*at) & ground if to not in pieces}
    return found - {start}


def test_destinations_match_a_plain_walk(match):
    rng, compared = Random(4), 0
    for state in random_play(match, rng):
        view = state.observe(0)
        units = [piece for piece in view.pieces if piece.movement]
        if units and rng.random() < 0.1:
            unit = rng.choice(units)
            origin = square_at(unit.square.x, unit.square.y)
            found = reach.destinations(state.position, origin, unit.movement)
            assert set(map(coordinates, found)) == walk(view, state.setup.sides, unit)
            compared += 1
    assert compared > 5


def test_seed_and_actions_reproduce_the_match(match):
    first, again, rng = MatchDriver(match.setup, 5), MatchDriver(match.setup, 5), Random(5)
    steps = []
    while not first.state.outcome:
        steps.append(first.advance({first.state.to_act()[0]: rng.choice(legal(first.state))}))
    assert [again.advance(step.actions) for step in steps] == steps


@pytest.mark.parametrize(
    ("enum", "module"),
    [
        (TacticalTech.Item, items),
        (TacticalTech.Phase, position),
        (TacticalTechEvent.Kind, events),
        (TacticalTechAction.Kind, actions),
    ],
)
def test_constants_are_numbered_as_on_the_wire(enum, module):
    for name, number in enum.items()[1:]:
        constant = "SELLING" if name == "PHASE_SELL" else name.partition("_")[2]
        assert getattr(module, constant) == number
