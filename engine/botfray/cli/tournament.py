"""`botfray tournament`, which rates many local bots against each other."""

import json
from itertools import combinations, islice
from typing import Annotated

import typer

from botfray.cli.options import (
    BOT_HELP,
    AsJson,
    Bank,
    Fresh,
    Increment,
    Jobs,
    Memory,
    Options,
    PackFile,
    Resume,
    Startup,
)
from botfray.errors import UsageError

MOST_BOTS = 200
MOST_MATCHES = 200_000


def tournament(
    game: Annotated[str, typer.Argument(metavar="GAME[:VARIANT]")],
    bots: Annotated[list[str], typer.Argument(metavar="BOT BOT...", help=BOT_HELP)],
    gauntlet: Annotated[
        bool, typer.Option("--gauntlet", help="Play only the first bot against each other one.")
    ] = False,
    matches: Annotated[int, typer.Option(min=1, help="Between each two bots that meet.")] = 20,
    jobs: Jobs = None,
    resume: Resume = False,
    seed: Annotated[int | None, typer.Option(help="Repeat a tournament.")] = None,
    option: Options = None,
    pack: PackFile = None,
    bank: Bank = None,
    increment: Increment = None,
    startup: Startup = None,
    memory: Memory = None,
    fresh: Fresh = False,
    as_json: AsJson = False,
) -> None:
    """Play a round robin or a gauntlet, and rate the bots as a site's ladder would."""
    from botfray import games
    from botfray.cli.cross_table import CrossTable
    from botfray.cli.runs import RunConfig, ladder_setup, running
    from botfray.referee.limits import Limits

    setup = ladder_setup(game, option, pack)
    limits = Limits.default_for(games.get(setup.game)).changed(
        bank=bank, increment=increment, startup=startup, memory_mb=memory
    )
    meetings = _meetings(bots, matches, is_gauntlet=gauntlet)
    plan = ("tournament", gauntlet, matches)
    table = None
    try:
        with running(RunConfig(setup, limits, bots, plan, seed, jobs, fresh, resume)) as run:
            names = [bot.player.name for bot in run.bots]
            labels = names if len(set(names)) == len(names) else bots
            table = CrossTable(setup, labels, run.seed, run.faults)
            # Round by round, so that one which is stopped has treated the bots alike. Each pair has
            # a seed of its own, since the fit takes results to be independent.
            fixtures = [
                fixture
                for turn, done in enumerate(range(0, matches, 2))
                for number, meeting in enumerate(meetings, turn * len(meetings))
                for fixture in run.pair(*meeting, number)[: matches - done]
            ]
            for fixture, ranks in zip(fixtures, run.play(fixtures), strict=True):
                table.add(fixture.seating, ranks)
                status = f"Match {table.matches:,} of {len(fixtures):,}"
                run.show_progress(table.matches / len(fixtures), status)
    finally:
        # Ctrl-C still gets the figures so far.
        if table and table.matches:
            print(json.dumps(table.as_json()) if as_json else table)


def _meetings(bots: list[str], matches: int, *, is_gauntlet: bool) -> list[tuple[int, int]]:
    if not 2 <= len(bots) <= MOST_BOTS:
        raise UsageError(f"A tournament takes 2 to {MOST_BOTS} bots, not {len(bots)}.")
    if twice := [bot for bot in bots if bots.count(bot) > 1]:
        raise UsageError(f"{twice[0]} is named twice.")
    every = combinations(range(len(bots)), 2)
    meetings = list(islice(every, len(bots) - 1 if is_gauntlet else None))
    if (total := len(meetings) * matches) > MOST_MATCHES:
        raise UsageError(f"That is {total:,} matches, and the limit is {MOST_MATCHES:,}.")
    return meetings
