"""Reads JSON bodies."""

import json
import re
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser

# JSON can spell a NUL, half a surrogate pair or NaN, and a database can store none of them.
_UNSTORABLE = re.compile(r"(?<!\\)(?:\\\\)*\\u0000|[\ud800-\udfff]")


class StorableJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        values = json.loads(request.body)
        if _UNSTORABLE.search(json.dumps(values, ensure_ascii=False, allow_nan=False)):
            raise ValueError("it holds a character that is not text")
        return values
