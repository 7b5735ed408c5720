"""Packs the site's own installation into wheels, so that an author gets exactly its rules.

The engine's wheel is for any machine. It holds the site's compiled rules too, which are used only
where they fit. It requires each plug-in by its address on the site, and never by a bare name.
"""

import csv
import io
import json
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import Distribution, EntryPoint, PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from packaging.markers import default_environment
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from botfray import compiled, origin, registry
from botfray_arena.errors import logging_failure
from botfray_arena.files import zip_bytes

ENGINE = "botfray"
# Of the product's dependencies, those that the engine imports. The rest are the server's.
ENGINE_DEPENDENCIES = {
    "chardet", "grpcio", "httpx", "mypy-extensions", "numpy", "packaging", "pathspec",
    "platformdirs", "protobuf", "psutil", "pydantic", "pyseccomp", "rich", "typer",
    "tzdata", "uv", "uvloop", "zstandard",
}  # fmt: skip
_ANY_MACHINE = "py3-none-any"


@dataclass(frozen=True)
class Package:
    """An installed distribution, as it goes into a wheel."""

    name: str
    release: str
    python: str
    tag: str
    requirements: tuple[str, ...]
    entry_points: tuple[EntryPoint, ...]
    files: Mapping[str, Path]  # by their paths in the wheel
    digest: str = ""

    @property
    def version(self) -> str:
        """Returns a version that changes with the contents, or else pip would skip an update."""
        return f"{self.release}+{self.digest[:10]}"

    @property
    def stem(self) -> str:
        return f"{self.name.replace('-', '_')}-{self.version}"

    @property
    def file_name(self) -> str:
        return f"{self.stem}-{self.tag}.whl"


@cache
def client_packages(games: tuple[str, ...]) -> list[Package]:
    """Returns the engine, and then what these games need that no index can be trusted to have."""
    found: dict[str, Package] = {}
    waiting = registry.plugin_distributions(games)
    while waiting:
        installed = waiting.pop()
        # The home page names the client, and a plug-in that was uninstalled must not break it.
        with logging_failure("put a plug-in into the client"):
            if (name := canonicalize_name(installed.name)) not in (ENGINE, *found):
                package = _with_digest(_plugin(installed))
                waiting += _installed_by_address(package.requirements)
                found[name] = package
    plugins = [found[name] for name in sorted(found)]
    return [_with_digest(_engine(), *games, *(each.version for each in plugins)), *plugins]


def wheel_of(
    package: Package, games: tuple[str, ...], site: str, url_of: Callable[[Package], str]
) -> bytes:
    """Returns the wheel of one of `client_packages(games)`, for the site at that address."""
    contents = {name: path.read_bytes() for name, path in package.files.items()}
    plugins = client_packages(games)[1:]
    # An index could hold a stranger's package under any of these names.
    ours = {ENGINE, *(each.name for each in plugins)}
    requirements = [line for line in package.requirements if _name_in(line) not in ours]
    if package.name == ENGINE:
        requirements += [f"{each.name} @ {url_of(each)}{_marker(each)}" for each in plugins]
        recorded = json.dumps({"address": site, "games": games})
        contents[f"{ENGINE}/{origin.FILE}"] = recorded.encode()
    return _zip_wheel(package, requirements, contents)


def _engine() -> Package:
    whole = _described(distribution(ENGINE), _files_of_module(ENGINE), _ANY_MACHINE)
    return replace(
        whole,
        requirements=tuple(
            line for line in whole.requirements if _name_in(line) in ENGINE_DEPENDENCIES
        ),
        entry_points=tuple(
            point for point in whole.entry_points if point.module.partition(".")[0] == ENGINE
        ),
    )


