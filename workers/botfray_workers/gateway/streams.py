"""The two kinds of stream that a gateway serves: a remote bot's, and a worker's."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

import grpc
from google.protobuf.message import DecodeError

from botfray import wire
from botfray.referee.service import Context
from botfray.v1 import bot_pb2, relay_pb2
from botfray_workers.gateway.lobby import Lobby, RefusalError, Session

GREETING_SECONDS = 10
Status = grpc.StatusCode


async def serve_bot(
    context: Context, lobby: Lobby, admit: Callable[[bot_pb2.Hello], Awaitable[None]]
) -> None:
    """Serves a remote bot's stream. `admit` must raise if its token or its version is refused."""
    request = _as_request(await _first_message(context))
    if not request.HasField("hello"):
        raise RefusalError(Status.INVALID_ARGUMENT, "The first message must be a Hello.")
    hello = request.hello
    if hello.protocol_version != wire.PROTOCOL_VERSION:
        raise RefusalError(
            Status.FAILED_PRECONDITION,
            f"The bot speaks protocol {hello.protocol_version}, and the gateway "
            f"{wire.PROTOCOL_VERSION}. Install the Botfray that the site runs.",
        )
    await admit(hello)
    session = lobby.join(hello, connection := object())
    listener = asyncio.create_task(_listen_to_bot(context, lobby, session, connection))
    try:
        welcome = bot_pb2.Welcome(resume_key=session.key, grace_ms=round(lobby.grace * 1000))
        await context.write(bot_pb2.PlayResponse(welcome=welcome).SerializeToString())
        received = hello.remote.received if hello.remote.resume_key else 0
        while session.connection is connection:
            if session.refusal is not None:
                raise session.refusal
            if received != session.sent:
                await context.write(session.message_after(received))
                received += 1
            elif session.is_over:
                return
            else:
                await session.changed()
        raise RefusalError(Status.ABORTED, "The stream was closed, or resumed elsewhere.")
    finally:
        listener.cancel()
        lobby.drop(session, connection)


async def _listen_to_bot(
    context: Context, lobby: Lobby, session: Session, connection: object
) -> None:
    with suppress(grpc.aio.BaseError):
        while isinstance(data := await context.read(), bytes):
            request = _as_request(data)
            if request.HasField("departure"):
                lobby.dismiss(session, request.departure)
                return
            if not session.sent:
                reason = "Send nothing but a Departure between the Hello and a Turn."
                session.refusal = RefusalError(Status.INVALID_ARGUMENT, reason)
                session.notify()
                return
            session.tell_worker(relay_pb2.AttachResponse(play_request=data))
            while session.is_backed_up:
                await asyncio.sleep(0.05)
    lobby.drop(session, connection)
    session.notify()


async def serve_worker(context: Context, lobby: Lobby, key: str) -> None:
    """Relays messages between a worker that knows `key` and an idle session of the bot it names."""
    summons = relay_pb2.Summons()
    with suppress(DecodeError):
        summons = relay_pb2.AttachRequest.FromString(await _first_message(context)).summons
    if not secrets.compare_digest(summons.key.encode(), key.encode()):
        raise RefusalError(Status.UNAUTHENTICATED, "This port is for the site's own workers.")
    session = lobby.attach(summons.version_id)
    hello = bot_pb2.Hello(described_actions=session.described_actions)
    session.tell_worker(relay_pb2.AttachResponse(hello=hello))
    sender = asyncio.create_task(_tell_worker(context, session))
    try:
        while isinstance(data := await context.read(), bytes):
            # The Pairing goes out only with the first message, so that a match that never begins
            # leaves the stream free for another.
            if not session.sent:
                pairing = bot_pb2.Pairing(match_id=summons.match_id)
                session.send(bot_pb2.PlayResponse(pairing=pairing).SerializeToString())
            session.send(relay_pb2.AttachRequest.FromString(data).play_response)
    finally:
        sender.cancel()
        lobby.release(session)


async def _tell_worker(context: Context, session: Session) -> None:
    with suppress(grpc.aio.BaseError):
        while session.to_worker is not None:
            await context.write((await session.to_worker.get()).SerializeToString())


async def _first_message(context: Context) -> bytes:
    try:
        first = await asyncio.wait_for(context.read(), GREETING_SECONDS)
    except TimeoutError:
        reason = f"No message came within {GREETING_SECONDS} s."
        raise RefusalError(Status.DEADLINE_EXCEEDED, reason) from None
    return first if isinstance(first, bytes) else b""


def _as_request(data: bytes) -> bot_pb2.PlayRequest:
    try:
        return bot_pb2.PlayRequest.FromString(data)
    except DecodeError:
        return bot_pb2.PlayRequest()
