"""Finds a project's runtime and its entry, or says why it has none."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from botfray.bundles.ignoring import is_junk_name
from botfray.bundles.layouts import python
from botfray.bundles.layouts.project import Project, is_aside
from botfray.bundles.runtimes import Runtime
from botfray.bundles.unsupported import why_unsupported
from botfray.errors import BotfrayError

_MAIN = {
    "cpp": re.compile(r"\b(?:int|auto|signed|int32_t)\s+main\s*\("),
    "java": re.compile(r"\bvoid\s+main\s*\("),
    "rust": re.compile(r"\bfn\s+main\s*\("),
    "go": re.compile(r"^func\s+main\s*\(", re.MULTILINE),
    # For CommonJS, TypeScript writes a call of an import as `(0, sdk.run)(...)`.
    "node": re.compile(r"^(?:await )?(?:run|main|\(0, \w+\.run\))\(", re.MULTILINE),
}
_STARTS_A_BOT = re.compile(r"(?<!subprocess\.)(?<!asyncio\.)\b[Rr]un\)?\s*\(|\\?\"hello\\?\"")


class _Rank(NamedTuple):
    """The signs that a source file is the entry, with the strongest first."""

    is_central: bool  # it is not among the tests, tools or examples
    has_main: bool
    starts_a_bot: bool
    is_declared: bool  # pyproject.toml names it as a script
    has_usual_name: bool
    is_at_top: bool

    @property
    def is_likely(self) -> bool:
        return self.is_at_top or self.starts_a_bot or (self.is_central and self.has_main)


def guess_runtime(project: Project, entry: str, table: Mapping[str, Runtime]) -> str:
    """Returns the id of the runtime that the entry's suffix, or else the files, point to."""
    for name, runtime in table.items():
        if PurePosixPath(entry).suffix.lower() in runtime.suffixes:
            return name
    if entry and (cause := why_unsupported([entry], table)):
        raise BotfrayError(cause)
    if entry or (project.folder / "bot.sh").is_file():
        return _runtime_of_executable(project, table)
    usual = [name for name, runtime in table.items() if _usual_entries(project.folder, runtime)]
    # A file such as `bot` or run.sh may only be what building the project left, or what builds it.
    if usual and table[usual[0]].build:
        return usual[0]
    ranks = {name: _ranks(project, runtime) for name, runtime in table.items()}
    tops = {name: max(each.values()) for name, each in ranks.items() if each}
    marked = [
        name
        for name, top in tops.items()
        if (top.starts_a_bot or (top.is_central and top.has_main))
        and _has_project_file(project, table[name])
    ]
    if marked:
        # A project's file may only be there for the scripts that train the bot.
        bots = [name for name, top in tops.items() if _is_bot(project, table[name], top)]
        return next((name for name in marked if name in bots), (bots or marked)[0])
    if usual:
        return usual[0]
    best = max(tops, key=tops.__getitem__, default="")
    # A script or a library may lie beside a project in some other language.
    is_sure = best and not table[best].executes_entry and tops[best].is_likely
    if not is_sure and (cause := why_unsupported(project.files, table)):
        raise BotfrayError(cause)
    return best or "python"


def _runtime_of_executable(project: Project, table: Mapping[str, Runtime]) -> str:
    """Returns the runtime of a bot that has bot.sh, or an entry with no language's suffix."""
    # These three can make nothing of such a file, so their files only lie beside it.
    able = {name: each for name, each in table.items() if each.layout not in ("rust", "go", "jar")}
    at_top = [path.lower() for path in project.files if "/" not in path]
    guesses = [
        *(name for name, each in able.items() if _usual_entries(project.folder, each)),
        *(name for name, each in able.items() if any(p.endswith(each.suffixes) for p in at_top)),
    ]
    is_compiled = any(e.has_product and project.ending_in(e.suffixes) for e in table.values())
    return guesses[0] if guesses else "stdio" if is_compiled else "python"


