"""Writes a working bot for `botfray new`.

Each game has a Python starter of its own, in its folder. The others are here, and play any game.
"""

import json
from pathlib import Path

from botfray.bundles.junk import is_junk_name
from botfray.bundles.manifest import MANIFEST, as_bot_name
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError, unknown
from botfray.rules.game import Game

LANGUAGES = ("python", "node", "cpp", "java")


def write_starter(folder: Path, game: Game, language: str) -> None:
    if language not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)
    name = as_bot_name(folder.resolve().name)
    files = _sources(game, language)
    files[MANIFEST] = (
        f"name = {json.dumps(name, ensure_ascii=False)}\n"
        f'game = "{game.id}"\n'
        f"# The ladders to enter, from: {', '.join(each.id for each in game.variants)}.\n"
        f'variants = ["{game.variants[0].id}"]\n'
        f'runtime = "{language}"\n'
        f'entry = "{runtimes()[language].entries[0]}"\n'
    )
    for file_name in files:
        if (folder / file_name).exists():
            raise BotfrayError(f"{folder / file_name} already exists. Pick another folder.")
    for file_name, text in files.items():
        (folder / file_name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file_name).write_text(text, encoding="utf-8")


def _sources(game: Game, language: str) -> dict[str, str]:
    if language == "python":
        return {"bot.py": (game.folder / "starter.py").read_text(encoding="utf-8")}
    home = Path(__file__).parent / language
    files = {
        path.relative_to(home).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(home.rglob("*"))
        if path.is_file() and not is_junk_name(path.name)
    }
    return files | _node_decoder() if language == "node" else files


def _node_decoder() -> dict[str, str]:
    """The viewer's protobuf decoder, with a schema of all that the engine sends."""
    from botfray import games, wire
    from botfray.v1 import bot_pb2
    from botfray.viewer import STATIC
    from botfray.viewer.feed import describe_message

    schema: dict[str, object] = {}
    describe_message(bot_pb2.PlayResponse.DESCRIPTOR, schema)
    for game in games.IDS:
        messages = wire.messages_of(game)
        for kind in (messages.observation, messages.event, messages.action):
            describe_message(kind.DESCRIPTOR, schema)
    return {
        "botfray/protobuf.js": (STATIC / "protobuf.js").read_text(encoding="utf-8"),
        "botfray/schema.json": json.dumps(schema) + "\n",
    }
