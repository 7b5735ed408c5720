"""Positions from text boards, and actions by the names of their squares."""

import random

from botfray import games
from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import ARMY_SIZE, FANTASY, GENERAL, STEAMPUNK, Card
from botfray.games.tactigonium.grid import COLUMNS, NOWHERE, SQUARE_NAMES
from botfray.games.tactigonium.position import BATTLE, Position
from botfray.games.tactigonium.state import resume

GAME = games.get("tactigonium")
VARIANTS = [variant.id for variant in GAME.variants]
SPARE_GENERALS = ("e1", "e9")


def battle(
    text,
    variant="classic",
    *,
    round=1,
    active=0,
    leaders=(FANTASY, STEAMPUNK),
    leaders_used=(True, True),
    infirmary=((), ()),
    **options,
):
    """Reads rows as `str(state)` prints them. Rows that are left out are empty.

    A seat whose General is not drawn gets a face-down one in the corner, on e1 or e9.
    """
    position = Position()
    position.phase, position.active = BATTLE, active
    position.leaders, position.leaders_used = leaders, leaders_used
    position.set_round(round)
    ids = [iter(range(seat * ARMY_SIZE, (seat + 1) * ARMY_SIZE)) for seat in (0, 1)]
    for line in text.strip().splitlines():
        row, *cells = line.split()
        assert len(cells) == COLUMNS
        for column, cell in zip("abcde", cells, strict=True):
            if cell not in ".#":
                seat = "sn".index(cell[0].lower())
                card = Card(next(ids[seat]), int(cell[1:].rstrip("'")), square(column + row))
                card.revealed, card.shield_spent = cell[0].isupper(), cell.endswith("'")
                position.put(card)
    for seat in (0, 1):
        if not position.has_general(seat):
            position.put(Card(next(ids[seat]), GENERAL, square(SPARE_GENERALS[seat])))
        position.infirmary += tuple(Card(next(ids[seat]), n, NOWHERE) for n in infirmary[seat])
    return resume(GAME.setup(variant, options=options), 0, position)


def deploy(army, variant="classic", seed=1, **options):
    state = games.new("tactigonium", variant, seed=seed, **options)
    state.apply(0, actions.pack(actions.CHOOSE_LEADER, FANTASY))
    state.apply(1, actions.pack(actions.CHOOSE_LEADER, STEAMPUNK))
    for placed, number in enumerate(army):
        state.apply(1, actions.pack(actions.PLACE, number, 44 - placed))
        state.apply(0, actions.pack(actions.PLACE, number, placed))
    return state


def square(name):
    return SQUARE_NAMES.index(name)


def action(kind, first=0, target="a1"):
    return actions.pack(kind, square(first) if isinstance(first, str) else first, square(target))


def play(state, kind, first=0, target="a1"):
    (seat,) = state.to_act()
    state.apply(seat, action(kind, first, target))
    return state


def targets(state, kind, first):
    """Returns the due seat's targets for one kind of action, from a square or with a number."""
    (seat,) = state.to_act()
    wanted = actions.unpack(action(kind, first))[:2]
    listed = map(actions.unpack, state.legal_actions(seat))
    return {SQUARE_NAMES[target] for *start, target in listed if tuple(start) == wanted}


def row(state, number):
    """Returns one row of the text board, with single spaces."""
    (line,) = [line for line in str(state).splitlines() if line.startswith(f"{number} ")]
    return " ".join(line.split()[1:])


def seen_on(state, name, viewer=games.SPECTATOR):
    (card,) = [card for card in state.observe(viewer).cards if card.square == square(name)]
    return card


def fallen(state):
    """Returns each seat's Infirmary, as spectators see it."""
    infirmary = state.observe(games.SPECTATOR).infirmary
    return tuple([card.number for card in infirmary if card.seat == seat] for seat in (0, 1))


def random_match(variant, seed):
    """Yields one state at each decision of a random match, and at its end."""
    state, rng = games.new("tactigonium", variant, seed=seed), random.Random(seed)
    while due := state.to_act():
        yield state
        state.apply(due[0], rng.choice(state.legal_actions(due[0])))
    yield state
