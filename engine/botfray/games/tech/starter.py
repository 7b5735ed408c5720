"""A Tech bot to start from: it takes what it can, and builds beside its own units.

The rules and the observation's fields are in botfray/games/tech/rules.md. To look ahead,
`turn.sample_state()` gives you a whole state that you can clone and play on.
"""

from botfray import Bot, Turn, run
from botfray.v1.tech_pb2 import TECH_UNIT_ARCHER, TECH_UNIT_SHIELD, TECH_UNIT_SWORDSMAN
from botfray.v1.tech_pb2 import TechAction as Action

VALUES = {TECH_UNIT_SWORDSMAN: 2, TECH_UNIT_ARCHER: 3, TECH_UNIT_SHIELD: 1}


class MyBot(Bot):
    def act(self, turn: Turn) -> int:
        def appeal(action: int) -> float:
            # Chance keeps the secret picks hard to guess, and apart from a partner's.
            return value(turn, turn.detail(action)) + turn.rng.random()

        return max(turn.legal_actions, key=appeal)


def value(turn: Turn, action: Action) -> float:
    board = {piece.square: piece for piece in turn.observation.pieces}
    if action.kind == Action.KIND_CAPTURE:
        return 2 * VALUES[board[action.target].unit]  # they lose its value, and we gain it
    if action.kind == Action.KIND_KILL:
        return VALUES[board[action.target].unit]
    if action.kind in (Action.KIND_MOVE, Action.KIND_STACK):
        return 0

    # What is left puts a unit on the board. Beside our own, it may make three in a row.
    size = turn.observation.size
    own = [square for square, piece in board.items() if piece.seat == turn.seat]
    return VALUES[action.unit] + sum(touch(square, action.target, size) for square in own) / 2


def touch(square: int, other: int, size: int) -> bool:
    return abs(square // size - other // size) <= 1 and abs(square % size - other % size) <= 1


if __name__ == "__main__":
    run(MyBot())
