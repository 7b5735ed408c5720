"""Applies a card's action to the position, and notes what it gives away about face-down cards.

Each function named after an action carries out a legal one, and returns its public record. The
`note_` functions mark what everybody learns from an action that a seat did not have.
"""

from botfray.games.tactigonium import actions, legal
from botfray.games.tactigonium.cards import (
    ATTACKER_WINS,
    BOMB,
    BOMBARDIER,
    BOTH_FALL,
    DEFENDER_WINS,
    DEFLECTED,
    NUMBERS,
    PLAIN,
    SCOUT,
    Card,
    resolve_attack,
)
from botfray.games.tactigonium.events import EventRecord
from botfray.games.tactigonium.position import Position


def move(position: Position, kind: int, origin: int, target: int) -> EventRecord:
    card = position.edit(origin)
    if kind == actions.DASH:
        position.use_leader(card.seat)
        card.rule_out_scout()
    elif not card.revealed:
        for ray in position.terrain.reach[origin].rays:
            if target not in ray:
                continue
            if target != ray[0]:
                card.reveal()
            elif position.slide_end(ray) != target:
                card.rule_out_scout()
    card.rule_out_bomb()
    position.move(card, target)
    return _card_record(position, kind, card, origin, target)


def swap(position: Position, kind: int, origin: int, target: int) -> EventRecord:
    card, other = position.edit(origin), position.edit(target)
    # A face-up Bombardier may swap with anything, so that says nothing of the other card.
    if not (card.revealed and card.number == BOMBARDIER):
        if other.number == BOMB:
            other.must_be_bomb = True
        else:
            other.rule_out_bomb()
    if kind != actions.SWAP or other.number == BOMB:
        card.reveal()
    card.rule_out_bomb()
    position.swap(card, other)
    return _card_record(position, kind, card, origin, target).involving(other)


def attack(position: Position, kind: int, origin: int, target: int) -> EventRecord:
    attacker, defender = position.edit(origin), position.edit(target)
    if kind == actions.DIAGONAL_ATTACK:
        position.use_leader(attacker.seat)
    attacker.reveal()
    defender.reveal()
    result = resolve_attack(attacker.number, defender.number, defender.shield_spent)
    if result == DEFLECTED:
        defender.shield_spent = True
    if result in (ATTACKER_WINS, BOTH_FALL):
        position.send_to_infirmary(defender)
    if result in (DEFENDER_WINS, BOTH_FALL):
        position.send_to_infirmary(attacker)
    if result == ATTACKER_WINS:
        position.move(attacker, target)
    record = _card_record(position, kind, attacker, origin, target).involving(defender)
    record.result = result
    return record


def reveal_general(position: Position, origin: int) -> EventRecord:
    general = position.edit(origin)
    general.reveal()
    record = EventRecord(actions.REVEAL_GENERAL, position.round, general.seat).about(general)
    record.origin = origin
    return record


def revive(position: Position, seat: int, number: int, target: int) -> EventRecord:
    """Brings a card back from the Infirmary.

    If two have that number, a Decoy that still has its shield returns, or else the first to fall.
    """
    matching = [card for card in position.infirmary if card.seat == seat and card.number == number]
    shielded = [card for card in matching if not card.shield_spent]
    fallen = (shielded or matching)[0]
    position.infirmary = tuple([card for card in position.infirmary if card is not fallen])
    card = Card(fallen.id, number, target)
    card.reveal()
    card.shield_spent = fallen.shield_spent
    position.put(card)
    record = EventRecord(actions.REVIVE, position.round, seat).about(card)
    record.target = target
    return record


def _card_record(
    position: Position, kind: int, card: Card, origin: int, target: int
) -> EventRecord:
    record = EventRecord(kind, position.round, card.seat).about(card)
    record.origin = origin
    record.target = target
    return record


def note_pass(position: Position, seat: int, backward_maneuver: bool) -> None:
    """Rules out, after a pass, each number with which a card would have had an action."""
    face_down = _face_down_cards(position, seat)
    # A Bomb allows the fewest actions and a plain card the next fewest. So an action that exists
    # among those exists whatever the other cards really are.
    least_mobile = position.clone()
    for card in face_down:
        _renumber(least_mobile, card.square, BOMB if card.could_be(BOMB) else PLAIN)
    for card in face_down:
        trial = least_mobile.clone()
        impossible: list[int] = []
        for number in NUMBERS:
            _renumber(trial, card.square, number)
            if legal.card_actions(trial, seat, backward_maneuver):
                impossible.append(number)
        position.edit(card.square).rule_out(impossible)


def note_no_step(position: Position, seat: int) -> None:
    """Notes what the cards must be when a seat has no single step in the random opening.

    Each card with room to step is a Bomb, or a Scout whose slides are all longer than a step.
    """
    for card in _face_down_cards(position, seat):
        rays = position.terrain.reach[card.square].rays
        open_rays = [ray for ray in rays if position.squares[ray[0]] is None]
        if open_rays:
            short_slides = [ray for ray in open_rays if position.slide_end(ray) == ray[0]]
            possible = [BOMB] if short_slides else [BOMB, SCOUT]
            position.edit(card.square).rule_out([each for each in NUMBERS if each not in possible])


def _face_down_cards(position: Position, seat: int) -> list[Card]:
    return [card for card in position.armies[seat].values() if not card.revealed]


def _renumber(position: Position, square: int, number: int) -> None:
    card = position.edit(square)
    card.number = number
    position.put(card)