def _plugin(installed: Distribution) -> Package:
    files = {
        str(file): Path(str(file.locate()))
        for file in installed.files or ()
        if _is_served(file)
        and not file.parts[0].endswith((".dist-info", ".egg-info", ".pth"))
        and not file.parts[0].startswith("__editable__")
    }
    # An editable project records none of its files. Only its packages are served, since the rest
    # may hold its author's secrets.
    if not files:
        modules = {point.module.partition(".")[0] for point in installed.entry_points}
        modules |= set((installed.read_text("top_level.txt") or "").split())
        for module in modules or {installed.name.replace("-", "_")}:
            files |= _files_of_module(module)
    lines = (installed.read_text("WHEEL") or "").splitlines()
    tags = [line.removeprefix("Tag:").strip() for line in lines if line.startswith("Tag:")]
    is_native = any(name.endswith(".so") for name in files)
    return _described(installed, files, tags[0] if is_native and tags else _ANY_MACHINE)


def _described(installed: Distribution, files: Mapping[str, Path], tag: str) -> Package:
    return Package(
        name=canonicalize_name(installed.name),
        release=Version(installed.version).public,
        python=(installed.metadata.get_all("Requires-Python") or [">=3.11"])[0],
        tag=tag,
        requirements=tuple(installed.requires or ()),
        entry_points=tuple(installed.entry_points),
        files=dict(sorted(files.items())),
    )


def _files_of_module(name: str) -> dict[str, Path]:
    spec = find_spec(name)
    files = {}
    for place in map(
        Path, (spec.submodule_search_locations or [spec.origin or ""]) if spec else ()
    ):
        for path in place.rglob("*") if place.is_dir() else [place]:
            inside = PurePosixPath(path.relative_to(place.parent))
            if path.is_file() and _is_served(inside):
                files[str(inside)] = path
    return files


def _is_served(path: PurePosixPath) -> bool:
    """Returns False for bytecode, hidden files such as .env, and scripts outside site-packages."""
    return not any(part.startswith(".") or part == "__pycache__" for part in path.parts)


def _installed_by_address(requirements: Iterable[str]) -> Iterator[Distribution]:
    """Yields those of the requirements that the operator installed from a folder or a URL."""
    for line in requirements:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
            continue
        try:
            installed = distribution(wanted.name)
        except PackageNotFoundError:
            continue
        if installed.read_text("direct_url.json"):
            yield installed


def _name_in(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def _marker(package: Package) -> str:
    """Returns a condition under which pip skips a wheel of machine code that does not fit."""
    if package.tag == _ANY_MACHINE:
        return ""
    here: Mapping[str, object] = default_environment()
    facts = ("sys_platform", "platform_machine", "python_version")
    return " ; " + " and ".join(f'{fact} == "{here[fact]}"' for fact in facts)


def _with_digest(package: Package, *more: str) -> Package:
    points = sorted((point.group, point.name, point.value) for point in package.entry_points)
    digest = sha256(repr((package.requirements, points, more)).encode())
    for name, path in package.files.items():
        # Two builds of one source may differ, and every replica must name the same version.
        if f"/{compiled.FOLDER}/" not in name:
            digest.update(name.encode() + b"\0" + sha256(path.read_bytes()).digest())
    return replace(package, digest=digest.hexdigest())


def _zip_wheel(package: Package, requirements: Sequence[str], contents: dict[str, bytes]) -> bytes:
    info = f"{package.stem}.dist-info"
    groups = sorted({point.group for point in package.entry_points})
    records = {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {package.name}",
            f"Version: {package.version}",
            f"Requires-Python: {package.python}",
            *(f"Requires-Dist: {line}" for line in requirements),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", f"Tag: {package.tag}"],
        "entry_points.txt": [
            line
            for group in groups
            for line in (
                f"[{group}]",
                *(f"{p.name} = {p.value}" for p in package.entry_points if p.group == group),
            )
        ],
    }
    for name, lines in records.items():
        contents[f"{info}/{name}"] = "".join(f"{line}\n" for line in lines).encode()
    listing = io.StringIO()
    for name, data in contents.items():
        digest = urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
        csv.writer(listing).writerow([name, f"sha256={digest}", len(data)])
    contents[f"{info}/RECORD"] = f"{listing.getvalue()}{info}/RECORD,,\r\n".encode()
    return zip_bytes(contents)
