"""Repairs what an editor or an archive did to files that a compiler or the kernel must read."""

import codecs
from pathlib import Path

from botfray.bundles.runtimes import Runtime
from botfray.documents import MAX_DOCUMENT_BYTES, decode_text, read_document

_SCRIPT_STARTS = tuple(
    mark + "#!".encode(encoding)
    for mark, encoding in (
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
    )
)


def mend_files(folder: Path, runtime: Runtime, mended: list[str]) -> None:
    """`folder` is an unpacked copy, never the author's own."""
    sources = set(runtime.sources(folder))
    rewritten = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        if runtime.executes_entry:
            # Many archives keep no exec bits, and a script may start any of the bot's files.
            path.chmod(0o755)
        if not (runtime.executes_entry or name in sources):
            continue
        data = read_document(path)
        if len(data) > MAX_DOCUMENT_BYTES:
            continue
        if runtime.executes_entry:
            is_script = name in sources or data.startswith(_SCRIPT_STARTS)
            needs_mending = is_script and (b"\r\n" in data or not _is_plain_utf8(data))
        else:
            # Python honours a declared encoding, which would then be wrong.
            needs_mending = not _is_plain_utf8(data) and b"coding" not in data[:200]
        if needs_mending:
            path.write_bytes(decode_text(data).encode())
            rewritten.append(name)
    if rewritten:
        names = ", ".join(rewritten[:6]) + (" and others" if len(rewritten) > 6 else "")
        mended.append(f"Saved {names} as plain UTF-8 with Unix line endings.")


def _is_plain_utf8(data: bytes) -> bool:
    try:
        return not data.decode().startswith("\ufeff") and b"\0" not in data[:2]
    except UnicodeDecodeError:
        return False
