"""The languages that a bot can be written in: runtimes.toml, and an operator's additions.

A manifest is checked against this table, and `botfray.builds` runs the commands in it.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from botfray.documents import parse_toml, read_document, validate
from botfray.errors import BotfrayError
from botfray.rules.game import as_id

TABLE_VARIABLE = "BOTFRAY_RUNTIMES"
# The runtimes of versions that are not uploads.
HOUSE, REMOTE = "house", "remote"
_OTHER_NAMES = {"c++": "cpp", "python3": "python", "golang": "go"} | dict.fromkeys(
    ("js", "javascript", "nodejs", "node.js"), "node"
)
# An operator's table with one of these names and a `title` replaces ours, and does not extend it.
_REPLACEABLE = ("rust", "go", "jar")


class Runtime(BaseModel):
    """How to recognise, build and run bots in one language. docs/configuration.md has the keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    title: str
    libraries: str = ""
    suffixes: tuple[str, ...] = ()
    entries: tuple[str, ...] = Field(min_length=1)
    layout: Literal["", "python", "node", "cpp", "java", "jar", "rust", "go"] = ""
    project_files: tuple[str, ...] = ()
    projects: str = ""
    programs: tuple[str, ...] = ()
    home: tuple[str, ...] = ()
    install: str = ""
    version: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    build_summary: str = ""
    run: tuple[str, ...] = Field(min_length=1)
    bridge: bool = False
    visible: tuple[str, ...] = ()
    environment: dict[str, str] = {}

    @property
    def has_product(self) -> bool:
        """Whether its build makes files to run, rather than only checking the source."""
        return any("{built}" in word for word in self.build)

    @property
    def executes_entry(self) -> bool:
        """Whether the bot's entry is itself the program, rather than input to another."""
        return "{entry}" in self.run[0]

    def absence(self) -> str:
        """Returns which program this machine lacks and how to get it, or "" if it has them all."""
        for program in self.programs:
            if shutil.which(program) is None:
                return (
                    f"{self.title} bots need `{program}`, which is not installed. {self.install}"
                ).strip()
        return ""

    def require(self) -> None:
        """Raises `BotfrayError` if this machine lacks one of the runtime's programs."""
        if absence := self.absence():
            raise BotfrayError(absence)

    def sources(self, folder: Path, also: tuple[str, ...] = ()) -> list[str]:
        """Returns the sorted paths of the source files in `folder`, relative to it.

        `also` has further suffixes.
        """
        found = (path for path in folder.rglob("*") if path.suffix.lower() in self.suffixes + also)
        return sorted(path.relative_to(folder).as_posix() for path in found if path.is_file())

    def installations(self) -> list[Path]:
        """Returns the folder above each program's `bin`, with links followed and then without.

        The folder that the `home` command prints comes first.
        """
        found = [Path(path) for path in map(shutil.which, self.programs) if path]
        homes = [path.parent.parent for each in found for path in (each.resolve(), each.absolute())]
        program = shutil.which(self.home[0]) if self.home else None
        return [*_printed_folder(program, *self.home[1:]), *homes] if program else homes

    def example(self, command: tuple[str, ...]) -> str:
        """Returns one of its commands as a person would type it, for a bot with the usual names."""
        values = {
            "python": "python",
            "entry": self.entries[0],
            "script": self.entries[0],
            "sources": f"*{self.suffixes[0]}" if self.suffixes else "SOURCES",
            "main_class": Path(self.entries[0]).stem,
            "built": "built",
            "class_path": ".:lib/*",
            "pathsep": ":",
            "flags": "",
            "exe": "",
        }
        text = re.sub(r"\{(\w+)\}", lambda at: values.get(at[1], at[1].upper()), " ".join(command))
        return " ".join(text.split())


@cache
def _printed_folder(*command: str) -> tuple[Path, ...]:
    """Returns the folder that a command prints, or nothing if it fails."""
    try:
        # A version manager would heed a project in the current folder, and may download its tools.
        printed = subprocess.check_output(
            command, cwd=Path(command[0]).parent, stderr=subprocess.DEVNULL, timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        return ()
    folder = Path(os.fsdecode(printed).strip())
    return (folder,) if folder.is_absolute() and folder.is_dir() else ()


def runtime_id(name: str) -> str:
    """Returns the id of a runtime from any usual spelling of its name, such as "C++"."""
    return _OTHER_NAMES.get(as_id(name), as_id(name))


def runtimes() -> Mapping[str, Runtime]:
    """Returns every runtime by its id, whether or not its programs are installed here."""
    return _table(os.environ.get(TABLE_VARIABLE, ""))


@cache
def _table(additions: str) -> dict[str, Runtime]:
    table: dict[str, Runtime] = {}
    built_in = Path(__file__).with_suffix(".toml")
    files: list[tuple[str, bytes | str]] = [(str(built_in), built_in.read_text("utf-8"))]
    if additions:
        files.append((additions, read_document(Path(additions))))
    for path, content in files:
        for name, values in parse_toml(content, path).items():
            if name in (HOUSE, REMOTE) or not re.fullmatch(r"[a-z][a-z0-9-]{0,19}", name):
                raise BotfrayError(
                    f"{path}: {name!r} cannot name a runtime. Use up to 20 small letters, digits "
                    f"and hyphens, and neither {HOUSE} nor {REMOTE}."
                )
            if name in table and isinstance(values, dict):
                own_build = {"build_summary": ""} if "build" in values else {}
                if not (name in _REPLACEABLE and "title" in values):
                    values = table[name].model_dump() | own_build | values
            table[name] = validate(Runtime, values, f"{path}: {name}")
    return table
