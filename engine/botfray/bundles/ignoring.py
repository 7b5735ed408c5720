"""The .gitignore files of a bot's folder."""

import re
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from botfray.documents import decode_text, read_document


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
    rules = GitIgnoreSpec.from_lines([])
    for line in decode_text(read_document(file)).splitlines() if file.is_file() else ():
        with suppress(ValueError, re.error):  # git, too, passes over a line that it cannot read
            rules += GitIgnoreSpec.from_lines([line])
    return rules
