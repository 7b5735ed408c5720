"""Errors that are meant for a person: each says what is wrong, and where, in one line."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# The way to a value in a document: ("stages", 0, "best_of").
Key = tuple[str | int, ...]


class BotfrayError(Exception):
    """Something was refused or failed. Commands print it without a traceback, and exit with 1.

    If one value is at fault, `key` leads to it, so that a form can put `reason` beside its field.
    `reason` is the message without the file and the key.
    """

    def __init__(self, message: str = "", *, key: Key = (), reason: str = "") -> None:
        super().__init__(message)
        self.key, self.reason = key, reason or message


class UsageError(BotfrayError, ValueError):
    """A game, variant, option or count that does not exist. Commands exit with 2."""


class IllegalActionError(BotfrayError, ValueError):
    """An action that is not in the seat's list. The state is unchanged."""


class NoSampleError(BotfrayError):
    """A game or a variant cannot build a whole state from what one seat sees."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"sample_state() does not work in {name}: it has no `sample`, which builds a state "
            "from what one seat sees. Use turn.observation or turn.text()."
        )


class NoGameError(BotfrayError):
    """An upload names no game. A page has a field for that, and a command has a flag."""


class MatchAbortedError(BotfrayError):
    """The platform could not finish the match. No bot is blamed, and it can be played again."""


@contextmanager
def concerning(*key: str | int) -> Iterator[None]:
    """Says that an error raised inside concerns this key, or a value beneath it."""
    try:
        yield
    except BotfrayError as error:
        error.key = (*key, *error.key)
        raise


def unknown(kind: str, given: object, known: Iterable[str]) -> UsageError:
    choices = ", ".join(known)
    advice = f"Choose from: {choices}." if choices else "There are none."
    return UsageError(f"Unknown {kind} {given!r}. {advice}")
