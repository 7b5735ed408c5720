"""League matches a second, through Celery, the sandbox, PostgreSQL and the ratings."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.hosting import running_site
from benchmarks.speed.rows import at_least, by_turns, ratio_row
from tests.rigs.bots import bot_source
from tests.rigs.commands import botfray, output_of
from tests.rigs.postgres import Postgres

ROUNDS = 3
QUICK_MATCHES = 48
THOUGHTFUL_MATCHES = 8
# It resigns, so that all matches are as long.
THINKER = bot_source(
    act="""
        until = time.process_time() + 0.025
        while time.process_time() < until:
            pass
        if self.decisions == 40:
            return RESIGN
    """
)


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
            rates = [
                partial(
                    site.league_rate,
                    "tactical-tech",
                    site.enter("thinker", "tactical-tech", THINKER),
                    THOUGHTFUL_MATCHES,
                )
                for site in (two, one)
            ]
            pairs = by_turns(rates[0], rates[1], ROUNDS)
        yield ratio_row("Matches/s, two slots, bots that think", "one slot", pairs, at_least(1.7))
