"""Writes the files of an upload into a folder, mending what can be mended."""

import re
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from botfray.bundles import limits
from botfray.bundles.junk import junk_part
from botfray.bundles.members import Member, list_members
from botfray.errors import BotfrayError

Parts = tuple[str, ...]

_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BROKEN_ARCHIVE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    struct.error,
    EOFError,
    IndexError,
    NotImplementedError,
    OverflowError,
    RecursionError,
    ValueError,
)


@dataclass(frozen=True)
class Unpacked:
    wrapper: str  # the folder that held everything, if there was one
    mended: list[str]  # a sentence for each repair


def unpack(source: Path, target: Path, label: str) -> Unpacked:
    """Writes regular files only, and only below `target`, which the caller discards on an error."""
    mended: list[str] = []
    try:
        with ExitStack() as cleanup:
            files = _wanted_files(list_members(source, label, cleanup), mended)
            if not files:
                raise BotfrayError(f"{label} holds no files.")
            wrapper = _common_folder(list(files))
            if wrapper:
                mended.append(f"Took the files out of the folder {'/'.join(wrapper)}.")
            for parts, member in files.items():
                _write(member, target.joinpath(*parts[len(wrapper) :]))
    except _BROKEN_ARCHIVE as error:
        raise BotfrayError(f"{label} is cut off or damaged ({error}). Pack it again.") from None
    except OSError as error:
        raise BotfrayError(f"Cannot read {label}: {error.strerror}.") from None
    return Unpacked(wrapper[-1] if wrapper else "", mended)


def _wanted_files(members: list[Member], mended: list[str]) -> dict[Parts, Member]:
    if any("\\" in member.name for member in members):
        mended.append("Read the backslashes in file names as folder separators.")
    environments = {
        "/".join(parts[:-1]) for parts in map(_parts, members) if parts[-1] == "pyvenv.cfg"
    }
    files: dict[Parts, Member] = {}
    junk: set[str] = set()
    # Compared without case, since the bot must also unpack on macOS. True stands for a folder.
    taken: dict[Parts, bool] = {}
    size = 0
    for member in members:
        parts = _parts(member)
        if part := junk_part(parts[: limits.MAX_DEPTH + 1], environments):
            junk.add(part)
            continue
        if member.objection:
            raise _refusal(member, member.objection)
        if len(parts) > limits.MAX_DEPTH:
            raise _refusal(member, f"is more than {limits.MAX_DEPTH} folders deep")
        folded = tuple(part.casefold() for part in parts)
        parents = (folded[:depth] for depth in range(1, len(folded)))
        if folded in taken or not all(taken.setdefault(parent, True) for parent in parents):
            raise _refusal(member, "has the same name as another file or folder")
        taken[folded] = False
        files[parts] = member
        size += member.size
        if len(files) > limits.MAX_FILES or size > limits.MAX_UNPACKED_BYTES:
            raise _refusal(member, f"takes the upload past its limits: {limits.SUMMARY}")
        if len(taken) - len(files) > limits.MAX_FOLDERS:
            raise _refusal(member, f"takes the upload past {limits.MAX_FOLDERS:,} folders")
    if junk:
        mended.append(f"Left out {', '.join(sorted(junk)[:12])}.")
    return files


def _parts(member: Member) -> Parts:
    # First, since normalising takes time as the square of a run of accents.
    if len(member.name) > limits.MAX_PATH_LENGTH:
        raise _refusal(member, f"has a path of more than {limits.MAX_PATH_LENGTH:,} characters")
    name = unicodedata.normalize("NFC", member.name).replace("\\", "/")
    parts = tuple([part for part in name.split("/") if part and part != "."])
    if not parts or ".." in parts or re.match(r"/|[A-Za-z]:", name):
        raise _refusal(member, "has a path that leaves the bot's folder")
    if _UNREADABLE.search(name):
        raise _refusal(member, "has a name that is not readable text")
    if max(map(len, name.encode().split(b"/"))) > 255:
        raise _refusal(member, "has too long a name")
    return parts


def _common_folder(paths: list[Parts]) -> Parts:
    depth = 0
    while all(len(parts) > depth + 1 and parts[depth] == paths[0][depth] for parts in paths):
        depth += 1
    return paths[0][:depth]


def _write(member: Member, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    content = member.open()
    assert content is not None
    with content, path.open("xb") as file:
        while block := content.read(limits.MEGABYTE // 2):
            if file.tell() + len(block) > member.size:
                raise _refusal(member, "is larger than it claims to be")
            file.write(block)


def _refusal(member: Member, reason: str) -> BotfrayError:
    return BotfrayError(f"The file {member.name[:200]!r} {reason}.")
