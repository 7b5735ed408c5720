"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from botfray.errors import UsageError

Address = Annotated[
    str | None,
    typer.Option("--server", envvar="BOTFRAY_SERVER", metavar="URL", help="The site's address."),
]
Token = Annotated[str | None, typer.Option(envvar="BOTFRAY_TOKEN", help="Your API token.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Options = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set an option of the variant.")
]
PackFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Use this data pack.")]
Bank = Annotated[float | None, typer.Option(help="Seconds to begin with.")]
Increment = Annotated[float | None, typer.Option(help="Seconds added each turn.")]
Startup = Annotated[float | None, typer.Option(help="Seconds to connect.")]
Memory = Annotated[int | None, typer.Option(metavar="MB", help="Memory for each bot.")]
Fresh = Annotated[
    bool, typer.Option("--fresh", help="Start the bots anew for each match, as a server does.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Matches at a time. By default, one for each core.")
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from where this command stopped.")]
NamedGame = Annotated[
    str | None, typer.Option(metavar="GAME[:VARIANT]", help="By default, as bot.toml says.")
]
BOT_HELP = (
    "A house bot's name, a file, a folder, a zip or owner/name@3, "
    "perhaps with parameters: mybot?depth=3."
)


def options_from(texts: list[str] | None) -> dict[str, str]:
    return dict(_name_and_value(text) for text in texts or [])


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"Write an option as NAME=VALUE, not as {text!r}.")
    return name, value
