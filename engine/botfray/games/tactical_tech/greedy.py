"""The `greedy` house bot. It takes the best-looking action each time, and never searches.

This module buys and builds: income first, then an army, and the Research to use it. `tactics` plays
the Activation phase.
"""

from random import Random
from typing import Final

from botfray.games.tactical_tech import actions, tactics
from botfray.games.tactical_tech.board import NOWHERE
from botfray.games.tactical_tech.items import (
    ADVANCED_MINER,
    COMMAND,
    FIGHTER,
    MECH,
    MINER,
    PORTAL,
    RESEARCH,
    SHIELD,
    SHOOTER,
    TURRET,
    UNITS,
    UPGRADES,
)
from botfray.games.tactical_tech.legal import sites
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE, SET_UP, Position
from botfray.games.tactical_tech.reach import friendly_portals
from botfray.games.tactical_tech.sampling import known_position
from botfray.games.tactical_tech.tactics import (
    goal,
    in_sight,
    opposing_squares,
    steps_to,
    under_fire,
)
from botfray.sdk.bot import Bot
from botfray.sdk.turn import Turn

_SET_UP_VARIETY: Final = 0.2  # the share of set-up placements made at random
_SAVINGS_LIMIT: Final = 6  # cards; a larger hand is spent on whatever it can buy
_THREAT_DISTANCE: Final = 8  # steps between an opponent's Unit and the Command
_PORTAL_GAIN: Final = 7  # steps that a Portal must bring the front closer


class GreedyBot(Bot):
    def act(self, turn: Turn) -> int:
        if len(turn.legal_actions) == 1:
            return turn.legal_actions[0]
        position = known_position(turn.match.setup, turn.seat, turn.observation)
        return choose(position, turn.legal_actions, turn.rng)


def choose(position: Position, legal: list[int], rng: Random) -> int:
    if position.placing:
        return placement(position, legal, rng)
    if position.phase == ACTIVATION:
        return tactics.ActivationPlanner(position, rng).choose(legal)
    if position.phase == PURCHASE:
        return purchase(position, legal)
    return actions.END


def purchase(position: Position, legal: list[int]) -> int:
    hand = position.factions[position.seat].hand
    # Payments are listed with the fewest cards first.
    cheapest = {
        actions.item_bought(action): action for action in reversed(legal) if action != actions.END
    }
    for items, worth_saving_for in _priorities(position):
        offers = [cheapest[item] for item in items if item in cheapest]
        if offers:
            return min(offers, key=lambda offer: _cards_lost(position, offer))
        if worth_saving_for and sum(hand) < _SAVINGS_LIMIT:
            break
    return actions.END


def _cards_lost(position: Position, offer: int) -> int:
    """Counts the cards that a purchase costs beyond its price, by converting minerals."""
    return sum(actions.payment_of(offer)) - position.specs.worth[actions.item_bought(offer)]


def _priorities(position: Position) -> list[tuple[list[int], bool]]:
    """Lists groups of items to buy, best first, each with whether to save up for it."""
    faction = position.factions[position.seat]
    army = sum([faction.owned[kind] for kind in UNITS])
    to_home = steps_to(position, faction.command)
    is_threatened = any(
        position.pieces[square].kind in UNITS and to_home[square] <= _THREAT_DISTANCE
        for square in opposing_squares(position)
    )
    income = [
        item
        for item in (ADVANCED_MINER, MINER)
        if faction.owned[item] < position.specs.supply[item] and sites(position, item)
    ]
    research = [item for item in sorted(RESEARCH) if not faction.owned[item]]
    priorities: list[tuple[list[int], bool]] = []
    if not position.pieces[faction.command].upgrade:
        priorities.append(([SHIELD], False))
    if army == 0:
        priorities.append(([FIGHTER, SHOOTER], False))
    if income:
        priorities.append((income, not is_threatened))
    if research and army > faction.activations():
        priorities.append((research, not is_threatened))
    if any(_turret_value(position, square) > 0 for square in _safe_sites(position, TURRET)):
        priorities.append(([TURRET], False))
    if _wants_portal(position):
        priorities.append(([PORTAL], False))
    priorities.append(([MECH, FIGHTER, SHOOTER], False))
    priorities.append(([*research, SHIELD], False))
    return priorities


def _safe_sites(position: Position, item: int) -> list[int]:
    exposed = under_fire(position)
    return [square for square in sites(position, item) if square not in exposed]


def _turret_value(position: Position, square: int) -> int:
    """Counts the opponents' Structures that a Turret on the square would have in range."""
    return sum(
        [
            position.are_opponents(position.seat, piece.seat) and piece.kind not in UNITS
            for seen, _ in in_sight(position, square, position.specs.range[TURRET])
            if (piece := position.pieces.get(seen)) is not None
        ]
    )


def _has_home_portal(position: Position) -> bool:
    tile_of = position.board.tile_of
    home = tile_of[position.factions[position.seat].command]
    return any(tile_of[portal] == home for portal in friendly_portals(position, position.seat))


def _wants_portal(position: Position) -> bool:
    to_goal = steps_to(position, goal(position))
    ends = [position.factions[position.seat].command, *friendly_portals(position, position.seat)]
    nearest = min([to_goal[square] for square in ends])
    return any(to_goal[site] <= nearest - _PORTAL_GAIN for site in _safe_sites(position, PORTAL))


def placement(position: Position, legal: list[int], rng: Random) -> int:
    # A fixed set-up would replay one opening skirmish, which the same seat keeps winning.
    if position.phase == SET_UP and rng.random() < _SET_UP_VARIETY:
        return rng.choice(legal)
    exposed = under_fire(position)
    return max(
        legal,
        key=lambda action: (
            _site_value(position, actions.target_of(action), exposed) + rng.random() / 2
        ),
    )


def _site_value(position: Position, square: int, exposed: set[int]) -> float:
    item, board = position.placing, position.board
    if item in UPGRADES and position.pieces[square].kind == COMMAND:
        return 1000
    if position.phase == SET_UP and item in (COMMAND, MINER):
        return 100 * len(board.minerals[board.tile_of[square]])  # room for more Miners
    if goal(position) == NOWHERE:
        return 0
    safety = 0 if square in exposed else 100
    remoteness = steps_to(position, goal(position))[square]
    if item in (MINER, ADVANCED_MINER):
        return safety + remoteness
    if item == TURRET:
        return safety + 20 * _turret_value(position, square) - remoteness
    if item == PORTAL and not _has_home_portal(position):
        home = position.factions[position.seat].command
        return safety + 50 * (board.tile_of[square] == board.tile_of[home]) + remoteness / 10
    return safety - remoteness
