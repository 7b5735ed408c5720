"""League matches a second, through Celery, the sandbox, PostgreSQL and the ratings."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.hosting import Site, running_site
from benchmarks.speed.rows import at_least, by_turns, ratio_row
from tests.rigs.bots import bot_source
from tests.rigs.commands import botfray, output_of
from tests.rigs.postgres import Postgres

ROUNDS = 3
QUICK_MATCHES = 48
# Milliseconds of thought at each decision, and the matches of a league of such bots.
THINKERS = {25: 8, 100: 4}


def thinker(milliseconds: int) -> str:
    """It resigns, so that all matches are as long."""
    return bot_source(
        act=f"""
            until = time.process_time() + {milliseconds / 1000}
            while time.process_time() < until:
                pass
            if self.decisions == 40:
                return RESIGN
        """
    )


def slots_row(two: Site, one: Site, milliseconds: int) -> str:
    def rate(site: Site) -> Callable[[], float]:
        entrants = site.enter(f"thinks-{milliseconds}", "tactical-tech", thinker(milliseconds))
        return partial(site.league_rate, "tactical-tech", entrants, THINKERS[milliseconds])

    what = f"Matches/s, two slots, {milliseconds} ms of thought"
    return ratio_row(what, "one slot", by_turns(rate(two), rate(one), ROUNDS), at_least(1.7))


def local_rate(bot: Path) -> float:
    began, series = time.monotonic(), ["--matches", QUICK_MATCHES, "--jobs", 2, "--fresh"]
    output_of(botfray("play", "tactigonium", bot, bot, *series))
    return QUICK_MATCHES / (time.monotonic() - began)


def rows() -> Iterator[str]:
    with Postgres() as postgres, running_site(postgres, slots=2) as two:
        quick = two.enter("quick", "tactigonium", bot_source())
        hosted = partial(two.league_rate, "tactigonium", quick, QUICK_MATCHES)
        pairs = by_turns(hosted, partial(local_rate, two.stack.folder / "quick"), ROUNDS)
        yield ratio_row("League matches/s", "`botfray play --fresh`", pairs, at_least(0.8))
        with running_site(postgres, slots=1) as one:
            for milliseconds in THINKERS:
                yield slots_row(two, one, milliseconds)
