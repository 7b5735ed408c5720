"""Positions from text boards, and actions by the names of their squares."""

import random

from botfray import games
from botfray.games.tech import actions
from botfray.games.tech.config import MatchConfig
from botfray.games.tech.position import ACTION, PICKING, Position
from botfray.games.tech.state import resume
from botfray.games.tech.text import LETTERS
from botfray.games.tech.units import Piece

GAME = games.get("tech")
VARIANTS = [variant.id for variant in GAME.variants]


def table(text, *, phase=ACTION, round=1, no_supply=(), pack=None, **options):
    """Reads the rows of a board, top first. Three columns make a duel, and five a team match.

    Rows that are left out, at the top, are empty. The phase starts with every seat still to go.
    """
    rows = [line.split() for line in reversed(text.strip().splitlines())]
    setup = GAME.setup({3: "duel", 5: "teams"}[len(rows[0])], options=options, pack=pack)
    position = Position.empty(MatchConfig(setup))
    for square, cell in enumerate(cell for cells in rows for cell in cells):
        if cell != ".":
            position.board[square] = Piece(int(cell[0]), LETTERS.index(cell[1]), len(cell) - 1)
    for seat in no_supply:
        position.players[seat].supply = [0, 0, 0, 0]
    position.phase, position.round, position.attempt = phase, round, int(phase == PICKING)
    position.queue = position.turn_order()
    return resume(setup, position)


def square(state, name):
    return state.position.config.grid.names.index(name)


def place(state, kind, seat, text):
    """Places a unit. `text` is its letter and a square, such as "S b2"."""
    letter, name = text.split()
    state.apply(seat, actions.pack(kind, LETTERS.index(letter), 0, square(state, name)))
    return state


def pick(state, *picks):
    """Makes a pick for each seat that is due, in order of seat."""
    for seat, text in zip(state.to_act(), picks, strict=True):
        place(state, actions.PICK, seat, text)
    return state


def deploy(state, *texts):
    """Deploys one unit in each of the next turns."""
    for text in texts:
        place(state, actions.DEPLOY, state.to_act()[0], text)
    return state


def play(state, kind, origin, target, count=1):
    what = 0 if kind == actions.KILL else count
    action = actions.pack(kind, what, square(state, origin), square(state, target))
    state.apply(state.to_act()[0], action)
    return state


def targets(state, kind, origin, count=1):
    (seat,) = state.to_act()
    wanted = [kind, 0 if kind == actions.KILL else count, square(state, origin)]
    listed = map(actions.unpack, state.legal_actions(seat))
    return {
        state.position.config.grid.names[target] for *start, target in listed if start == wanted
    }


def row(state, number):
    """Returns one row of the text board, with single spaces."""
    (line,) = [line for line in str(state).splitlines() if line.startswith(f"{number} ")]
    return " ".join(line.split()[1:])


def players(state, field):
    return [getattr(player, field) for player in state.observe(0).players]


def deciding(state):
    return state.observe(0).phase, state.to_act()


def random_match(variant, seed, **options):
    """Yields one state at each decision of a random match, and at its end."""
    state, rng = games.new("tech", variant, seed=seed, **options), random.Random(seed)
    while state.outcome is None:
        yield state
        seat = rng.choice(state.to_act())
        state.apply(seat, rng.choice(state.legal_actions(seat)))
    yield state
