"""bot.toml, and what is assumed when it or its keys are missing."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, field_validator

from botfray import games
from botfray.bundles.junk import is_junk_name
from botfray.bundles.limits import MAX_PATH_LENGTH
from botfray.bundles.runtimes import Runtime, runtime_id, runtimes
from botfray.documents import decode_text, parse_toml, read_document, validate
from botfray.errors import BotfrayError, UsageError, unknown
from botfray.rules.game import as_id

MANIFEST = "bot.toml"
MAX_NAME_LENGTH = 40
MAX_VARIANTS = 50


class _Written(BaseModel):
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

    @field_validator("variants", mode="before")
    @classmethod
    def _split_text(cls, value: object) -> object:
        return value.split(",", MAX_VARIANTS) if isinstance(value, str) else value


@dataclass(frozen=True)
class Manifest:
    """With every gap filled, and every name in its proper spelling."""

    name: str
    game: str
    variants: list[str]
    runtime: str
    entry: str


class UnknownRuntimeError(BotfrayError):
    """This machine's table lacks it, but a server's may have it."""


def as_bot_name(text: str) -> str:
    """Lower-case letters of any script, digits, "-" and "_"."""
    _require_short(text, "A bot's name")
    name = re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFKC", text).lower()).strip("-")
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise BotfrayError(
            f"{text[:80]!r} cannot be a bot's name: use 1 to {MAX_NAME_LENGTH} letters or digits."
        )
    return name


def _require_short(text: str, what: str) -> None:
    """Normalising text takes time as the square of a run of accents."""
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
) -> Manifest:
    """`name` overrides the file's. `game` stands in for the file's, and must not contradict it."""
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
            raise BotfrayError(
                f'No game is named. Pick one (--game), or write game = "..." in {MANIFEST}. '
                f"The games are: {', '.join(games.IDS)}."
            )
        variants = [rules.variant(each).id for each in written.variants or [""]]
    except UsageError as error:
        raise BotfrayError(f"{MANIFEST}: {error}") from None
    spellings = [(written.game, rules.id), *zip(written.variants, variants, strict=False)]
    mended += [
        f"Took {said!r} to mean {meant}." for said, meant in spellings if said not in ("", meant)
    ]
    table = table or runtimes()
    runtime = runtime_id(written.runtime) or _guess_runtime(folder, written.entry, table)
    if runtime not in table:
        raise UnknownRuntimeError(f"{MANIFEST}: {unknown('runtime', written.runtime, table)}")
    wanted = name.strip() or written.name or default_name
    if as_bot_name(wanted) != wanted:
        mended.append(f"Wrote the name {wanted!r} as {as_bot_name(wanted)}.")
    if written.entry:
        entry = _named_entry(folder, written.entry)
    else:
        entry = _guess_entry(folder, table[runtime])
    if written.entry and entry != written.entry:
        mended.append(f"Took the entry {written.entry!r} to mean {entry}.")
    elif not written.entry and entry not in table[runtime].entries:
        mended.append(f"Took {entry} for the file to run.")
    return Manifest(as_bot_name(wanted), rules.id, list(dict.fromkeys(variants)), runtime, entry)


def _read_written(folder: Path, mended: list[str]) -> _Written:
    # Notepad adds .txt, and Windows then hides it.
    found = _files_named(folder, [MANIFEST]) or _files_named(folder, [f"{MANIFEST}.txt"])
    if not found:
        return _Written()
    if found[0].name != MANIFEST:
        mended.append(f"Read {found[0].name} as {MANIFEST}.")
    values: dict[str, object] = {}
    content = read_document(found[0])
    if decode_text(content).encode().translate(None, b"\r\n") != content.translate(None, b"\r\n"):
        mended.append(f"Read {MANIFEST} although it is not plain UTF-8.")
    for key, value in parse_toml(content, MANIFEST).items():
        if as_id(key) != key:
            mended.append(f"Took the key {key[:40]!r} to mean {as_id(key)[:40]}.")
        if as_id(key) in values:
            raise BotfrayError(f"{MANIFEST}: {as_id(key)}: this key is given twice.")
        values[as_id(key)] = value
    return validate(_Written, values, MANIFEST)


def _named_entry(folder: Path, entry: str) -> str:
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


def _guess_runtime(folder: Path, entry: str, table: Mapping[str, Runtime]) -> str:
    """By the entry's suffix, or else by a usual entry, or else by any source file."""
    suffix = Path(entry).suffix.lower()
    guesses = (
        *(name for name, runtime in table.items() if suffix in runtime.suffixes),
        *(name for name, runtime in table.items() if _usual_entries(folder, runtime)),
        *(name for name, runtime in table.items() if _source_files(folder, runtime)),
    )
    return guesses[0] if guesses else "python"


def _usual_entries(folder: Path, runtime: Runtime) -> list[Path]:
    return [path for path in _files_named(folder, runtime.entries) if path.is_file()]


def _source_files(folder: Path, runtime: Runtime) -> list[Path]:
    return [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in runtime.suffixes and not is_junk_name(path.name)
    ]


def _guess_entry(folder: Path, runtime: Runtime) -> str:
    found = _usual_entries(folder, runtime) or _source_files(folder, runtime)
    if len(found) == 1:
        return found[0].name
    if not found:
        raise BotfrayError(f"There is no {' or '.join(runtime.entries)} in the bot to run.")
    names = " or ".join(repr(path.name) for path in found[:4])
    raise BotfrayError(f'The file to run could be {names}. Write entry = "..." in {MANIFEST}.')


def _files_named(folder: Path, names: Iterable[str]) -> list[Path]:
    wanted = {name.strip().casefold() for name in names}
    return [path for path in sorted(folder.iterdir()) if path.name.strip().casefold() in wanted]
