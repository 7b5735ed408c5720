"""Tells what build tools and IDEs left in a project from what its author put there.

A name alone proves nothing, since a bot may keep its own files in `build` or `target`. So each kind
of folder is known by the files in it or beside it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import Enum, auto

Parts = tuple[str, ...]

_GRADLE_FILES = {"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
_CARGO_CACHES = {"deps", "build", "incremental", "examples", ".fingerprint"}
_VISUAL_STUDIO_FOLDERS = {"x64", "x86", "Win32", "ARM64", "Debug", "Release"}
_VISUAL_STUDIO_FILES = (".sln", ".slnx", ".vcxproj")
_CACHE_SUFFIXES = (".o", ".obj", ".pdb", ".ilk", ".pch", ".idb", ".tlog", ".rlib", ".rmeta")
_QUOTED_PATH = re.compile(r"""["'`](?:\.\.?/){0,9}([\w.-][\w ./\\-]{0,200})(?=["'`])""")


class Leftover(Enum):
    CACHE = auto()  # no bot needs it
    OUTPUT = auto()  # a bot may need it, if the server does not build that bot from its source


def is_cache(name: str, beside: Collection[str]) -> bool:
    """Returns whether a folder holds only a tool's working files.

    `beside` has the names of all that is in the same folder as it.
    """
    return (
        name == "CMakeFiles"
        or (name == "_deps" and "CMakeCache.txt" in beside)
        or (name in _CARGO_CACHES and ".fingerprint" in beside)
        or (name == "doc" and ".rustc_info.json" in beside)
    )


class Leftovers:
    """The leftovers among a project's files, which are given by their paths."""

    def __init__(self, paths: Iterable[Parts]) -> None:
        self._names: defaultdict[Parts, set[str]] = defaultdict(set)
        self._kinds: dict[Parts, Leftover | None] = {}
        self._has_solution: dict[Parts, bool] = {}
        for parts in paths:
            for depth in reversed(range(len(parts))):
                names = self._names[parts[:depth]]
                if parts[depth] in names:
                    break
                names.add(parts[depth])

    def find(self, parts: Parts) -> tuple[Leftover, str] | None:
        """Returns what kind of leftover a file is and the folder that makes it so, or None."""
        found = None
        for depth in range(1, len(parts)):
            folder = parts[:depth]
            if folder not in self._kinds:
                self._kinds[folder] = self._kind_of(folder)
            if self._kinds[folder] is Leftover.CACHE:
                return Leftover.CACHE, found or "/".join(folder)
            if self._kinds[folder] is Leftover.OUTPUT:
                found = found or "/".join(folder)
            if folder[-1] in ("node_modules", "vendor") and not found:
                # A library is kept whole, apart from npm's links to its commands.
                is_link = folder[-1] == "node_modules" and ".bin" in parts[:-1]
                return (Leftover.CACHE, "node_modules/.bin") if is_link else None
        if found:
            return Leftover.CACHE if parts[-1].endswith(_CACHE_SUFFIXES) else Leftover.OUTPUT, found
        return None

    def _kind_of(self, folder: Parts) -> Leftover | None:
        name, inside, beside = folder[-1], self._names[folder], self._names[folder[:-1]]
        if is_cache(name, beside):
            return Leftover.CACHE
        if "CMakeLists.txt" in inside:
            return None
        is_output = (
            "CMakeCache.txt" in inside
            or name.startswith("cmake-build-")
            or (name == "target" and not beside.isdisjoint(("Cargo.toml", "pom.xml")))
            or (name == "build" and not beside.isdisjoint(_GRADLE_FILES))
            or (name == "build" and any(each.startswith("bdist.") for each in inside))
            or (name == "bin" and ".classpath" in beside)
            or folder[-2:] in (("out", "production"), ("out", "test"), ("out", "artifacts"))
            or (name in _VISUAL_STUDIO_FOLDERS and self._is_in_solution(folder[:-1]))
        )
        return Leftover.OUTPUT if is_output else None

    def _is_in_solution(self, folder: Parts) -> bool:
        """Returns whether a folder, or the one above it, holds a project of Visual Studio."""
        for place in (folder, folder[:-1]):
            if place not in self._has_solution:
                names = self._names[place]
                self._has_solution[place] = any(n.endswith(_VISUAL_STUDIO_FILES) for n in names)
        return self._has_solution[folder] or self._has_solution[folder[:-1]]


def quoted_paths(text: str) -> set[str]:
    """Returns what may be paths in a source file or in bot.toml, with forward slashes."""
    return {re.sub(r"[\\/]+", "/", found) for found in _QUOTED_PATH.findall(text)}


def is_named(parts: Parts, paths: Collection[str]) -> bool:
    """Returns whether `paths` has a file or a folder that holds it.

    A bare word such as "target" does not count, since it is seldom a path.
    """
    folders = ("/".join(parts[:depth]) for depth in range(2, len(parts) + 1))
    return f"{parts[0]}/" in paths or any(each in paths or f"{each}/" in paths for each in folders)
