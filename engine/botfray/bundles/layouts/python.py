"""Python projects: packages, the src layout, and files that hide a standard module."""

import re
import sys
from collections import Counter
from functools import lru_cache
from pathlib import Path, PurePosixPath

from botfray.bundles.layouts.project import Project
from botfray.bundles.recipe import Launch, Recipe
from botfray.errors import BotfrayError

# The SDK or its rules cannot be imported if a bot's own file takes the place of one of these.
NEEDED_MODULES = frozenset((
    "ast", "asyncio", "bisect", "collections", "concurrent", "contextlib", "copyreg", "dataclasses",
    "datetime", "dis", "enum", "functools", "hashlib", "heapq", "importlib", "inspect", "keyword",
    "logging", "math", "opcode", "operator", "pathlib", "queue", "random", "re", "reprlib",
    "select", "selectors", "socket", "ssl", "string", "struct", "subprocess", "threading", "token",
    "traceback", "types", "typing", "urllib", "warnings", "weakref", "zlib",
))  # fmt: skip
_NEEDED_LIBRARIES = ("botfray", "google", "grpc", "typing_extensions")

_IMPORT = re.compile(
    r"(?:^|;)[ \t]*+(?:from[ \t]*+(\.*+)([\w.]*+)[ \t]++import\b[ \t(]*(\w*)"
    r"|import[ \t]((?:[\w., \t]|\\\n)++))",
    re.MULTILINE,
)
_SCRIPT = re.compile(r"""^[\w."-]+ ?= ?["']([\w.]+):(\w+)["']""", re.MULTILINE)
_STARTS_ITSELF = re.compile(r"^(?:if __name__\b|(?:\w+\.)?(?:run|main)\()", re.MULTILINE)


def starts_itself(project: Project, path: str) -> bool:
    """Returns whether running a file does more than define things."""
    return path.endswith("__main__.py") or bool(_STARTS_ITSELF.search(project.text(path)))


def script_function(project: Project, path: str) -> str:
    """Returns the function in a file that pyproject.toml names as a script, or ""."""
    if not (project.folder / "pyproject.toml").is_file():
        return ""
    module = path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__")
    return _scripts(project.text("pyproject.toml")).get(module.replace("/", "."), "")


@lru_cache(maxsize=1)
def _scripts(pyproject: str) -> dict[str, str]:
    return dict(reversed(_SCRIPT.findall(pyproject)))


def recipe_for(project: Project, entry: str, remarks: list[str]) -> Recipe:
    """Returns how to start the entry. Raises `BotfrayError` if a file would break the SDK."""
    launch = _launch(project, entry)
    if launch is None or not launch.package_name:
        _require_standard_modules(project.folder, PurePosixPath(entry).parent, remarks)
    elif launch.package_folder != ".":
        _require_free(launch.package_name, launch.package_folder)
    return Recipe(launch=launch)


def _launch(project: Project, entry: str) -> Launch | None:
    """Returns None if the entry works as a plain script."""
    folder, path = project.folder, PurePosixPath(entry)
    dots, imports = _imports_of(project.text(entry))
    # What lies beside the entry is found in any case.
    known = {*_modules_in(folder / path.parent), *sys.stdlib_module_names, *_NEEDED_LIBRARIES}
    known.discard(path.stem)
    firsts = {first for first, _ in imports} - known
    function = "" if starts_itself(project, entry) else script_function(project, entry)

    # The outermost package holds the entry's relative imports, and every __init__.py above them.
    depth = max(0, min(dots, len(path.parents)) - 1)
    depth = max([depth, *(at for at, each in enumerate(path.parents) if each.name in firsts)])
    while (
        depth + 1 < len(path.parents)
        and (folder / path.parents[depth + 1] / "__init__.py").exists()
    ):
        depth += 1
    top = path.parents[depth]
    is_package = (folder / top / "__init__.py").exists()
    name = top.name
    if not name:
        # The bot's folder is itself the package. An upload loses its name, but imports show it.
        own = _modules_in(folder) if is_package else set()
        texts = (project.text(file.name) for file in folder.glob("*.py") if own and file.is_file())
        found = Counter(
            first
            for text in texts
            for first, second in _imports_of(text)[1]
            if second in own and first not in known
        )
        name = min(found, key=lambda each: (-found[each], each), default="")
    if dots or name in firsts or (is_package and (function or path.name == "__main__.py")):
        name = name if name.isidentifier() else "bot_package"
        return Launch(package_folder=str(top), package_name=name, function=function)
    elsewhere = _modules_in(folder) | _modules_in(folder / "src")
    return Launch(function=function) if function or firsts & (elsewhere - {path.stem}) else None


def _imports_of(text: str) -> tuple[int, set[tuple[str, str]]]:
    """Returns the most dots of any relative import, and the first two names of each other one."""
    dots, imports = 0, set()
    for leading, module, member, listed in set(_IMPORT.findall(text)):
        dots = max(dots, len(leading))
        if not leading:
            for name in re.findall(r"(?:^|,)[\s\\]*+([\w.]+)", listed or module):
                first, second, *_ = f"{name}.{member}".split(".")
                imports.add((first, second))
    return dots, imports


def _modules_in(folder: Path) -> set[str]:
    paths = folder.iterdir() if folder.is_dir() else ()
    return {path.stem for path in paths if path.suffix == ".py" or path.is_dir()}


def _require_standard_modules(root: Path, place: PurePosixPath, remarks: list[str]) -> None:
    """Checks the folder of a script, where Python looks before it looks in its own library."""
    for path in sorted((root / place).iterdir()):
        is_taken = path.stem in sys.stdlib_module_names or path.stem in (
            *_NEEDED_LIBRARIES,
            "numpy",
        )
        if is_taken and (path.suffix == ".py" or (path / "__init__.py").exists()):
            _require_free(path.stem, str(place / path.name))
            remarks.append(
                f"{place / path.name} has the name of the module {path.stem}. "
                "If an import fails, rename it."
            )


def _require_free(module: str, path: str) -> None:
    if module in NEEDED_MODULES or module in _NEEDED_LIBRARIES:
        kind = "Python's standard module" if module in NEEDED_MODULES else "the library"
        raise BotfrayError(
            f"{path} hides {kind} {module}, which every Python bot needs. Rename it, to "
            f"my_{PurePosixPath(path).name} for example, and change any import of it."
        )
