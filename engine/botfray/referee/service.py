"""The gRPC server that hosted bots dial, which joins each stream to its seat."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import grpc
from google.protobuf.message import DecodeError

from botfray import wire
from botfray.referee.faults import FaultKind
from botfray.referee.seat import MAX_RECEIVED_BYTES, Seat
from botfray.referee.system import SERVER_OPTIONS, Socket, listening
from botfray.v1 import bot_pb2

Context = grpc.aio.ServicerContext[bytes, bytes]

NO_SEAT = f"The first message must be a Hello with the unused token in {wire.TOKEN_VARIABLE}."

_OPTIONS = [
    ("grpc.so_reuseport", 0),
    # Above our own limit, so that a message that is somewhat too large can be named as the cause.
    ("grpc.max_receive_message_length", MAX_RECEIVED_BYTES),
    ("grpc.max_concurrent_streams", 4),
    # Probing the bandwidth of a local socket only adds wake-ups.
    ("grpc.http2.bdp_probe", 0),
    *SERVER_OPTIONS,
]


@asynccontextmanager
async def serve(count: int, seats_by_token: Mapping[str, Seat]) -> AsyncIterator[list[Socket]]:
    """Serves bots until the block ends, on `count` new sockets, which it yields.

    The caller may replace a token's seat by another with the same outbox. The stream then goes on
    in the new seat.
    """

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
            mark_disconnected(token)

    async def listen(context: Context, token: str) -> None:
        with suppress(grpc.aio.BaseError):
            while isinstance(data := await context.read(), bytes) and token in seats_by_token:
                seats_by_token[token].receive(data)
        mark_disconnected(token)

    def mark_disconnected(token: str) -> None:
        if token in seats_by_token:
            seats_by_token[token].mark_disconnected()

    earlier_tasks = asyncio.all_tasks()
    # Handlers get raw bytes, so that a malformed message can be blamed on its sender.
    methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]]
    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler(wire.SERVICE, methods)], options=_OPTIONS
    )
    with listening(server.add_insecure_port, count) as sockets:
        await server.start()
        try:
            yield sockets
        finally:
            for seat in seats_by_token.values():
                seat.dismiss()
            await server.stop(None)
            # gRPC prints a traceback for each of its tasks that the closing loop has to cancel.
            if unfinished := asyncio.all_tasks() - earlier_tasks:
                await asyncio.wait(unfinished, timeout=1)


async def _admit(context: Context, seats_by_token: Mapping[str, Seat]) -> str:
    """Reads a stream's Hello and returns its token. Aborts the stream if it has no free seat."""
    first = await context.read()
    hello = bot_pb2.Hello()
    if isinstance(first, bytes):
        with suppress(DecodeError):
            hello = bot_pb2.PlayRequest.FromString(first).hello
    seat = seats_by_token.get(hello.token)
    if seat is None or seat.awaited.done() or seat.connected:
        await context.abort(grpc.StatusCode.UNAUTHENTICATED, NO_SEAT)
    if hello.protocol_version != wire.PROTOCOL_VERSION:
        problem = (
            f"speaks protocol {hello.protocol_version}, and the engine {wire.PROTOCOL_VERSION}"
        )
        seat.fail(FaultKind.PROTOCOL, problem)
        await context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"The bot {problem}.")
    seat.accept_hello(hello)
    return hello.token
