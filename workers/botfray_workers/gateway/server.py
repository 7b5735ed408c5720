"""`botfray-server gateway`: serves one port for bots and one for workers, and reports presence."""

import asyncio
import logging
import secrets
import signal
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import grpc
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections

from botfray import wire
from botfray.errors import BotfrayError
from botfray.referee.seat import MAX_REQUEST_BYTES
from botfray.referee.service import Context
from botfray.remote.address import GatewayAddress, host_and_port
from botfray.v1 import bot_pb2
from botfray_arena.accounts.tokens import user_of_token, valid_tokens
from botfray_arena.bots import remote
from botfray_arena.bots.availability import HEARTBEAT_SECONDS
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import Gateway
from botfray_workers.gateway.certificate import renewable_credentials
from botfray_workers.gateway.lobby import Lobby, RefusalError
from botfray_workers.gateway.streams import serve_bot, serve_worker
from botfray_workers.heartbeat import touch_heartbeat

REPORT_SECONDS = 0.1
_OPTIONS = [*wire.KEEPALIVE, ("grpc.so_reuseport", 0), ("grpc.http2.max_ping_strikes", 0)]
_PUBLIC_OPTIONS = [
    *_OPTIONS,
    ("grpc.max_receive_message_length", 2 * MAX_REQUEST_BYTES),
    ("grpc.max_concurrent_streams", 64),
    ("grpc.max_connection_idle_ms", 60_000),
]
_BAD_TOKEN = "The API token is wrong or revoked. Make one on the site, at /tokens/."

Result = TypeVar("Result")
logger = logging.getLogger(__name__)
# Django's queries block, so they take turns on one thread, with one connection.
_database_thread = ThreadPoolExecutor(1)


def run_gateway(host: str, port: int, relay_host: str, relay_port: int) -> None:
    if settings.BOTFRAY_GATEWAY_URL:
        GatewayAddress.parse(settings.BOTFRAY_GATEWAY_URL, "BOTFRAY_GATEWAY_URL")
    asyncio.run(_run(host, port, host_and_port(relay_host, relay_port), _credentials()))


def _credentials() -> grpc.ServerCredentials | None:
    chain, key = settings.BOTFRAY_GATEWAY_CERTIFICATE, settings.BOTFRAY_GATEWAY_KEY
    return renewable_credentials(Path(chain), Path(key)) if chain or key else None


async def _run(host: str, port: int, relay: str, tls: grpc.ServerCredentials | None) -> None:
    lobby = Lobby(settings.BOTFRAY_REMOTE_MATCHES, settings.BOTFRAY_REMOTE_GRACE_SECONDS)
    key = secrets.token_urlsafe(32)
    for_bots = _server(wire.SERVICE, "Play", lambda c: serve_bot(c, lobby, _admit), _PUBLIC_OPTIONS)
    for_workers = _server(
        wire.RELAY_SERVICE, "Attach", lambda c: serve_worker(c, lobby, key), _OPTIONS
    )
    stop = asyncio.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(ending, stop.set)
    try:
        gateway = await _query(partial(remote.open_gateway, relay, key, port, has_tls=bool(tls)))
    except DatabaseError as error:
        raise BotfrayError(f"The gateway cannot use the database: {error}") from None
    if tls is None:
        for_bots.add_insecure_port(host_and_port(host, port))
    else:
        for_bots.add_secure_port(host_and_port(host, port), tls)
    for_workers.add_insecure_port(relay)
    await for_workers.start()
    await for_bots.start()
    await _keep_reporting(gateway, lobby, stop)
    earlier_tasks = {asyncio.current_task()}
    # Workers first: they must see a gateway that has gone, and not bots that have.
    await for_workers.stop(None)
    await for_bots.stop(None)
    with suppress(DatabaseError):
        await _query(partial(remote.close_gateway, gateway))
    if unfinished := asyncio.all_tasks() - earlier_tasks:
        await asyncio.wait(unfinished, timeout=1)


def _server(
    service: str,
    method: str,
    serve: Callable[[Context], Awaitable[None]],
    options: list[tuple[str, int]],
) -> grpc.aio.Server:
    async def handle(_requests: object, context: Context) -> None:
        try:
            with suppress(grpc.aio.BaseError):
                await serve(context)
        except RefusalError as refusal:
            await context.abort(refusal.status, str(refusal))

    methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]]
    methods = {method: grpc.stream_stream_rpc_method_handler(handle)}
    handlers = [grpc.method_handlers_generic_handler(service, methods)]
    return grpc.aio.server(handlers=handlers, options=options)


async def _query(job: Callable[[], Result]) -> Result:
    """Runs a job on the database's thread, and returns its result."""

    def run() -> Result:
        close_old_connections()
        return job()

    return await asyncio.get_running_loop().run_in_executor(_database_thread, run)


async def _admit(hello: bot_pb2.Hello) -> None:
    """Raises `RefusalError` unless the Hello's token belongs to the owner of its version."""

    def check() -> None:
        if (user := user_of_token(hello.token)) is None:
            raise RefusalError(grpc.StatusCode.UNAUTHENTICATED, _BAD_TOKEN)
        remote.require_own_remote_version(user, hello.remote.version_id)

    try:
        await _query(check)
    except NotAllowedError as error:
        raise RefusalError(grpc.StatusCode.PERMISSION_DENIED, str(error)) from None
    except DatabaseError:
        raise RefusalError(grpc.StatusCode.UNAVAILABLE, "The site's database is down.") from None


async def _keep_reporting(gateway: Gateway, lobby: Lobby, stop: asyncio.Event) -> None:
    """Writes to the database which bots are online: changes at once, and all at each heartbeat."""
    heartbeat = time.monotonic()
    while not stop.is_set():
        await asyncio.sleep(REPORT_SECONDS)
        versions, lobby.changed = lobby.changed, set()
        if is_heartbeat := time.monotonic() >= heartbeat:
            heartbeat = time.monotonic() + HEARTBEAT_SECONDS
            touch_heartbeat(settings.BOTFRAY_DATA, "gateway")
            versions |= lobby.versions()
        elif not versions:
            continue
        online = {each: streams for each in versions if (streams := lobby.streams_of(each))}
        try:
            await _query(partial(remote.report_presences, gateway, online, versions - {*online}))
            if is_heartbeat:
                await _dismiss_revoked(lobby)
        except DatabaseError as error:
            logger.warning("Could not report to the database: %s", error)


async def _dismiss_revoked(lobby: Lobby) -> None:
    sessions = list(lobby.sessions())
    valid = await _query(partial(valid_tokens, {session.token for session in sessions}))
    owned = await _query(partial(remote.still_owned, {(s.version, s.token) for s in sessions}))
    for session in sessions:
        if session.token not in valid:
            session.refusal = RefusalError(grpc.StatusCode.UNAUTHENTICATED, _BAD_TOKEN)
        elif (session.version, session.token) not in owned:
            why = "You are no longer in the team that owns this bot."
            session.refusal = RefusalError(grpc.StatusCode.PERMISSION_DENIED, why)
        else:
            continue
        lobby.dismiss(session, bot_pb2.Departure())
