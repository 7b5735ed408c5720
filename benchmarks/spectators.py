"""The site's database connections while 200 spectators watch one match, beside those for one.

Usage: python -m benchmarks.spectators
"""

import asyncio
import tempfile
from pathlib import Path

import httpx
import psutil

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.postgres import Postgres
from tests.rigs.stack import Stack
from tests.rigs.waiting import wait_for

EVENTS_EACH = 4


async def watch(url: str, spectators: int, web: psutil.Process, port: int) -> str:
    async def spectate(client: httpx.AsyncClient) -> int:
        seen = 0
        async with client.stream("GET", url) as response:
            async for line in response.aiter_lines():
                seen += line.startswith("data: [")
                if counted.is_set() and seen >= EVENTS_EACH:
                    break
        return seen

    counted, most = asyncio.Event(), 0
    async with httpx.AsyncClient(limits=httpx.Limits(max_connections=None), timeout=60) as client:
        watching = asyncio.gather(*(spectate(client) for _ in range(spectators)))
        open_streams = 0
        for _ in range(50):
            await asyncio.sleep(0.1)
            links = [link for link in web.net_connections("tcp") if link.raddr]
            database = sum(link.raddr.port == port for link in links)
            most, open_streams = max(most, database), max(open_streams, len(links) - database)
        counted.set()
        assert min(await watching) >= EVENTS_EACH
    return f"{open_streams} open streams: at most {most} database connections"


def main() -> None:
    with Postgres() as postgres, tempfile.TemporaryDirectory() as scratch:
        slow = write_bot(Path(scratch, "slow"), bot_source(act="time.sleep(0.3)"))
        with Stack(Path(scratch), environment={"DATABASE_URL": postgres.new_database()}) as site:
            output_of(site.botfray(site.token("alice"), "submit", slow, "--game", "tactigonium"))
            match = wait_for(lambda: site.get("matches", status="running")["items"], "a match")[0]
            url = f"{site.url}/api/v1/matches/{match['id']}/live"
            for spectators in (1, 200):
                print(asyncio.run(watch(url, spectators, site.role("web"), postgres.port)))


if __name__ == "__main__":
    main()
