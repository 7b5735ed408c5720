"""What is left out of an upload: junk that people pack by accident, and what .gitignore names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from botfray.bundles.leftovers import quoted_paths
from botfray.bundles.runtimes import runtimes
from botfray.documents import MAX_DOCUMENT_BYTES, decode_text, read_document
from botfray.errors import BotfrayError

# Cargo keeps this file in each vendored crate.
CHECKSUMS = ".cargo-checksum.json"

MAX_PATTERNS = 2_000
MAX_PATTERN_LENGTH = 500
# Each wildcard multiplies the time that a pattern's regular expression can take by a name's length.
MAX_WILDCARDS = 5
# Two stars are one wildcard only where they stand for whole folders.
_WILDCARD = re.compile(r"(?<![^/!])\*\*(?![^/\s])|\*")
_ENTRY_LINE = re.compile(r"^[ \t]*entry[ \t]*=.*", re.IGNORECASE | re.MULTILINE)

_JUNK = {
    "__macosx", ".ds_store", "thumbs.db", "desktop.ini",
    ".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".gradle", ".env",
    "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints", ".venv",
}  # fmt: skip


def is_junk_name(name: str) -> bool:
    return name.lower() in _JUNK or name.startswith("._")


def junk_part(parts: Sequence[str], environments: set[str]) -> str | None:
    """Returns the part of a path that makes it junk, or None if the file is wanted.

    `environments` holds the paths of the upload's virtual environments, which are junk too.
    """
    path = ""
    for part in parts:
        path += f"{part}/"
        if is_junk_name(part) or path[:-1] in environments:
            return "macOS's ._ files" if part.startswith("._") else part
    return None


class IgnoreRules:
    """The .gitignore files below `root`. Each is read when it is first needed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_folder: dict[Path, GitIgnoreSpec] = {}

    def covers(self, path: Path, *, is_folder: bool) -> bool:
        """Returns whether `path`, which is relative to the root, is ignored.

        As in git, the nearest .gitignore that mentions the path decides.
        """
        for folder in path.parents:
            if folder not in self._by_folder:
                self._by_folder[folder] = _read_rules(self._root / folder / ".gitignore")
            name = path.relative_to(folder).as_posix() + "/" * is_folder
            if (verdict := self._by_folder[folder].check_file(name).include) is not None:
                return verdict
        return False


class IgnoredFiles:
    """Applies a folder's .gitignore files, but spares what the bot cannot do without.

    The usual ones name a project's libraries and what it builds. Its build here needs the first,
    and bot.toml may name the second.
    """

    def __init__(self, root: Path, dropped: list[str]) -> None:
        self._root, self._rules, self._dropped = root, IgnoreRules(root), dropped
        manifest = root / "bot.toml"
        text = decode_text(read_document(manifest)) if manifest.is_file() else ""
        line = _ENTRY_LINE.search(text)
        entries = quoted_paths(line[0]) if line else set()
        words = {word for word in quoted_paths(text) if "/" in word or "." in word}
        self._named = set(map(Path, words | entries))
        self._above_named = {folder for path in self._named for folder in path.parents}
        self._entered: set[Path] = set()  # ignored folders that may hold a needed file
        self._whole: set[Path] = set()  # folders that lose nothing
        self._kind: tuple[Path, str] | None = None  # the folder and suffix of an ignored entry
        if (root / "vendor/modules.txt").exists() or any(root.glob(f"vendor/*/{CHECKSUMS}")):
            self._whole.add(Path("vendor"))
        for entry in map(Path, entries):
            if ".." not in entry.parts and self._rules.covers(entry, is_folder=False):
                self._spare_output(entry)

    def _spare_output(self, entry: Path) -> None:
        """Spares what was built together with an entry that is itself ignored."""
        # A name that no pattern mentions shows both `dist` and `dist/*`.
        folders = [at for at in entry.parents[:-1] if self._rules.covers(at / "-", is_folder=False)]
        if folders:
            # JavaScript imports from all over its tree. Above a binary are only other builds.
            is_script = entry.suffix in runtimes()["node"].suffixes
            self._whole.add(folders[-1] if is_script else folders[0])
        elif entry.suffix:
            self._kind = entry.parent, entry.suffix

    def drops(self, path: Path, *, is_folder: bool) -> bool:
        covered = path.parent in self._entered or self._rules.covers(path, is_folder=is_folder)
        if not covered or path in self._named or not self._whole.isdisjoint([path, *path.parents]):
            return False
        has_libraries = not {"lib", "libs"}.isdisjoint(path.parts)
        if not is_folder:
            is_library = path.suffix == ".jar" and (has_libraries or len(path.parts) == 1)
            if is_library or any((at, path.suffix) == self._kind for at in path.parents):
                return False
        elif not (self._root / path).is_symlink() and (has_libraries or path in self._above_named):
            self._entered.add(path)
            return False
        if not is_junk_name(path.name):
            self._dropped.append(path.as_posix())
        return True


def _read_rules(file: Path) -> GitIgnoreSpec:
    data = read_document(file) if file.is_file() else b""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BotfrayError(f"{file} is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes.")
    lines = enumerate(decode_text(data).split("\n"), start=1)
    written = ((number, line) for number, line in lines if line.strip() and line[0] != "#")
    patterns: list[Any] = []
    for count, (number, line) in enumerate(written, start=1):
        # To git a row of stars, such as a rule between sections, means what two do.
        line = re.sub(r"(?<!\\)\*{3,}", "**", line)
        if excess := _excess(line, count):
            raise BotfrayError(f"{file}, line {number}: {excess}.")
        with suppress(ValueError, re.error):  # git, too, passes over a line that it cannot read
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def _excess(pattern: str, count: int) -> str:
    """Returns which limit the `count`th pattern passes, in words, or "" if it passes none."""
    if count > MAX_PATTERNS:
        return f"there are more than the limit of {MAX_PATTERNS:,} patterns"
    if len(pattern) > MAX_PATTERN_LENGTH:
        return f"a pattern is longer than the limit of {MAX_PATTERN_LENGTH} characters"
    if len(_WILDCARD.findall(pattern)) > MAX_WILDCARDS:
        return f"a pattern has more than the limit of {MAX_WILDCARDS} wildcards (* or **)"
    return ""
