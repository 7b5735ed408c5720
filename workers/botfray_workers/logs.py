"""Puts the match's id on every line that is logged during an attempt."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

# Not a context variable: a process plays one match at a time, and its threads log too.
_match_id: int | None = None


@contextmanager
def logging_for_match(match_id: int) -> Iterator[None]:
    global _match_id
    _match_id = match_id
    try:
        yield
    finally:
        _match_id = None


class MatchFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        if _match_id is not None and not hasattr(record, "match"):
            record.match = _match_id
        return True


class LineFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        match = getattr(record, "match", None)
        return super().formatMessage(record) + (f" (match {match})" if match else "")
