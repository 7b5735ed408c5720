"""What idle remote bots cost a gateway: python benchmarks/gateway.py [BOTS]

Each bot has a version and a connection of its own. The yardstick is the same gateway with one bot.
"""

import asyncio
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from botfray import wire
from botfray.remote.address import GatewayAddress
from botfray.remote.session import Destination
from botfray.v1 import bot_pb2
from botfray_webui.server.bootstrap import prepare_database, start_django
from botfray_webui.server.listening import claim_port

IDLE_SECONDS = 20
HELLOS = 30


def register(count: int) -> tuple[str, list[int]]:
    from django.db import transaction

    from botfray_arena.accounts.tokens import issue_token
    from botfray_arena.accounts.users import ensure_user
    from botfray_arena.bots.remote import register_remote

    owner = ensure_user("fleet", staff=True)
    with transaction.atomic():
        versions = [register_remote(owner, f"bot-{n}", "tactigonium").pk for n in range(count)]
    return issue_token(owner, "benchmark"), versions


def count_online() -> int:
    from botfray_arena.bots.availability import online_presences

    return online_presences().filter(idle_streams=1).count()


async def wait_at_gateway(
    address: GatewayAddress, token: str, version: int, welcomed: asyncio.Event
) -> None:
    hello = bot_pb2.Hello(
        protocol_version=wire.PROTOCOL_VERSION, token=token, remote={"version_id": version}
    )
    async with Destination(address, token, version, None, lambda: address).channel() as channel:
        call = channel.stream_stream(f"/{wire.SERVICE}/Play")(wait_for_ready=True)
        await call.write(bot_pb2.PlayRequest(hello=hello).SerializeToString())
        await call.read()
        welcomed.set()
        await call.read()


async def measure(
    gateway: psutil.Process, address: GatewayAddress, token: str, versions: list[int]
) -> None:
    async def join(version: int) -> asyncio.Task[None]:
        welcomed = asyncio.Event()
        stream = asyncio.create_task(wait_at_gateway(address, token, version, welcomed))
        await asyncio.wait_for(welcomed.wait(), 120)
        return stream

    visitors, fleet = versions[:HELLOS], versions[HELLOS:]
    streams: list[asyncio.Task[None]] = []
    for size in (1, len(fleet)):
        streams += await asyncio.gather(*map(join, fleet[len(streams) : size]))
        waits = []
        for version in visitors:
            began = time.monotonic()
            (await join(version)).cancel()
            waits.append(time.monotonic() - began)
        before = sum(gateway.cpu_times()[:2])
        await asyncio.sleep(IDLE_SECONDS)
        share = (sum(gateway.cpu_times()[:2]) - before) / IDLE_SECONDS
        print(
            f"{size} bots: {sum(not each.done() for each in streams)} still connected, "
            f"{await asyncio.to_thread(count_online)} online in the database, "
            f"{gateway.memory_info().rss / 2**20:.0f} MB, {gateway.num_threads()} threads, "
            f"{share:.1%} of a core, {statistics.median(waits) * 1000:.1f} ms to admit another"
        )
    for stream in streams:
        stream.cancel()
    await asyncio.wait(streams)


def main(bots: int) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        prepare_database(start_django(Path(folder), "benchmark"))
        token, versions = register(bots + HELLOS)
        address = GatewayAddress("127.0.0.1", claim_port("127.0.0.1", 0), has_tls=False)
        command = [sys.executable, "-m", "botfray_webui", "gateway", "--data", folder]
        with subprocess.Popen([*command, "--port", str(address.port)]) as gateway:
            try:
                asyncio.run(measure(psutil.Process(gateway.pid), address, token, versions))
            finally:
                gateway.terminate()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
