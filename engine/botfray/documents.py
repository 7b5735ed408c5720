"""Reads TOML (manifests, data packs, leagues), however it was saved, and JSON.

Both may come from a stranger, so their shape is checked before a parser sees them: tomllib takes
time and memory as the square of a key's parts, and pydantic copies a key into each error below it.
"""

import json
import re
import reprlib
import tomllib
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError

from botfray.errors import BotfrayError

MAX_DOCUMENT_BYTES = 1_000_000
# These two leave room for a TAG Raid pack in which every list is as long as it may be.
MAX_VALUES = 100_000
MAX_CONTAINERS = 20_000
MAX_TABLE_KEYS = 1_000
MAX_NESTING = 16
MAX_KEY_PARTS = 8
MAX_WORD_LENGTH = 100  # of a key, or of a value that has no quotes
MAX_MISTAKES = 5_000

Model = TypeVar("Model", bound=BaseModel)

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# Word processors and web pages put these where a person typed a quote or a space.
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\u200b\ufeff\x1a")
# TOML's tokens, which include JSON's. No group repeats, so matching takes no memory.
_TOKEN = re.compile(
    r"""
      (?P<mark> [\[\]{}=:,.] )
    | (?P<line> \n\s* )
    | (?P<word> [^\s\[\]{}=:,."'\#]+ )
    | "{3} .*? (?:"{3,5}|\Z) | '{3} .*? (?:'{3,5}|\Z)
    | (?P<quoted> "[^"\n]*"? | '[^'\n]*'? )
    | \#[^\n]*
    """,
    re.VERBOSE | re.DOTALL,
)


