"""Records what a bot printed, noted and marked at each step. Only its owner may see that."""

import codecs
import re
from collections import deque
from dataclasses import dataclass, field

from botfray.referee.marks import Mark, MarkRecorder

# A long log keeps its start, which shows how the bot came up, and its end, which shows how it died.
LOG_HEAD_CHARACTERS = 64_000
LOG_TAIL_CHARACTERS = 64_000
MAX_NOTES_CHARACTERS = 256_000

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Returns text without control codes, so that it is safe for a terminal and for PostgreSQL."""
    plain = _ESCAPES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROLS.sub("\ufffd", plain)


@dataclass(frozen=True)
class Journal:
    """One seat's printed output (`log`), and its notes and marks on moves, each with its step."""

    log: list[tuple[int, str]] = field(default_factory=list)
    notes: list[tuple[int, str]] = field(default_factory=list)
    marks: list[tuple[int, list[Mark]]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.log)

    def tail(self, lines: int = 30) -> str:
        """Returns the last lines of the log, cut to 4,000 characters."""
        return "\n".join(self.text.splitlines()[-lines:])[-4_000:]


class JournalRecorder:
    """Collects a journal from any amount of any bytes, in bounded memory.

    New entries are filed under `step`, which the seat keeps up to date.
    """

    def __init__(self) -> None:
        self.step = 0
        self.marks = MarkRecorder()
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._head: list[tuple[int, str]] = []
        self._tail: deque[tuple[int, str]] = deque()
        self._head_size = self._tail_size = self._dropped = 0
        self._notes: list[tuple[int, str]] = []
        self._notes_size = 0

    def print(self, output: bytes) -> None:
        text = self._decoder.decode(output)
        first = text[: LOG_HEAD_CHARACTERS - self._head_size]
        if first:
            self._head.append((self.step, first))
            self._head_size += len(first)
        if rest := text[len(first) :]:
            self._tail.append((self.step, rest))
            self._tail_size += len(rest)
        while (excess := self._tail_size - LOG_TAIL_CHARACTERS) > 0:
            step, oldest = self._tail.popleft()
            if len(oldest) > excess:
                self._tail.appendleft((step, oldest[excess:]))
            self._tail_size -= min(excess, len(oldest))
            self._dropped += min(excess, len(oldest))

    def note(self, text: str) -> None:
        self._notes_size += len(text)
        if self._notes_size <= MAX_NOTES_CHARACTERS:
            self._notes.append((self.step, printable(text)))

    def close(self) -> Journal:
        """Returns the journal so far. More can still be recorded afterwards."""
        # Warnings are kept apart until now, so that a long log cannot push them out.
        pieces = [*self.marks.warnings, *self._head]
        if self._dropped:
            pieces.append((self._tail[0][0], f"\n[{self._dropped:,} characters left out]\n"))
        by_step: dict[int, list[str]] = {}
        for step, text in (*pieces, *self._tail):
            by_step.setdefault(step, []).append(text)
        log = [(step, printable("".join(texts))) for step, texts in sorted(by_step.items())]
        return Journal(log, self._notes, self.marks.marks)
