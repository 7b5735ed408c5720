"""Reads bot.toml, and works out whatever it leaves unsaid from the bot's files."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, field_validator

from botfray import games
from botfray.bundles.layouts import cpp, java, python
from botfray.bundles.layouts.entries import guess_entry, guess_runtime
from botfray.bundles.layouts.project import Project
from botfray.bundles.leftovers import Parts, is_named, quoted_paths
from botfray.bundles.limits import MAX_PATH_LENGTH
from botfray.bundles.params import Declared, Param
from botfray.bundles.recipe import Recipe
from botfray.bundles.runtimes import Runtime, runtime_id, runtimes
from botfray.bundles.unpacking import MANIFEST as MANIFEST
from botfray.bundles.unpacking import bot_folder
from botfray.documents import decode_text, is_plain_utf8, parse_toml, read_document, validate
from botfray.errors import BotfrayError, NoGameError, UsageError, unknown
from botfray.rules.game import as_id

MAX_NAME_LENGTH = 40
MAX_VARIANTS = 50
MAX_SOURCE_PATTERNS = 100


class _Written(BaseModel):
    """The keys of bot.toml as its author wrote them."""

    model_config = ConfigDict(
        extra="forbid",
        str_strip_whitespace=True,
        str_max_length=MAX_PATH_LENGTH,
        coerce_numbers_to_str=True,
    )

    name: str = ""
    game: str = ""
    variants: list[str] = Field(default=[], max_length=MAX_VARIANTS)
    runtime: str = ""
    entry: str = ""
    sources: list[str] = Field(default=[], max_length=MAX_SOURCE_PATTERNS)
    flags: list[str] = Field(default=[], max_length=cpp.MAX_FLAGS)
    params: Declared = {}

    @field_validator("sources", "flags", mode="before")
    @classmethod
    def _split_words(cls, value: object) -> object:
        return value.split(None, cpp.MAX_FLAGS) if isinstance(value, str) else value

    @field_validator("variants", mode="before")
    @classmethod
    def _split_text(cls, value: object) -> object:
        return value.split(",", MAX_VARIANTS) if isinstance(value, str) else value


@dataclass(frozen=True)
class Manifest:
    """What is known about a bot, with every missing key filled in and every name spelt properly."""

    name: str
    game: str
    variants: list[str]
    runtime: str
    entry: str
    recipe: Recipe = field(default_factory=Recipe)
    subfolder: str = ""  # which holds the bot, if the folder that was read only holds that


class UnknownRuntimeError(BotfrayError):
    """The manifest names a runtime that this machine lacks. A server may still have it."""


def as_bot_name(text: str) -> str:
    """Returns `text` as a bot's name: lower-case letters of any script, digits, "-" and "_"."""
    _require_short(text, "A bot's name")
    name = re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFKC", text).lower()).strip("-")
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise BotfrayError(
            f"{text[:80]!r} cannot be a bot's name: use 1 to {MAX_NAME_LENGTH} letters or digits."
        )
    return name


def _require_short(text: str, what: str) -> None:
    """Refuses long text, since normalising takes time as the square of a run of accents."""
    if len(text) > MAX_PATH_LENGTH:
        raise BotfrayError(f"{what} is longer than the limit of {MAX_PATH_LENGTH:,} characters.")


