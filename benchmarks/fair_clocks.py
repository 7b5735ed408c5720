"""Counts unfair forfeits in short, fast-clock matches, twice as many at once as there are cores.

Both bots run in the sandbox, and use four fifths of their time. One of them gives up once each has
made its decisions, which keeps a match short.

Usage: python benchmarks/fair_clocks.py [MATCHES]
"""

import os
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from botfray import games
from botfray.referee.limits import Limits
from botfray.referee.series import plan_series, play_series
from botfray.sandbox.player import SandboxedPlayer
from botfray.sandbox.probe import find_sandbox

LIMITS = Limits(bank=0.05, increment=0.002)
BOT = """
import time
from botfray import RESIGN, Bot, run

class Frugal(Bot):
    def start(self, match):
        self.decisions, self.began = 0, time.process_time()

    def act(self, turn):
        self.decisions += 1
        used = time.process_time() - self.began
        until = self.began + 0.8 * (used + turn.time_left) * min(1, self.decisions / 20)
        while time.process_time() < until:
            pass
        return RESIGN if self.decisions > 22 else turn.rng.choice(turn.legal_actions)

run(Frugal())
"""


def main() -> None:
    matches, jobs = int(sys.argv[1]) if len(sys.argv) > 1 else 2_000, 2 * (os.cpu_count() or 1)
    setup, faults, charged = games.get("tactigonium").setup(), Counter[str](), 0.0
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        (folder / "bot.py").write_text(BOT)
        players = [
            SandboxedPlayer("frugal", find_sandbox(), folder, [sys.executable, "bot.py"])
        ] * 2
        fixtures = plan_series(setup, 2, matches, seed=1)
        for result in play_series(setup, players, fixtures, LIMITS, jobs, cleanup, fresh=True):
            faults.update(fault.detail for fault in result.faults)
            charged += sum(result.charged) / 2
    print(f"{matches:,} matches, {jobs} at once: {faults.total()} forfeits {dict(faults)}")
    print(f"A bot was charged {1000 * charged / matches:.0f} ms a match, on average.")


if __name__ == "__main__":
    main()
