import pytest

from botfray import games
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.budget import LONGEST_TURN, RESERVE, seconds_for_turn


def spend(bank, increment, turns):
    """Returns the seconds for each turn of a bot that uses all of them, and what it has left."""
    driver = MatchDriver(games.get("tech").setup("duel"), 1)
    match = Match(driver.start_message(0, Limits(bank=bank, increment=increment)).start)
    spent, left = [], bank
    for turns_left in range(turns, 0, -1):
        left += increment
        spent.append(seconds_for_turn(Turn(match, driver.turn_message(0, left).turn), turns_left))
        left -= spent[-1]
    return spent, left


@pytest.mark.parametrize(("bank", "increment"), [(10, 0.5), (10, 0.1), (1, 0.01), (1, 0), (0.3, 1)])
@pytest.mark.parametrize("turns", [20, 120])
def test_most_of_the_clock_is_spent_and_the_reserve_is_not(bank, increment, turns):
    spent, left = spend(bank, increment, turns)
    assert left >= RESERVE
    assert sum(spent) > 0.8 * (bank + turns * increment - RESERVE)


def test_nothing_is_spent_from_the_reserve_and_a_huge_clock_is_not_filled():
    assert spend(RESERVE, 0, 3)[0] == [0, 0, 0]
    assert spend(86_400, 0, 3)[0] == [LONGEST_TURN] * 3
