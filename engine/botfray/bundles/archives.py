"""Lists what is in a folder, a zip, a tar or a single file, without trusting any of it."""

import math
import os
import stat
import struct
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from io import BufferedReader, FileIO
from itertools import islice
from pathlib import Path
from typing import IO

from botfray.bundles import limits
from botfray.bundles.ignoring import IgnoredFiles, is_junk_name
from botfray.bundles.leftovers import is_cache
from botfray.bundles.runtimes import runtimes
from botfray.bundles.unsupported import why_unsupported
from botfray.errors import BotfrayError

_OTHER_ARCHIVES = {b"7z\xbc\xaf": "7z", b"Rar!": "RAR", b"BZh": "bzip2", b"\xfd7zXZ": "xz"}
_BLOCK = limits.MEGABYTE
_GZIP = 16 + zlib.MAX_WBITS
# Before Python 3.11.10, tarfile takes time that grows with the square of a header's size.
_TAR_HEADER_BYTES = 16 * 1024
# So a listing gets this much CPU time, and for each member ten times what an ordinary one takes.
_TAR_LISTING_SECONDS = 1
_TAR_MEMBER_SECONDS = 0.0005
# zipfile does the same with the size of a member's extra field, which is usually under 50 bytes.
_ZIP_EXTRA_BYTES = 1024
_ZIP_ENTRY = struct.Struct("<28x3H12x")  # the lengths of its name, extra field and comment


@dataclass(frozen=True)
class Member:
    """One file of an upload, which has not been read yet."""

    name: str
    size: int  # as the archive claims, which may be false
    open: Callable[[], IO[bytes] | None]
    problem: str = ""  # why it must be refused, unless it is left out as junk anyway


def list_members(
    source: Path, label: str, cleanup: ExitStack, ignored: list[str] | None = None
) -> list[Member]:
    """Returns the files in `source`, whose kind is told from its content and not its extension.

    `label` is the name that the user knows the file by. The members can be opened until `cleanup`
    closes. For a folder, the paths that .gitignore leaves out are added to `ignored`.
    """
    if source.is_dir():
        found = folder_members(source, ignored)
    elif source.stat().st_size > limits.MAX_PACKED_BYTES:
        raise BotfrayError(
            f"{label} is too large. The limits are {limits.SUMMARY}. Pack it again without build "
            "folders, such as target."
        )
    else:
        found = _file_members(source, label, cleanup)
    members = list(islice(found, limits.MAX_MEMBERS + 1))
    if len(members) > limits.MAX_MEMBERS:
        raise _too_many(label)
    return members


def _file_members(source: Path, label: str, cleanup: ExitStack) -> Iterator[Member]:
    with source.open("rb") as file:
        start = file.read(512)
    alone = iter([Member(label, source.stat().st_size, partial(_open, source))])
    if label.lower().endswith(".jar"):  # which is a zip, but is run as it is
        return alone
    if start.startswith(b"PK") and start[2:4] in (b"\x03\x04", b"\x05\x06", b"\x07\x08"):
        return zip_members(source, label, cleanup)
    if start.startswith(b"\x1f\x8b"):
        return _tar_members(_gunzip(source, label, cleanup), label, cleanup)
    if start[257:262] == b"ustar":
        return _tar_members(source, label, cleanup)
    for magic, kind in _OTHER_ARCHIVES.items():
        if start.startswith(magic):
            raise BotfrayError(f"{label} is a {kind} archive. Send a zip, a tar or a tar.gz.")
    if not any(label.lower().endswith(runtime.suffixes) for runtime in runtimes().values()):
        raise BotfrayError(
            why_unsupported([label], runtimes())
            or f"{label} is not a zip, a tar, a tar.gz or a source file such as bot.py."
        )
    return alone


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def folder_members(root: Path, ignored: list[str] | None = None) -> Iterator[Member]:
    """Yields a folder's files, less junk, build tools' caches and what .gitignore names.

    It adds the paths that .gitignore took out to `ignored`.
    """
    is_ignored = IgnoredFiles(root, [] if ignored is None else ignored).drops
    for parent, folders, files in os.walk(root):
        here, beside = Path(parent).relative_to(root), {*folders, *files}
        folders[:] = [
            name
            for name in sorted(folders)
            if not is_junk_name(name)
            and not is_cache(name, beside)
            and not is_ignored(here / name, is_folder=True)
            and not (root / here / name / "pyvenv.cfg").exists()
        ]
        links = [name for name in folders if (root / here / name).is_symlink()]
        for name in sorted(files + links):
            path = root / here / name
            if not is_ignored(here / name, is_folder=False):
                status = path.lstat()
                problem = "" if stat.S_ISREG(status.st_mode) else "is a link or a device"
                yield Member(
                    (here / name).as_posix(), status.st_size, partial(_open, path), problem
                )


