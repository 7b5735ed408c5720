"""A Tactigonium bot to start from: it heads for the middle, and attacks when it should win.

The rules and the observation's fields are in Botfray's docs/games/tactigonium.md. To look ahead,
`turn.sample_state()` gives you a whole state with the enemy's face-down cards guessed.
"""

from botfray import Bot, Turn, run
from botfray.v1.tactigonium_pb2 import TactigoniumAction as Action
from botfray.v1.tactigonium_pb2 import TactigoniumObservation as Observation

UNKNOWN, GENERAL = -1, 10


class MyBot(Bot):
    def act(self, turn: Turn) -> int:
        board = {card.square: card for card in turn.observation.cards}

        def appeal(action: int) -> float:
            return value(turn.detail(action), board) + turn.rng.random()

        return max(turn.legal_actions, key=appeal)


def value(action: Action, board: dict[int, Observation.Card]) -> float:
    if action.kind == Action.KIND_PLACE:
        return action.number / 10  # a slight taste for strong cards
    if action.kind == Action.KIND_REVIVE:
        return action.number
    if action.origin not in board or action.target < 0:
        return 0.5

    card, other = board[action.origin], board.get(action.target)
    if other and other.seat != card.seat:
        if other.number != UNKNOWN:
            return 20 if card.number > other.number > 0 else -20
        # A face-down card may be a Bomb, and losing the General loses the match.
        return 10 if 7 <= card.number < GENERAL else -20

    # When Generals meet, both fall and the match is drawn. So ours keeps its distance.
    if card.number == GENERAL:
        for rival in board.values():
            if rival.seat != card.seat and rival.number in (GENERAL, UNKNOWN):
                if distance(action.target, rival.square) == 1:
                    return -20
                if distance(action.origin, rival.square) == 1:
                    return 15

    # The outer rows close late in the match, so bring the best cards to the middle.
    progress = rows_from_middle(action.origin) - rows_from_middle(action.target)
    return progress * (card.number - (other.number if other else 0))


def distance(square: int, other: int) -> int:
    return abs(square // 5 - other // 5) + abs(square % 5 - other % 5)


def rows_from_middle(square: int) -> int:
    return abs(square // 5 - 4)


if __name__ == "__main__":
    run(MyBot())
