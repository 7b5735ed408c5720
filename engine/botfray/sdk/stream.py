"""A bot's gRPC stream. A bot only ever answers and then listens, which one thread can do."""

from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, Protocol

import grpc

from botfray import wire

_METHOD = f"/{wire.SERVICE}/Play"


class StreamError(Exception):
    """The stream ended with a status other than OK."""


class Stream(Protocol):
    def exchange(self, request: bytes | None) -> bytes | None:
        """Sends the request, if any, and waits for the next response. None at the end."""


def open_stream(channel: grpc.Channel) -> Stream:
    # grpcio does not promise to keep what DirectStream uses.
    with suppress(ImportError, AttributeError, TypeError):
        return DirectStream(channel)
    return ThreadedStream(channel)


class ThreadedStream:
    """By grpcio's public interface, which passes each exchange through two more threads."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        play: Any = channel.stream_stream(_METHOD)
        self._responses: Any = play(iter(self._outbox.get, None))

    def exchange(self, request: bytes | None) -> bytes | None:
        if request is not None:
            self._outbox.put(request)
        try:
            return next(self._responses, None)
        except grpc.RpcError as error:
            raise StreamError(f"{error.code().name}: {error.details()}") from None


class DirectStream:
    """By the layer beneath that, as grpcio's own single-threaded calls are made."""

    def __init__(self, channel: Any) -> None:
        core: Any = import_module("grpc._cython.cygrpc")
        self._send, self._receive = core.SendMessageOperation, core.ReceiveMessageOperation
        self._status = core.ReceiveStatusOnClientOperation(0)
        self._has_ended = False
        batches = (
            ((core.SendInitialMetadataOperation((), 0), self._status), "status"),
            ((core.ReceiveInitialMetadataOperation(0),), "metadata"),
        )
        host = deadline = metadata = credentials = None
        self._call = channel._channel.segregated_call(
            0, _METHOD.encode(), host, deadline, metadata, credentials, batches
        )

    def exchange(self, request: bytes | None) -> bytes | None:
        receipt = self._receive(0)
        batch = (receipt,) if request is None else (self._send(request, 0), receipt)
        if self._call.operate(batch, "exchange"):
            while self._next_event() != "exchange":
                pass
            response: bytes | None = receipt.message()
            if response is not None:
                return response
        while not self._has_ended:
            self._next_event()
        if code := self._status.code():
            name = next(each.name for each in grpc.StatusCode if each.value[0] == code)
            raise StreamError(f"{name}: {self._status.details()}")
        return None

    def _next_event(self) -> str:
        tag: str = self._call.next_event().tag
        self._has_ended = self._has_ended or tag == "status"
        return tag
