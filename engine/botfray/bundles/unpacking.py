"""Writes the files of an upload into a folder, mending what can be mended."""

import os
import re
import struct
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from botfray.bundles import limits
from botfray.bundles.archives import Member, list_members
from botfray.bundles.ignoring import junk_part
from botfray.bundles.layouts.project import first_few
from botfray.bundles.leftovers import Leftover, Leftovers, Parts
from botfray.bundles.recipe import RECIPE
from botfray.bundles.runtimes import Runtime
from botfray.errors import BotfrayError

MANIFEST = "bot.toml"
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")

_REQUIREMENTS = re.compile(r"(?:^|/)(?:requirements(?:\.txt)+|pyproject\.toml)$", re.I)
_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)', re.I)
_IS_WINDOWS = os.name == "nt"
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
    wrapper: str  # the folder or the inner archive that held everything, if there was one
    mended: list[str]  # a sentence for each repair


def unpack(source: Path, target: Path, label: str) -> None:
    """Writes the files of `source` below `target`, less junk, and as regular files only.

    `label` names the archive in errors. After an error, the caller must discard `target`.
    """
    with reading(label), ExitStack() as cleanup:
        files = _without_junk(list_members(source, label, cleanup), label, [], set())
        _Writer(target).write(_below(_common_folder(list(files)), files))


def unpack_project(
    source: Path,
    target: Path,
    label: str,
    table: Mapping[str, Runtime],
    needed_output: Callable[[list[Parts]], Collection[Parts]],
) -> Unpacked:
    """Writes an upload's files, without wrapping folders or archives, junk or build output.

    `needed_output` picks from the files that build tools made. It is called once the others are
    written. What it does not pick counts against no limit on unpacked files.
    """
    mended: list[str] = []
    left_out: set[str] = set()
    ignored: list[str] = []
    wrapper = ""
    with reading(label), ExitStack() as cleanup:
        for nesting in range(limits.MAX_NESTED_ARCHIVES + 1):
            members = list_members(source, label, cleanup, ignored)
            files = _without_junk(members, label, mended, left_out)
            folder = _common_folder(list(files))
            folder += bot_folder(list(_below(folder, files)), table)
            if folder:
                mended.append(f"Took the files out of the folder {'/'.join(folder)}.")
                mended += _remarks_on_others(folder, files)
                wrapper, files = folder[-1], _below(folder, files)
            inner = [parts for parts in files if parts[-1].lower().endswith(_ARCHIVES)]
            if not inner or _have_a_bots_file((parts[-1] for parts in files), table):
                break
            if len(inner) > 1:
                raise BotfrayError(
                    f"{label} holds {len(inner):,} archives and no bot. Send the one that has it."
                )
            if nesting == limits.MAX_NESTED_ARCHIVES:
                raise BotfrayError(f"{label} holds yet another archive. Send the innermost one.")
            scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-")))
            source, label, member = scratch / "inner", inner[0][-1], files[inner[0]]
            if member.size > limits.MAX_PACKED_BYTES:
                raise _refusal(member, f"is too large. The limits are {limits.SUMMARY}")
            _Writer(scratch).write({(source.name,): member})
            wrapper = name_of_download(label)
            mended.append(f"Took the files out of the inner archive {label}.")
            mended += _remarks_on_others(inner[0], files)
        leftovers = Leftovers(files)
        made = {parts: found for parts in files if (found := leftovers.find(parts))}
        writer = _Writer(target)
        # Only the recipe that is worked out here can be trusted.
        writer.write({at: files[at] for at in files if at not in made and not _is_recipe(at)})
        output = [parts for parts, (kind, _) in made.items() if kind is Leftover.OUTPUT]
        needed = set(needed_output(output) if output else ())
        writer.write({parts: files[parts] for parts in output if parts in needed})
    partly = {made[parts][1] for parts in needed}
    folders = {folder for parts, (_, folder) in made.items() if parts not in needed}
    left_out |= {f"part of {folder}" if folder in partly else folder for folder in folders}
    if left_out:
        mended.append(f"Left out {', '.join(sorted(left_out)[:12])}.")
    if ignored:
        mended.append(f"Left out what .gitignore names: {first_few(ignored)}.")
    return Unpacked(wrapper, mended)


def _remarks_on_others(taken: Parts, paths: Iterable[Parts]) -> list[str]:
    """Returns remarks that name what lies outside the folder or archive that holds the bot."""
    way = {taken[:depth] for depth in range(len(taken))}
    others = {
        next(parts[:depth] for depth in range(len(parts), 0, -1) if parts[: depth - 1] in way)
        for parts in paths
    } - {taken}
    names = ["/".join(parts) for parts in sorted(others)]
    remarks = [f"Left out what is outside {'/'.join(taken)}: {first_few(names)}."] if names else []
    if lists := [name for name in names if _REQUIREMENTS.search(name)]:
        remarks.append(
            f"Did not read {first_few(lists)}. If the bot needs those libraries, move the list "
            f"into {'/'.join(taken)}."
        )
    return remarks


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Turns whatever goes wrong in reading an archive into an error that names it."""
    try:
        yield
    except _BROKEN_ARCHIVE as error:
        raise BotfrayError(f"{label} is cut off or damaged ({error}). Pack it again.") from None
    except OSError as error:
        raise BotfrayError(f"Cannot read {label}: {error.strerror}.") from None


def name_of_download(label: str) -> str:
    """Returns a file's name without its extension, or the "(1)" of a second download."""
    return re.sub(r"( ?\(\d+\))?(\.tar)?\.\w+$", "", label)


