"""Positions drawn as text, and ways to play on from them."""

from botfray import games
from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.board import coordinates, read_terrain, square_at
from botfray.games.tactical_tech.cards import Deck, minus
from botfray.games.tactical_tech.items import COMMAND, MINER, NOTHING, UPGRADE_OF
from botfray.games.tactical_tech.layouts import Layout
from botfray.games.tactical_tech.position import ACTIVATION, Faction, Piece, Position
from botfray.games.tactical_tech.specs import specs_of
from botfray.games.tactical_tech.state import TacticalTechState
from botfray.games.tactical_tech.text import LETTERS
from botfray.rules.chance import Stream

GAME = games.get("tactical-tech")
VARIANTS = [variant.id for variant in GAME.variants]
PACK_TEXT = (GAME.folder / "pack.toml").read_text()


def cards(letters):
    """Reads cards from letters: I, S, G and U for the minerals, and P for Secret Passage."""
    return tuple(letters.count(letter) for letter in "ISGUP")


def drawn(
    drawing,
    variant="duel",
    *,
    phase=ACTIVATION,
    hands=(),
    research=(),
    deck=None,
    discards="",
    seed=0,
    pack=None,
    **options,
):
    """Seat 0's turn in round 1, on tiles of 5 by 5.

    Squares are as in the text board: c Command, m Miner, b Barricade, t Turret, p Portal,
    f Fighter, s Shooter, x Mech, then the seat; a capital has its upgrade. A Command that is not
    drawn stands walled in below the drawing. A hand that is not given is two Uranium, which buy
    nothing but make each turn stop at its Purchase phase. `research` is seat 0's.
    """
    setup = GAME.setup(variant, options=options, pack=pack)
    rows = [line.split() for line in drawing.strip().splitlines()]
    for seat in range(setup.seats):
        if f"c{seat}" not in drawing.lower():
            rows += [[]] * (5 - len(rows) % 5) + [[f"c{seat}"]]
    width = max(map(len, rows))
    terrain = ["".join(map(_ground, row)).ljust(width, "#") for row in rows]
    board, closed = read_terrain(terrain, 5)

    specs = specs_of(setup)
    factions = [Faction() for _ in setup.sides]
    rest = minus(specs.deck, cards(discards))
    for seat, faction in enumerate(factions):
        faction.hand = cards(hands[seat] if seat < len(hands) else "UU")
        rest = minus(rest, faction.hand)
    for item in research:
        factions[0].owned[item] = 1
    pile = rest if deck is None else cards(deck)
    piles = Deck(pile, cards(discards), specs.deck, Stream.of(seed, "deck"))

    layout = Layout("drawn", board, [[] for _ in factions])
    position = Position(specs, layout, setup.sides, piles, factions)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            if cell[0].isalpha():
                kind = LETTERS.index(cell[0].lower())
                upgrade = UPGRADE_OF[kind] if cell[0].isupper() else NOTHING
                position.put(square_at(x, y), Piece(int(cell[1]), kind, upgrade))
    position.closed = closed
    position.round, position.phase, position.placing = 1, phase, NOTHING
    position.activations_left = factions[0].activations() if phase == ACTIVATION else 0
    return TacticalTechState.resume(setup, position, (0,) * setup.seats)


def _ground(cell):
    if not cell[0].isalpha():
        return cell[0]
    return "*" if LETTERS.index(cell[0].lower()) in (COMMAND, MINER) else "."


def edited_pack(*changes):
    """Returns the game's own pack, with each (old, new) replaced once."""
    text = PACK_TEXT
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return GAME.parse_pack(text.encode(), "mine.toml")


def legal(state, kind=None):
    [seat] = state.to_act()
    return [each for each in state.legal_actions(seat) if kind in (None, actions.kind_of(each))]


def targets(state, kind):
    return {coordinates(actions.target_of(action)) for action in legal(state, kind)}


def sources(state, kind):
    return {coordinates(actions.source_of(action)) for action in legal(state, kind)}


def on_offer(state):
    return {actions.item_bought(action) for action in legal(state, actions.BUY)}


def at(state, x, y):
    """Returns the piece on a square as it is drawn, or None."""
    piece = state.position.pieces.get(square_at(x, y))
    if piece is None:
        return None
    letter = LETTERS[piece.kind]
    return f"{letter.upper() if piece.upgrade else letter}{piece.seat}"


def hand(state, seat=0):
    return state.position.factions[seat].hand


def play(state, action):
    state.apply(state.to_act()[0], action)
    return state


def activate(state, x, y):
    return play(state, actions.encode(actions.ACTIVATE, source=square_at(x, y)))


def move(state, x, y):
    source = state.position.active
    return play(state, actions.encode(actions.MOVE, source=source, target=square_at(x, y)))


def attack(state, x, y, by=None):
    source = state.position.active if by is None else square_at(*by)
    return play(state, actions.encode(actions.ATTACK, source=source, target=square_at(x, y)))


def open_passage(state, x, y):
    return play(state, actions.encode(actions.OPEN_PASSAGE, target=square_at(x, y)))


def buy(state, item, payment):
    return play(state, actions.encode_purchase(item, cards(payment)))


def place(state, x, y):
    return play(state, actions.encode(actions.PLACE, target=square_at(x, y)))


def sell(state, x, y):
    return play(state, actions.encode(actions.SELL, target=square_at(x, y)))


def end_turn(state):
    turn = (state.position.round, state.position.seat)
    while not state.outcome and (state.position.round, state.position.seat) == turn:
        play(state, actions.END)
    return state


def random_play(state, rng):
    """Yields the state at each decision. It seldom sells, so that the board fills up."""
    while not state.outcome:
        yield state
        action = rng.choice(legal(state))
        if actions.kind_of(action) == actions.SELL and rng.random() < 0.9:
            action = actions.END
        play(state, action)
