"""The `botfray` command."""

from typing import Annotated

import typer

from botfray.cli import (
    check,
    compare,
    connect,
    contest,
    game,
    league,
    login,
    play,
    replay,
    start,
    submit,
    tournament,
    trace,
    tune,
)
from botfray.cli.app import make_app, run_app

app = make_app("Write bots for tabletop games, play them locally, and enter them on a server.")
app.command("games")(start.list_games)
app.command()(start.new)
app.command()(play.play)
app.command()(compare.compare)
app.command()(tournament.tournament)
app.command()(tune.tune)
app.add_typer(replay.app, name="replay")
app.command()(trace.trace)
app.command()(check.check)
app.command()(login.login)
app.command()(submit.submit)
app.command()(submit.status)
app.command()(connect.connect)
app.add_typer(league.app, name="league")
app.add_typer(contest.app, name="contest")
app.command()(game.new_game)
app.command()(game.check_game)
app.command("compile")(start.compile_rules)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        from botfray import compiled

        print(f"botfray {version('botfray')} ({compiled.summary()})")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, help="Print the version, and the rules' build."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    run_app(app)
