"""From a folder, an archive or one file to a bot that can be run or stored."""

import re
import shutil
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from botfray.bundles.manifest import Manifest, read_manifest
from botfray.bundles.mending import mend_files
from botfray.bundles.program import Program
from botfray.bundles.runtimes import Runtime, runtimes
from botfray.bundles.unpacking import unpack
from botfray.errors import BotfrayError


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    mended: list[str]

    @property
    def program(self) -> Program:
        return Program(runtimes()[self.manifest.runtime], self.folder, self.manifest.entry)

    def write_zip(self, target: Path) -> None:
        zip_folder(self.folder, target)


def zip_folder(folder: Path, target: Path) -> None:
    """The same files give the same bytes, so they can be stored under their hash."""
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                info = zipfile.ZipInfo(path.relative_to(folder).as_posix())
                info.compress_type = zipfile.ZIP_DEFLATED
                with path.open("rb") as file, archive.open(info, "w") as member:
                    shutil.copyfileobj(file, member)


def open_bundle(
    source: Path,
    scratch: Path,
    *,
    label: str = "",
    name: str = "",
    game: str = "",
    table: Mapping[str, Runtime] | None = None,
) -> Bundle:
    """Unpacks into the empty folder `scratch`. `label` is the file's name as the user knows it."""
    if not source.exists():
        raise BotfrayError(f"There is no file or folder {source}.")
    label = label or source.resolve().name
    unpacked = unpack(source, scratch, label)
    # A browser saves a second download as "mybot (1).zip".
    stem = re.sub(r"( ?\(\d+\))?(\.tar)?\.\w+$", "", label) if source.is_file() else label
    table, default_name = table or runtimes(), unpacked.wrapper or stem
    manifest = read_manifest(
        scratch, unpacked.mended, default_name=default_name, name=name, game=game, table=table
    )
    mend_files(scratch, table[manifest.runtime], unpacked.mended)
    return Bundle(scratch, manifest, unpacked.mended)
