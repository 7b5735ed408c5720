"""Shares a bot's clock out over the turns that it has left."""

from botfray.sdk.turn import Turn

# The seconds that are never spent on searching. They pay for the messages.
RESERVE = 0.25
LARGEST_SHARE = 1 / 3  # of the rest, for one turn
LONGEST_TURN = 5.0  # seconds; nobody should wait for minutes because a clock allows it


def seconds_for_turn(turn: Turn, turns_left: float, reserve: float = RESERVE) -> float:
    """Returns the CPU time to spend on this turn, which is one of `turns_left`.

    The clock and the increments to come are shared evenly. It returns 0 once the clock is down to
    its reserve.
    """
    spare = max(0.0, turn.time_left - reserve)
    turns = max(1.0, turns_left)
    even_share = (spare + turn.match.increment * (turns - 1)) / turns
    return min(even_share, LARGEST_SHARE * spare, LONGEST_TURN)
