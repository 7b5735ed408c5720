"""Turns a person's legal actions into clicks on the board."""

from collections.abc import Iterator
from typing import Final

from botfray.games.tactical_tech import actions, legal
from botfray.games.tactical_tech.board import square_name
from botfray.games.tactical_tech.cards import in_words
from botfray.games.tactical_tech.items import NAMES, RESEARCH
from botfray.games.tactical_tech.position import SELLING, SET_UP
from botfray.games.tactical_tech.state import TacticalTechState
from botfray.sdk.choices import Choice, button, fixed_sample
from botfray.sdk.turn import Turn

# What it costs to part with a card, by kind. A Secret Passage pays as Iron, but has another use.
_CARD_WORTH: Final = (2, 4, 5, 6, 3)
_CARD_LETTERS: Final = "ISGUP"


def is_setting_up(turn: Turn) -> bool:
    return bool(turn.observation.phase == SET_UP)


def choices(turn: Turn) -> Iterator[Choice]:
    state: TacticalTechState = fixed_sample(turn)
    purchases: dict[int, list[int]] = {}
    for action in turn.legal_actions:
        kind = actions.kind_of(action)
        if kind == actions.BUY:
            purchases.setdefault(actions.item_bought(action), []).append(action)
        elif kind == actions.ACTIVATE:
            yield from _activations(state, turn.seat, action)
        elif kind != actions.END_PHASE:
            yield _on_a_square(state, turn.seat, action)
    for item, ways in purchases.items():
        yield from _purchases(state, turn.seat, item, ways)
    if actions.END in turn.legal_actions:
        yield from _phase_ends(state, turn.seat)


def _on_a_square(state: TacticalTechState, seat: int, action: int) -> Choice:
    text, source = state.describe(seat, action), actions.source_of(action)
    target = square_name(actions.target_of(action))
    if actions.kind_of(action) not in (actions.MOVE, actions.ATTACK):
        return Choice((action,), text, (target,), is_instant=state.position.phase == SET_UP)
    route = (square_name(source), target)
    # The active Unit has been picked already.
    path = (target,) if source == state.position.active else route
    return Choice((action,), text, path, route=route)


def _activations(state: TacticalTechState, seat: int, activation: int) -> Iterator[Choice]:
    """Yields each first move and attack of a Unit, which activates it on the way."""
    square, after = actions.source_of(activation), state.clone()
    after.apply(seat, activation)
    # A Unit with nothing to do can end the phase by itself, or even the turn.
    is_active = after.position.active == square and after.turns(seat) == state.turns(seat)
    uses = [
        action
        for action in (after.legal_actions(seat) if is_active else [])
        if actions.kind_of(action) in (actions.MOVE, actions.ATTACK)
        and actions.source_of(action) == square
    ]
    for action in uses:
        route = (square_name(square), square_name(actions.target_of(action)))
        yield Choice((activation, action), after.describe(seat, action), route, route=route)
    if not uses:
        yield Choice((activation,), state.describe(seat, activation), (square_name(square),))


def _purchases(state: TacticalTechState, seat: int, item: int, ways: list[int]) -> Iterator[Choice]:
    """Yields the cheapest way to pay with each square to build on, and then the other ways."""
    best, *others = sorted(ways, key=_price)
    # The board shows a hand in the same short form.
    cards = zip(_CARD_LETTERS, actions.payment_of(best), strict=True)
    offer = button(
        NAMES[item],
        " ".join(f"{card}\N{MULTIPLICATION SIGN}{count}" for card, count in cards if count),
    )
    text = state.describe(seat, best)
    if item in RESEARCH:
        yield Choice((best,), text, (offer,))
    else:
        sites = legal.sites(state.position, item)
        for site in sites:
            # The rules place it themselves if there is one site.
            placing = (actions.encode(actions.PLACE, target=site),) if len(sites) > 1 else ()
            place = square_name(site)
            yield Choice((best, *placing), f"{text}, on {place}", (offer, place))
    for way in others:
        path = (offer, button("Pay another way"))
        yield Choice((way,), state.describe(seat, way), path, in_words(actions.payment_of(way)))


def _price(purchase: int) -> tuple[int, int]:
    payment = actions.payment_of(purchase)
    return sum(payment), sum(n * worth for n, worth in zip(payment, _CARD_WORTH, strict=True))


def _phase_ends(state: TacticalTechState, seat: int) -> Iterator[Choice]:
    """Yields the end of this phase, and that of the whole turn if it takes more."""
    after, phases = state.clone(), []
    # The rules skip a phase with nothing to do, and earning is the first event on the way.
    while after.event_mark == state.event_mark:
        phases.append(after.position.phase)
        after.apply(seat, actions.END)
    if len(phases) > 1:
        label = "Go on to selling" if phases[1] == SELLING else "Go on to buying"
        yield Choice((actions.END,), state.describe(seat, actions.END), label=label)
    yield Choice((actions.END,) * len(phases), "Earn, and end the turn", label="End the turn")
