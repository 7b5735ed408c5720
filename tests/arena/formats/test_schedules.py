from datetime import UTC, datetime, timedelta

import pytest

from botfray_arena.formats.config import Schedule


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def new_york(**when):
    return Schedule(timezone="America/New_York", **when)


@pytest.mark.parametrize(
    ("cron", "starts"),
    [
        ("30 2 * * *", ["2027-03-13 07:30", "2027-03-14 07:00", "2027-03-15 06:30"]),
        ("30 1 * * *", ["2027-11-06 05:30", "2027-11-07 05:30", "2027-11-08 06:30"]),
    ],
)
def test_a_time_that_the_clocks_skip_or_repeat_starts_once_from_wherever_one_looks(cron, starts):
    starts = [utc(start) for start in starts]
    moment = starts[0] - timedelta(hours=1)
    while moment < starts[-1]:
        assert new_york(cron=cron).next_start(moment) == min(s for s in starts if s > moment)
        moment += timedelta(minutes=10)


def test_a_single_start_is_read_in_its_zone_unless_it_has_an_offset():
    after = utc("2027-01-01")
    assert new_york(at="2027-07-01T12:00").starts(after, 5) == [utc("2027-07-01 16:00")]
    assert new_york(at="2027-07-01T12:00+02:00").starts(after, 5) == [utc("2027-07-01 10:00")]
    assert new_york(at="2027-03-14T02:30").starts(after, 5) == [utc("2027-03-14 07:30")]


@pytest.mark.parametrize(
    ("cron", "last"), [("* * * * *", "2037-05-05 10:07"), ("0 0 1 1 *", "2037-01-01 00:00")]
)
def test_the_last_missed_start_is_found_after_years(cron, last):
    found = Schedule(cron=cron).last_start(utc("2027-01-01"), utc("2037-05-05 10:07:30"))
    assert found == utc(last)
