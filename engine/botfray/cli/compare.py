"""`botfray compare`, which plays two bots against each other until it knows which is stronger."""

import json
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
    NamedGame,
    Options,
    PackFile,
    Resume,
    Startup,
)
from botfray.comparison.sprt import Sprt


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=BOT_HELP)],
    old: Annotated[str, typer.Argument(metavar="OLD", help=BOT_HELP)],
    game: NamedGame = None,
    elo0: Annotated[float, typer.Option(help="A gain that does not count.")] = Sprt.elo0,
    elo1: Annotated[float, typer.Option(help="A gain that must be found.")] = Sprt.elo1,
    alpha: Annotated[float, typer.Option(help="The chance of a false yes.")] = Sprt.alpha,
    beta: Annotated[float, typer.Option(help="The chance of a false no.")] = Sprt.beta,
    max_pairs: Annotated[int, typer.Option(help="Then it is undecided.")] = Sprt.max_pairs,
    jobs: Jobs = None,
    resume: Resume = False,
    seed: Annotated[int | None, typer.Option(help="Repeat a comparison.")] = None,
    option: Options = None,
    pack: PackFile = None,
    bank: Bank = None,
    increment: Increment = None,
    startup: Startup = None,
    memory: Memory = None,
    fresh: Fresh = False,
    as_json: AsJson = False,
) -> None:
    """Find out whether a new bot is stronger than an old one. Stops as soon as it knows."""
    from botfray import games
    from botfray.cli.players import game_named_by
    from botfray.cli.runs import RunConfig, ladder_setup, running
    from botfray.cli.scoreboard import Scoreboard
    from botfray.referee.limits import Limits

    test = Sprt(elo0, elo1, max_pairs, alpha, beta)
    setup = ladder_setup(game or game_named_by([new, old]), option, pack)
    limits = Limits.default_for(games.get(setup.game)).changed(
        bank=bank, increment=increment, startup=startup, memory_mb=memory
    )
    config = RunConfig(setup, limits, [new, old], ("compare", test), seed, jobs, fresh, resume)
    board = None
    try:
        with running(config) as run:
            board = Scoreboard(test, setup, run, new, old)
            board.play()
    finally:
        # Ctrl-C still gets the figures so far.
        if board and any(board.counts):
            print(json.dumps(board.as_json()) if as_json else board)