def bot_folder(paths: list[Parts], table: Mapping[str, Runtime]) -> Parts:
    """Returns the folder with the only bot.toml, if the files are a repository that holds a bot."""
    if _have_a_bots_file((parts[0] for parts in paths if len(parts) == 1), table):
        return ()
    folders = [parts[:-1] for parts in paths if parts[-1] == MANIFEST]
    return folders[0] if len(folders) == 1 else ()


def _have_a_bots_file(names: Iterable[str], table: Mapping[str, Runtime]) -> bool:
    """Returns whether one of the names is that of a manifest, a source file or a project's file."""
    patterns = [MANIFEST, f"{MANIFEST}.txt"]
    for runtime in table.values():
        patterns += [*runtime.entries, *runtime.project_files]
        patterns += [f"*{suffix}" for suffix in runtime.suffixes]
    endings = tuple(each[1:].lower() for each in patterns if each.startswith("*"))
    whole = {each.lower() for each in patterns}
    return any(name in whole or name.endswith(endings) for name in map(str.lower, names))


def _is_recipe(parts: Parts) -> bool:
    return parts[0].casefold() == RECIPE


def _without_junk(
    members: list[Member], label: str, mended: list[str], junk: set[str]
) -> dict[Parts, Member]:
    """Returns the members by their paths, and adds the names of those left out to `junk`."""
    if any("\\" in member.name for member in members):
        mended.append("Read the backslashes in file names as folder separators.")
    environments = {
        "/".join(parts[:-1]) for parts in map(_parts, members) if parts[-1] == "pyvenv.cfg"
    }
    files: dict[Parts, Member] = {}
    folders: set[Parts] = set()
    for member in members:
        parts = _parts(member)
        if part := junk_part(parts[: limits.MAX_DEPTH + 1], environments):
            junk.add(part)
            continue
        if len(parts) > limits.MAX_DEPTH:
            raise _refusal(member, f"is more than {limits.MAX_DEPTH} folders deep")
        if files.setdefault(parts, member) is not member:
            raise _refusal(member, "has the same name as another file or folder")
        if parts[:-1] not in folders:
            folders.update(parts[:depth] for depth in range(len(parts)))
        if len(folders) > limits.MAX_LISTED_FOLDERS:
            most = f"{limits.MAX_LISTED_FOLDERS:,} folders, counting those of build tools"
            raise _refusal(member, f"takes the upload past {most}")
    if not files:
        raise BotfrayError(f"{label} holds no files.")
    return files


def _below(folder: Parts, files: dict[Parts, Member]) -> dict[Parts, Member]:
    depth = len(folder)
    return {parts[depth:]: member for parts, member in files.items() if parts[:depth] == folder}


class _Writer:
    """Writes members below a folder, and holds all that it writes to the limits."""

    def __init__(self, target: Path) -> None:
        self._target = target
        # Compared without case, since the bot must also unpack on macOS. True stands for a folder.
        self._taken: dict[Parts, bool] = {}
        self._files = self._bytes = 0

    def write(self, files: dict[Parts, Member]) -> None:
        """Checks all of the files before it writes any."""
        for parts, member in files.items():
            self._admit(parts, member)
        self._target.mkdir(parents=True, exist_ok=True)
        for parts, member in files.items():
            _write(member, self._target.joinpath(*parts))

    def _admit(self, parts: Parts, member: Member) -> None:
        if member.problem:
            raise _refusal(member, member.problem)
        if _IS_WINDOWS and any(map(_NOT_ON_WINDOWS.search, parts)):
            raise _refusal(member, "has a name that Windows cannot store")
        folded = tuple(part.casefold() for part in parts)
        parents = (folded[:depth] for depth in range(1, len(folded)))
        if folded in self._taken or not all(self._taken.setdefault(each, True) for each in parents):
            raise _refusal(member, "has the same name as another file or folder")
        self._taken[folded] = False
        self._files, self._bytes = self._files + 1, self._bytes + member.size
        if self._files > limits.MAX_FILES or self._bytes > limits.MAX_UNPACKED_BYTES:
            raise _refusal(member, f"takes the upload past its limits: {limits.SUMMARY}")
        if len(self._taken) - self._files > limits.MAX_FOLDERS:
            raise _refusal(member, f"takes the upload past {limits.MAX_FOLDERS:,} folders")


def _parts(member: Member) -> Parts:
    """Returns the parts of a member's path, and refuses a path that is unsafe to write."""
    # The length is checked first, since normalising takes time as the square of a run of accents.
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
