"""C++ projects: which files belong to the bot, where its headers are, and the flags it may have."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from botfray.bundles.layouts import cmake
from botfray.bundles.layouts.project import Project, first_few, side_folder
from botfray.bundles.recipe import Recipe
from botfray.errors import BotfrayError

HEADERS = (".h", ".hpp", ".hh", ".hxx", ".inl", ".ipp", ".tpp")
MAX_FLAGS = 200

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]{1,300})[">]', re.MULTILINE)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(if|endif)", re.MULTILINE)
_MAIN = re.compile(r"(?:^|[;}] ?)(?:int|auto|signed|int32_t)\s+main\s*\(", re.MULTILINE)
_TEST_HEADER = re.compile(
    r"gtest/|gmock/|catch2/|(?:^|/)(?:catch(?:_amalgamated)?\.hpp|doctest\.h)|boost/test/"
    r"|benchmark/benchmark\.h|CppUnitTest\.h|pybind11/"
)
# Only flags that change the code or the warnings. Others can run programs, or read and write files,
# which matters wherever a build has no sandbox.
_ALLOWED_FLAG = re.compile(
    r"""
      -O(?:[0-3sgz]|fast)? | -g[0-3]? | -w | -pedantic(?:-errors)? | -pthread | -lm | -lpthread
    | -std=(?:c|gnu)\+\+\w\w
    | -D[A-Za-z_]\w* (?:=[ -~]*)? | -U[A-Za-z_]\w*
    | -W[a-z][a-z0-9+=-]+
    | -f(?:no-)? (?: exceptions | rtti | fast-math | finite-math-only | math-errno | trapping-math
        | unroll-loops | inline(?:-functions)? | tree-vectorize | omit-frame-pointer | lto | openmp
        | strict-aliasing | wrapv | permissive | (?:un)?signed-char | stack-protector | char8_t )
    | -f(?:constexpr-(?:depth|steps|loop-limit|ops-limit)|template-depth)=\d+
    | -m(?:no-)? (?: s?sse[\d.]* | avx2? | bmi2? | fma | popcnt | lzcnt | f16c )
    | -march=x86-64(?:-v[23])?
    """,
    re.VERBOSE | re.ASCII,
)


def recipe_for(
    project: Project,
    entry: str,
    suffixes: tuple[str, ...],
    chosen: list[str],
    flags: list[str],
    remarks: list[str],
) -> Recipe:
    """Returns the sources and the flags. `chosen` and `flags` are those of bot.toml."""
    everything = project.ending_in(suffixes)
    target = cmake.target_of(project, entry) or cmake.Target(is_complete=False)
    written = [_checked(project, flag) for flag in flags]
    folders = {*_folders_of(project.ending_in(HEADERS))}
    named = [each for each in dict.fromkeys(target.include_folders) if each in folders]
    headers = _Headers(project, [flag[4:] for flag in written if flag.startswith("-I")] + named)
    if chosen or target.is_complete:
        sources = chosen or sorted({*target.sources})
        headers.follow(sources)
    else:
        sources = _own_sources(project, entry, everything, headers)
    if not chosen and (others := sorted({*everything} - {*sources})):
        remarks.append(
            f"Left {first_few(others)} out of the build. `sources` in bot.toml can choose."
        )
    found = [
        *(flag for flag in dict.fromkeys(target.flags) if _ALLOWED_FLAG.fullmatch(flag)),
        *(f"-I./{folder}" for folder in named),
        *headers.flags,
    ]
    if sum(map(len, found)) > 100 * MAX_FLAGS:
        raise BotfrayError(
            f"The project's folders of headers and its definitions take over {100 * MAX_FLAGS:,} "
            "characters. Leave out those that the bot does not need."
        )
    for name in sorted(headers.missing & {path[:-3] for path in headers.templates}):
        remarks.append(f"{name} is made by CMake, which is not run. Put the made file in the bot.")
    return Recipe(sources=() if sources == everything else tuple(sources), flags=(*found, *written))


def _checked(project: Project, flag: str) -> str:
    """Returns a flag of bot.toml as the compiler should get it, or raises if it is not allowed."""
    if flag.startswith("-I") and flag != "-I":
        folder = posixpath.normpath(flag[2:].replace("\\", "/"))
        if folder == "." or any(path.startswith(f"{folder}/") for path in project.files):
            return f"-I./{folder}"
        reason = "names no folder of the bot"
    elif _ALLOWED_FLAG.fullmatch(flag):
        return flag
    elif flag.endswith("=native"):
        reason = "would tie the bot to the one machine that builds it. Try -march=x86-64-v3"
    else:
        reason = (
            "is not allowed. These are: -O3 and the like, -std=, -DNAME, -UNAME, -IFOLDER, -g, "
            "warnings, and the usual -f and -m flags for speed"
        )
    raise BotfrayError(f"bot.toml: flags: {flag[:80]!r} {reason}.")


def _own_sources(
    project: Project, entry: str, everything: list[str], headers: "_Headers"
) -> list[str]:
    """Returns the sources, less other programs, tests, and what only those use."""
    certain = {path: _unconditional(project.code(path)) for path in everything}
    programs = {path for path in everything if _MAIN.search(certain[path])}
    if not re.search(r"\bmain\s*\(", project.code(entry)):
        # bot.toml names the bot's class, and its main is elsewhere.
        programs -= {min(programs, key=lambda path: (bool(side_folder(path)), path), default="")}
    tests = {
        path
        for path in everything
        if any(_TEST_HEADER.search(name) for _, name in _INCLUDE.findall(certain[path]))
    }
    others = (programs | tests) - {entry}
    places = {side_folder(path) for path in others} - {"", side_folder(entry)}
    sources = {path for path in everything if side_folder(path) not in places} - others
    doubtful: defaultdict[str, list[str]] = defaultdict(list)
    for path in {*everything} - sources - others:
        doubtful[_stem(path)].append(path)
    # A file among tests or tools is the bot's too, if the bot includes a header of its name.
    new = sorted(sources)
    while new:
        new = [path for seen in headers.follow(new) for path in doubtful.pop(_stem(seen), ())]
        sources.update(new)
    return sorted(sources - (headers.included - {entry}))


def _unconditional(code: str) -> str:
    """Returns the code that no #if can leave out."""
    first, *rest = _CONDITION.split(code)
    kept, depth = [first], 0
    for word, following in zip(rest[::2], rest[1::2], strict=True):
        depth += 1 if word == "if" else -1
        if depth == 0:
            kept.append(following)
    return "".join(kept)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _folders_of(paths: Iterable[str]) -> Iterable[str]:
    for path in paths:
        while path := path.rpartition("/")[0]:
            yield path


