"""The resident memory of one worker slot, its bots apart, over a long league."""

import sys
from collections.abc import Iterator
from statistics import median

from benchmarks.speed.hosting import running_site
from benchmarks.speed.rows import at_most, plain_row, ratio_row
from tests.rigs.bots import bot_source
from tests.rigs.postgres import Postgres

MATCHES = 2_000
WINDOW = 100


def rows() -> Iterator[str]:
    with Postgres() as postgres, running_site(postgres, slots=1) as site:
        entrants = site.enter("quick", "tactigonium", bot_source())
        (slot,) = site.slots()  # if it were replaced, reading its memory would fail
        megabytes: dict[int, float] = {}
        for done in site.league("tactigonium", entrants, MATCHES):
            is_news = done // WINDOW > max(megabytes, default=0) // WINDOW
            megabytes[done] = slot.memory_info().rss / 1e6
            if is_news:
                print(f"{done:,} matches: {megabytes[done]:.1f} MB", file=sys.stderr)
    early, late = (
        median(size for done, size in megabytes.items() if first <= done <= first + WINDOW)
        for first in (WINDOW, MATCHES - WINDOW)
    )
    yield plain_row("A worker slot's peak memory, MB", max(megabytes.values()), at_most(150))
    beside = f"matches {WINDOW} to {2 * WINDOW}"
    yield ratio_row(f"Its MB by match {MATCHES:,}", beside, [(late, early)], at_most(1.05))
