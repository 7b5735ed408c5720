"""A bank of 10 s, no lag, and a grace of 30 s."""

import pytest

from botfray.referee.limits import Limits
from botfray_workers.gateway.remote_clock import AwakeTime, RemoteClock


@pytest.fixture
def clock():
    now = [0.0]
    clock = RemoteClock(Limits(bank=10, increment=0), lag=0, grace=30, now=lambda: now[0])
    clock.run = lambda seconds: now.append(now.pop() + seconds)
    clock.open_bank()
    clock.begin_decision()
    return clock


def test_silence_that_ends_in_a_new_connection_is_free(clock):
    clock.run(25)
    assert clock.could_be_saved()
    clock.set_away(False)
    clock.run(1)
    assert (clock.overrun(), clock.charge(), clock.time_left()) == (None, 1, 9)


def test_time_that_it_takes_to_notice_a_drop_is_free(clock):
    clock.run(8)
    assert clock.charge() == 8
    clock.begin_decision()
    clock.run(5)
    clock.set_away(True)
    clock.run(20)
    clock.set_away(False)
    assert (clock.charge(), clock.time_left()) == (0, 2)


def test_late_answer_on_the_same_connection_is_late(clock):
    clock.run(11)
    assert clock.overrun() == "used up its 10 s"


def test_silent_bot_is_lost_after_its_bank_and_its_grace(clock):
    clock.run(39.5)
    assert clock.could_be_saved()
    assert clock.longest_wait(1) >= 40
    clock.run(1)
    assert not clock.could_be_saved()


def test_reconnecting_buys_no_more_than_the_grace_in_a_whole_match(clock):
    clock.set_away(True)
    clock.run(12)
    left = []
    for _ in range(4):
        clock.set_away(False)
        clock.charge()
        clock.begin_decision()
        clock.run(9)
        clock.set_away(False)
        left.append(clock.time_left())
    assert left == [10, 10, 1, -8]
    assert not clock.could_be_saved()


def test_drop_between_decisions_refunds_nothing(clock):
    clock.run(4)
    clock.charge()
    clock.set_away(True)
    clock.set_away(False)
    assert clock.time_left() == 6


def test_workers_stall_is_not_on_a_remote_bots_clock():
    now = AwakeTime(iter([5, 5.1, 5.2, 25.2, 25.3]).__next__)
    assert [now() for _ in range(4)] == pytest.approx([0.1, 0.2, 0.4, 0.5])
