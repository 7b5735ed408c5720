"""Relays one match between a local bot and the gateway, and reconnects whenever that is needed."""

import asyncio
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import grpc

from botfray import wire
from botfray.errors import BotfrayError
from botfray.remote.address import GatewayAddress
from botfray.remote.local_bot import LocalBot
from botfray.v1 import bot_pb2

Status = grpc.StatusCode
_FINAL = (Status.UNAUTHENTICATED, Status.FAILED_PRECONDITION, Status.PERMISSION_DENIED)
# The pause before reconnecting doubles each time. It stays short in a match, whose grace is
# running.
_FIRST_PAUSE, _LONGEST_PAUSE_IN_A_MATCH, _LONGEST_PAUSE = 0.25, 1.0, 8.0
_WELCOME_SECONDS = 10
# How long to wait for the stream to close after the End. Some proxies hold the close back until the
# client closes its half.
_CLOSING_SECONDS = 1


@dataclass
class Destination:
    """The gateway to dial, and the token and the version with which the bot is admitted there."""

    address: GatewayAddress
    token: str
    version_id: int
    roots: bytes | None  # certificates to trust, in place of the usual ones
    find_again: Callable[[], GatewayAddress]  # a gateway that restarts may have another port

    def channel(self) -> grpc.aio.Channel:
        # Each channel gets its own pool of connections, or it would share an old one's dead
        # connection.
        options = [*wire.KEEPALIVE, ("grpc.use_local_subchannel_pool", 1)]
        if self.address.has_tls:
            credentials = grpc.ssl_channel_credentials(self.roots)
            return grpc.aio.secure_channel(self.address.target, credentials, options)
        return grpc.aio.insecure_channel(self.address.target, options)


class ConnectionListener(Protocol):
    """Is told whenever a session reaches the gateway or loses it."""

    has_been_online: bool

    def online(self) -> None: ...
    def offline(self, why: str) -> None: ...


class Session:
    """One wait for a match and then that match, over as many connections as it takes."""

    def __init__(
        self, destination: Destination, bot: LocalBot, listener: ConnectionListener
    ) -> None:
        self._destination = destination
        self._bot = bot
        self._listener = listener
        self._remote = bot_pb2.Remote(version_id=destination.version_id)
        self._last_answer: bytes | None = None
        self._pause = _FIRST_PAUSE
        self.match_id = 0
        self.start: bot_pb2.Start | None = None
        self.end: bot_pb2.End | None = None

    def depart(self, *, crashed: bool) -> None:
        """Tells the gateway that the bot is leaving, which forfeits any match that it is in."""
        departure = bot_pb2.PlayRequest(departure=bot_pb2.Departure(crashed=crashed))
        self._bot.answers.put_nowait(departure.SerializeToString())

    async def run(self) -> None:
        """Returns when the match is over, or can no longer be resumed."""
        while True:
            try:
                async with self._destination.channel() as channel:
                    await self._run_stream(channel)
                return
            except TimeoutError:
                status, why = Status.UNAVAILABLE, "The gateway does not answer."
            except grpc.aio.AioRpcError as error:
                status, why = error.code(), error.details() or ""
            if self.end is not None or (status == Status.NOT_FOUND and self._remote.received):
                return
            if status == Status.NOT_FOUND and self._remote.resume_key:
                self._remote.resume_key = ""
                continue
            if status in _FINAL or not self._listener.has_been_online:
                raise BotfrayError(f"{self._destination.address}: {status.name}: {why}")
            self._listener.offline(why)
            await self._wait_to_retry()

    async def _wait_to_retry(self) -> None:
        # The pause is random, so that a gateway that comes back is not met by all its bots at once.
        await asyncio.sleep(self._pause * random.uniform(0.5, 1))
        longest = _LONGEST_PAUSE_IN_A_MATCH if self.match_id else _LONGEST_PAUSE
        if self._pause == longest:
            self._destination.address = await asyncio.to_thread(self._destination.find_again)
        self._pause = min(longest, self._pause * 2)

    async def _run_stream(self, channel: grpc.aio.Channel) -> None:
        call: grpc.aio.StreamStreamCall[bytes, bytes]
        call = channel.stream_stream(f"/{wire.SERVICE}/Play")()
        sender = asyncio.create_task(self._send_answers(call))
        try:
            async with asyncio.timeout(_WELCOME_SECONDS) as timeout:
                while isinstance(data := await call.read(), bytes):
                    self._handle(data)
                    closed_by = asyncio.get_running_loop().time() + _CLOSING_SECONDS
                    timeout.reschedule(None if self.end is None else closed_by)
        finally:
            sender.cancel()

    async def _send_answers(self, call: "grpc.aio.StreamStreamCall[bytes, bytes]") -> None:
        hello = bot_pb2.Hello(
            protocol_version=wire.PROTOCOL_VERSION,
            token=self._destination.token,
            described_actions=self._bot.wants_descriptions,
            remote=self._remote,
        )
        # A failure is ignored here, since the task that reads the stream gets it too.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            await call.write(bot_pb2.PlayRequest(hello=hello).SerializeToString())
            while True:
                # After a reconnection the last answer is sent again, since it may not have arrived.
                # The referee ignores a repeat.
                if self._last_answer is not None:
                    await call.write(self._last_answer)
                self._last_answer = await self._bot.answers.get()

    def _handle(self, data: bytes) -> None:
        response = bot_pb2.PlayResponse.FromString(data)
        kind = response.WhichOneof("message")
        if kind == "welcome":
            self._remote.resume_key, self._pause = response.welcome.resume_key, _FIRST_PAUSE
            self._listener.online()
            return
        self._remote.received += 1
        if kind == "pairing":
            self.match_id = response.pairing.match_id
            return
        if kind == "start":
            self.start = response.start
            # The site has none of a remote bot's files, so it does not know them.
            wire.set_params(response.start, self._bot.params)
            data = response.SerializeToString()
        elif kind == "turn":
            self._last_answer = None
        elif kind == "end":
            self.end = response.end
        self._bot.outbox.put_nowait(data)
