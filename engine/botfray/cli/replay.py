"""`botfray replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from botfray import replays
from botfray.cli.app import make_app

app = make_app("Check, watch and rerun replays.")

Source = Annotated[
    str, typer.Argument(metavar="FILE_OR_URL", help="A replay, or the address of a match's page.")
]


@app.command()
def verify(source: Source) -> None:
    """Play a replay's match again, and check that all comes out the same."""
    from botfray.referee import verification
    from botfray.referee.journal import printable
    from botfray.replays.viewing import result_of

    replay = replays.read(source)
    verdict = verification.verify(replay)
    setup, result = replay.header.setup, result_of(replay)
    if verdict.rerun:
        print(f"Verified: the rules give the same {verdict.decisions} decisions and result.")
    else:
        print(
            f"Intact, but not played again: it has version {setup.rules_version} of the rules, "
            "which are not installed here."
        )
    print(printable(f"{setup.game}:{setup.variant}, {result}, digest {replay.ending.digest}"))


@app.command()
def view(
    source: Source,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the page here, and open no browser.")
    ] = None,
    no_logs: Annotated[
        bool, typer.Option("--no-logs", help="Leave out the bots' logs, notes and marks.")
    ] = False,
) -> None:
    """Watch a replay in the browser, as one HTML file that needs no server."""
    from botfray.cli.saved_matches import saved_journals, show_match, site_journals

    replay, journals = replays.read(source), {}
    if not no_logs:
        journals = site_journals(source) if replays.is_url(source) else saved_journals(Path(source))
    print(show_match(replay, journals, output))
    if journals and output:
        print("It holds private logs. For a page to share, add --no-logs.", file=sys.stderr)


@app.command()
def rerun(
    source: Source,
    bot: Annotated[str, typer.Option(metavar="PATH", help="Your bot: a file, folder or zip.")],
    seat: Annotated[
        int | None, typer.Option(help="By default, each seat with your bot's name.")
    ] = None,
    at: Annotated[
        int | None, typer.Option(metavar="N", help="Stop in a debugger at its decision N.")
    ] = None,
) -> None:
    """Show your bot just what its seat saw, and find the first decision that it makes otherwise."""
    from botfray.cli import rerun

    rerun.rerun(replays.read(source), bot, seat, at)
