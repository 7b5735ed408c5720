"""Reads the libraries that a bot asks for, from its requirements.txt and its pyproject.toml.

Only names, extras, versions and markers come out, so nothing else of an author's reaches the
installer.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from botfray.bundles.runtimes import Runtime
from botfray.documents import MAX_DOCUMENT_BYTES, decode_text, parse_toml, read_document
from botfray.errors import BotfrayError
from botfray.libraries.provided import SiteLibraries, is_fixed, provided_libraries

MAX_REQUIREMENTS = 300
MAX_REQUIREMENT_LENGTH = 500
LIBRARIES_ARE_OFF = (
    "This site's operator has turned the installing of libraries off. A bot here can import "
    "botfray, numpy and the files that it brings. Take the others out of requirements.txt and "
    "pyproject.toml, or run it as a remote bot with `botfray connect`."
)

# `pip freeze` lists these with no marker, and they have no wheel for Linux or no use there.
_NOT_FOR_LINUX = re.compile(r"appnope|pyobjc.*|(pypi|py)win32|pywinpty|windows-curses")
_ARCHIVE = re.compile(r"[^\s;]*\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)\b(?!\.)", re.I)
_PLAIN = re.compile(r"[\w.\-\[\],<>=!~*+]+", re.ASCII)
# Botfray's own address: in a named requirement, a wheel's name, or the end of a checkout's path.
_BOTFRAY_ADDRESS = re.compile(
    r"^botfray[\w-]*(\[.*\])? *@|egg=botfray\b|[/\\]botfray(-[^/\\]*\.whl\b|(\.git)?/?$)", re.I
)
_BY_NAME = "Libraries come only from the site's package index, by name, as in `numba>=0.60`."
_WHERE_TO_LIST = "List libraries in project.dependencies, or in requirements.txt."


@dataclass(frozen=True)
class Requirements:
    """What a bot asks for, in the standard form. `remarks` says what was passed over, and why."""

    lines: list[str]
    remarks: list[str]


def takes_libraries(runtime: Runtime) -> bool:
    """Returns whether a runtime's bots run on the same Python as Botfray, and so get libraries."""
    return "{python}" in runtime.run


def read_requirements(folder: Path) -> Requirements:
    """Returns what the bot in `folder` asks for, or raises `BotfrayError` with file and line."""
    lines: dict[str, None] = {}
    remarks: list[str] = []
    passed_over: dict[str, dict[str, None]] = {}
    for count, (place, text) in enumerate(_written(folder, remarks), start=1):
        if count > MAX_REQUIREMENTS:
            raise BotfrayError(
                f"{place}: there are more than the limit of {MAX_REQUIREMENTS} requirements. "
                "List only the libraries that the bot imports."
            )
        try:
            requirement = _parse(text)
            if reason := _reason_to_pass_over(requirement):
                passed_over.setdefault(reason, {})[requirement.name] = None
            else:
                _require_fit_with_sdk(requirement)
                lines[str(requirement)] = None
        except BotfrayError as error:
            raise BotfrayError(f"{place}: {text[:200]!r} {error}") from None
    if not lines and not passed_over:
        remarks += (f"Did not read {place}. {_WHERE_TO_LIST}" for place in _computed_lists(folder))
    remarks += (
        f"Passed over {', '.join(names)} in the requirements: {reason}."
        for reason, names in passed_over.items()
    )
    return Requirements(sorted(lines), remarks)


def applicable(lines: Sequence[str], site: SiteLibraries | None) -> list[Requirement]:
    """Returns the requirements whose markers hold on `site`, or else here, without the markers."""
    found = []
    for requirement in map(Requirement, lines):
        if not requirement.marker or requirement.marker.evaluate(site.markers if site else None):
            requirement.marker = None
            found.append(requirement)
    return found


def needs_installing(lines: Sequence[str], site: SiteLibraries) -> bool:
    """Returns whether the requirements ask for more than the libraries that every bot has."""
    return not all(
        each.name in site.provided
        and not each.extras
        and site.provided[each.name] in each.specifier
        for each in applicable(lines, site)
    )


def _written(folder: Path, remarks: list[str]) -> Iterator[tuple[str, str]]:
    """Yields the place and the text of each requirement in the bot's files."""
    for path in sorted(folder.iterdir()):
        # Notepad adds .txt, and Windows then hides it.
        name = path.name.lower().replace(".txt.txt", ".txt")
        if name == "requirements.txt" and path.is_file():
            yield from _from_list(path, remarks)
        elif name == "pyproject.toml" and path.is_file():
            yield from _from_project(path, remarks)


def _computed_lists(folder: Path) -> Iterator[str]:
    """Yields the place of each list that only the project's own build could work out."""
    for path in sorted(path for path in folder.iterdir() if path.is_file()):
        if path.name.lower() in ("setup.py", "setup.cfg"):
            if "install_requires" in decode_text(read_document(path)):
                yield f"install_requires in {path.name}"
        elif path.name.lower() == "pyproject.toml":
            dynamic = _table(parse_toml(read_document(path), path.name), "project").get("dynamic")
            if isinstance(dynamic, list) and "dependencies" in dynamic:
                yield f"the dynamic dependencies of {path.name}"


