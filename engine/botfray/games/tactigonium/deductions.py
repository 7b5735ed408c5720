"""What everybody learns about face-down cards from an action that a seat did not have."""

from botfray.games.tactigonium import legal
from botfray.games.tactigonium.cards import BOMB, NUMBERS, PLAIN, SCOUT, Card
from botfray.games.tactigonium.position import Position


def note_pass(position: Position, seat: int, backward_maneuver: bool) -> None:
    """Rules out each number with which a card would have given its seat an action."""
    face_down = _face_down_cards(position, seat)
    # A Bomb allows the fewest actions and a plain card the next fewest. So an action that exists
    # among those exists whatever the other cards really are.
    idlest = position.clone()
    for card in face_down:
        _renumber(idlest, card.square, BOMB if card.could_be(BOMB) else PLAIN)
    for card in face_down:
        trial = idlest.clone()
        impossible: list[int] = []
        for number in NUMBERS:
            _renumber(trial, card.square, number)
            if legal.card_actions(trial, seat, backward_maneuver):
                impossible.append(number)
        position.edit(card.square).rule_out(impossible)


def note_no_step(position: Position, seat: int) -> None:
    """Marks each card with room to step as a Bomb, or as a Scout whose slides are all longer."""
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
