"""Reduces source code to the tokens that stay the same when it is renamed or laid out anew.

copydetect has a filter for this, but it keeps every name in JavaScript and Go, counts docstrings
and commas, and reports wrong positions after a class's name.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import Any
from zlib import crc32

from pygments.lexers import get_lexer_by_name
from pygments.token import Token

_SUFFIXES = {
    "python": ".py",
    "javascript": ".js .mjs .cjs",
    "cpp": ".cpp .cc .cxx .c .h .hh .hpp .hxx",
    "java": ".java",
    "rust": ".rs",
    "go": ".go",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Formatters add and remove these.
_LAYOUT = frozenset(",;{}\\")
_IMPORTS = frozenset(["import", "from", "use", "using", "package"])
_SYNONYMS = {"var": "let", "const": "let"}
_NAME, _NUMBER, _STRING = "<name>", "<number>", "<string>"


def language_of(path: str) -> str | None:
    """Returns the language of a source file, or None if it is not one that can be compared."""
    return _LANGUAGES.get(PurePosixPath(path).suffix.lower())


def tokens_of(path: str, text: str) -> tuple[tuple[int, ...], list[int]]:
    """Returns a number for each token of a source file, and the line that each is on.

    Python hashes a tuple of numbers alike in every process, which it does not do for a string.
    """
    codes, lines, last = [], [], ""
    for word, line in _words(path, text):
        # A lexer cuts a string at each quote and escape.
        if not word == last == _STRING:
            codes.append(_code(word))
            lines.append(line)
        last = word
    return tuple(codes), lines


def _words(path: str, text: str) -> Iterator[tuple[str, int]]:
    line, starts_line, in_import = 1, True, False
    for _, kind, value in _lexer(language_of(path)).get_tokens_unprocessed(text + "\n"):
        role = _role(kind)
        if role and (word := value.strip()):
            in_import = in_import or (starts_line and role == "keyword" and word in _IMPORTS)
            starts_line = False
            if in_import:
                in_import = word != ";"
            elif role == "keyword":
                yield _SYNONYMS.get(word, word), line
            elif role == "marks":
                # Where a lexer cuts a row of marks depends on the spaces among them.
                yield from ((mark, line) for mark in word if mark not in _LAYOUT)
            else:
                yield role, line
        if breaks := value.count("\n"):
            line, starts_line, in_import = line + breaks, True, False


@cache
def _role(kind: Any) -> str:
    """Returns how a kind of token counts, or "" if it does not."""
    if kind in Token.Comment or kind in Token.String.Doc or kind in Token.Text:
        return ""
    if kind in Token.Keyword or kind in Token.Operator.Word:
        return "keyword"
    if kind in Token.Name:
        return _NAME
    if kind in Token.Number:
        return _NUMBER
    return _STRING if kind in Token.Literal else "marks"


@cache
def _lexer(language: str) -> Any:
    return get_lexer_by_name(language)


@cache
def _code(word: str) -> int:
    return crc32(word.encode(errors="replace"))
