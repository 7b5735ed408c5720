"""The libraries that every Python bot has without asking, and how a bot is kept to its own."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Annotated

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from pydantic import BaseModel, Field

import botfray
from botfray import registry
from botfray.libraries import MAX_LIBRARIES_MB
from botfray.libraries.startup import sitecustomize

STARTUP_FOLDER = Path(sitecustomize.__file__).parent
# What `Program.libraries` is for a bot that gets the provided libraries and no others.
NO_LIBRARIES = STARTUP_FOLDER

# The SDK runs on these. A bot always gets the site's own, so that no lock of its own can break it
# when the site is upgraded.
_SDK_LIBRARIES = {
    "chardet", "grpcio", "mypy-extensions", "protobuf", "pydantic", "pydantic-core", "zstandard",
}  # fmt: skip


@dataclass(frozen=True)
class Provided:
    """An installed library. A bot may have another version of it instead, if that is `allowed`."""

    version: str
    allowed: SpecifierSet
    modules: frozenset[str]


class SiteLibraries(BaseModel):
    """What decides which libraries a site gives a bot, apart from its package index."""

    installs: bool = Field(description="False if the operator has turned installing off.")
    max_mb: int = Field(description="The most that one bot's libraries may take.")
    python: str = Field(pattern=r"^3\.\d+\.\d+$")
    provided: dict[str, Annotated[str, Field(pattern=r"^[\w.!+]+$")]] = Field(
        description="The version of each library that every bot has."
    )

    @staticmethod
    def here(*, installs: bool = True, max_mb: int = MAX_LIBRARIES_MB) -> "SiteLibraries":
        """Returns what a site that ran on this very Python would give."""
        return SiteLibraries(
            installs=installs,
            max_mb=max_mb,
            python=".".join(map(str, sys.version_info[:3])),
            provided={name: each.version for name, each in provided_libraries().items()},
        )

    @property
    def markers(self) -> dict[str, str]:
        """The values that a requirement's marker sees on a worker, whatever this machine is."""
        return {
            "os_name": "posix",
            "platform_system": "Linux",
            "sys_platform": "linux",
            "python_full_version": self.python,
            "python_version": self.python.rpartition(".")[0],
        }


def is_botfrays(name: str) -> bool:
    """Returns whether a library is Botfray or a game of it, which no index is ever asked for."""
    return name.partition("-")[0] == "botfray" or name in game_packages()


def is_fixed(name: str) -> bool:
    """Returns whether a bot gets the site's own version of a library, whatever it asks for."""
    return name in _SDK_LIBRARIES or is_botfrays(name)


@cache
def game_packages() -> frozenset[str]:
    """Returns the names of the installed distributions that hold games, Botfray's included."""
    points = metadata.entry_points(group=registry.GROUP)
    return frozenset({"botfray", *(canonicalize_name(p.dist.name) for p in points if p.dist)})


@cache
def provided_libraries() -> Mapping[str, Provided]:
    """Returns numpy, and all that the SDK and the installed games need, by name."""
    roots = {"numpy", *_SDK_LIBRARIES}
    wanted = [each for each in _needs("botfray") if canonicalize_name(each.name) in roots]
    wanted += map(Requirement, sorted(roots))
    wanted += (each for name in game_packages() - {"botfray"} for each in _needs(name))
    found: dict[str, Provided] = {}
    for requirement in wanted:
        name = canonicalize_name(requirement.name)
        if known := found.get(name):
            allowed = known.allowed & requirement.specifier
            found[name] = Provided(known.version, allowed, known.modules)
        elif not is_botfrays(name):
            with suppress(metadata.PackageNotFoundError):
                found[name] = Provided(
                    metadata.version(name), requirement.specifier, _modules(name)
                )
                wanted += _needs(name)
    return found


def _needs(name: str) -> list[Requirement]:
    """Returns what an installed distribution requires on this machine, without its extras."""
    needs = map(Requirement, metadata.requires(name) or ())
    return [each for each in needs if not each.marker or each.marker.evaluate({"extra": ""})]


def _modules(name: str) -> frozenset[str]:
    """Returns the names by which an installed distribution is imported."""
    distribution = metadata.distribution(name)
    record = (distribution.read_text("RECORD") or "").splitlines()
    names = {line.partition(",")[0].partition("/")[0].partition(".")[0] for line in record}
    names.update((distribution.read_text("top_level.txt") or name.replace("-", "_")).split())
    return frozenset(each for each in names if each and "-" not in each)


@cache
def _provided_modules() -> str:
    names = {botfray.__name__, *(path.name.partition(".")[0] for path in registry.plugin_paths())}
    names.update(*(each.modules for each in provided_libraries().values()))
    return " ".join(sorted(names))


def with_libraries(
    environment: Mapping[str, str], libraries: Path, *, startup: Path = STARTUP_FOLDER
) -> dict[str, str]:
    """Returns `environment`, changed so that Python finds only `libraries` and the provided ones.

    `libraries` and `startup` are paths as the bot will see them.
    """
    path = filter(None, [str(startup), environment.get("PYTHONPATH")])
    return {
        **environment,
        "PYTHONPATH": os.pathsep.join(path),
        sitecustomize.LIBRARIES_VARIABLE: "" if libraries == NO_LIBRARIES else str(libraries),
        sitecustomize.MODULES_VARIABLE: _provided_modules(),
    }
