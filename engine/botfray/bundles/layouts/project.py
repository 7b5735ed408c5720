"""A project's files, as the modules of this package read them."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cached_property
from itertools import islice
from pathlib import Path

from botfray.bundles import limits
from botfray.bundles.archives import folder_members
from botfray.bundles.leftovers import Leftovers
from botfray.documents import decode_text, read_document
from botfray.errors import BotfrayError

# Files past this are taken to be empty, so that a huge upload is not slow to open.
MAX_READ_BYTES = 8 * limits.MEGABYTE
# Matching can take a pattern's length times a path's, for each pair of them.
_MAX_MATCHING_STEPS = 200_000_000

_SIDE_FOLDERS = re.compile(
    r"(?:unit_?|integration_?)?test(?:s|ing|data|fixtures)?|.*[._-]tests?|tools?|scripts?|examples?"
    r"|samples?|bench(?:es|marks?)?|jmh|fuzz|docs?|notebooks?|old|backup|build|buildsrc|dist"
    r"|vendor|third_?party|extern(?:al)?|node_modules|\..+"
)
_SIDE_FILES = re.compile(r"test_.*|.*_test\.\w+|setup\.py|conftest\.py|build\.rs|.*\.config\.\w+")
_PACKAGE_DOMAIN = re.compile(r"com|org|net|edu|dev|[a-z]{2}")
_COMMENT_OR_LITERAL = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) ) | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)'""",
    re.VERBOSE | re.DOTALL,
)


class Project:
    """The files in a bot's folder, by their paths below it. They are listed when first needed.

    An author's own folder is seen as it would be uploaded, without leftovers and ignored files.
    """

    def __init__(self, folder: Path, *, is_unpacked: bool) -> None:
        self.folder, self._is_unpacked = folder, is_unpacked
        self._texts: dict[str, str] = {}
        self._codes: dict[str, str] = {}
        self._bytes_read = self._matching_steps = 0

    @cached_property
    def files(self) -> list[str]:
        if self._is_unpacked:
            found = (path for path in self.folder.rglob("*") if path.is_file())
            return sorted(path.relative_to(self.folder).as_posix() for path in found)
        members = islice(folder_members(self.folder), limits.MAX_MEMBERS)
        paths = [tuple(member.name.split("/")) for member in members if not member.problem]
        leftovers = Leftovers(paths)
        return sorted("/".join(parts) for parts in paths if not leftovers.find(parts))

    @cached_property
    def _file_set(self) -> set[str]:
        return set(self.files)

    def __contains__(self, path: str) -> bool:
        return path in self._file_set

    def ending_in(self, suffixes: tuple[str, ...]) -> list[str]:
        return [path for path in self.files if path.lower().endswith(suffixes)]

    def matching(self, pattern: str, paths: list[str], *, at_any_depth: bool = False) -> list[str]:
        """Returns the paths that a pattern matches, where * stays in a folder and ** does not."""
        if pattern in self and not at_any_depth:
            return [pattern] if pattern in paths else []
        # Compiling a pattern takes as long as matching some thousands of characters.
        self._matching_steps += len(pattern) * (10_000 + sum(map(len, paths)))
        if self._matching_steps > _MAX_MATCHING_STEPS:
            raise BotfrayError(
                "The project chooses its sources with too many patterns. Use fewer, in bot.toml "
                "or CMakeLists.txt."
            )
        forms = {pattern.replace("**/", "*/"), pattern.replace("**/", "")}
        matches = re.compile("|".join(map(translate, forms))).match
        depth = None if at_any_depth or "**" in pattern else pattern.count("/")
        return [path for path in paths if depth in (None, path.count("/")) and matches(path)]

    def text(self, path: str) -> str:
        if path not in self._texts:
            data = read_document(self.folder / path) if self._bytes_read < MAX_READ_BYTES else b""
            self._bytes_read += len(data)
            self._texts[path] = decode_text(data)
        return self._texts[path]

    def code(self, path: str) -> str:
        """Returns a file's text without the comments that C++, Java, Rust and Go have."""
        if path not in self._codes:
            self._codes[path] = _COMMENT_OR_LITERAL.sub(
                lambda found: " " if found["comment"] else found[0], self.text(path)
            )
        return self._codes[path]


def side_folder(path: str) -> str:
    """Returns the folder of tests, tools, examples or the like that holds a file, or ""."""
    parts = path.split("/")[:-1]
    for depth, part in enumerate(parts, start=1):
        if _SIDE_FOLDERS.fullmatch(part.lower()):
            return "/".join(parts[:depth])
        # What follows is a package, such as com.example.
        if part == "java" or (path.endswith(".java") and _PACKAGE_DOMAIN.fullmatch(part)):
            break
    return ""


def is_aside(path: str) -> bool:
    """Returns whether a file's path suggests that it is not the bot itself."""
    return bool(side_folder(path) or _SIDE_FILES.fullmatch(path.rpartition("/")[2]))


def first_few(names: Iterable[str]) -> str:
    """Returns a few of the names, for a remark or an error."""
    first = list(islice(names, 7))
    return ", ".join(first[:6]) + (" and others" if len(first) > 6 else "")
