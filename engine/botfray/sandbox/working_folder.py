"""Lays out a bot's private, writable working folder for one match.

The folder is a file system in memory, of a fixed size. Small files are copied into it, so that the
bot can change them, and large ones are only shown there, read-only. An overlay would need no
copies, but bubblewrap cannot limit the size of one, and has none before 0.10.
"""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

WRITABLE_MB = 64
MAX_COPIED_MB = 32
MAX_COPIED_FILE_MB = 4
# Each mount makes the next one slower, so any further files are symbolic links.
MAX_MOUNTED_FILES = 128

_PAGE_BYTES = 4096
# A bot is likely to write to a file with such a path, so it is copied even if it is large.
_LOG_OR_CACHE = re.compile(r"(?<![a-z])(log|cache|debug)", re.IGNORECASE)


@dataclass
class Layout:
    """How each file and folder in `source` comes to be in the working folder, by relative path."""

    source: Path
    folders: list[str] = field(default_factory=list)  # parents come first
    copied: list[str] = field(default_factory=list)
    mounted: list[str] = field(default_factory=list)
    linked: list[str] = field(default_factory=list)
    size_bytes: int = WRITABLE_MB * 2**20

    @property
    def entries(self) -> int:
        return sum(map(len, (self.folders, self.copied, self.mounted, self.linked)))

    def mount_options(self, inside: str) -> list[str]:
        """Returns bubblewrap's options for the folder `inside`."""
        options = ["--perms", "0777", "--size", str(self.size_bytes), "--tmpfs", inside]
        # Under root, bubblewrap would make these so that only root could write in them.
        parents = {parent for name in self.mounted for parent in Path(name).parents[:-1]}
        for parent in sorted(parents):
            options += ["--perms", "0777", "--dir", f"{inside}/{parent}"]
        for name in self.mounted:
            options += ["--ro-bind", str(self.source / name), f"{inside}/{name}"]
        return options

    def instructions(self) -> bytes:
        """Returns the steps that `filling.py` takes: each is a letter and a path, ended by NUL."""
        steps = {"d": self.folders, "c": self.copied, "l": self.linked}
        return b"".join(os.fsencode(f"{kind}{name}\0") for kind in steps for name in steps[kind])

    def write_to(self, target: Path) -> None:
        """Makes the working folder on disk, for a trusted bot. Nothing then limits its size."""
        for name in self.folders:
            (target / name).mkdir()
        for name in self.copied:
            shutil.copy2(self.source / name, target / name)
        for name in self.mounted + self.linked:
            (target / name).symlink_to((self.source / name).absolute())


def lay_out(source: Path) -> Layout:
    """Returns the layout for the bot in `source`. The smallest files are the first to be copied."""
    layout, sizes = Layout(source), {}
    prefixes = [""]
    for prefix in prefixes:
        with os.scandir(source / prefix) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    layout.folders.append(prefix + entry.name)
                    prefixes.append(f"{prefix}{entry.name}/")
                elif entry.is_file(follow_symlinks=False):
                    sizes[prefix + entry.name] = entry.stat().st_size
    room, others = MAX_COPIED_MB * 2**20, []
    for name, size in sorted(sizes.items(), key=lambda item: item[::-1]):
        if size <= room and (size <= MAX_COPIED_FILE_MB * 2**20 or _LOG_OR_CACHE.search(name)):
            layout.copied.append(name)
            layout.size_bytes += size + -size % _PAGE_BYTES
            room -= size
        else:
            others.append(name)
    layout.linked, layout.mounted = others[:-MAX_MOUNTED_FILES], others[-MAX_MOUNTED_FILES:]
    # A link with a long path takes a page.
    layout.size_bytes += len(layout.linked) * _PAGE_BYTES
    return layout
