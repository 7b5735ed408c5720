"""Asks for, claims, records and reads a contest's report on similar code. It is for organisers.

A report stores ids, paths, line numbers and figures. Names and source are looked up when it is
read, so it keeps neither of an account that has been deleted.

    a pair   {"versions": [7, 9], "score": 0.8, "shares": [0.9, 0.7], "lines": [80, 95],
              "passage_count": 1, "passages": [[["bot.py", 1, 80], ["main.py", 11, 105]]]}
    a note   {"kind": "too_large", "version": 7, "files": 2}
"""

import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from botfray.documents import decode_text
from botfray.errors import BotfrayError
from botfray_arena.attempts.claims import lease_end
from botfray_arena.contests.grades import gradebook
from botfray_arena.errors import MissingFileError, NotFoundError
from botfray_arena.files import open_stored_bundle
from botfray_arena.models import Contest, SimilarityReport, User, Version

MAX_TEAM_BYTES = 300_000
MAX_TEAM_FILES = 300
MAX_ATTEMPTS = 3
MAX_SHOWN_LINES = 400  # of one passage
MAX_SHOWN_COLUMNS = 300

Status = SimilarityReport.Status
Stored = dict[str, Any]

_PENDING = (Status.QUEUED, Status.RUNNING)
_NOTES = {
    "starter": "Too little beyond the starter to compare",
    "common": (
        "Most of the code is also in more than {limit} teams' bots, so it was taken for a handout "
        "and left out"
    ),
    "libraries": "Vendored libraries and generated files were left out",
    "too_large": (
        f"The largest files were left out, to stay within {MAX_TEAM_BYTES // 1000} kB and "
        f"{MAX_TEAM_FILES} files of source"
    ),
    "no_source": "Not compared, since there is no source in a language that can be read",
    "unreadable": "Not compared, since the source took too long to read",
    "gone": "Not compared, since the source is no longer stored",
    "cut": "Only the first {limit} pairs are listed",
    "time": "The comparison reached its limit of time",
    "memory": "The comparison reached its limit of memory",
    "interrupted": f"The comparison was interrupted {MAX_ATTEMPTS} times",
    "error": "The comparison met an error, which the site's operator can find in the worker's log",
}


@dataclass(frozen=True)
class ComparedVersion:
    version: Version
    share: float  # of its own code that matches, from 0 to 1
    lines: int

    @property
    def percent(self) -> int:
        return round(100 * self.share)

    @property
    def is_gone(self) -> bool:
        return not has_source(self.version)


@dataclass(frozen=True)
class Pair:
    rank: int
    sides: tuple[ComparedVersion, ComparedVersion]
    passage_count: int


@dataclass(frozen=True)
class Note:
    """What was left out or went wrong, and for which teams if it was not for all."""

    text: str
    teams: list[str]

    def __str__(self) -> str:
        return f"{self.text}: {', '.join(self.teams)}." if self.teams else f"{self.text}."


@dataclass(frozen=True)
class Findings:
    report: SimilarityReport
    pairs: list[Pair]
    notes: list[Note]
    is_outdated: bool  # whether the teams' versions have changed since it was asked for

    @property
    def is_pending(self) -> bool:
        return self.report.status in _PENDING


@dataclass(frozen=True)
class Excerpt:
    path: str
    first: int
    last: int
    lines: list[str]

    @property
    def lines_not_shown(self) -> int:
        return self.last - self.first + 1 - len(self.lines)


def has_source(version: Version) -> bool:
    return version.is_upload and not version.is_erased


def ask_for_report(user: User, contest: Contest) -> SimilarityReport:
    """Queues a comparison of the teams' versions, unless the same one is under way.

    It replaces the last report. The row is a new one, so no attempt at the last can write to it.
    """
    versions = _current_versions(user, contest)
    if len(versions) < 2:
        raise BotfrayError("There is nothing to compare until two teams have an accepted upload.")
    with transaction.atomic():
        contest.lock()
        last = SimilarityReport.objects.filter(contest=contest)
        pending = last.filter(status__in=_PENDING).first()
        if pending and pending.versions == versions:
            return pending
        last.delete()
        return SimilarityReport.objects.create(
            contest=contest, versions=versions, requested_at=timezone.now()
        )


def _current_versions(user: User | AnonymousUser, contest: Contest) -> list[int]:
    chosen = (grade.version for grade in gradebook(user, contest).teams.values())
    return sorted(version.pk for version in chosen if version and has_source(version))


