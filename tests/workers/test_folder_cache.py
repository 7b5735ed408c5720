"""The cache that holds a worker's bundles and libraries."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from botfray.errors import MatchAbortedError
from botfray_workers.folder_cache import FolderCache


def make(folder):
    folder.mkdir()
    (folder / "data").write_bytes(bytes(400_000))


def kept(cache):
    return sorted(path.name for path in cache.root.iterdir() if path.is_dir())


def test_least_recently_used_folder_goes_first_and_none_that_is_in_use(tmp_path):
    cache = FolderCache(tmp_path, limit_mb=1)
    with cache.folder("busy", make) as busy:
        os.utime(busy, (1, 1))
        for key in ("old", "new"):
            with cache.folder(key, make):
                pass
        assert kept(cache) == ["busy", "new"]
        cache.keep_only([])
        assert kept(cache) == ["busy"]


def test_one_maker_at_a_time_while_others_wait_or_are_called_off(tmp_path):
    cache, begun, finish = FolderCache(tmp_path, 1), threading.Event(), threading.Event()
    polls = iter([False, False, True])

    def make_slowly(folder):
        begun.set()
        finish.wait()
        make(folder)

    def use(maker, called_off=lambda: False):
        with cache.folder("key", maker, called_off) as folder:
            return (folder / "data").exists()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(use, make_slowly)
        begun.wait()
        second = pool.submit(use, lambda _: 1 / 0)
        try:
            with pytest.raises(MatchAbortedError):
                use(lambda _: 1 / 0, polls.__next__)
        finally:
            finish.set()
        assert (first.result(), second.result()) == (True, True)


def test_failure_or_crash_leaves_nothing_behind(tmp_path):
    cache = FolderCache(tmp_path, 1)
    with pytest.raises(ZeroDivisionError), cache.folder("key", lambda to: (make(to), 1 / 0)):
        pass
    assert kept(cache) == []
    make(tmp_path / "crashed.partial")
    with cache.folder("key", make):
        assert kept(cache) == ["key"]