def read_manifest(
    folder: Path,
    mended: list[str],
    *,
    default_name: str,
    name: str = "",
    game: str = "",
    table: Mapping[str, Runtime] | None = None,
    is_unpacked: bool = False,
) -> Manifest:
    """Returns the manifest of the bot in `folder`, and adds a sentence to `mended` for each guess.

    `name` overrides the name in the file. `game` is used if the file names none, and must not
    contradict it. `table` replaces this machine's runtimes. With `is_unpacked`, the folder is an
    unpacked upload, and none of its files is ignored.
    """
    table = table or runtimes()
    subfolder = ""
    if not is_unpacked:
        nested = [*folder.glob("*"), *folder.glob(f"*/{MANIFEST}"), *folder.glob(f"*/*/{MANIFEST}")]
        paths = [path.relative_to(folder).parts for path in nested if path.is_file()]
        subfolder = "/".join(bot_folder(paths, table))
    folder = folder / subfolder
    project = Project(folder, is_unpacked=is_unpacked)
    written = _read_written(folder, mended)
    _require_short(game, "The game's name")
    rules = games.get(game) if game else None
    try:
        if written.game:
            own = games.get(written.game)
            if rules is not None and rules is not own:
                raise UsageError(f"It is a bot for {own.id}, not for {rules.id}.")
            rules = own
        if rules is None:
            if not (folder / MANIFEST).exists() and (below := project.ending_in((f"/{MANIFEST}",))):
                place = posixpath.dirname(below[0])
                raise BotfrayError(
                    f"No game is named, since {below[0]} is not at the top. Send only the folder "
                    f"{place}, or move that file."
                )
            raise NoGameError(
                f'No game is named. Choose one, or write game = "..." in {MANIFEST}. '
                f"The games are: {', '.join(games.IDS)}."
            )
        variants = [rules.variant(each).id for each in written.variants or [""]]
    except UsageError as error:
        raise BotfrayError(f"{MANIFEST}: {error}") from None
    spellings = [(written.game, rules.id), *zip(written.variants, variants, strict=False)]
    mended += [
        f"Took {said!r} to mean {meant}." for said, meant in spellings if said not in ("", meant)
    ]
    runtime = _runtime_of(project, written, table)
    if runtime not in table:
        raise UnknownRuntimeError(f"{MANIFEST}: {unknown('runtime', written.runtime, table)}")
    wanted = name.strip() or written.name or default_name
    if as_bot_name(wanted) != wanted:
        mended.append(f"Wrote the name {wanted!r} as {as_bot_name(wanted)}.")
    if written.entry:
        entry = _named_entry(folder, written.entry)
    else:
        entry = guess_entry(project, table[runtime], table)
    if written.entry and entry != written.entry:
        mended.append(f"Took the entry {written.entry!r} to mean {entry}.")
    elif not written.entry and entry not in table[runtime].entries:
        mended.append(f"Took {entry} for the file to run.")
    recipe = _recipe_of(project, table[runtime], entry, written, mended)
    recipe = recipe.model_copy(update={"params": written.params})
    variants = list(dict.fromkeys(variants))
    return Manifest(as_bot_name(wanted), rules.id, variants, runtime, entry, recipe, subfolder)


def params_beside(file: Path) -> dict[str, Param]:
    """Returns the parameters that a bot.toml beside a lone source file declares."""
    manifest = file.parent / MANIFEST
    # Nothing else in that file concerns a lone one, so neither does a mistake in it.
    if not manifest.is_file() or "params" not in decode_text(read_document(manifest)).lower():
        return {}
    return _read_written(file.parent, []).params


def needed_output(folder: Path, output: list[Parts], table: Mapping[str, Runtime]) -> list[Parts]:
    """Returns those of its build tools' files that the bot in `folder` may need.

    A bot that is built from its source, or is a jar, needs only what its own files name. Any other
    may be one of those files, or load one.
    """
    project, written = Project(folder, is_unpacked=True), _read_written(folder, [])
    runtime = table.get(_runtime_of(project, written, table))
    if runtime is None or not (runtime.has_product or runtime.layout == "jar"):
        return output
    entry = posixpath.normpath(written.entry.replace("\\", "/"))
    named = {entry, f"{posixpath.dirname(entry)}/lib", *written.sources}
    if runtime.has_product:
        for path in project.ending_in(runtime.suffixes + cpp.HEADERS):
            named |= quoted_paths(project.code(path))
    return [parts for parts in output if is_named(parts, named)]


def _runtime_of(project: Project, written: _Written, table: Mapping[str, Runtime]) -> str:
    runtime = runtime_id(written.runtime)
    if runtime == "java" and written.entry.lower().endswith(".jar"):
        return "jar"
    return runtime or guess_runtime(project, written.entry, table)


