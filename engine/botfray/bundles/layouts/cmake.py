"""Reads what a project's CMakeLists.txt files say about one of its programs.

CMake itself is not run. It would stop at a test library that it cannot fetch, or at a project that
asks for the newer CMake of its author's IDE, although the bot needs neither.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from botfray.bundles.layouts.project import Project

LISTS = "CMakeLists.txt"
# Variables and patterns multiply a project's words. Reading gives up after this much work.
_MAX_WORK = 2_000_000

_TOKEN = re.compile(
    r"""
      \#\[\[ .*? (?:\]\]|\Z) | \#[^\n]*
    | " ( (?:[^"\\]|\\.)*+ ) "?
    | ( [()] )
    | ( (?: [^\s()\#"] | "[^"\n]*+"? )++ )
    """,
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_BLOCKS = ("if", "foreach", "while", "function", "macro")
_BLOCK_ENDS = tuple(f"end{name}" for name in _BLOCKS)
_SOURCES = (".cpp", ".cc", ".cxx", ".c")
# It stands for a value that only CMake could work out.
_UNKNOWN = "$?"
# It stands for the project's own folder, at the start of a path.
_TOP = "\0"


@dataclass
class Target:
    sources: list[str] = field(default_factory=list)
    include_folders: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    folder: str = ""  # whose CMakeLists.txt adds it
    is_complete: bool = True  # whether `sources` is known to have them all


class _TooMuchWorkError(Exception):
    pass


def target_of(project: Project, entry: str) -> Target | None:
    """Returns the program that is built from `entry`, joined with the libraries that it links."""
    if LISTS not in project:
        return None
    reader = _Reader(project)
    try:
        reader.read("", {"CMAKE_SOURCE_DIR": [_TOP]}, Target())
    except (_TooMuchWorkError, RecursionError):
        return None
    names = [name for name in reader.programs if entry in reader.targets[name].sources][:1]
    if not names:
        return None
    whole, seen = Target(is_complete=reader.is_complete), set(names)
    for name in names:
        target = reader.targets[name]
        if shared := reader.by_folder.pop(target.folder, None):
            whole.include_folders += shared.include_folders
            whole.flags += shared.flags
        whole.sources += target.sources
        whole.include_folders += target.include_folders
        whole.flags += target.flags
        whole.is_complete &= target.is_complete
        for link in target.links:
            if link in reader.targets and link not in seen:
                seen.add(link)
                names.append(link)
    return whole


class _Reader:
    """Follows the commands that are always carried out."""

    def __init__(self, project: Project) -> None:
        self.project, self.work = project, 0
        self.targets: defaultdict[str, Target] = defaultdict(Target)
        self.programs: list[str] = []
        self.by_folder: dict[str, Target] = {}  # what applies to every target of a folder
        self.is_complete = True

    def read(self, folder: str, variables: dict[str, list[str]], above: Target) -> None:
        self._spend(len(above.include_folders) + len(above.flags))
        self.by_folder[folder] = Target(
            include_folders=[*above.include_folders], flags=[*above.flags]
        )
        text = self.project.text(posixpath.join(folder, LISTS))
        self._spend(len(text) + len(variables) + 100)
        here = [_from_top(folder)]
        variables = variables | {"CMAKE_CURRENT_SOURCE_DIR": here, "CMAKE_CURRENT_LIST_DIR": here}
        depth = 0
        for command, written in _commands(text):
            depth += (command in _BLOCKS) - (command in _BLOCK_ENDS)
            words = [word for each in written for word in self._expand(each, variables)]
            if words and depth > 0:
                self._mark_unknown(command, words, variables)
            elif words:
                self._follow(command, words, folder, variables)

    def _mark_unknown(
        self, command: str, words: list[str], variables: dict[str, list[str]]
    ) -> None:
        """Notes what a command that may or may not be carried out makes unknown."""
        if command in ("set", "list", "file"):
            variables[words[command != "set" and len(words) > 1]] = [_UNKNOWN]
        elif command in ("add_library", "target_sources", "target_link_libraries"):
            self.targets[words[0]].is_complete = False
        elif command == "add_subdirectory" and "test" not in words[0].lower():
            self.is_complete = False

    def _follow(
        self, command: str, words: list[str], folder: str, variables: dict[str, list[str]]
    ) -> None:
        first, *rest = words
        shared = self.by_folder[folder]
        paths = [_resolve(folder, word) for word in words]
        match command, words:
            case "project", _:
                variables |= {"PROJECT_NAME": [first], "PROJECT_SOURCE_DIR": [_from_top(folder)]}
            case "set", ["CMAKE_CXX_STANDARD", "23" | "26", *_]:
                shared.flags.append("-std=c++2b")
            case "set", [*_, "PARENT_SCOPE"]:
                self.is_complete = False
            case "set", _:
                variables[first] = rest[: rest.index("CACHE")] if "CACHE" in rest else rest
            case "list", ["APPEND", name, *items]:
                self._spend(len(variables.get(name, ())))
                variables[name] = [*variables.get(name, ()), *items]
            case "list", ["REMOVE_ITEM", name, *_]:
                self._spend(len(variables.get(name, ())))
                gone = set(paths[2:])
                kept = variables.get(name, [_UNKNOWN])
                variables[name] = [each for each in kept if _resolve(folder, each) not in gone]
            case "file", ["GLOB" | "GLOB_RECURSE", name, *_]:
                variables[name] = self._glob(paths[2:], at_any_depth=first != "GLOB")
            case "list" | "file" | "aux_source_directory", [_, name, *_]:
                variables[name] = [_UNKNOWN]
            case "add_subdirectory", _ if posixpath.join(paths[0], LISTS) in self.project:
                self.read(paths[0], variables, shared)
            case "include", _ if first.endswith(".cmake"):
                self.is_complete = False
            case "add_library", [_, "ALIAS", name]:
                self.targets[first].links.append(name)
            case "add_executable" | "add_library" | "target_sources", _:
                sources = [path for path in paths[1:] if path.lower().endswith(_SOURCES)]
                target = self.targets[first]
                target.sources += sources
                target.is_complete &= all(path in self.project for path in sources)
                target.is_complete &= not any("$" in word for word in rest)
                if command != "target_sources":
                    target.folder = folder
                if command == "add_executable":
                    self.programs.append(first)
            case "target_link_libraries", _:
                self.targets[first].links += rest
                self.targets[first].is_complete &= not any("$" in word for word in rest)
            case "include_directories", _:
                shared.include_folders += paths
            case "target_include_directories", _:
                self.targets[first].include_folders += paths[1:]
            case "add_compile_definitions" | "add_definitions", _:
                shared.flags += _definitions(words)
            case "target_compile_definitions", _:
                self.targets[first].flags += _definitions(rest)
            case "target_compile_features", _ if {"cxx_std_23", "cxx_std_26"} & {*rest}:
                self.targets[first].flags.append("-std=c++2b")

    def _glob(self, patterns: list[str], *, at_any_depth: bool) -> list[str]:
        files = self.project.files
        self._spend(len(patterns) * len(files))
        found = (self.project.matching(each, files, at_any_depth=at_any_depth) for each in patterns)
        return [_from_top(path) for paths in found for path in paths]

    def _expand(self, word: str, variables: dict[str, list[str]]) -> list[str]:
        def value(found: re.Match[str]) -> str:
            text = ";".join(variables.get(found[1], [_UNKNOWN]))
            self._spend(len(text))
            return text

        return [each for each in _VARIABLE.sub(value, word).split(";") if each]

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > _MAX_WORK:
            raise _TooMuchWorkError


def _commands(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yields the name of each command, in small letters, and its words."""
    name, depth = "", 0
    words: list[str] = []
    for quoted, bracket, bare in _TOKEN.findall(text):
        depth += (bracket == "(") - (bracket == ")")
        if bracket == ")" and depth == 0:
            yield name.lower(), words
            words = []
        elif depth == 0:
            name = bare or name
        elif quoted or bare:
            words.append((bare or quoted).replace('\\"', '"'))


def _from_top(path: str) -> str:
    return f"{_TOP}/{path}".rstrip("/")


def _resolve(folder: str, word: str) -> str:
    """Returns a path that was written in `folder` as one from the top of the project."""
    return posixpath.normpath(posixpath.join("/", folder, word.replace(_TOP, "/"))).lstrip("/")


def _definitions(words: list[str]) -> list[str]:
    # A bot is built and played in its own folder, wherever that is.
    names = (word.removeprefix("-D").replace(_TOP, ".") for word in words if "$" not in word)
    return [f"-D{name}" for name in names if name not in ("PUBLIC", "PRIVATE", "INTERFACE")]
