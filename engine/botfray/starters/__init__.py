"""Writes a working bot for `botfray new`. Each game's own starter.py is in that game's folder."""

import json
from pathlib import Path

from botfray.bundles.manifest import MANIFEST, as_bot_name
from botfray.bundles.runtimes import RUNTIMES
from botfray.errors import BotfrayError, unknown
from botfray.rules.game import Game


def write_starter(folder: Path, game: Game, language: str) -> None:
    if language not in RUNTIMES:
        raise unknown("language", language, RUNTIMES)
    name = as_bot_name(folder.resolve().name)
    files = {
        "bot.py": (game.folder / "starter.py").read_text(encoding="utf-8"),
        MANIFEST: (
            f"name = {json.dumps(name, ensure_ascii=False)}\n"
            f'game = "{game.id}"\n'
            f"# The ladders to enter, from: {', '.join(each.id for each in game.variants)}.\n"
            f'variants = ["{game.variants[0].id}"]\n'
            f'runtime = "{language}"\n'
            'entry = "bot.py"\n'
        ),
    }
    for file_name in files:
        if (folder / file_name).exists():
            raise BotfrayError(f"{folder / file_name} already exists. Pick another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, text in files.items():
        (folder / file_name).write_text(text, encoding="utf-8")
