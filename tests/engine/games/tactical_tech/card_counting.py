"""Whether a deal could have come about, judged from one seat's events alone.

It shares nothing with the game's sampling: each hidden draw is five unknowns in an integer program.
"""

import numpy as np
from scipy.optimize import LinearConstraint, milp

from botfray.v1.tactical_tech_pb2 import TacticalTechEvent as Event

NAMES = ("iron", "silver", "gold", "uranium", "secret_passage")
PASSAGE = np.array([0, 0, 0, 0, 1])


def counts(cards):
    return np.array([getattr(cards, name) for name in NAMES])


def could_be_dealt(events, whole_deck, hands):
    """`events` are all that one seat has been told, and `hands` are now, by seat."""
    draws = []  # (seat, how many cards), with each draw that spans a shuffle in two parts
    rules = []  # (which draws, the least of each kind in them together, the most)
    spent = [np.zeros(5, int) for _ in hands]
    decks, sources = [np.array(whole_deck)], []  # by draw: the deck that it came from

    def draws_of(seat):
        return [number for number, (drawer, _) in enumerate(draws) if drawer == seat]

    current, left = 0, sum(whole_deck)
    for event in events:
        if event.kind == Event.KIND_SHUFFLED:
            decks.append(counts(event.cards))
        elif event.kind in (Event.KIND_DREW, Event.KIND_EARNED):
            first, rest = len(draws), event.count
            if current + 1 < len(decks):  # it emptied the old deck before the shuffle
                draws.append((event.seat, left))
                sources.append(current)
                rest, current, left = rest - left, current + 1, decks[-1].sum()
            draws.append((event.seat, rest))
            sources.append(current)
            left -= rest
            if event.HasField("cards"):
                rules.append((range(first, len(draws)), counts(event.cards), counts(event.cards)))
        elif event.kind in (Event.KIND_BOUGHT, Event.KIND_DEFEATED, Event.KIND_PASSAGE_OPENED):
            is_passage = event.kind == Event.KIND_PASSAGE_OPENED
            spent[event.seat] = spent[event.seat] + (PASSAGE if is_passage else counts(event.cards))
            rules.append((draws_of(event.seat), spent[event.seat], np.full(5, np.inf)))
    for number, deck in enumerate(decks):
        taken = [draw for draw, source in enumerate(sources) if source == number]
        rules.append((taken, np.zeros(5), deck))
    for seat, hand in enumerate(hands):
        rules.append((draws_of(seat), spent[seat] + hand, spent[seat] + hand))

    chosen = np.zeros((len(rules), len(draws)))
    for row, (which, _, _) in zip(chosen, rules, strict=True):
        row[list(which)] = 1
    sizes = [size for _, size in draws]
    _, least, most = zip(*rules, strict=True)
    constraints = [
        LinearConstraint(np.kron(chosen, np.eye(5)), np.ravel(least), np.ravel(most)),
        LinearConstraint(np.kron(np.eye(len(draws)), np.ones(5)), sizes, sizes),
    ]
    result = milp(np.zeros(5 * len(draws)), integrality=1, constraints=constraints)
    assert result.status in (0, 2), result.message  # solved, or shown to be impossible
    return result.status == 0
