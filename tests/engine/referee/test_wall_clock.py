import pytest

from botfray.referee.clock import WallClock
from botfray.referee.limits import Limits


class Watch:
    now = 100.0

    def __call__(self):
        return self.now


@pytest.fixture
def watch():
    return Watch()


@pytest.fixture
def clock(watch):
    clock = WallClock(Limits(bank=10, increment=1), lag=0.25, now=watch)
    clock.open_bank()
    return clock


def test_each_decision_is_charged_its_wall_time_less_the_lag(clock, watch):
    charges = []
    for seconds in (0.125, 0.125, 2):
        watch.now += 50  # the opponent thinks
        clock.begin_decision()
        watch.now += seconds
        charges.append(clock.charge())
    clock.credit(turns=3)
    assert (charges, clock.time_left()) == ([0, 0, 1.75], 11.25)


def test_it_runs_out_in_the_middle_of_a_decision(clock, watch):
    clock.begin_decision()
    watch.now += 10.25
    assert clock.overrun() is None
    watch.now += 0.125
    assert clock.overrun() == "used up its 10 s"


def test_it_stands_still_while_the_bot_is_away_and_absences_add_up(clock, watch):
    clock.begin_decision()
    for is_away, seconds in [(False, 1), (True, 20), (False, 1), (True, 3), (True, 2)]:
        clock.set_away(is_away)
        watch.now += seconds
    assert (clock.charge(), clock.seconds_away()) == (1.75, 25)
