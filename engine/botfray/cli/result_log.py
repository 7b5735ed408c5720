"""Keeps the results of a long local run in the user's cache, so that it can be resumed.

The commands decide everything from the seed and the results so far. So to resume, a command only
has to be given the logged results again before any more are played.
"""

import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

import platformdirs

_LOGS_KEPT = 100


@dataclass(frozen=True)
class Played:
    """What is kept of one match."""

    ranks: list[int]
    faulty_seats: list[int]


@dataclass(frozen=True)
class StoppedRun:
    path: Path
    seed: int
    fingerprints: Mapping[str, str]  # of the bots, as they were last seen
    results: list[Played]

    def forget(self) -> None:
        # Windows refuses if another command has it open.
        with suppress(OSError):
            self.path.unlink()


def stopped_runs(settings: object) -> Iterator[StoppedRun]:
    """Yields the runs with these settings that have not finished."""
    for path in _folder().glob(f"{_key(settings)}-*.jsonl"):
        state, results = {}, []
        with suppress(OSError, ValueError, TypeError), path.open("rb") as file:
            # A kill may have cut the last line short, and the lines before it still count.
            for line in map(json.loads, file):
                if "seed" in line:
                    state = line
                else:
                    results.append(Played(**line))
        if state and results:
            yield StoppedRun(path, state["seed"], state["fingerprints"], results)


class ResultLog:
    """A file of JSON lines. Each command writes its own, so two at once cannot mix their lines."""

    def __init__(self, settings: object) -> None:
        with suppress(OSError):
            for old in sorted(_folder().iterdir(), key=os.path.getmtime)[:-_LOGS_KEPT]:
                old.unlink()
        self._path = _folder() / f"{_key(settings)}-{secrets.token_hex(8)}.jsonl"
        self._file = self._path.open("x", encoding="utf-8", buffering=1)

    def describe(self, seed: int, fingerprints: Mapping[str, str]) -> None:
        print(json.dumps({"seed": seed, "fingerprints": fingerprints}), file=self._file)

    def add(self, played: Played) -> None:
        print(json.dumps(asdict(played)), file=self._file)

    def close(self, *, keep: bool) -> None:
        self._file.close()
        if not keep:
            self._path.unlink(missing_ok=True)


def _folder() -> Path:
    folder = platformdirs.user_cache_path("botfray") / "runs"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _key(settings: object) -> str:
    return sha256(ascii(settings).encode()).hexdigest()[:32]
