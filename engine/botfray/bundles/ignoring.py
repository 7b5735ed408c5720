"""The .gitignore files of a bot's folder."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from botfray.documents import MAX_DOCUMENT_BYTES, decode_text, read_document
from botfray.errors import BotfrayError

MAX_PATTERNS = 2_000
MAX_PATTERN_LENGTH = 500
# Each wildcard multiplies the time that a pattern's regular expression can take by a name's length.
MAX_WILDCARDS = 5
# Two stars are one wildcard only where they stand for whole folders.
_WILDCARD = re.compile(r"(?<![^/!])\*\*(?![^/\s])|\*")


class IgnoreRules:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_folder: dict[Path, GitIgnoreSpec] = {}

    def covers(self, path: Path, *, is_folder: bool) -> bool:
        """`path` is relative to the root. As in git, the nearest file that mentions it decides."""
        for folder in path.parents:
            if folder not in self._by_folder:
                self._by_folder[folder] = _read_rules(self._root / folder / ".gitignore")
            name = path.relative_to(folder).as_posix() + "/" * is_folder
            if (verdict := self._by_folder[folder].check_file(name).include) is not None:
                return verdict
        return False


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
    if count > MAX_PATTERNS:
        return f"there are more than the limit of {MAX_PATTERNS:,} patterns"
    if len(pattern) > MAX_PATTERN_LENGTH:
        return f"a pattern is longer than the limit of {MAX_PATTERN_LENGTH} characters"
    if len(_WILDCARD.findall(pattern)) > MAX_WILDCARDS:
        return f"a pattern has more than the limit of {MAX_WILDCARDS} wildcards (* or **)"
    return ""
