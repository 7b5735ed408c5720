"""Reads the TOML files that people write (manifests, data packs, leagues), however saved."""

import codecs
import re
import reprlib
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from botfray.errors import BotfrayError

MAX_DOCUMENT_BYTES = 1_000_000

Model = TypeVar("Model", bound=BaseModel)

# Word processors and web pages put these where a person typed a quote or a space.
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\u200b\ufeff\x1a")


def read_document(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise BotfrayError(f"Cannot read {path}: {error.strerror}.") from None


def decode_text(data: bytes) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252, with any line endings."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return re.sub(r"\r+\n?", "\n", text)


def parse_toml(data: bytes, source: str) -> dict[str, Any]:
    """`source` names the file in errors."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BotfrayError(f"{source} is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes.")
    text = decode_text(data)
    # Copied from a web page or a chat with its Markdown fence. Line numbers stay as they were.
    if fenced := re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.S):
        text = fenced[1] + fenced[2]
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(text.translate(_TYPOGRAPHY))
    except ValueError as error:
        raise BotfrayError(f"{source} is not valid TOML: {error}.") from None
    except RecursionError:
        raise BotfrayError(f"{source} is nested too deeply.") from None


def validate(model: type[Model], values: object, source: str) -> Model:
    """The values as a model, or an error that gives the file, the key and the reason."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key is both unknown and missing, and "unknown" shows the misspelling.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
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
