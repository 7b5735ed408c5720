"""Packs the source of each team's graded version into one zip."""

import zipfile
from collections.abc import Iterator

from botfray.bundles.recipe import RECIPE
from botfray_arena.contests.grades import Gradebook
from botfray_arena.contests.spreadsheets import Cell, as_csv
from botfray_arena.files import open_stored_bundle

_BLOCK_BYTES = 2**18


class _Pipe:
    """A file that zipfile writes to, and from which what was written is then taken."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._parts.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def take(self) -> bytes:
        data, self._parts = b"".join(self._parts), []
        return data


def sources_zip(book: Gradebook) -> Iterator[bytes]:
    """Yields a zip, a block at a time, with an index and a folder for each team's version."""
    folders = {
        team.name.partition(".")[2]: (team, grade.version)
        for team, grade in book.teams.items()
        if grade.version and grade.version.is_upload
    }
    index: list[list[Cell]] = [["folder", "team", "version", "uploaded_at", "uploaded_by"]]
    index += [
        [name, team.title, *book.upload(version)] for name, (team, version) in folders.items()
    ]
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("index.csv", as_csv(index))
        for folder, (_, version) in folders.items():
            with open_stored_bundle(version.bundle) as stored, zipfile.ZipFile(stored) as bundle:
                for member in bundle.infolist():
                    if member.filename == RECIPE:
                        continue
                    uploaded = version.created_at.timetuple()[:6]
                    copy = zipfile.ZipInfo(f"{folder}/{member.filename}", uploaded)
                    copy.external_attr, copy.compress_type = (
                        member.external_attr,
                        zipfile.ZIP_DEFLATED,
                    )
                    with bundle.open(member) as source, archive.open(copy, "w") as target:
                        while block := source.read(_BLOCK_BYTES):
                            target.write(block)
                            yield pipe.take()
    yield pipe.take()
