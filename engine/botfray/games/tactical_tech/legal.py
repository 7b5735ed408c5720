"""Lists the legal actions of each phase, and the squares on which a seat may build."""

from functools import lru_cache

from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.actions import encode, encode_each, encode_purchase
from botfray.games.tactical_tech.cards import SECRET_PASSAGE, Cards, count_of, payments
from botfray.games.tactical_tech.items import (
    COMMAND,
    FOR_SALE,
    GUNS,
    MINER,
    PORTAL,
    RESEARCH,
    SELLABLE,
    UNITS,
    UPGRADE_OF,
    UPGRADES,
)
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE, SET_UP, Position
from botfray.games.tactical_tech.reach import destinations, targets
from botfray.games.tactical_tech.specs import Specs


def legal_actions(position: Position, free_placement: bool) -> list[int]:
    if position.phase == SET_UP:
        return encode_each(actions.PLACE, set_up_sites(position, free_placement))
    if position.placing:
        return encode_each(actions.PLACE, sites(position, position.placing))
    if position.phase == ACTIVATION:
        return _activation_phase(position)
    if position.phase == PURCHASE:
        found = _purchase_phase(position)
        if position.round == 1 and not free_placement and _partner_waits_at_a_portal(position):
            return [action for action in found if actions.item_bought(action) != PORTAL]
        return found
    return _sell_phase(position)


def depend_on_hand(position: Position) -> bool:
    """Says whether some hand of this size could do more than end the phase.

    If so, the seat is asked even when its own hand cannot, since skipping it would tell the others.
    """
    hand_size = count_of(position.factions[position.seat].hand)
    if position.phase == ACTIVATION:
        return hand_size > 0 and len(_openable_passages(position)) > 0
    if position.phase == PURCHASE and not position.placing:
        return hand_size >= position.specs.lowest_price
    return False


def _activation_phase(position: Position) -> list[int]:
    found = [actions.END]
    active = position.active
    if position.may_move:
        squares = sorted(destinations(position, active, position.steps_left))
        found += encode_each(actions.MOVE, squares, source=active)
    if position.may_attack:
        found += encode_each(actions.ATTACK, targets(position, active), source=active)
    for square in position.squares_of(position.seat):
        if square not in position.spent:
            kind = position.pieces[square].kind
            if kind in GUNS:
                found += encode_each(actions.ATTACK, targets(position, square), source=square)
            elif kind in UNITS and position.activations_left:
                found.append(encode(actions.ACTIVATE, source=square))
    if position.factions[position.seat].hand[SECRET_PASSAGE]:
        found += encode_each(actions.OPEN_PASSAGE, _openable_passages(position))
    return found


def _openable_passages(position: Position) -> list[int]:
    return sorted(position.closed) if position.passage_tiles_left() else []


def _purchase_phase(position: Position) -> list[int]:
    found = [actions.END]
    faction = position.factions[position.seat]
    for item, purchases in _affordable(position.specs, faction.hand):
        in_supply = faction.owned[item] < position.specs.supply[item]
        if in_supply and (item in RESEARCH or has_site(position, item)):
            found += purchases
    return found


def _partner_waits_at_a_portal(position: Position) -> bool:
    """Says whether a partner that has yet to play in this round has a Portal.

    In round 1, a Portal built ahead would bring that partner's Fighter within reach of an
    opponent's home.
    """
    for seat in range(position.seat + 1, len(position.sides)):
        if position.factions[seat].owned[PORTAL] and not position.are_opponents(
            position.seat, seat
        ):
            return True
    return False


@lru_cache(maxsize=1024)
def _affordable(specs: Specs, hand: Cards) -> list[tuple[int, list[int]]]:
    """Lists each item that the hand can pay for, with an action for each way to pay."""
    found = []
    for item in FOR_SALE:
        if specs.worth[item] <= sum(hand) and (ways := payments(specs.cost[item], hand)):
            found.append((item, [encode_purchase(item, payment) for payment in ways]))
    return found


def _sell_phase(position: Position) -> list[int]:
    own = position.squares_of(position.seat)
    squares = [square for square in own if position.pieces[square].kind in SELLABLE]
    return [actions.END, *encode_each(actions.SELL, squares)]


def set_up_sites(position: Position, free_placement: bool) -> list[int]:
    board = position.board
    if position.placing not in (COMMAND, MINER):
        return _command_tile_floors(position)
    tiles = (
        list(board.minerals) if free_placement else position.layout.starting_tiles[position.seat]
    )
    taken = {board.tile_of[square] for square in position.pieces}
    return _vacant(position, board.minerals, [tile for tile in tiles if tile not in taken])


def sites(position: Position, item: int) -> list[int]:
    """Lists the squares on which the current seat may put a piece or an upgrade that it buys."""
    if item in UNITS:
        return _command_tile_floors(position)
    if item in UPGRADES:
        pieces = position.pieces
        return [
            square
            for square in position.squares_of(position.seat)
            if UPGRADE_OF.get(pieces[square].kind) == item and not pieces[square].upgrade
        ]
    ground = position.board.minerals if item == MINER else position.board.floors
    return _vacant(position, ground, _uncontested_tiles(position))


def has_site(position: Position, item: int) -> bool:
    """Says whether `sites` would find any square. It is quicker, as it stops at the first."""
    if item in UPGRADES:
        return len(sites(position, item)) > 0
    ground = position.board.minerals if item == MINER else position.board.floors
    for tile in [_command_tile(position)] if item in UNITS else _uncontested_tiles(position):
        for square in ground[tile]:
            if square not in position.pieces and square not in position.closed:
                return True
    return False


def _uncontested_tiles(position: Position) -> list[int]:
    """Lists the tiles that hold a piece of the current seat and none of an opponent."""
    tile_of = position.board.tile_of
    occupied: set[int] = set()
    contested: set[int] = set()
    for square, piece in position.pieces.items():
        if piece.seat == position.seat:
            occupied.add(tile_of[square])
        elif position.are_opponents(position.seat, piece.seat):
            contested.add(tile_of[square])
    return list(occupied - contested)


def _command_tile(position: Position) -> int:
    return position.board.tile_of[position.factions[position.seat].command]


def _command_tile_floors(position: Position) -> list[int]:
    return _vacant(position, position.board.floors, [_command_tile(position)])


def _vacant(position: Position, ground: dict[int, list[int]], tiles: list[int]) -> list[int]:
    return sorted(
        [
            square
            for tile in tiles
            for square in ground[tile]
            if square not in position.pieces and square not in position.closed
        ]
    )
