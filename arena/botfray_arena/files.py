"""Bundles, replays and journals, in the site's storage."""

import gzip
import json
from dataclasses import asdict
from hashlib import file_digest
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from botfray.referee.journal import Journal
from botfray.referee.match import MatchResult
from botfray_arena.models import Match


def _bundle_name(digest: str) -> str:
    return f"bundles/{digest[:2]}/{digest}.zip"


def store_bundle(archive: Path) -> str:
    """Returns the hash that it is stored under."""
    with archive.open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()
        name = _bundle_name(digest)
        # A file of the wrong size is what a crash or a full disk left behind.
        if default_storage.exists(name) and default_storage.size(name) != archive.stat().st_size:
            default_storage.delete(name)
        if not default_storage.exists(name):
            default_storage.save(name, File(file))
    return digest


def open_stored_bundle(digest: str) -> IO[bytes]:
    return default_storage.open(_bundle_name(digest))


def _match_file(match: Match, kind: str) -> str:
    # With the attempt in the name, a worker that lost its lease cannot overwrite the real files.
    return f"matches/{match.pk // 1000}/{match.pk}-{match.attempt}.{kind}"


def store_match_files(match: Match, result: MatchResult) -> None:
    journals = json.dumps([asdict(journal) for journal in result.journals]).encode()
    for kind, content in (("botfray", result.replay), ("journals.gz", gzip.compress(journals, 6))):
        # Storage would rename the new file, not replace one that a restored database has forgotten.
        default_storage.delete(_match_file(match, kind))
        default_storage.save(_match_file(match, kind), ContentFile(content))


def delete_match_files(match: Match) -> None:
    for kind in ("botfray", "journals.gz"):
        default_storage.delete(_match_file(match, kind))


def read_replay(match: Match) -> bytes:
    with default_storage.open(_match_file(match, "botfray")) as file:
        return bytes(file.read())


def read_journals(match: Match) -> list[Journal]:
    """Of every seat. `matches.privacy` says who may see which."""
    with default_storage.open(_match_file(match, "journals.gz")) as file:
        return [Journal(**journal) for journal in json.loads(gzip.decompress(file.read()))]