class _ZipSource(BufferedReader):
    """A zip file that checks the size of its directory, which zipfile loads whole into memory."""

    label = ""
    is_listed = False

    def read(self, size: int | None = -1) -> bytes:
        if self.is_listed:
            return super().read(size)
        if (size or 0) > limits.MAX_LISTING_BYTES:
            raise _long_listing(self.label)
        data, at, entries = super().read(size), 0, 0
        while data.startswith(b"PK\x01\x02", at) and at + _ZIP_ENTRY.size <= len(data):
            name, extra, comment = _ZIP_ENTRY.unpack_from(data, at)
            at, entries = at + _ZIP_ENTRY.size + name + extra + comment, entries + 1
            if entries > limits.MAX_MEMBERS:
                raise _too_many(self.label)
            if extra > _ZIP_EXTRA_BYTES:
                raise zipfile.BadZipFile(f"an extra field is over {_ZIP_EXTRA_BYTES:,} bytes")
        return data


def zip_members(source: Path, label: str, cleanup: ExitStack) -> Iterator[Member]:
    file = cleanup.enter_context(_ZipSource(FileIO(source)))
    file.label = label
    archive = cleanup.enter_context(zipfile.ZipFile(file))
    file.is_listed = True
    # Otherwise the same bytes could be unpacked once for every member.
    if sum(info.compress_size for info in archive.infolist()) > source.stat().st_size:
        raise zipfile.BadZipFile("its members overlap")
    for info in archive.infolist():
        name = info.orig_filename
        if name.endswith(("/", "\\")):
            continue
        if not info.flag_bits & 0x800:
            # Many tools write UTF-8 names without the flag that says so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        problem = ""
        if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
            problem = "is a link or a device"
        elif info.flag_bits & 1:
            problem = "is encrypted"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # bzip2 and LZMA members can expand without bound on a small read.
            problem = "is not packed with Deflate, the usual zip method"
        yield Member(name, info.file_size, partial(archive.open, info), problem)


class _SmallReads(BufferedReader):
    """A tar file that refuses large reads, since tarfile reads a header of any claimed size."""

    budget: float = _TAR_HEADER_BYTES

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= min(_BLOCK, self.budget):
            raise tarfile.ReadError("its headers are too large")
        self.budget -= size
        return super().read(size)


def _tar_members(source: Path, label: str, cleanup: ExitStack) -> Iterator[Member]:
    file = cleanup.enter_context(_SmallReads(FileIO(source)))
    archive = cleanup.enter_context(tarfile.TarFile(fileobj=file))
    kept, deadline = 0, time.thread_time() + _TAR_LISTING_SECONDS
    for count, info in enumerate(archive, start=1):
        # tarfile keeps every member, each with a copy of the archive's own headers.
        kept += len(info.name + info.linkname + info.uname + info.gname)
        kept += 100 * len(info.sparse or ())
        deadline += _TAR_MEMBER_SECONDS
        if count > limits.MAX_MEMBERS:
            raise _too_many(label)
        if kept > limits.MAX_LISTING_BYTES:
            raise _long_listing(label)
        if len(archive.pax_headers) > 16 or time.thread_time() > deadline:
            raise tarfile.ReadError("its headers are too large")
        info.pax_headers, file.budget = {}, _TAR_HEADER_BYTES
        if not info.isdir():
            problem = "" if info.isreg() else "is a link or a device"
            yield Member(info.name, info.size, partial(archive.extractfile, info), problem)
    # tarfile takes the end of the file, or a broken header, for the end of the archive.
    file.budget = math.inf
    file.seek(archive.offset)
    if file.read(512) != bytes(512):
        raise tarfile.ReadError("it has no end mark")


def _gunzip(source: Path, label: str, cleanup: ExitStack) -> Path:
    """Decompresses `source` into a temporary file, within the limits, and returns its path.

    It uses zlib directly, because the gzip module reads names and padding a byte at a time, and
    accepts any number of empty parts.
    """
    target = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "upload.tar")
    part, parts = zlib.decompressobj(_GZIP), 1
    with source.open("rb") as packed, target.open("wb") as unpacked:
        # Deflate makes at most about 4 MB of a block this size.
        while block := packed.read(4096):
            while block := block.lstrip(b"\0") if part.eof else block:
                if part.eof:
                    part, parts = zlib.decompressobj(_GZIP), parts + 1
                unpacked.write(part.decompress(block))
                block = part.unused_data
            if parts > limits.MAX_MEMBERS:
                raise zlib.error(f"it has more than {limits.MAX_MEMBERS:,} gzip parts")
            if unpacked.tell() > limits.MAX_UNPACKED_BYTES:
                raise BotfrayError(f"{label} unpacks to too much. The limits are {limits.SUMMARY}.")
    if not part.eof:
        raise EOFError("it ends too soon")
    return target


def _too_many(label: str) -> BotfrayError:
    return BotfrayError(f"{label} holds too many files. The limits are {limits.SUMMARY}.")


def _long_listing(label: str) -> BotfrayError:
    most = limits.MAX_LISTING_BYTES // limits.MEGABYTE
    return BotfrayError(f"The list of files in {label} is too large. The limit is {most} MB.")