def guess_entry(project: Project, runtime: Runtime, table: Mapping[str, Runtime]) -> str:
    """Returns the file to run. Raises `BotfrayError` if there is none, or no way to choose."""
    usual = _usual_entries(project.folder, runtime)
    if len(usual) == 1 and not _is_placeholder(project, runtime, usual[0]):
        return usual[0]
    ranks = _ranks(project, runtime)
    if usual and not runtime.build:
        found = usual
    else:
        best = max(ranks.values(), default=None)
        found = [path for path, rank in ranks.items() if rank == best] or usual
    if len(found) == 1:
        return found[0]
    if not found:
        raise BotfrayError(
            why_unsupported(project.files, table)
            or f"There is no {' or '.join(runtime.entries)} in the bot to run."
        )
    names = " or ".join(map(repr, found[:4]))
    raise BotfrayError(f'The file to run could be {names}. Write entry = "..." in bot.toml.')


def _has_main(project: Project, runtime: Runtime, path: str) -> bool:
    """Returns whether a source file is where a program starts."""
    if runtime.layout == "python":
        return python.starts_itself(project, path) or bool(python.script_function(project, path))
    return runtime.layout in _MAIN and bool(_MAIN[runtime.layout].search(project.code(path)))


def _ranks(project: Project, runtime: Runtime) -> dict[str, _Rank]:
    """Ranks the source files that may be the entry."""
    sources = [
        path
        for path in project.ending_in(runtime.suffixes)
        if "node_modules/" not in path and not path.startswith(("vendor/", "gradle/", ".mvn/"))
    ]
    names = {PurePosixPath(each).name.casefold() for each in (*runtime.entries, "__main__.py")}

    def rank(path: str) -> _Rank:
        is_program = _has_main(project, runtime, path)
        return _Rank(
            is_central=not is_aside(path),
            has_main=is_program,
            starts_a_bot=is_program and bool(_STARTS_A_BOT.search(project.text(path))),
            is_declared=runtime.layout == "python" and bool(python.script_function(project, path)),
            has_usual_name=PurePosixPath(path).name.casefold() in names,
            is_at_top="/" not in path,
        )

    central = {path: rank(path) for path in sources if not is_aside(path)}
    # A script can start a bot with nothing that looks like a main.
    if any(
        each.has_main or (each.is_at_top and _STARTS_A_BOT.search(project.text(path)))
        for path, each in central.items()
    ):
        return central
    aside = {path: rank(path) for path in sources if path not in central}
    likely = {
        path: each
        for path, each in aside.items()
        if each.starts_a_bot or (each.has_main and each.has_usual_name)
    }
    return likely or central or aside


def _is_placeholder(project: Project, runtime: Runtime, path: str) -> bool:
    """Returns whether a file with an entry's usual name cannot be the bot."""
    if runtime.layout == "python":
        # `uv init` writes a main.py that only prints a greeting.
        return path == "main.py" and "import" not in project.text(path)
    return runtime.has_product and bool(runtime.layout) and not _has_main(project, runtime, path)


def _has_project_file(project: Project, runtime: Runtime) -> bool:
    return any(next(project.folder.glob(name), None) for name in runtime.project_files)


def _is_bot(project: Project, runtime: Runtime, best: _Rank) -> bool:
    """Returns whether a runtime's likeliest entry is a bot, rather than some other program."""
    texts = map(project.text, project.ending_in(runtime.suffixes))
    has_sdk = runtime.layout != "python" or any("botfray" in text for text in texts)
    return best.is_central and best.starts_a_bot and has_sdk


def _usual_entries(folder: Path, runtime: Runtime) -> list[str]:
    wanted = {name.casefold() for name in runtime.entries}
    found = [
        path.name
        for path in sorted(folder.iterdir())
        if path.name.strip().casefold() in wanted and path.is_file() and not is_junk_name(path.name)
    ]
    return found + [name for name in runtime.entries if "/" in name and (folder / name).is_file()]
