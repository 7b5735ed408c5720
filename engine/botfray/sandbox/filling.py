"""Fills a bot's working folder from inside its sandbox, and then becomes the bot.

Usage: `python -I -S filling.py DESCRIPTOR ORIGINALS COMMAND...`. The descriptor's file holds
`Layout.instructions`, and is emptied once they are done. It runs before every hosted bot, so it
imports only what Python has built in.
"""

import _signal  # type: ignore[import-not-found]
import posix
import sys


def _copy(original: bytes, name: bytes) -> None:
    source = posix.open(original, posix.O_RDONLY)
    status = posix.fstat(source)
    target = posix.open(name, posix.O_WRONLY | posix.O_CREAT, status.st_mode & 0o755 | 0o600)
    while posix.sendfile(target, source, None, 1 << 30):
        pass
    posix.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    posix.close(source)
    posix.close(target)


def fill(descriptor: int, originals: bytes) -> None:
    for step in posix.pread(descriptor, posix.fstat(descriptor).st_size, 0).split(b"\0"):
        kind, name = step[:1], step[1:]
        if kind == b"c":
            _copy(originals + b"/" + name, name)
        elif kind == b"l":
            posix.symlink(originals + b"/" + name, name)
        elif kind == b"d" and not posix.access(name, posix.F_OK):
            posix.mkdir(name)
    posix.ftruncate(descriptor, 0)
    posix.close(descriptor)


if __name__ == "__main__":
    fill(int(sys.argv[1]), sys.argv[2].encode())
    # Python ignores these, and the bot would inherit that.
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(number, _signal.SIG_DFL)
    posix.execv(sys.argv[3], sys.argv[3:])
