"""`botfray replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from botfray.cli.running import make_app

if TYPE_CHECKING:
    from botfray.replays.reader import Replay

app = make_app("Check, watch and rerun replays.")

Source = Annotated[
    str, typer.Argument(metavar="FILE_OR_URL", help="A replay, or the address of a match's page.")
]


def _open(source: str) -> "Replay":
    from botfray.replays.reader import Replay

    if not source.startswith(("http://", "https://")):
        return Replay.open(Path(source))
    from botfray.cli.server import download_replay

    return Replay(download_replay(source), source)


@app.command()
def verify(source: Source) -> None:
    """Play a replay's match again, and check that all comes out the same."""
    from botfray.referee import verification
    from botfray.referee.journal import printable
    from botfray.results import headline

    replay = _open(source)
    verdict = verification.verify(replay)
    setup, outcome = replay.header.setup, replay.ending.outcome
    result = headline(replay.players, setup.sides, outcome.ranks, outcome.reason)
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
) -> None:
    """Watch a replay in the browser, as one HTML file that needs no server."""
    import tempfile
    import webbrowser

    from botfray.replays.viewing import standalone_page

    page = standalone_page(_open(source))
    target = output or Path(tempfile.mkdtemp(prefix="botfray-"), "replay.html")
    target.write_text(page, encoding="utf-8")
    print(target)
    if output is None and sys.stdout.isatty():
        webbrowser.open(target.as_uri())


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

    rerun.rerun(_open(source), bot, seat, at)
