"""What a card's action does to the position, and what it gives away.

Each function carries out one legal action, and returns the public report of it.
"""

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import (
    ATTACKER_WINS,
    BOMB,
    BOMBARDIER,
    BOTH_FALL,
    DEFENDER_WINS,
    DEFLECTED,
    Card,
    resolve_attack,
)
from botfray.games.tactigonium.events import Report
from botfray.games.tactigonium.position import Position


def move(position: Position, kind: int, origin: int, target: int) -> Report:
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
    return _report(position, kind, card, origin, target)


def swap(position: Position, kind: int, origin: int, target: int) -> Report:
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
    return _report(position, kind, card, origin, target).involving(other)


def attack(position: Position, kind: int, origin: int, target: int) -> Report:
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
    report = _report(position, kind, attacker, origin, target).involving(defender)
    report.result = result
    return report


def reveal_general(position: Position, origin: int) -> Report:
    general = position.edit(origin)
    general.reveal()
    report = Report(actions.REVEAL_GENERAL, position.round, general.seat).about(general)
    report.origin = origin
    return report


def revive(position: Position, seat: int, number: int, target: int) -> Report:
    """Of two such cards, a Decoy that still has its shield returns, or else the first to fall."""
    matching = [card for card in position.infirmary if card.seat == seat and card.number == number]
    shielded = [card for card in matching if not card.shield_spent]
    fallen = (shielded or matching)[0]
    position.infirmary = tuple([card for card in position.infirmary if card is not fallen])
    card = Card(fallen.id, number, target)
    card.reveal()
    card.shield_spent = fallen.shield_spent
    position.put(card)
    report = Report(actions.REVIVE, position.round, seat).about(card)
    report.target = target
    return report


def _report(position: Position, kind: int, card: Card, origin: int, target: int) -> Report:
    report = Report(kind, position.round, card.seat).about(card)
    report.origin = origin
    report.target = target
    return report
