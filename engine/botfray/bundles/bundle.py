"""Opens a folder, an archive or one source file as a bundle: a bot that can be run or stored."""

import json
import re
import shutil
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from botfray.bundles.ignoring import CHECKSUMS
from botfray.bundles.layouts.cpp import HEADERS
from botfray.bundles.layouts.project import first_few
from botfray.bundles.manifest import Manifest, needed_output, read_manifest
from botfray.bundles.runtimes import Runtime, runtimes
from botfray.bundles.unpacking import name_of_download, unpack_project
from botfray.documents import MAX_DOCUMENT_BYTES, decode_text, is_plain_utf8, read_document
from botfray.errors import BotfrayError

# This much of a file shows whether it starts with #!, in any encoding.
_START_BYTES = 64
_UNIX = 3
_PACKAGE_CHECKSUM = re.compile(rb'"package"\s*:\s*"(\w+)"')


@dataclass(frozen=True)
class Bundle:
    """A bot's unpacked files and its manifest. `mended` has a sentence for each repair made."""

    folder: Path
    manifest: Manifest
    mended: list[str]

    def write_zip(self, target: Path) -> None:
        zip_folder(self.folder, target)


def zip_folder(folder: Path, target: Path) -> None:
    """Writes a zip whose bytes depend only on the files, so that it can be stored by its hash."""
    with zipfile.ZipFile(target, "w") as archive:
        # Windows would sort the paths without case, and mark each member as its own.
        for path in sorted(folder.rglob("*"), key=lambda path: path.parts):
            if path.is_file():
                info = zipfile.ZipInfo(path.relative_to(folder).as_posix())
                info.compress_type, info.create_system = zipfile.ZIP_DEFLATED, _UNIX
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
    """Unpacks `source` into the empty folder `scratch`, reads its manifest and mends its files.

    `label` is the file's name as the user knows it. `name` and `game` are as in `read_manifest`,
    and `table` replaces this machine's runtimes. Raises `BotfrayError` if the upload cannot be
    used.
    """
    if not source.exists():
        raise BotfrayError(f"There is no file or folder {source}.")
    label = label or source.resolve().name
    table = table or runtimes()
    unpacked = unpack_project(
        source, scratch, label, table, partial(needed_output, scratch, table=table)
    )
    manifest = read_manifest(
        scratch,
        unpacked.mended,
        default_name=unpacked.wrapper or (name_of_download(label) if source.is_file() else label),
        name=name,
        game=game,
        table=table,
        is_unpacked=True,
    )
    runtime = table[manifest.runtime]
    if runtime.layout != "jar":
        _mend_files(scratch, runtime, unpacked.mended)
    if runtime.layout == "rust":
        _forget_checksums(scratch)
    manifest.recipe.store_in(scratch)
    return Bundle(scratch, manifest, unpacked.mended)


def _forget_checksums(folder: Path) -> None:
    """Lets Cargo use vendored crates whose junk was left out, or whose line endings git changed."""
    for path in folder.rglob(CHECKSUMS):
        if path.is_file():
            found = _PACKAGE_CHECKSUM.search(read_document(path))
            package = found[1].decode() if found else None
            path.write_bytes(json.dumps({"files": {}, "package": package}).encode())


def _mend_files(folder: Path, runtime: Runtime, mended: list[str]) -> None:
    """Saves sources and scripts as plain UTF-8, since compilers and the kernel need that.

    It changes files in place, so `folder` must be an unpacked copy and never the author's own.
    """
    sources = set(runtime.sources(folder, HEADERS if runtime.layout == "cpp" else ()))
    rewritten = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        if runtime.executes_entry:
            # Many archives keep no exec bits, and a script may start any of the bot's files.
            path.chmod(0o755)
        if not (runtime.executes_entry or name in sources):
            continue
        data = read_document(path)
        if len(data) > MAX_DOCUMENT_BYTES:
            continue
        if name not in sources and not decode_text(data[:_START_BYTES]).startswith("#!"):
            continue
        text = decode_text(data)
        if runtime.executes_entry:
            needs_mending = b"\r\n" in data or not is_plain_utf8(data, text)
        else:
            # Python honours a declared encoding, which would then be wrong.
            needs_mending = not is_plain_utf8(data, text) and b"coding" not in data[:200]
        if needs_mending:
            path.write_bytes(text.encode())
            rewritten.append(name)
    if rewritten:
        mended.append(f"Saved {first_few(rewritten)} as plain UTF-8 with Unix line endings.")
