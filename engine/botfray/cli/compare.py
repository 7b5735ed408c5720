"""`botfray compare`, which plays two bots against each other until it knows which is stronger."""

import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from botfray.cli.play import (
    Bank,
    Fresh,
    Increment,
    Memory,
    Options,
    PackFile,
    Startup,
    options_from,
)
from botfray.cli.start import AsJson
from botfray.comparison.sprt import Sprt

_BOT = "A house bot's name, a file, a folder or a zip."


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=_BOT)],
    old: Annotated[str, typer.Argument(metavar="OLD", help=_BOT)],
    game: Annotated[
        str | None, typer.Option(metavar="GAME[:VARIANT]", help="By default, as bot.toml says.")
    ] = None,
    elo0: Annotated[float, typer.Option(help="A gain that does not count.")] = Sprt.elo0,
    elo1: Annotated[float, typer.Option(help="A gain that must be found.")] = Sprt.elo1,
    alpha: Annotated[float, typer.Option(help="The chance of a false yes.")] = Sprt.alpha,
    beta: Annotated[float, typer.Option(help="The chance of a false no.")] = Sprt.beta,
    max_pairs: Annotated[int, typer.Option(help="Then it is undecided.")] = Sprt.max_pairs,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Matches at a time. By default, one for each core.")
    ] = None,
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
    from botfray.cli.players import find_players
    from botfray.cli.scoreboard import Scoreboard
    from botfray.comparison.pairs import lineups
    from botfray.referee.limits import Limits
    from botfray.referee.series import Fixture, play_series
    from botfray.rules.chance import SEED_LIMIT, seed_or_fresh

    test = Sprt(elo0, elo1, max_pairs, alpha, beta)
    name, _, wanted = (game or _game_named_by([new, old])).partition(":")
    rules = games.get(name)
    variant = rules.variant(wanted)
    setup = rules.setup(
        variant.id,
        seats=variant.seats_for(min(variant.side_counts)),
        options={**variant.ladder_options, **options_from(option)},
        pack=rules.read_pack(pack) if pack else None,
    )
    limits = Limits.default_for(rules).changed(
        bank=bank, increment=increment, startup=startup, memory_mb=memory
    )
    seed = seed_or_fresh(seed)
    fixtures = [
        Fixture(tuple(lineup[side] for side in setup.sides), (seed + pair) % SEED_LIMIT)
        for pair in range(max_pairs)
        for lineup in lineups(variant)
    ]
    board = Scoreboard(test, setup, seed, new, old)
    try:
        with ExitStack() as cleanup:
            players = find_players([new, old, rules.anchor.name], rules, cleanup)
            jobs = jobs or _cores()
            results = play_series(setup, players, fixtures, limits, jobs, cleanup, fresh=fresh)
            board.follow(zip(fixtures, results, strict=True))
    finally:
        # Ctrl-C still gets the figures so far.
        if any(board.counts):
            print(json.dumps(board.as_json()) if as_json else board)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _game_named_by(bots: list[str]) -> str:
    """Returns GAME:VARIANT from the manifest of the first bot that names a game."""
    import tempfile

    from botfray import games
    from botfray.bundles.bundle import open_bundle
    from botfray.bundles.manifest import read_manifest
    from botfray.errors import BotfrayError, UsageError

    house = {bot.name for game in games.every() for bot in game.house_bots}
    problems = []
    for path in [Path(bot) for bot in bots if bot not in house]:
        try:
            if path.is_dir():
                manifest = read_manifest(path, [], default_name=path.resolve().name)
            else:
                with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
                    manifest = open_bundle(path, Path(scratch)).manifest
        except BotfrayError as error:
            problems.append(f"{path}: {error}" if path.exists() else str(error))
        else:
            return f"{manifest.game}:{manifest.variants[0]}"
    raise BotfrayError(problems[0]) if problems else UsageError("Pick a game, with --game.")