def _from_list(path: Path, remarks: list[str]) -> Iterator[tuple[str, str]]:
    data = read_document(path)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BotfrayError(f"{path.name} is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes.")
    words: list[str] = []
    first, previous, has_hashes = 0, "", False
    for number, line in enumerate([*decode_text(data).split("\n"), ""], start=1):
        first = first if words else number
        text = re.sub(r"(^|\s)#.*", "", line).strip()
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):
            kept = [word for word in words if not word.startswith("--hash=")]
            has_hashes |= kept != words
            # `pip freeze` names an editable installation only in a comment above it.
            is_botfray = previous.startswith("# Editable") and "(botfray==" in previous
            yield f"{path.name}, line {first}", "botfray" if is_botfray else " ".join(kept)
            words = []
        previous = line
    if has_hashes:
        remarks.append(f"Passed over the hashes in {path.name}: the site records its own.")


def _from_project(path: Path, remarks: list[str]) -> Iterator[tuple[str, str]]:
    data = read_document(path)
    document, text = parse_toml(data, path.name), decode_text(data)
    listed = _table(document, "project").get("dependencies", [])
    if not (isinstance(listed, list) and all(isinstance(each, str) for each in listed)):
        raise BotfrayError(
            f'{path.name}: project.dependencies must be a list, such as ["numba>=0.60"].'
        )
    if not listed and _table(document, "tool", "poetry", "dependencies").keys() - {"python"}:
        remarks.append(f"Did not read tool.poetry.dependencies in {path.name}. {_WHERE_TO_LIST}")
    sources = set(map(canonicalize_name, _table(document, "tool", "uv", "sources")))
    start = max(0, text.find("dependencies"))
    for each in listed:
        found = max(text.find(f'"{each}"', start), text.find(f"'{each}'", start))
        number = text.count("\n", 0, found) + 1
        place = f"{path.name}, line {number}" if found >= 0 else path.name
        name = canonicalize_name(re.split(r"[^\w.-]", each.strip(), maxsplit=1)[0])
        # The index's library of that name could be a stranger's.
        if name in sources and not is_fixed(name):
            raise BotfrayError(
                f"{place}: {name[:200]!r} has a source of its own in tool.uv.sources. {_BY_NAME}"
            )
        yield place, each.strip()


def _table(document: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = document.get(key)
        document = inner if isinstance(inner, dict) else {}
    return document


def _parse(text: str) -> Requirement:
    """Returns one requirement. An error's message goes on from the requirement's own text."""
    if len(text) > MAX_REQUIREMENT_LENGTH:
        raise BotfrayError(f"is longer than the limit of {MAX_REQUIREMENT_LENGTH} characters.")
    is_editable = text.startswith(("-e", "--editable"))
    if not is_editable and re.search(r"^-| --?[a-z]", text):
        raise BotfrayError(f"has an option of pip's. {_BY_NAME}")
    if _BOTFRAY_ADDRESS.search(text):
        return Requirement("botfray")
    if is_editable or re.match(r"\.|[^;]*[@/\\]", text) or _ARCHIVE.match(text):
        advice = " `pip list --format=freeze` writes names, where `pip freeze` may write paths."
        raise BotfrayError(f"is a URL or a path. {_BY_NAME}{advice if '@ file:' in text else ''}")
    try:
        requirement = Requirement(text)
        if requirement.marker:
            requirement.marker.evaluate()
        is_valid = _PLAIN.fullmatch(str(requirement).partition(";")[0]) is not None
    except (ValueError, KeyError, RecursionError):
        is_valid = False
    if not is_valid:
        raise BotfrayError(
            "is not a requirement. Write a name and perhaps a version, as in `numba>=0.60` or "
            "`onnxruntime==1.20.1`."
        )
    requirement.name = canonicalize_name(requirement.name)
    return requirement


def _reason_to_pass_over(requirement: Requirement) -> str:
    if is_fixed(requirement.name):
        return "a bot always gets the site's own"
    if requirement.name in sys.stdlib_module_names:
        return "Python itself has that"
    if _NOT_FOR_LINUX.fullmatch(requirement.name):
        return "the site runs Linux"
    return ""


def _require_fit_with_sdk(requirement: Requirement) -> None:
    """Refuses a pin that the SDK cannot run with. The resolver finds any subtler clash."""
    provided = provided_libraries().get(requirement.name)
    if provided is None or requirement.marker:
        return
    for pin in requirement.specifier:
        is_exact = pin.operator == "==" and "*" not in pin.version
        if is_exact and not provided.allowed.contains(pin.version, prereleases=True):
            raise BotfrayError(
                f"clashes with Botfray, which needs {requirement.name}{provided.allowed}. "
                "Take the version out, or pick one in that range."
            )
