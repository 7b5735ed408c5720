"""A remote seat's time, when a connection can fall silent with nobody told.

A dead connection takes seconds to notice. Behind a proxy, the gateway may first hear of it when the
bot comes back. Until then it looks like a bot that is thinking. So a decision during which the
connection drops is refunded, and a bot is not out of time while a refund could still save it.
Refunds and absences together never stop the clock for longer than the grace.
"""

import time
from collections.abc import Callable

from botfray.referee.clock import WallClock
from botfray.referee.limits import Limits
from botfray.referee.match import CHECK_SECONDS


class AwakeTime:
    """A time source that leaves out the worker's stalls, in which a bot's answer lies unread."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now, self._read_at, self._seconds = now, now(), 0.0

    def __call__(self) -> float:
        """Returns the time. The seat reads it at every check, so a longer gap must be a stall."""
        before, self._read_at = self._read_at, self._now()
        self._seconds += min(self._read_at - before, 2 * CHECK_SECONDS)
        return self._seconds


class RemoteClock(WallClock):
    """A wall clock that refunds the time for which the connection may have been dead."""

    def __init__(self, limits: Limits, lag: float, grace: float, now: Callable[[], float]) -> None:
        super().__init__(limits, lag, now)
        self._grace = grace
        self._doubtful = 0.0  # seconds on the clock for which the connection may have been dead
        self._refund_charged = 0.0
        self._left_when_connected: float | None = None  # during a decision

    def begin_decision(self) -> None:
        super().begin_decision()
        self._left_when_connected = super().time_left()

    def set_away(self, is_away: bool) -> None:
        """Notes a drop or a reconnection.

        Either means that the last connection died at some time.
        """
        super().set_away(is_away)
        if self._left_when_connected is not None:
            self._doubtful += self._since_connected()
            self._left_when_connected = super().time_left()

    def charge(self) -> float:
        before, self._refund_charged = self._refund_charged, self._refund(self._doubtful)
        self._left_when_connected = None
        return max(0.0, super().charge() - (self._refund_charged - before))

    def time_left(self) -> float:
        return super().time_left() + self._refund(self._doubtful)

    def could_be_saved(self) -> bool:
        """Returns whether the bot would have time left, if its connection proved to be dead."""
        return super().time_left() + self._refund(self._doubtful + self._since_connected()) >= 0

    def longest_wait(self, decisions: int) -> float:
        return super().longest_wait(decisions) + self._grace

    def _since_connected(self) -> float:
        left = self._left_when_connected
        return 0.0 if left is None else left - super().time_left()

    def _refund(self, seconds: float) -> float:
        return min(seconds, max(0.0, self._grace - self.seconds_away()))
