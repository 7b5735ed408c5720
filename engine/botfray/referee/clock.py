"""The clocks that time one seat, and the limit on a whole match that follows from them.

A hosted bot is charged CPU time, so a busy host costs it nothing. A bot that sleeps uses none, so
there is also a looser limit on how long the referee waits for it. A remote bot is charged wall
time.
"""

import time
from collections.abc import Callable, Iterable

from botfray import games
from botfray.referee.limits import Limits
from botfray.rules.setup import Setup

# With twice as many busy bots as cores, a bot that uses all its CPU time takes twice as long.
WAIT_FACTOR = 3
WAIT_GRACE_SECONDS = 2.0
# Time in which the bot was ready but had no core is excused, up to this many allowances. Without
# a bound, a thread of the lowest priority would excuse any amount of sleep.
QUEUE_FACTOR = 10
# The kernel charges interrupts, and some of a hypervisor's work, to whichever process is running.
# On a busy machine that comes in lumps of over 10 ms, so a bot may overdraw its time by this much.
OVERDRAFT_SECONDS = 0.05
# A match's limit allows this much for starting and stopping, and for noticing faults.
MARGIN_SECONDS = 60.0


def longest_match(setup: Setup, limits: Limits) -> float:
    """Returns the seconds of wall time that a match can take with no fault.

    That is when every bot, at each turn that the rules allow, sleeps and waits for a core for as
    long as it may. Only what cannot be known beforehand is left out: the lag that is free at each
    decision, and a remote bot's grace. The referee adds those as it goes, if it has to.
    """
    allowance = limits.bank + games.get(setup.game).most_turns(setup) * limits.increment
    return match_seconds(limits, [_longest_wait(allowance)] * setup.seats)


def match_seconds(limits: Limits, waits: Iterable[float]) -> float:
    """Returns how long a match lasts if its seats keep the referee waiting for these times."""
    # The bots start up side by side, and then may think one after another.
    return _longest_wait(limits.startup) + sum(waits) + MARGIN_SECONDS


def _longest_wait(allowance: float) -> float:
    return allowance * (WAIT_FACTOR + QUEUE_FACTOR) + WAIT_GRACE_SECONDS


class Clock:
    """A hosted bot's CPU time. `cpu` reads the total seconds that the bot has used.

    It runs on the start-up allowance until `open_bank`, and from then on the bank and increments.
    """

    def __init__(self, limits: Limits, cpu: Callable[[], float]) -> None:
        self._limits = limits
        self._cpu = cpu
        self._allowance = limits.startup
        self._opened_at = 0.0
        self._charged_to = 0.0
        self._waited = self._queued = 0.0

    def open_bank(self) -> None:
        """Ends the start-up period, and starts charging the bank."""
        self._allowance = self._limits.bank
        self._opened_at = self._charged_to = self._cpu()
        self._waited = self._queued = 0.0

    def credit(self, turns: int) -> None:
        """Grants the increments for `turns`, the number of game turns that the seat has begun."""
        self._allowance = self._limits.bank + turns * self._limits.increment

    def time_left(self) -> float:
        return self._allowance - (self._cpu() - self._opened_at)

    def charge(self) -> float:
        """Returns the CPU time used since the last charge, whether on turn or off."""
        before, self._charged_to = self._charged_to, self._cpu()
        return self._charged_to - before

    def wait(self, seconds: float, queued: float = 0.0) -> None:
        """Counts time that the referee waited, of which the bot waited `queued` for a core."""
        self._waited += seconds
        self._queued += min(queued, seconds)

    def longest_wait(self, decisions: int) -> float:
        """Returns how long, by now, the bot may have kept the referee waiting with no fault."""
        return _longest_wait(self._allowance)

    def overrun(self) -> str | None:
        """Returns how the bot has gone over its time, in words, or None if it has not."""
        if self.time_left() < -OVERDRAFT_SECONDS:
            return f"used up its {self._allowance:.3g} s of CPU time"
        patience = self._allowance * WAIT_FACTOR + WAIT_GRACE_SECONDS
        if self._waited - min(self._queued, self._allowance * QUEUE_FACTOR) > patience:
            return f"kept the referee waiting for over {patience:.3g} s"
        return None


class WallClock(Clock):
    """A remote bot's wall time, from the sending of each turn to its answer.

    The first `lag` seconds of each decision are free, and the clock stands still while the bot's
    connection is down.
    """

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
        """Returns how long the bot has been disconnected in the whole match.

        It is a total, so that dropping the connection again and again buys only so much time.
        """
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
