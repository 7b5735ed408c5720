"""How `greedy` and `search` choose an army and place it."""

from itertools import combinations
from random import Random

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import ARMY_SIZE, BOMB, GENERAL
from botfray.games.tactigonium.grid import column_of, row_of
from botfray.games.tactigonium.position import LEADER
from botfray.sdk.turn import Turn

# An army has all of the first cards, and fills up with some of the second.
CORE = (GENERAL, 9, 9, 8, 8, 7, 7, 6, 6, 5, 5)
RESERVES = (4, 4, 3, 3, 2, 2, 1, 1, BOMB, BOMB, BOMB)
DISORDER = 3.0  # about how far a card's number may stray from those of its row
BOMB_WORTH = 2.5  # as a reserve, it is chosen as often as a card of this number would be


def set_up(turn: Turn, army: list[int]) -> int:
    """Picks a Leader at random, or places the army's next card."""
    if turn.observation.phase == LEADER:
        return turn.rng.choice(turn.legal_actions)
    placed = sum(card.seat == turn.seat for card in turn.observation.cards)
    return next(each for each in turn.legal_actions if actions.unpack(each)[1] == army[placed])


def plan_army(rng: Random, *, taste: float) -> list[int]:
    """Returns a random army, in order of placement. The more `taste`, the stronger its reserves.

    The General and the Bombs may be on any square. Of the rest, strong cards tend to be in front.
    """
    reserves = sorted(RESERVES, key=lambda number: -rng.gauss(taste * (number or BOMB_WORTH), 1))
    numbers = [*CORE, *reserves[: ARMY_SIZE - len(CORE)]]
    anywhere = [number for number in numbers if number in (GENERAL, BOMB)]
    ranked = [number for number in numbers if number not in anywhere]
    ranked.sort(key=lambda number: rng.gauss(number, DISORDER))
    while True:
        army = ranked.copy()
        for number in anywhere:
            army.insert(rng.randint(0, len(army)), number)
        # Bombs that touch could wall a card in.
        bombs = [square for square, number in enumerate(army) if number == BOMB]
        if not any(_touch(*pair) for pair in combinations(bombs, 2)):
            return army


def _touch(square: int, other: int) -> bool:
    return max(abs(row_of(square) - row_of(other)), abs(column_of(square) - column_of(other))) == 1
