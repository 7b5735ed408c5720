"""Errors that are meant for a person: each says what is wrong, and where, in one line."""

from collections.abc import Iterable


class BotfrayError(Exception):
    """Something was refused or failed. Commands print it without a traceback, and exit with 1."""


class UsageError(BotfrayError, ValueError):
    """A game, variant, option or count that does not exist. Commands exit with 2."""


class IllegalActionError(BotfrayError, ValueError):
    """An action that is not in the seat's list. The state is unchanged."""


def unknown(kind: str, given: object, known: Iterable[str]) -> UsageError:
    choices = ", ".join(known)
    advice = f"Choose from: {choices}." if choices else "There are none."
    return UsageError(f"Unknown {kind} {given!r}. {advice}")