def claim_report() -> SimilarityReport | None:
    """Claims the report that has waited longest, or returns None if none is waiting."""
    lapsed = Q(status=Status.RUNNING, lease_until__lt=timezone.now())
    waiting = SimilarityReport.objects.filter(Q(status=Status.QUEUED) | lapsed)
    for report in list(waiting.select_related("contest").order_by("requested_at", "pk")):
        # Of the workers that have read the same row, only the first still finds it so.
        unchanged = waiting.filter(pk=report.pk, attempt=report.attempt)
        if report.attempt >= MAX_ATTEMPTS:
            _finish(unchanged, Status.FAILED, [], [{"kind": "interrupted"}])
            continue
        report.status, report.attempt = Status.RUNNING, report.attempt + 1
        if unchanged.update(status=report.status, attempt=report.attempt, lease_until=lease_end()):
            return report
    return None


def renew_lease(report: SimilarityReport) -> bool:
    """Extends the lease. Returns False if this attempt has lost it."""
    return _held(report).update(lease_until=lease_end()) > 0


def record_report(report: SimilarityReport, pairs: list[Stored], notes: list[Stored]) -> bool:
    return _finish(_held(report), Status.FINISHED, pairs, notes)


def fail_report(report: SimilarityReport, why: str) -> bool:
    """Gives up until an organiser asks again. `why` is "time", "memory" or "error"."""
    return _finish(_held(report), Status.FAILED, [], [{"kind": why}])


def _held(report: SimilarityReport) -> QuerySet[SimilarityReport]:
    running = SimilarityReport.objects.filter(status=Status.RUNNING)
    return running.filter(pk=report.pk, attempt=report.attempt)


def _finish(
    row: QuerySet[SimilarityReport], status: str, pairs: list[Stored], notes: list[Stored]
) -> bool:
    ended = {"lease_until": None, "finished_at": timezone.now()}
    return row.update(status=status, pairs=pairs, notes=notes, **ended) > 0


def read_report(user: User | AnonymousUser, contest: Contest) -> Findings | None:
    """Returns the contest's report, or None if nobody has asked for one."""
    contest.require_organiser(user)
    report = SimilarityReport.objects.filter(contest=contest).first()
    if report is None:
        return None
    if report.status in _PENDING:
        return Findings(report, [], [], is_outdated=False)
    versions = _versions(report.versions)
    pairs = [_pair(rank, each, versions) for rank, each in enumerate(report.pairs, 1)]
    is_outdated = report.versions != _current_versions(user, contest)
    return Findings(report, pairs, _notes(report.notes, versions), is_outdated)


def read_pair(
    user: User | AnonymousUser, contest: Contest, first: int, second: int
) -> tuple[Pair, list[tuple[Excerpt, Excerpt]] | None]:
    """Returns the pair of two versions, and its longest passages, or None if a source is gone."""
    contest.require_organiser(user)
    report = SimilarityReport.objects.filter(contest=contest).first()
    for rank, stored in enumerate(report.pairs if report else [], 1):
        if sorted(stored["versions"]) == sorted([first, second]):
            pair = _pair(rank, stored, _versions(stored["versions"]))
            try:
                left, right = (
                    _excerpts(side.version, [passage[index] for passage in stored["passages"]])
                    for index, side in enumerate(pair.sides)
                )
            except (MissingFileError, zipfile.BadZipFile, zlib.error):
                return pair, None
            return pair, list(zip(left, right, strict=True))
    raise NotFoundError("That pair is not in the latest comparison.")


def _versions(ids: list[int]) -> dict[int, Version]:
    return Version.objects.select_related("bot__owner", "uploader").in_bulk(ids)


def _pair(rank: int, stored: Stored, versions: dict[int, Version]) -> Pair:
    figures = zip(stored["versions"], stored["shares"], stored["lines"], strict=True)
    left, right = (ComparedVersion(versions[key], share, lines) for key, share, lines in figures)
    return Pair(rank, (left, right), stored["passage_count"])


def _notes(stored: list[Stored], versions: dict[int, Version]) -> list[Note]:
    teams: dict[str, list[str]] = defaultdict(list)
    for note in stored:
        named = teams[_NOTES[note["kind"]].format(**note)]
        if version := versions.get(note.get("version", 0)):
            count = note.get("files")
            files = f" ({count:,} file{'s' * (count > 1)})" if count else ""
            named.append(version.bot.owner.title + files)
    return [Note(text, sorted(named, key=str.casefold)) for text, named in teams.items()]


def _excerpts(version: Version, places: list[tuple[str, int, int]]) -> list[Excerpt]:
    if not has_source(version):
        raise MissingFileError
    with open_stored_bundle(version.bundle) as stored, zipfile.ZipFile(stored) as bundle:
        paths = {path for path, _, _ in places}
        files = {path: decode_text(bundle.read(path)).split("\n") for path in paths}
    excerpts = []
    for path, first, last in places:
        lines = files[path][first - 1 : last][:MAX_SHOWN_LINES]
        excerpts.append(Excerpt(path, first, last, [_shortened(line) for line in lines]))
    return excerpts


def _shortened(line: str) -> str:
    return line if len(line) <= MAX_SHOWN_COLUMNS else f"{line[:MAX_SHOWN_COLUMNS]}…"
