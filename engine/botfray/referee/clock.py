"""One seat's time.

A bot is charged CPU time, so a busy host costs it nothing. A bot that sleeps uses none, so a
looser limit on the time that the referee spends waiting stands behind that.
"""

from collections.abc import Callable

from botfray.referee.limits import Limits

# With twice as many busy bots as cores, a bot that uses all its CPU time takes twice as long.
WAIT_FACTOR = 3
WAIT_GRACE_SECONDS = 2.0
# Time in which the bot was ready but had no core is excused, up to this many allowances. Without
# a bound, a thread of the lowest priority would excuse any amount of sleep.
QUEUE_FACTOR = 10
# The kernel charges interrupts, and some of a hypervisor's work, to whichever process is running.
# On a busy machine that comes in lumps of over 10 ms, so a bot may overdraw its time by this much.
OVERDRAFT_SECONDS = 0.05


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

    def overrun(self) -> str | None:
        """How the bot has gone over its time, if it has."""
        if self.time_left() < -OVERDRAFT_SECONDS:
            return f"used up its {self._allowance:.3g} s of CPU time"
        patience = self._allowance * WAIT_FACTOR + WAIT_GRACE_SECONDS
        if self._waited - min(self._queued, self._allowance * QUEUE_FACTOR) > patience:
            return f"kept the referee waiting for over {patience:.3g} s"
        return None
