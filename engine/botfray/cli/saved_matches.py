"""Saves and shows a finished match.

Its logs, notes and marks are kept beside its replay, which itself holds nothing private.
"""

import os
import sys
import tempfile
import webbrowser
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, Field

from botfray.errors import BotfrayError
from botfray.referee.journal import Journal
from botfray.referee.marks import COLOUR_PATTERN, Mark
from botfray.referee.match import MatchResult
from botfray.replays.reader import Replay
from botfray.replays.viewing import standalone_page

SUFFIX = ".logs.json"
# Four seats at all of their limits need less than half of this.
MAX_LOGS_BYTES = 100_000_000


class _Mark(BaseModel):
    place: str
    label: str
    colour: str = Field(pattern=COLOUR_PATTERN)


class _Seat(BaseModel):
    """An item of the API's logs route, and of the file beside a replay."""

    seat: int
    log_by_step: list[tuple[int, str]] = []
    notes: list[tuple[int, str]] = []
    marks: list[tuple[int, list[_Mark]]] = []

    def journal(self) -> Journal:
        marks = [
            (step, [Mark(place=it.place, label=it.label, colour=it.colour) for it in each])
            for step, each in self.marks
        ]
        return Journal(self.log_by_step, self.notes, marks)


class _Logs(BaseModel):
    items: list[_Seat]
    # The replay's own digest will not do, since two bots that log differently can play alike.
    replay_sha256: str = ""

    def journals(self) -> dict[int, Journal]:
        return {each.seat: each.journal() for each in self.items}


def by_seat(journals: Sequence[Journal]) -> dict[int, Journal]:
    """Returns the journals that have anything in them."""
    return {seat: journal for seat, journal in enumerate(journals) if journal != Journal()}


def save_match(path: Path, result: MatchResult) -> None:
    """Writes the replay, and beside it whatever the bots printed, noted and marked."""
    beside = _beside(path)
    try:
        path.write_bytes(result.replay)
        # A device, such as /dev/null, has no folder of ours around it.
        if not path.is_file():
            return
        beside.unlink(missing_ok=True)
        if journals := by_seat(result.journals):
            with os.fdopen(os.open(beside, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(_as_json(journals, result.replay))
    except OSError as error:
        raise BotfrayError(f"Cannot write {error.filename or path}: {error.strerror}.") from None


def _as_json(journals: Mapping[int, Journal], replay: bytes) -> bytes:
    items = [
        {"seat": seat, "log_by_step": each.log, **asdict(each)} for seat, each in journals.items()
    ]
    logs = _Logs.model_validate({"items": items, "replay_sha256": sha256(replay).hexdigest()})
    return logs.model_dump_json().encode()


def saved_journals(path: Path) -> dict[int, Journal]:
    """Returns the journals that were saved with this very replay, and warns of any others."""
    if not (beside := _beside(path)).is_file():
        return {}
    try:
        with beside.open("rb") as file:
            logs = _Logs.model_validate_json(file.read(MAX_LOGS_BYTES))
        if logs.replay_sha256 == sha256(path.read_bytes()).hexdigest():
            return logs.journals()
        problem = "belongs to another replay"
    except (OSError, ValueError):
        problem = "cannot be read"
    print(f"{beside} {problem}, so no logs are shown.", file=sys.stderr)
    return {}


def site_journals(url: str) -> dict[int, Journal]:
    """Returns the journals that the user may read of a match on their own site."""
    from botfray.site_api import download_logs

    try:
        data = download_logs(url, MAX_LOGS_BYTES)
        return _Logs.model_validate_json(data).journals() if data else {}
    except BotfrayError as error:
        print(f"No logs are shown. {error}", file=sys.stderr)
    except ValueError:
        print("No logs are shown, since the site's answer cannot be read.", file=sys.stderr)
    return {}


def _beside(replay: Path) -> Path:
    return replay.with_name(replay.name + SUFFIX)


def show_match(replay: Replay, journals: Mapping[int, Journal], output: Path | None = None) -> Path:
    """Writes the viewer's page, and returns its path. With no `output`, a terminal opens it."""
    page = standalone_page(replay, journals)
    target = output or Path(tempfile.mkdtemp(prefix="botfray-"), "replay.html")
    try:
        target.write_text(page, encoding="utf-8")
    except OSError as error:
        raise BotfrayError(f"Cannot write {target}: {error.strerror}.") from None
    if output is None and sys.stdout.isatty():
        webbrowser.open(target.as_uri())
    return target
