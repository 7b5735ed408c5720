"""The languages that a bot can be written in: runtimes.toml, and an operator's additions."""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from botfray.documents import parse_toml, read_document, validate
from botfray.errors import BotfrayError
from botfray.rules.game import as_id

TABLE_VARIABLE = "BOTFRAY_RUNTIMES"
# The runtimes of versions that are not uploads.
HOUSE, REMOTE = "house", "remote"
_OTHER_NAMES = {"c++": "cpp", "python3": "python"} | dict.fromkeys(
    ("js", "javascript", "nodejs", "node.js"), "node"
)


class Runtime(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    title: str
    libraries: str = ""
    suffixes: tuple[str, ...] = ()
    entries: tuple[str, ...] = Field(min_length=1)
    programs: tuple[str, ...] = ()
    install: str = ""
    version: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    run: tuple[str, ...] = Field(min_length=1)
    bridge: bool = False
    visible: tuple[str, ...] = ()
    environment: dict[str, str] = {}

    @property
    def has_product(self) -> bool:
        """False if its build only checks the source."""
        return any("{built}" in word for word in self.build)

    @property
    def executes_entry(self) -> bool:
        return "{entry}" in self.run[0]

    def absence(self) -> str:
        """Which program this machine lacks, and how to get it. Empty if it has them all."""
        for program in self.programs:
            if shutil.which(program) is None:
                return (
                    f"{self.title} bots need `{program}`, which is not installed. {self.install}"
                ).strip()
        return ""

    def require(self) -> None:
        if absence := self.absence():
            raise BotfrayError(absence)

    def sources(self, folder: Path) -> list[str]:
        found = (path for path in folder.rglob("*") if path.suffix.lower() in self.suffixes)
        return sorted(path.relative_to(folder).as_posix() for path in found if path.is_file())

    def installations(self) -> list[Path]:
        """The folders above the `bin` of each program, with links followed and then without."""
        found = [Path(path) for path in map(shutil.which, self.programs) if path]
        return [path.parent.parent for each in found for path in (each.resolve(), each.absolute())]


def fill(words: Sequence[str], sources: Sequence[str] = (), **values: str) -> list[str]:
    """Replaces each {name}. The word {sources} becomes one word for each file."""
    values["python"] = sys.executable
    filled: list[str] = []
    for word in words:
        if word == "{sources}":
            filled += map(as_argument, sources)
        else:
            filled.append(re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), word))
    return filled


def as_argument(file: str) -> str:
    """So that a file's name is not read as a flag, or as a file of further arguments."""
    return f"./{file}" if file.startswith(("-", "@")) else file


def runtime_id(name: str) -> str:
    return _OTHER_NAMES.get(as_id(name), as_id(name))


def runtimes() -> Mapping[str, Runtime]:
    return _table(os.environ.get(TABLE_VARIABLE, ""))


@cache
def _table(additions: str) -> dict[str, Runtime]:
    table: dict[str, Runtime] = {}
    for path in filter(None, [str(Path(__file__).with_suffix(".toml")), additions]):
        for name, values in parse_toml(read_document(Path(path)), path).items():
            if name in (HOUSE, REMOTE) or not re.fullmatch(r"[a-z][a-z0-9-]{0,19}", name):
                raise BotfrayError(
                    f"{path}: {name!r} cannot name a runtime. Use up to 20 small letters, digits "
                    f"and hyphens, and neither {HOUSE} nor {REMOTE}."
                )
            if name in table and isinstance(values, dict):
                values = table[name].model_dump() | values
            table[name] = validate(Runtime, values, f"{path}: {name}")
    return table
