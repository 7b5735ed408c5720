"""The gRPC server of one match, which joins each stream to its seat."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import grpc
from google.protobuf.message import DecodeError

from botfray import wire
from botfray.referee.faults import FaultKind
from botfray.referee.seat import MAX_RECEIVED_BYTES, Seat
from botfray.v1 import bot_pb2

Context = grpc.aio.ServicerContext[bytes, bytes]

_OPTIONS = [
    ("grpc.so_reuseport", 0),
    # Above our own limit, so that a message that is somewhat too large can be named as the cause.
    ("grpc.max_receive_message_length", MAX_RECEIVED_BYTES),
    ("grpc.max_concurrent_streams", 4),
    # For each socket. Every seat has its own, so that none can crowd another out.
    ("grpc.max_allowed_incoming_connections", 4),
    # Probing the bandwidth of a unix socket only adds wake-ups.
    ("grpc.http2.bdp_probe", 0),
]


@asynccontextmanager
async def serve(sockets: Sequence[Path], seats_by_token: Mapping[str, Seat]) -> AsyncIterator[None]:
    """A token's seat may be replaced by one with the same outbox, and its stream then goes on."""

    async def play(_requests: object, context: Context) -> None:
        token = await _admit(context, seats_by_token)
        outbox = seats_by_token[token].outbox
        listener = asyncio.create_task(listen(context, token))
        try:
            with suppress(grpc.aio.BaseError):
                while (response := await outbox.get()) is not None:
                    await context.write(response)
        finally:
            listener.cancel()
            hang_up(token)

    async def listen(context: Context, token: str) -> None:
        with suppress(grpc.aio.BaseError):
            while isinstance(data := await context.read(), bytes) and token in seats_by_token:
                seats_by_token[token].receive(data)
        hang_up(token)

    def hang_up(token: str) -> None:
        if token in seats_by_token:
            seats_by_token[token].hang_up()

    earlier_tasks = asyncio.all_tasks()
    # Handlers get raw bytes, so that a malformed message can be laid at its sender's door.
    methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]]
    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler(wire.SERVICE, methods)], options=_OPTIONS
    )
    for socket in sockets:
        server.add_insecure_port(f"unix:{socket}")
        # Sandboxed bots run as other users. The folder around the socket keeps everyone else out.
        socket.chmod(0o666)
    await server.start()
    try:
        yield
    finally:
        for seat in seats_by_token.values():
            seat.dismiss()
        await server.stop(None)
        # gRPC prints a traceback for each of its tasks that the closing loop has to cancel.
        if unfinished := asyncio.all_tasks() - earlier_tasks:
            await asyncio.wait(unfinished, timeout=1)


async def _admit(context: Context, seats_by_token: Mapping[str, Seat]) -> str:
    first = await context.read()
    hello = bot_pb2.Hello()
    if isinstance(first, bytes):
        with suppress(DecodeError):
            hello = bot_pb2.PlayRequest.FromString(first).hello
    seat = seats_by_token.get(hello.token)
    if seat is None or seat.awaited.done() or seat.connected:
        await context.abort(
            grpc.StatusCode.UNAUTHENTICATED,
            f"The first message must be a Hello with the unused token in {wire.TOKEN_VARIABLE}.",
        )
    if hello.protocol_version != wire.PROTOCOL_VERSION:
        problem = (
            f"speaks protocol {hello.protocol_version}, and the engine {wire.PROTOCOL_VERSION}"
        )
        seat.fail(FaultKind.PROTOCOL, problem)
        await context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"The bot {problem}.")
    seat.greet(hello)
    return hello.token
