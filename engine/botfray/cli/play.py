"""`botfray play`: plays matches on this machine."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from botfray.cli.options import (
    BOT_HELP,
    AsJson,
    Bank,
    Fresh,
    Increment,
    Memory,
    Options,
    PackFile,
    Startup,
    options_from,
)
from botfray.errors import BotfrayError, UsageError

if TYPE_CHECKING:
    from botfray.referee.match import MatchResult


def play(
    game: Annotated[str, typer.Argument(metavar="GAME[:VARIANT]")],
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT...",
            help=f"One for each seat or team. {BOT_HELP} With `human`, you play it yourself.",
        ),
    ],
    seed: Annotated[int | None, typer.Option(help="Repeat a match.")] = None,
    matches: Annotated[int, typer.Option(min=1, help="Play several. Seats rotate.")] = 1,
    jobs: Annotated[int, typer.Option(min=1, help="Matches at a time.")] = 1,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the replay. Several are numbered.")
    ] = None,
    option: Options = None,
    pack: PackFile = None,
    bank: Bank = None,
    increment: Increment = None,
    startup: Startup = None,
    memory: Memory = None,
    fresh: Fresh = False,
    logs: Annotated[bool, typer.Option("--logs", help="Show all that the bots print.")] = False,
    browser: Annotated[bool, typer.Option("--browser", help="Use the board in a browser.")] = False,
    as_json: AsJson = False,
) -> None:
    """Play bots against each other or you, on this machine, with the server's own referee."""
    from botfray import games
    from botfray.cli import report
    from botfray.cli.players import find_players, seats_for, warn_of_unlisted_variant
    from botfray.cli.saved_matches import save_match
    from botfray.referee.limits import Limits
    from botfray.referee.series import plan_series, play_series
    from botfray.rules.chance import seed_or_fresh

    name, _, variant = game.partition(":")
    rules = games.get(name)
    setup = rules.setup(
        variant,
        seats=seats_for(rules, rules.variant(variant), len(bots)),
        options=options_from(option),
        pack=rules.read_pack(pack) if pack else None,
    )
    limits = Limits.default_for(rules).changed(
        bank=bank, increment=increment, startup=startup, memory_mb=memory
    )
    if replay is not None and (replay.is_dir() or not replay.parent.is_dir()):
        raise BotfrayError(
            f"Cannot save the replay as {replay}: name a file in an existing folder."
        )
    if "human" in bots:
        from botfray.cli.human import play_with_person

        if matches > 1:
            raise UsageError("A person plays one match at a time: leave out --matches.")
        chosen_seed = seed_or_fresh(seed)

        def show(names: list[str], result: "MatchResult") -> None:
            if replay is not None:
                save_match(replay, result)
            report.print_logs(names, result, everything=logs)
            (report.print_json if as_json else report.print_match)(
                setup, chosen_seed, names, result
            )

        play_with_person(setup, bots, chosen_seed, limits, show, in_browser=browser)
        return
    if browser and matches > 1:
        raise UsageError("--browser shows one match. To keep several, use --replay.")
    with ExitStack() as cleanup:
        players = find_players(bots, rules, cleanup)
        # The game's first variant is played by default, whatever a bot was written for.
        if not variant and len(rules.variants) > 1:
            warn_of_unlisted_variant(bots, rules, setup.variant)
        fixtures = plan_series(setup, len(players), matches, seed)
        tally = report.SeriesScore(setup, [player.name for player in players])
        results = play_series(setup, players, fixtures, limits, jobs, cleanup, fresh=fresh)
        for number, (fixture, result) in enumerate(zip(fixtures, results, strict=True), start=1):
            names = [players[index].name for index in fixture.seating]
            if replay is not None:
                numbered = replay.with_stem(f"{replay.stem}-{number}")
                save_match(replay if matches == 1 else numbered, result)
            report.print_logs(names, result, everything=logs)
            if as_json:
                report.print_json(setup, fixture.seed, names, result)
            elif matches == 1:
                report.print_match(setup, fixture.seed, names, result)
            else:
                report.print_line(number, setup, fixture.seed, names, result)
            tally.add(fixture.seating, result)
    if matches > 1 and not as_json:
        tally.print()
    if browser:
        _watch(result)


def _watch(result: "MatchResult") -> None:
    from botfray.cli.saved_matches import by_seat, show_match
    from botfray.replays.reader import Replay

    page = show_match(Replay(result.replay), by_seat(result.journals))
    print(f"Watch it at {page.as_uri()}", file=sys.stderr)
