"""Writes a working bot for `botfray new`, or a working game for `botfray new-game`.

A game may have a Python starter of its own, in its folder. Those here play any game.
"""

import json
from importlib.util import find_spec
from pathlib import Path
from string import Template

from botfray import registry
from botfray.bundles.ignoring import is_junk_name
from botfray.bundles.manifest import MANIFEST, as_bot_name
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError, unknown
from botfray.rules.game import GENERAL_MESSAGES, Game, as_id, require_id

LANGUAGES = ("python", "node", "cpp", "java", "rust", "go")
_GAME_FILES = ("pyproject.toml", "README.md", "tests/test_game.py")
_GAME_PACKAGE_FILES = ("__init__.py", "game.py", "rules.md")


def starter_files(game: Game, language: str, name: str, variant: str = "") -> dict[str, str]:
    """Returns the text of each file of a working bot by its path, with bot.toml among them.

    Raises `BotfrayError` if the language has no starter, or `name` cannot be made a bot's name.
    """
    if language not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)
    manifest = (
        f"name = {json.dumps(as_bot_name(name), ensure_ascii=False)}\n"
        f'game = "{game.id}"\n'
        f"# The ladders to enter, from: {', '.join(each.id for each in game.variants)}.\n"
        f'variants = ["{game.variant(variant).id}"]\n'
        f'runtime = "{language}"\n'
        f'entry = "{runtimes()[language].entries[0]}"\n'
    )
    return _sources(game, language) | {MANIFEST: manifest}


def write_starter(folder: Path, game: Game, language: str, variant: str = "") -> None:
    """Writes a working bot, which takes the folder's name."""
    _write(folder, starter_files(game, language, folder.resolve().name, variant))


def write_game(folder: Path, name: str) -> str:
    """Writes a project that installs a game. Returns the game's id."""
    game_id = as_id(name)
    require_id(game_id, "a game")
    if registry.find(game_id):
        raise BotfrayError(f"A game with the id {game_id} is installed already. Pick another.")
    # The prefix keeps a game such as "chess" from hiding a library of that name.
    package = f"botfray_{game_id.replace('-', '_')}"
    if find_spec(package):
        raise BotfrayError(f"A package named {package} is installed already. Pick another id.")
    words = {"id": game_id, "name": game_id.replace("-", " ").title(), "package": package}
    files = {}
    for path in (*_GAME_FILES, *(f"{package}/{name}" for name in _GAME_PACKAGE_FILES)):
        template = Path(__file__).parent / "game" / f"{Path(path).name}.txt"
        files[path] = Template(template.read_text(encoding="utf-8")).substitute(words)
    _write(folder, files)
    return game_id


def _write(folder: Path, files: dict[str, str]) -> None:
    """Writes all of the files, or none if one of them exists."""
    for file_name in files:
        if (folder / file_name).exists():
            raise BotfrayError(f"{folder / file_name} already exists. Pick another folder.")
    for file_name, text in files.items():
        (folder / file_name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file_name).write_text(text, encoding="utf-8", newline="\n")


def _sources(game: Game, language: str) -> dict[str, str]:
    if language == "python":
        starter = game.starter or Path(__file__).with_name("general.py")
        return {"bot.py": starter.read_text(encoding="utf-8")}
    home = Path(__file__).parent / language
    files = {
        path.relative_to(home).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(home.rglob("*"))
        if path.is_file() and not is_junk_name(path.name)
    }
    return files | _node_decoder() if language == "node" else files


def _node_decoder() -> dict[str, str]:
    """Returns the viewer's protobuf decoder, with a schema of all that the engine sends."""
    from botfray.v1 import bot_pb2
    from botfray.viewer import STATIC
    from botfray.viewer.schema import schema_of

    kinds = [*GENERAL_MESSAGES, *(kind for game in registry.every() for kind in game.messages)]
    schema = schema_of(*(kind.DESCRIPTOR for kind in (bot_pb2.PlayResponse, *kinds)))
    return {
        "botfray/protobuf.js": (STATIC / "protobuf.js").read_text(encoding="utf-8"),
        "botfray/schema.json": json.dumps(schema) + "\n",
    }
