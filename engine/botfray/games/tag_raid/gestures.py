"""Turns a person's legal actions into clicks on the board."""

from collections.abc import Iterator
from typing import Any, Final

from botfray.games.tag_raid.actions import MOVE, STEPS, STOPS, Verb, pack, unpack
from botfray.games.tag_raid.dice.rolls import success_value
from botfray.games.tag_raid.grid.cells import (
    AXES,
    DIRECTIONS,
    cell_at,
    cell_name,
    distance,
    dot,
    hexagon_of,
    vector,
)
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Unit
from botfray.games.tag_raid.rules.movement import MovementMap, allowance
from botfray.games.tag_raid.views.descriptions import counted
from botfray.sdk.choices import Choice, button, fixed_sample
from botfray.sdk.turn import Turn

# The cells from a Move's start to its end, and the steps that the seat is asked for on the way.
Route = tuple[tuple[int, ...], tuple[int, ...]]

_WITH_A_FACING: Final = (Verb.PLACE, Verb.PLACE_BEAST)
_CARDS: Final = (Verb.CORPORATION, Verb.N4, Verb.BUY)
_TAKINGS: Final = (Verb.EXTRACT, Verb.SEARCH, Verb.LOOT)
_STEP_BY_STEP: Final = button("Move step by step")


def is_setting_up(turn: Turn) -> bool:
    return bool(turn.observation.round == 0)


def choices(turn: Turn) -> Iterator[Choice]:
    raid: Raid = fixed_sample(turn).raid
    verbs = {action: unpack(action).verb for action in turn.legal_actions}
    if {Verb.STEP, Verb.STOP} & set(verbs.values()):
        yield from _rest_of_move(turn, raid)
        return
    yield from _placements(turn, raid, [each for each in verbs if verbs[each] in _WITH_A_FACING])
    # Only the Active Miner's Attacks have a cell, and it goes on to aim them.
    attacks = [each for each in verbs if verbs[each] == Verb.ATTACK and unpack(each).cell]
    yield from _attacks(turn, raid, attacks)
    for action, verb in verbs.items():
        if verb not in _WITH_A_FACING and action not in attacks:
            yield from _choices_of(turn, raid, action)


def _choices_of(turn: Turn, raid: Raid, action: int) -> Iterator[Choice]:
    verb, number, cell = unpack(action)
    played, text, catalogue = (action,), turn.describe(action), raid.catalogue
    if verb == Verb.ACTIVATE:
        miner = raid.unit(number)
        start = cell_name(miner.cell)
        yield from _moves(raid, miner, allowance(miner, 0), played, (start,))
        yield Choice(played, text, (start, _STEP_BY_STEP), is_instant=True)
    elif action == MOVE:
        yield from _moves(raid, raid.active, allowance(raid.active, 1), played)
        yield Choice(played, text, (_STEP_BY_STEP,), is_instant=True)
    elif verb in _CARDS:
        decks = (catalogue.pack.corporations, catalogue.pack.n4, catalogue.pack.market)
        card: Any = decks[_CARDS.index(verb)][number]
        price = f"{card.cost} M Oceanas" if verb == Verb.BUY else ""
        yield Choice(played, f"{text}. {card.text}", (button(card.name, price),))
    elif verb == Verb.USE:
        skill = catalogue.pack.skills[number]
        path = (button(skill.name), cell_name(cell)) if cell else (button(skill.name),)
        yield Choice(played, f"{text}. {skill.text}", path)
    elif verb == Verb.ATTACK:
        shots = turn.detail(action).shots
        odds = _odds(shots[0]) if shots else "no shot yet"
        yield Choice(played, text, (button(text, odds),), is_instant=True)
    elif verb == Verb.AIM:
        origin = raid.spent_order.declared_by(raid.active.id).cell
        yield Choice(played, text, (_place_of(raid, number, origin),), is_instant=True)
    elif verb == Verb.POINT:
        yield Choice(played, f"{text}: {_odds(turn.detail(action).shots[0])}", (cell_name(cell),))
    elif verb == Verb.ACCESS:
        for each in raid.board.access_points[number].cells:
            yield Choice(played, text, (cell_name(each),))
    else:
        if cell:
            yield Choice(played, text, (cell_name(cell),), is_instant=verb in _TAKINGS)
        if not cell or verb in _TAKINGS:
            yield Choice(played, text)


# Moving.


def _moves(
    raid: Raid, miner: Unit, steps: int, opening: tuple[int, ...], clicks: tuple[str, ...] = ()
) -> Iterator[Choice]:
    """Yields a whole Move to each cell in reach. `opening` and `clicks` come before its own."""
    # Difficult Terrain can wound, so a route goes round it where it can.
    routes = _routes(raid, miner, steps, ())
    if raid.difficult:
        routes |= _routes(raid, miner, steps, raid.difficult)
    for end, (cells, taken) in routes.items():
        place, name = cell_name(end), miner.profile.name
        text = f"Move the {name} to {place}" if cells[1:] else f"Keep the {name} on {place}"
        played = (*opening, *taken, STOPS[_facing(raid, miner.seat, end)])
        route = tuple(map(cell_name, cells))
        yield Choice(played, text, (*clicks, place), route=route, facings=STOPS)


