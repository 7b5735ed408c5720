"""A remote seat's time.

Its bot is charged wall time, from a turn's sending to its answer. The start of each decision is
free, for lag, and the clock stands still while the bot's connection is down.
"""

import time
from collections.abc import Callable

from botfray.referee.clock import Clock
from botfray.referee.limits import Limits


class WallClock(Clock):
    def __init__(
        self, limits: Limits, lag: float, now: Callable[[], float] = time.monotonic
    ) -> None:
        self._lag = lag
        self._now = now
        self._settled = 0.0
        self._asked_at: float | None = None  # in time that leaves out absences
        self._away_since: float | None = None
        self._earlier_absences = 0.0
        super().__init__(limits, self._spent)

    def begin_decision(self) -> None:
        self._asked_at = self._time_present()

    def charge(self) -> float:
        self._settled, self._asked_at = self._spent(), None
        return super().charge()

    def set_away(self, is_away: bool) -> None:
        self._earlier_absences = self.seconds_away()
        self._away_since = self._now() if is_away else None

    def seconds_away(self) -> float:
        """In the whole match, so that dropping the connection buys only so much time."""
        since = self._away_since
        return self._earlier_absences + (0 if since is None else self._now() - since)

    def longest_wait(self, decisions: int) -> float:
        # The seat ends an absence that outlasts its grace.
        return self._allowance + decisions * self._lag + self.seconds_away()

    def overrun(self) -> str | None:
        return f"used up its {self._allowance:.3g} s" if self.time_left() < 0 else None

    def _time_present(self) -> float:
        return self._now() - self.seconds_away()

    def _spent(self) -> float:
        if self._asked_at is None:
            return self._settled
        return self._settled + max(0.0, self._time_present() - self._asked_at - self._lag)
