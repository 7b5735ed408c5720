"""The site's memory during four stalled downloads of a 100 MB bot, beside its memory before them.

Usage: python -m benchmarks.downloads
"""

import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.stack import NO_LADDERS, Stack


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), (), NO_LADDERS) as site:
        folder, token = write_bot(Path(scratch, "heavy"), bot_source()), site.token("alice")
        (folder / "weights.bin").write_bytes(os.urandom(100_000_000))
        output_of(site.botfray(token, "submit", folder, "--game", "tactigonium"))
        bot = site.get("bots", owner="alice")["items"][0]["id"]
        version = site.get(f"bots/{bot}/versions")["items"][0]["id"]
        url, web = f"{site.url}/api/v1/versions/{version}/source", site.role("web")
        before, login = web.memory_info().rss, {"Authorization": f"Bearer {token}"}
        with ExitStack() as downloads:
            streams = [
                downloads.enter_context(httpx.stream("GET", url, headers=login, timeout=60))
                for _ in range(4)
            ]
            time.sleep(5)
            during = web.memory_info().rss
            assert all(sum(map(len, each.iter_bytes())) > 100_000_000 for each in streams)
    print(f"{before / 1e6:.0f} MB before, {during / 1e6:.0f} MB during: {during / before:.2f}x.")


if __name__ == "__main__":
    main()