def _rest_of_move(turn: Turn, raid: Raid) -> Iterator[Choice]:
    """Yields single steps, so that a person can pick the route, and whole Moves to other cells."""
    steps = [action for action in turn.legal_actions if action in STEPS]
    places = [cell_name(turn.detail(step).destination) for step in steps]
    for step, place in zip(steps, places, strict=True):
        yield Choice((step,), turn.describe(step), (place,), is_instant=True)
    moves = _moves(raid, raid.active, raid.spent_order.steps_left, ())
    yield from (move for move in moves if move.path[0] not in places)


def _routes(raid: Raid, miner: Unit, steps: int, avoided: tuple[int, ...]) -> dict[int, Route]:
    """Returns a shortest route to each cell on which the Miner can stop, outside these Hexagons."""
    movement = MovementMap(raid, miner)
    routes: dict[int, Route] = {}
    # A contact ends a Move, so a longer way to a cell may leave more steps than the shortest.
    most_left = {miner.cell: steps}
    queue: list[tuple[Route, int]] = [(((miner.cell,), ()), steps)]
    for (cells, taken), left in queue:
        here = cells[-1]
        exits, can_stop = movement.steps(here, left), here not in movement.tokens or left == 0
        if can_stop:
            routes.setdefault(here, (cells, taken))
        for direction, cell in exits:
            after = movement.steps_left_after(here, cell, left)
            if after > most_left.get(cell, -1) and hexagon_of(cell) not in avoided:
                most_left[cell] = after
                # The rules take the only way off a token themselves.
                step = (STEPS[direction],) if can_stop or len(exits) > 1 else ()
                queue.append((((*cells, cell), (*taken, *step)), after))
    return routes


def _facing(raid: Raid, seat: int, cell: int) -> int:
    """Returns the direction of the nearest enemy Miner, or else of the middle of the map."""
    enemies = [unit.cell for unit in raid.units if unit.seat != seat and unit.is_miner]
    target = min(enemies, key=lambda enemy: distance(cell, enemy), default=cell_at(0, 0))
    return max(range(len(AXES)), key=lambda way: dot(AXES[way], vector(cell, target)))


def _placements(turn: Turn, raid: Raid, placements: list[int]) -> Iterator[Choice]:
    by_cell: dict[int, list[int]] = {}
    for action in sorted(placements):
        by_cell.setdefault(unpack(action).cell, []).append(action)
    for cell, facings in by_cell.items():
        path = (cell_name(cell),)
        if len(facings) < len(DIRECTIONS):
            for action in facings:
                yield Choice(
                    (action,), turn.describe(action), path, DIRECTIONS[unpack(action).number]
                )
            continue
        action = facings[_facing(raid, turn.seat, cell)]
        text = turn.describe(action).partition(", facing")[0]
        yield Choice((action,), text, path, facings=tuple(facings))


# Attacking.


def _attacks(turn: Turn, raid: Raid, attacks: list[int]) -> Iterator[Choice]:
    """Yields each Attack on each target, with those that should hit most often first."""
    details = {action: turn.detail(action) for action in attacks}
    shots = [(action, shot) for action in attacks for shot in details[action].shots]
    shots.sort(key=lambda each: -each[1].burst * max(0, each[1].value - each[1].threat))
    for action, shot in shots:
        _, weapon, cell = unpack(action)
        path = (_place_of(raid, shot.target, cell),)
        route, aim = (cell_name(cell), *path), pack(Verb.AIM, shot.target)
        text = turn.describe(action)
        label = f"{raid.catalogue.pack.weapons[weapon].name} from {cell_name(cell)}"
        # The rules aim the dice themselves if there is one target.
        aims = (aim,) * shot.burst if len(details[action].shots) > 1 else ()
        odds = _odds(shot)
        yield Choice((action, *aims), f"{text}: {odds}", path, f"{label}: {odds}", route)
        if len(aims) > 1:
            split = "one die here, and aim the others"
            yield Choice((action, aim), f"{text}: {split}", path, f"{label}: {split}", route)


def _odds(shot: Any) -> str:
    dice = counted(shot.burst, "die", "dice")
    threat = f" and over {shot.threat}" if shot.threat else ""
    return f"{dice}, hitting on {success_value(shot.value)} or less{threat}"


def _place_of(raid: Raid, target: int, origin: int) -> str:
    """Returns the place to click for a target that is attacked from `origin`."""
    if target == EXTRACTION_POINT:
        return cell_name(min(raid.extraction_points, key=lambda cell: distance(origin, cell)))
    if target == BEAST and raid.beast is not None:
        return cell_name(raid.beast.hole)
    return cell_name(raid.unit(target).cell)