def _recipe_of(
    project: Project, runtime: Runtime, entry: str, written: _Written, remarks: list[str]
) -> Recipe:
    # A runtime that only a site has comes with no commands, and that site checks these.
    for key in ("sources", "flags") if any(runtime.run) else ():
        is_taken = f"{{{key}}}" in runtime.build and runtime.has_product
        if getattr(written, key) and not (
            is_taken and (key == "sources" or runtime.layout == "cpp")
        ):
            raise BotfrayError(f"{MANIFEST}: {key}: {runtime.title} bots do not take this key.")
    chosen = _chosen_sources(project, runtime, entry, written.sources)
    match runtime.layout:
        case "python":
            return python.recipe_for(project, entry, remarks)
        case "cpp":
            return cpp.recipe_for(project, entry, runtime.suffixes, chosen, written.flags, remarks)
        case "java":
            return java.recipe_for(project, entry, chosen, remarks)
        case "jar":
            java.require_runnable(project, entry)
    return Recipe(sources=tuple(chosen))


def _chosen_sources(
    project: Project, runtime: Runtime, entry: str, patterns: list[str]
) -> list[str]:
    """Returns the entry and the files that `sources` names, or none if there is no such key."""
    if not patterns:
        return []
    suffixes = runtime.suffixes + ((".c",) if runtime.layout == "cpp" else ())
    sources = project.ending_in(suffixes)
    chosen: set[str] = set()
    for written in patterns:
        pattern = posixpath.normpath(written.removeprefix("!").replace("\\", "/"))
        found = project.matching(pattern, sources)
        found = found or project.matching(f"{pattern}/**".removeprefix("./"), sources)
        if written.startswith("!"):
            # With only such patterns, the choice starts from every file.
            chosen = (chosen or {*sources}) - {*found}
        elif found:
            chosen |= {*found}
        else:
            raise BotfrayError(f"{MANIFEST}: sources: {written!r} matches no source file.")
    return sorted(chosen | {entry})


def _read_written(folder: Path, mended: list[str]) -> _Written:
    # Notepad adds .txt, and Windows then hides it.
    found = _files_named(folder, [MANIFEST]) or _files_named(folder, [f"{MANIFEST}.txt"])
    if not found:
        return _Written()
    if found[0].name != MANIFEST:
        mended.append(f"Read {found[0].name} as {MANIFEST}.")
    values: dict[str, object] = {}
    content = read_document(found[0])
    if not is_plain_utf8(content, decode_text(content)):
        mended.append(f"Read {MANIFEST} although it is not plain UTF-8.")
    for key, value in parse_toml(content, MANIFEST).items():
        if as_id(key) != key:
            mended.append(f"Took the key {key[:40]!r} to mean {as_id(key)[:40]}.")
        if as_id(key) in values:
            raise BotfrayError(f"{MANIFEST}: {as_id(key)}: this key is given twice.")
        values[as_id(key)] = value
    return validate(_Written, values, MANIFEST)


def _named_entry(folder: Path, entry: str) -> str:
    """Returns the path of the file that `entry` names, whatever its letter case or slashes."""
    path = folder
    for part in unicodedata.normalize("NFC", entry).replace("\\", "/").split("/"):
        if part not in ("", "."):
            found = _files_named(path, [part]) if path.is_dir() else []
            if not found:
                raise BotfrayError(f"{MANIFEST}: entry: there is no file {entry!r} in the bot.")
            path = found[0]
    if not path.is_file():
        raise BotfrayError(f"{MANIFEST}: entry: {entry!r} is a folder. Name the file to run.")
    return path.relative_to(folder).as_posix()


def _files_named(folder: Path, names: Iterable[str]) -> list[Path]:
    wanted = {name.strip().casefold() for name in names}
    return [path for path in sorted(folder.iterdir()) if path.name.strip().casefold() in wanted]