def read_document(path: Path) -> bytes:
    """Returns a file's bytes, up to one more than the limit, so that a caller can see an excess."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise BotfrayError(f"Cannot read {path}: {error.strerror}.") from None


def decode_text(data: bytes) -> str:
    """Returns the text of a file in UTF-8, UTF-16 or Windows-1252, with Unix line endings.

    It never raises: a byte that means nothing in the file's encoding becomes U+FFFD.
    """
    import chardet  # here, since it is slow to load, and bots import this module to read JSON

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_DOCUMENT_BYTES + 1)
    return re.sub(r"\r+\n?", "\n", data.decode(found["encoding"] or "cp1252", errors="replace"))


def is_plain_utf8(data: bytes, text: str) -> bool:
    """Returns whether `data` is `text` in UTF-8 with no byte order mark, line endings apart."""
    return text.encode().translate(None, b"\r\n") == data.translate(None, b"\r\n")


def parse_toml(data: bytes | str, source: str) -> dict[str, Any]:
    """Parses TOML within this module's limits. `source` names the file in errors.

    Pass a file that comes with Botfray as text, which saves the time to detect its encoding.
    """
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BotfrayError(f"{source} is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes.")
    text = data if isinstance(data, str) else decode_text(data)
    # The text may have been copied from a web page or a chat with its Markdown fence. That is
    # dropped in a way that keeps the line numbers.
    if fenced := re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.S):
        text = fenced[1] + fenced[2]
    try:
        return _load_toml(text, source)
    except BotfrayError:
        if (plain := text.translate(_TYPOGRAPHY)) == text:
            raise
    return _load_toml(plain, source)


def _load_toml(text: str, source: str) -> dict[str, Any]:
    _require_shape(text, source, MAX_VALUES, is_toml=True)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise BotfrayError(f"{source} is not valid TOML: {error}.") from None


def parse_json(text: str, source: str, *, most_values: int = MAX_VALUES) -> Any:
    """Parses JSON within this module's limits. `source` names the text in errors.

    The caller must limit the text's length.
    """

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not a number")

    _require_shape(text, source, most_values, is_toml=False)
    try:
        return json.loads(text, parse_constant=refuse)
    except ValueError as error:
        raise BotfrayError(f"{source} is not valid JSON: {error}.") from None


def _require_shape(text: str, source: str, most_values: int, *, is_toml: bool) -> None:
    """Raises at the first limit that the text passes, and leaves its syntax to the parser.

    The counts can be wrong only after a syntax error, which is where the parser stops.
    """
    # Without its escaped quotes, a string ends at the next quote.
    text = text.replace("\\\\", "__").replace('\\"', "__")
    brackets: list[str] = []
    keys = [0]  # of the table under the last header, and then of each open bracket
    in_key, parts, values, containers = is_toml, 1, 0, 0
    for token in _TOKEN.finditer(text):
        kind, excess = token.lastgroup, ""
        if kind == "line":
            if not brackets:
                in_key, parts = is_toml, 1
        elif kind == "word" or (kind == "quoted" and in_key):
            if token.end() - token.start() > MAX_WORD_LENGTH + 2 * (kind == "quoted"):
                what = "a key" if in_key else "a value without quotes"
                excess = f"{what} is longer than the limit of {MAX_WORD_LENGTH} characters"
        elif kind == "mark":
            match token[0]:
                case "." if in_key:
                    parts, containers = parts + 1, containers + 1
                case "[" if in_key:  # a table's header
                    keys[-1], containers = 0, containers + 1
                case "[" | "{" as bracket:
                    brackets.append(bracket)
                    keys.append(0)
                    in_key, parts, containers = bracket == "{", 1, containers + 1
                    values += not in_key
                case "]" | "}":
                    in_key = False
                    if brackets:
                        del brackets[-1], keys[-1]
                case ",":
                    in_key, parts = brackets[-1:] == ["{"], 1
                    values += not in_key
                case "=" | ":" if in_key:
                    in_key, values = False, values + 1
                    keys[-1] += 1
            if parts > MAX_KEY_PARTS:
                excess = f"a dotted key has more than the limit of {MAX_KEY_PARTS} parts"
            elif len(brackets) > MAX_NESTING:
                excess = f"brackets are nested deeper than the limit of {MAX_NESTING}"
            elif keys[-1] > MAX_TABLE_KEYS:
                excess = f"a table has more than the limit of {MAX_TABLE_KEYS:,} keys"
            elif containers > MAX_CONTAINERS:
                excess = f"there are more than the limit of {MAX_CONTAINERS:,} tables and lists"
            elif values > most_values:
                excess = f"there are more than the limit of {most_values:,} values"
        if excess:
            line = text.count("\n", 0, token.start()) + 1
            raise BotfrayError(f"{source}, line {line}: {excess}.")


def validate(model: type[Model], values: object, source: str) -> Model:
    """Returns the values as a model, or raises an error that names the file, key and reason."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # Listing the mistakes takes a kilobyte of memory for each.
        if error.error_count() > MAX_MISTAKES:
            raise BotfrayError(
                f"{source} has more than the limit of {MAX_MISTAKES:,} wrong keys and values."
            ) from None
        # A misspelt key is both unknown and missing, and "unknown" shows the misspelling.
        problems = error.errors(include_url=False)
        problem = min(problems, key=lambda found: found["type"] != "extra_forbidden")
        key = ".".join(str(part) for part in problem["loc"])
        reason = {"extra_forbidden": "unknown key", "missing": "this key is required"}.get(
            problem["type"], problem["msg"].removeprefix("Value error, ")
        )
        if values == {}:
            reason += ", and there is no key at all"
        elif problem["type"].endswith(("_type", "_parsing")):
            reason += f", not {reprlib.repr(problem['input'])}"
        place = f"{source}: {key}" if key else source
        reason = f"{reason.rstrip('.')}."
        # A check of a whole model can name the key that it finds fault with.
        inner = getattr(problem.get("ctx", {}).get("error"), "key", ())
        path = (*problem["loc"], *inner)
        raise BotfrayError(f"{place}: {reason}", key=path, reason=reason) from None
