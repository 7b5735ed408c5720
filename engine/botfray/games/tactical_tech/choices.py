"""The legal actions of each phase, and which lists give away something about a hand."""

from functools import lru_cache

from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.actions import encode, encode_each, encode_purchase
from botfray.games.tactical_tech.building import has_site, set_up_sites, sites
from botfray.games.tactical_tech.cards import SECRET_PASSAGE, Cards, payments
from botfray.games.tactical_tech.items import FOR_SALE, GUNS, PORTAL, RESEARCH, SELLABLE, UNITS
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
    """Whether some hand of this size would have more to do than end the phase."""
    hand_size = sum(position.factions[position.seat].hand)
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
    """Then a Portal built ahead would bring its Fighter within reach of an opponent's home."""
    for seat in range(position.seat + 1, len(position.sides)):
        if position.factions[seat].owned[PORTAL] and not position.are_opponents(
            position.seat, seat
        ):
            return True
    return False


@lru_cache(maxsize=1024)
def _affordable(specs: Specs, hand: Cards) -> list[tuple[int, list[int]]]:
    """Each item that the hand can pay for, with an action for each way to pay."""
    found = []
    for item in FOR_SALE:
        if specs.worth[item] <= sum(hand) and (ways := payments(specs.cost[item], hand)):
            found.append((item, [encode_purchase(item, payment) for payment in ways]))
    return found


def _sell_phase(position: Position) -> list[int]:
    own = position.squares_of(position.seat)
    squares = [square for square in own if position.pieces[square].kind in SELLABLE]
    return [actions.END, *encode_each(actions.SELL, squares)]
