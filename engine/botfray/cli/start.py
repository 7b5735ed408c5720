"""The commands to start with: `botfray games`, `botfray new` and `botfray compile`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from botfray.cli.app import quoted
from botfray.cli.options import AsJson
from botfray.errors import BotfrayError

# The build's requirements in pyproject.toml, which an installation does not record.
COMPILING_TOOLS = ("setuptools>=77", "mypy~=2.5.0")


def list_games(
    as_json: AsJson = False,
    rules: Annotated[
        str | None, typer.Option(metavar="GAME", help="Print that game's rules, as Markdown.")
    ] = None,
) -> None:
    """List the games, with their variants, options and house bots."""
    from botfray import games, registry

    if rules is not None:
        _print_rules(rules, as_json)
        return
    for problem in registry.problems():
        print(problem, file=sys.stderr)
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


def _print_rules(name: str, as_json: bool) -> None:
    from botfray import games
    from botfray.documents import decode_text

    game = games.get(name.partition(":")[0])
    if game.rules_page is None:
        raise BotfrayError(f"{game.name} has no rules page: there is no rules.md in its folder.")
    page = decode_text(game.rules_page.read_bytes())
    print(json.dumps({"id": game.id, "rules": page}) if as_json else page.rstrip())


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Its name becomes the bot's.")],
    game: Annotated[str, typer.Option(metavar="GAME[:VARIANT]", help="One of `botfray games`.")],
    lang: Annotated[str, typer.Option(help="python, node, cpp, java, rust or go.")] = "python",
) -> None:
    """Write a working bot to start from."""
    from botfray import compiled, games
    from botfray.bundles.runtimes import runtime_id, runtimes
    from botfray.starters import write_starter

    name, _, wanted = game.partition(":")
    rules = games.get(name)
    variant = rules.variant(wanted)
    write_starter(folder, rules, runtime_id(lang), variant.id)
    path = quoted(folder)
    opponents = f" {rules.anchor.name}" * (variant.side_counts[0] - 1)
    played = f"{rules.id}:{variant.id}" if wanted else rules.id
    print(f"Wrote a {rules.name} bot in {folder}. Next:")
    print(f"  botfray play {played} {path}{opponents}\n  botfray submit {path} --wait")
    if absence := runtimes()[runtime_id(lang)].absence():
        print(absence)
    if compiled.why_plain() and not compiled.is_switched_off():
        print(f"Here you have the {compiled.summary()}.")


def compile_rules() -> None:
    """Compile the rules for this machine, which makes them several times faster."""
    from importlib.metadata import PackageNotFoundError, version

    from packaging.requirements import Requirement

    from botfray import compiled, origin

    if compiled.is_switched_off():
        raise BotfrayError(f"{compiled.SWITCH} is off, so compiled rules would not be used.")
    if compiled.why_plain() is None:
        print("The rules are compiled already.")
        return
    for tool in (tools := [Requirement(each) for each in COMPILING_TOOLS]):
        try:
            is_there = tool.specifier.contains(version(tool.name), prereleases=True)
        except PackageNotFoundError:
            is_there = False
        if not is_there:
            command = origin.install_command(" ".join(f'"{each}"' for each in tools))
            raise BotfrayError(f"Compiling needs a C compiler, and first: {command}")

    from botfray.compiling import compile_in_place

    print("Compiling the rules, which takes a minute or two...", flush=True)
    try:
        compile_in_place()
    except (Exception, SystemExit) as error:  # mypyc exits on code that it refuses
        raise BotfrayError(
            f"The rules could not be compiled, and still run as plain Python: {error}\n"
            "Compiling needs a C compiler and Python's headers: `apt install gcc python3-dev`, "
            "`xcode-select --install`, or Microsoft's C++ Build Tools."
        ) from None
    print("The rules are compiled.")
