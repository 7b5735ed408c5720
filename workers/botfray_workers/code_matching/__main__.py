"""Compares bots in a process of its own, so that no source file can hurt the worker.

Its arguments are its limits: megabytes, CPU seconds in all, and CPU seconds for reading one bot.
It reads pickles, first the starter's files and then an id and the files of each bot, and prints the
pairs and the notes as JSON.
"""

import json
import os
import pickle
import resource
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NoReturn

from botfray.documents import decode_text
from botfray_workers.code_matching import OUT_OF_MEMORY, pairs


def compare(source: IO[bytes], seconds_each: float) -> dict[str, Any]:
    given: list[tuple[str, str]] = pickle.load(source)
    starter, unchanged = pairs.starter_hashes(given), {text for _, text in given}
    bots, notes = {}, []
    while entry := pickle.load(source):
        version, files = entry
        texts = [(path, decode_text(data)) for path, data in files]
        changed = [(path, text) for path, text in texts if text not in unchanged]
        try:
            with _within(seconds_each):
                code = pairs.read_code(changed, starter)
        except (TimeoutError, RecursionError):
            notes.append({"kind": "unreadable", "version": version})
            continue
        bots[version] = code
        if code.size < pairs.FEWEST_MATCHED:
            notes.append({"kind": "starter", "version": version})
    limit = pairs.most_holders(len(bots))
    for version in pairs.leave_out_common(bots):
        notes.append({"kind": "common", "version": version, "limit": limit})
    ranked = pairs.ranked_pairs(bots)
    if len(ranked) == pairs.MOST_PAIRS:
        notes.append({"kind": "cut", "limit": pairs.MOST_PAIRS})
    return {"pairs": ranked, "notes": notes}


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Raises TimeoutError after this much CPU time. A file can make a lexer backtrack."""

    def stop(*_: object) -> NoReturn:
        raise TimeoutError

    signal.signal(signal.SIGPROF, stop)
    # It repeats, in case a library swallows the error.
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _end_with(parent: int) -> NoReturn:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    megabytes, seconds, seconds_each = map(int, sys.argv[1:])
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # Bots on this machine are playing against a clock.
    os.nice(10)
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_CPU, seconds)
    _lower(resource.RLIMIT_AS, megabytes * 2**20)
    try:
        json.dump(compare(sys.stdin.buffer, seconds_each), sys.stdout)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


def _lower(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))


if __name__ == "__main__":
    main()
