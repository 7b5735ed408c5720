"""Keeps track of every remote bot's streams, in the gateway's memory. It does no I/O."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import grpc

from botfray.v1 import bot_pb2, relay_pb2
from botfray_arena.bots.remote import Streams

# Play is in lockstep, so a bot can be behind by no more than Pairing, Start, a Turn and End.
_MESSAGES_KEPT = 4
_BACKLOG = 16


class RefusalError(Exception):
    """Ends a stream with this gRPC status and reason."""

    def __init__(self, status: grpc.StatusCode, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(eq=False)
class Session:
    """One stream's wait for a match, and then that match, in which it survives reconnections."""

    version: int
    token: str
    described_actions: bool
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    connection: object = None  # identifies the bot's connection, if it has one
    to_worker: asyncio.Queue[relay_pb2.AttachResponse] | None = None  # while a worker has it
    is_over: bool = False
    refusal: RefusalError | None = None
    sent: int = 0
    _latest: deque[bytes] = field(default_factory=lambda: deque(maxlen=_MESSAGES_KEPT))
    _change: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_idle(self) -> bool:
        return self.to_worker is None and not self.is_over

    def send(self, message: bytes) -> None:
        self._latest.append(message)
        self.sent += 1
        self.notify()

    def message_after(self, received: int) -> bytes:
        """Returns the next message for a bot that has had `received` of them."""
        if not 0 < self.sent - received <= len(self._latest):
            why = f"The bot cannot resume from message {received}, since {self.sent} were sent."
            raise RefusalError(grpc.StatusCode.INVALID_ARGUMENT, why)
        return self._latest[received - self.sent]

    def tell_worker(self, update: relay_pb2.AttachResponse) -> None:
        if self.to_worker is not None:
            self.to_worker.put_nowait(update)

    @property
    def is_backed_up(self) -> bool:
        return self.to_worker is not None and self.to_worker.qsize() >= _BACKLOG

    def notify(self) -> None:
        self._change.set()
        self._change = asyncio.Event()

    async def changed(self) -> None:
        await self._change.wait()


class Lobby:
    """The sessions of all remote bots, by version."""

    def __init__(self, most_streams: int, grace: float) -> None:
        self.grace = grace
        self.changed: set[int] = set()  # the versions to report to the database
        self._most_streams = most_streams
        self._sessions: dict[int, dict[str, Session]] = {}
        # After a match, a bot's program starts afresh. Until this time, it still counts as online.
        self._expected_by: dict[int, float] = {}

    def sessions(self) -> Iterator[Session]:
        for of_version in list(self._sessions.values()):
            yield from list(of_version.values())

    def versions(self) -> set[int]:
        return {*self._sessions, *self._expected_by}

    def streams_of(self, version: int) -> Streams | None:
        """Returns how many streams a version has connected and idle, or None if it is offline."""
        live = self._live_sessions(version)
        if self._expected_by.get(version, 0) < time.monotonic():
            self._expected_by.pop(version, None)
        if not live and version not in self._expected_by:
            return None
        connected = [each for each in live if each.connection is not None]
        return Streams(len(connected), sum(each.is_idle for each in connected))

    def _live_sessions(self, version: int) -> list[Session]:
        return [each for each in self._sessions.get(version, {}).values() if not each.is_over]

    # The streams of bots call these.

    def join(self, hello: bot_pb2.Hello, connection: object) -> Session:
        """Returns a new session on this connection, or the one that the Hello asks to resume."""
        version = hello.remote.version_id
        if hello.remote.resume_key:
            session = self._sessions.get(version, {}).get(hello.remote.resume_key)
            if session is None:
                raise RefusalError(grpc.StatusCode.NOT_FOUND, "There is nothing to resume.")
            session.tell_worker(relay_pb2.AttachResponse(connected=True))
        else:
            if len(self._live_sessions(version)) >= self._most_streams:
                raise RefusalError(
                    grpc.StatusCode.RESOURCE_EXHAUSTED,
                    f"A remote bot may play {self._most_streams} matches at once on this site, "
                    "and this one is already connected that many times.",
                )
            session = Session(version, hello.token, hello.described_actions)
            self._sessions.setdefault(version, {})[session.key] = session
            self._expected_by.pop(version, None)
        self.changed.add(version)
        session.connection = connection
        session.notify()
        return session

    def drop(self, session: Session, connection: object) -> None:
        """Notes that a connection has ended. A session that is in a match stays, to be resumed."""
        if session.connection is connection:
            session.connection = None
            self.changed.add(session.version)
            session.tell_worker(relay_pb2.AttachResponse(connected=False))
            if session.is_idle:
                self._forget(session)

    def dismiss(self, session: Session, departure: bot_pb2.Departure) -> None:
        """Ends the session of a bot that has left, and tells the worker that holds it, if any."""
        if session.sent:
            session.tell_worker(relay_pb2.AttachResponse(departure=departure))
        else:  # a worker may hold it while the other bots start
            session.tell_worker(relay_pb2.AttachResponse(withdrawn=True))
        if departure.crashed and session.sent:
            self._expect_back(session)
        self._forget(session)

    # The streams of workers call these.

    def attach(self, version: int) -> Session:
        """Hands one of a version's idle sessions to a worker, or raises if there is none."""
        if self.streams_of(version) is None:
            raise RefusalError(grpc.StatusCode.NOT_FOUND, "The bot is offline.")
        for session in self._sessions.get(version, {}).values():
            if session.is_idle:
                session.to_worker = asyncio.Queue()
                self.changed.add(version)
                return session
        raise RefusalError(grpc.StatusCode.RESOURCE_EXHAUSTED, "The bot has no stream to spare.")

    def release(self, session: Session) -> None:
        """Takes a session back from its worker. It is idle again only if its match never began."""
        session.to_worker = None
        self.changed.add(session.version)
        if session.sent and not session.is_over:
            session.is_over = True
            session.notify()
            if session.connection is not None:
                self._expect_back(session)
            # Kept for a while, so that a bot that is away can still fetch the End.
            asyncio.get_running_loop().call_later(self.grace, self._forget, session)
        elif session.connection is None:
            self._forget(session)

    def _expect_back(self, session: Session) -> None:
        self._expected_by[session.version] = time.monotonic() + self.grace

    def _forget(self, session: Session) -> None:
        session.is_over = True
        session.notify()
        self._sessions.get(session.version, {}).pop(session.key, None)
        if not self._sessions.get(session.version):
            self._sessions.pop(session.version, None)
        self.changed.add(session.version)
