"""A Tactigonium bot to start from: it heads for the middle, and attacks when it should win.

The rules and the observation's fields are in botfray/games/tactigonium/rules.md. To look ahead,
`turn.sample_state()` gives you a whole state with the enemy's face-down cards guessed.
"""

from botfray import Bot, Turn, run
from botfray.sdk.match import Match
from botfray.v1.tactigonium_pb2 import TactigoniumAction as Action
from botfray.v1.tactigonium_pb2 import TactigoniumObservation as Observation

UNKNOWN, GENERAL = -1, 10


class MyBot(Bot):
    def start(self, match: Match) -> None:
        # The army is shuffled, so that no opponent can learn where its General and Bombs stand.
        reserves = match.rng.sample([0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4], 4)
        self.army = [GENERAL, 9, 9, 8, 8, 7, 7, 6, 6, 5, 5, *reserves]
        match.rng.shuffle(self.army)

    def act(self, turn: Turn) -> int:
        if turn.observation.phase == Observation.PHASE_PLACEMENT:
            number = self.army.pop()
            return next(each for each in turn.legal_actions if turn.detail(each).number == number)

        board = {card.square: card for card in turn.observation.cards}

        def appeal(action: int) -> float:
            return value(turn.detail(action), board) + turn.rng.random()

        return max(turn.legal_actions, key=appeal)


def value(action: Action, board: dict[int, Observation.Card]) -> float:
    if action.kind == Action.KIND_REVIVE:
        return action.number
    if action.origin not in board or action.target < 0:
        return 0.5

    card, other = board[action.origin], board.get(action.target)
    if other and other.seat != card.seat:
        if other.number != UNKNOWN:
            return 20 if card.number > other.number > 0 else -20
        # A General that attacks a Bomb or the other General loses the match, so ours takes no risk.
        return 10 if 7 <= card.number < GENERAL else -20

    # The outer rows close late in the match, so bring the best cards to the middle.
    progress = rows_from_middle(action.origin) - rows_from_middle(action.target)
    return progress * (card.number - (other.number if other else 0))


def rows_from_middle(square: int) -> int:
    return abs(square // 5 - 4)


if __name__ == "__main__":
    run(MyBot())
