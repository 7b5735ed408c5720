"""`botfray games` and `botfray new`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def list_games(as_json: AsJson = False) -> None:
    """List the games, with their variants, options and house bots."""
    from botfray import games

    if as_json:
        print(json.dumps([game.summary_json() for game in games.every()]))
        return
    for game in games.every():
        print(f"{game.id}: {game.name}. {game.summary}")
        for variant in game.variants:
            seats = "/".join(map(str, sorted(variant.seats)))
            print(f"  {variant.id:<12} {seats} seats. {variant.summary}")
        options = {option.name: option for each in game.variants for option in each.options}
        for option in options.values():
            choices = f" ({', '.join(option.choices)})" if option.choices else ""
            print(f"  --option {option.name}{choices}: {option.help}")
        print(f"  House bots: {', '.join(bot.name for bot in game.house_bots)}\n")


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Its name becomes the bot's.")],
    game: Annotated[str, typer.Option(help="One of `botfray games`.")],
    lang: Annotated[str, typer.Option(help="The bot's language.")] = "python",
) -> None:
    """Write a working bot to start from."""
    from botfray import games
    from botfray.starters import write_starter

    rules = games.get(game)
    write_starter(folder, rules, lang.lower())
    path = shlex.quote(str(folder))
    opponents = " greedy" * (rules.variant().side_counts[0] - 1)
    print(f"Wrote a {rules.name} bot in {folder}. Next:")
    print(f"  botfray play {rules.id} {path}{opponents}\n  botfray submit {path} --wait")
