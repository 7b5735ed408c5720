"""Reads JSON bodies."""

import json
import math
import re
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser

from botfray.documents import parse_json
from botfray.errors import BotfrayError

# The largest body is a league's, with 512 entrants and a description of 2,000 characters.
MAX_BODY_VALUES = 2_000
MAX_TEXT_LENGTH = 5_000

# JSON can spell a NUL or half a surrogate pair, and a database can store neither.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class StorableJson(Parser):
    """Parses a JSON body within limits, and refuses any value that a database could not store."""

    def parse_body(self, request: HttpRequest) -> Any:
        try:
            text = request.body.decode(json.detect_encoding(request.body))
        except UnicodeDecodeError:
            raise BotfrayError("The body is not UTF-8 text.") from None
        values = parse_json(text, "The body", most_values=MAX_BODY_VALUES)
        _require_storable(values, ())
        return values


def _require_storable(value: object, path: tuple[str, ...]) -> None:
    problem = ""
    if isinstance(value, dict):
        for key, item in value.items():
            _require_storable(key, path)
            _require_storable(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            _require_storable(item, (*path, str(index)))
    elif isinstance(value, float) and math.isinf(value):
        problem = "the number is too large"
    elif isinstance(value, str):
        # A data pack is a document, and a contest's texts are long. Each has a limit of its own.
        if len(value) > MAX_TEXT_LENGTH and path not in [("pack",), ("description",), ("rules",)]:
            problem = f"the text is longer than the limit of {MAX_TEXT_LENGTH:,} characters"
        elif _UNSTORABLE.search(value):
            problem = "it holds a character that is not text"
    if problem:
        raise BotfrayError(f"{'.'.join(path) or 'The body'}: {problem}.")