class _Headers:
    """Follows #include lines, and collects the flags that let the compiler find each header."""

    def __init__(self, project: Project, folders: list[str]) -> None:
        self._project = project
        self._given = {folder: place for place, folder in enumerate([".", *folders])}
        self._seen: set[str] = set()
        self._found: dict[tuple[str, str], str] = {}
        # For each way to write a file's path, the folders from which it is written so.
        self._folders: defaultdict[str, list[str]] = defaultdict(list)
        for path in project.files:
            self._folders[path].append(".")
            for folder in _folders_of([path]):
                self._folders[path[len(folder) + 1 :]].append(folder)
        self.flags: dict[str, None] = {}
        self.included: set[str] = set()
        self.missing: set[str] = set()
        self.templates = {posixpath.basename(path) for path in project.ending_in((".in",))}

    def follow(self, sources: list[str]) -> list[str]:
        """Reads the sources and all that they include. Returns those files that are new."""
        new = [path for path in sources if path not in self._seen]
        self._seen.update(new)
        for path in new:
            for mark, name in dict.fromkeys(_INCLUDE.findall(self._project.code(path))):
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                if mark == '"' and beside in self._project:
                    header = beside
                elif (header := self._found.get((mark, name), "")) == "":
                    header = self._found[mark, name] = self._search(mark, name)
                if header in self._project:
                    self.included.add(header)
                    if header not in self._seen:
                        self._seen.add(header)
                        new.append(header)
        return new

    def _search(self, mark: str, name: str) -> str:
        """Returns the path of the header that is meant, or the name if the project has none."""
        folders = self._folders.get(name)
        if not folders or (mark == "<" and not {".", "/"} & {*name}):
            self.missing.add(posixpath.basename(name))
            return name
        last = len(self._given)
        folder = min(
            folders, key=lambda at: (self._given.get(at, last), side_folder(f"{at}/"), len(at))
        )
        if folder not in self._given:
            # Neither of these lets a file such as time.h take the place of the system's.
            self.flags[f"-iquote./{folder}" if mark == '"' else f"-idirafter./{folder}"] = None
        return posixpath.normpath(f"{folder}/{name}")
