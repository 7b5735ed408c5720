"""`botfray new-game` and `botfray check-game`, for the author of a game."""

import textwrap
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from botfray.cli.app import quoted


def new_game(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the project.")],
    game_id: Annotated[str, typer.Option("--id", metavar="ID", help="For example my-game.")],
) -> None:
    """Write a small game that works, to turn into your own."""
    from botfray.starters import write_game

    game_id = write_game(folder, game_id)
    print(f"Wrote the game {game_id} in {folder}. Next:")
    print(f"  pip install -e {quoted(folder.resolve())}")
    print(f"  botfray check-game {game_id}\n  botfray play {game_id} random random")


def check_game(
    game_id: Annotated[str, typer.Argument(metavar="ID", help="An installed game.")],
) -> None:
    """Check that a game keeps the contract that the platform relies on. Exits with 1 if not."""
    from botfray import contract, registry
    from botfray.errors import BotfrayError

    try:
        game = registry.get(game_id)
    except BotfrayError as error:
        raise BotfrayError(str(error)) from None
    failures = 0
    for setup, results in groupby(contract.results(game), lambda result: result.setup):
        print(f"{game.id}:{setup.variant}, {setup.seats} seats")
        for result in results:
            print(f"  {'FAILED' if result.problem else 'ok':<7}{result.check}", flush=True)
            if result.problem:
                failures += 1
                print(textwrap.indent(result.problem.rstrip(), " " * 9))
    if failures:
        raise BotfrayError(f"{game.name} breaks the contract: see what FAILED above.")
    print(f"{game.name} keeps the contract.")
