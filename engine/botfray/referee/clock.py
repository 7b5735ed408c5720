"""One seat's time, and the limit on a whole match that follows from it.

A bot is charged CPU time, so a busy host costs it nothing. A bot that sleeps uses none, so a
looser limit on the time that the referee spends waiting stands behind that.
"""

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
    """Holds the start-up budget until `open_bank`. `cpu` reads the bot's total CPU seconds."""

    def __init__(self, limits: Limits, cpu: Callable[[], float]) -> None:
        self._limits = limits
        self._cpu = cpu
        self._allowance = limits.startup
        self._opened_at = 0.0
        self._charged_to = 0.0
        self._waited = self._queued = 0.0

    def open_bank(self) -> None:
        self._allowance = self._limits.bank
        self._opened_at = self._charged_to = self._cpu()
        self._waited = self._queued = 0.0

    def credit(self, turns: int) -> None:
        """`turns` is the number of game turns that the seat has begun in all."""
        self._allowance = self._limits.bank + turns * self._limits.increment

    def time_left(self) -> float:
        return self._allowance - (self._cpu() - self._opened_at)

    def charge(self) -> float:
        """The CPU time used since the last charge, on turn or off."""
        before, self._charged_to = self._charged_to, self._cpu()
        return self._charged_to - before

    def wait(self, seconds: float, queued: float = 0.0) -> None:
        """`queued` is how long, meanwhile, the bot's threads waited for a core."""
        self._waited += seconds
        self._queued += min(queued, seconds)

    def longest_wait(self, decisions: int) -> float:
        """Returns how long, by now, the bot may have kept the referee waiting with no fault."""
        return _longest_wait(self._allowance)

    def overrun(self) -> str | None:
        """How the bot has gone over its time, if it has."""
        if self.time_left() < -OVERDRAFT_SECONDS:
            return f"used up its {self._allowance:.3g} s of CPU time"
        patience = self._allowance * WAIT_FACTOR + WAIT_GRACE_SECONDS
        if self._waited - min(self._queued, self._allowance * QUEUE_FACTOR) > patience:
            return f"kept the referee waiting for over {patience:.3g} s"
        return None
