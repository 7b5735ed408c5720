"""From a folder, an archive or one file to a bot that can be run or stored."""

import re
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from botfray.bundles.manifest import Manifest, read_manifest
from botfray.bundles.unpacking import unpack
from botfray.errors import BotfrayError


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    mended: list[str]

    def write_zip(self, target: Path) -> None:
        """The same files give the same bytes, so a bundle can be stored under its hash."""
        with zipfile.ZipFile(target, "w") as archive:
            for path in sorted(self.folder.rglob("*")):
                if path.is_file():
                    info = zipfile.ZipInfo(path.relative_to(self.folder).as_posix())
                    info.compress_type = zipfile.ZIP_DEFLATED
                    with path.open("rb") as file, archive.open(info, "w") as member:
                        shutil.copyfileobj(file, member)


def open_bundle(
    source: Path, scratch: Path, *, label: str = "", name: str = "", game: str = ""
) -> Bundle:
    """Unpacks into the empty folder `scratch`. `label` is the file's name as the user knows it."""
    if not source.exists():
        raise BotfrayError(f"There is no file or folder {source}.")
    label = label or source.resolve().name
    unpacked = unpack(source, scratch, label)
    # A browser saves a second download as "mybot (1).zip".
    stem = re.sub(r"( ?\(\d+\))?(\.tar)?\.\w+$", "", label) if source.is_file() else label
    manifest = read_manifest(
        scratch, unpacked.mended, default_name=unpacked.wrapper or stem, name=name, game=game
    )
    return Bundle(scratch, manifest, unpacked.mended)
