"""`botfray trace`, for an author who ports the rules to another language."""

import os
import sys
from typing import Annotated

import typer

from botfray import compiled
from botfray.cli.options import Options, PackFile, options_from


def trace(
    game: Annotated[str, typer.Argument(metavar="GAME[:VARIANT]")],
    matches: Annotated[int, typer.Option(min=1, help="Their seeds count up by one.")] = 1,
    seed: Annotated[int | None, typer.Option(help="The first match's seed.")] = None,
    seats: Annotated[int | None, typer.Option(help="If the variant offers a choice.")] = None,
    option: Options = None,
    pack: PackFile = None,
) -> None:
    """Write random matches as JSON lines, to check a port of the rules against."""
    # This comes before the rules are imported, since only the plain ones show their draws.
    os.environ[compiled.SWITCH] = "0"

    from botfray import games
    from botfray.rules.chance import seed_or_fresh
    from botfray.sdk.json_lines import line_of
    from botfray.trace import trace

    name, _, variant = game.partition(":")
    rules = games.get(name)
    setup = rules.setup(
        variant,
        seats=seats,
        options=options_from(option),
        pack=rules.read_pack(pack) if pack else None,
    )
    sys.stdout.buffer.writelines(map(line_of, trace(setup, seed_or_fresh(seed), matches)))
    sys.stdout.buffer.flush()
