"""A worker's side of the gateway: the seat of a remote bot."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import grpc
from django.conf import settings

from botfray import wire
from botfray.errors import BotfrayError, MatchAbortedError
from botfray.referee.faults import FaultKind
from botfray.referee.journal import JournalRecorder
from botfray.referee.limits import Limits
from botfray.referee.seat import Seat
from botfray.v1 import bot_pb2, relay_pb2
from botfray_arena.bots.availability import no_show_cutoff, no_show_seats, online_presences
from botfray_arena.models import Match, Version
from botfray_workers.gateway.remote_clock import AwakeTime, RemoteClock


class BotNotFreeError(BotfrayError):
    """The bot is busy or has just gone offline. No bot has seen the match, so it can wait."""


@dataclass(frozen=True)
class GatewayPlayer:
    """A remote bot, which the worker reaches by dialling the gateway at `relay`."""

    name: str
    relay: str  # empty for a no-show
    summons: relay_pb2.Summons
    may_withdraw: bool = True  # by leaving while the other bots start

    def take_seat(self, number: int, limits: Limits) -> Seat:
        return _RemoteSeat(number, limits, self)


def remote_player(version: Version, match: Match) -> GatewayPlayer:
    """Returns a player for a remote version that is online, or is due to forfeit as a no-show.

    Raises `BotNotFreeError` if it is offline but the match can still wait for it.
    """
    presence = online_presences().filter(version=version).select_related("gateway").first()
    summons = relay_pb2.Summons(version_id=version.pk, match_id=match.pk)
    if presence is not None and presence.gateway is not None:
        summons.key = presence.gateway.key
        # A bot that left at every start would never be offline for long, and never play.
        is_late = match.attempt > 1 and match.created_at < no_show_cutoff()
        may_withdraw = match.kind == Match.Kind.TRIAL or bool(match.error) or not is_late
        return GatewayPlayer(str(version), presence.gateway.relay, summons, may_withdraw)
    if not no_show_seats().filter(match=match, version=version).exists():
        raise BotNotFreeError(f"{version} is offline.")
    return GatewayPlayer(str(version), "", summons)


class _RemoteSeat(Seat):
    """A seat whose messages pass through the gateway, and whose bot is charged wall time."""

    clock: RemoteClock

    def __init__(self, number: int, limits: Limits, player: GatewayPlayer) -> None:
        lag, grace = settings.BOTFRAY_REMOTE_LAG_SECONDS, settings.BOTFRAY_REMOTE_GRACE_SECONDS
        clock = RemoteClock(limits, lag, grace, AwakeTime())
        super().__init__(number, clock, JournalRecorder())
        self._attach_by = time.monotonic() + limits.startup
        self._may_withdraw, self._has_withdrawn = player.may_withdraw, False
        self._relaying = asyncio.create_task(self._relay(player))

    def ask(self, response: bot_pb2.PlayResponse, step: int) -> None:
        self.clock.begin_decision()
        super().ask(response, step)

    def check(self, elapsed: float) -> None:
        if self.fault is not None or self._dismissed:
            return
        grace = settings.BOTFRAY_REMOTE_GRACE_SECONDS
        if self._has_withdrawn:
            raise BotNotFreeError("The bot went offline before it heard of the match.")
        if not self.connected:
            if self._relaying.done() or time.monotonic() > self._attach_by:
                raise BotNotFreeError("The gateway had no stream of the bot's.")
        elif self._relaying.done():
            raise MatchAbortedError("The connection to the gateway was lost.")
        elif self.clock.seconds_away() > grace:
            self.fail(FaultKind.DISCONNECT, f"was disconnected for more than {grace:g} s")
        elif (overrun := self.clock.overrun()) and not self.clock.could_be_saved():
            self.fail(FaultKind.TIMEOUT, overrun)

    @property
    def is_finishing(self) -> bool:
        return not self._relaying.done()

    async def _relay(self, player: GatewayPlayer) -> None:
        if not player.relay:
            self.fail(FaultKind.NO_SHOW, "was offline")
            return
        options = [*wire.KEEPALIVE, ("grpc.enable_http_proxy", 0)]
        async with grpc.aio.insecure_channel(player.relay, options) as channel:
            call: grpc.aio.StreamStreamCall[Any, relay_pb2.AttachResponse]
            call = channel.stream_stream(
                f"/{wire.RELAY_SERVICE}/Attach",
                request_serializer=relay_pb2.AttachRequest.SerializeToString,
                response_deserializer=relay_pb2.AttachResponse.FromString,
            )(self._requests(player.summons))
            try:
                async for update in call:
                    self._handle(update)
            except grpc.aio.AioRpcError:
                return  # `check` sees that this task has ended

    async def _requests(self, summons: relay_pb2.Summons) -> AsyncIterator[relay_pb2.AttachRequest]:
        yield relay_pb2.AttachRequest(summons=summons)
        while (response := await self.outbox.get()) is not None:
            yield relay_pb2.AttachRequest(play_response=response)

    def _handle(self, update: relay_pb2.AttachResponse) -> None:
        kind = update.WhichOneof("message")
        if self._dismissed or self.fault is not None:
            return
        if kind == "hello":
            self.accept_hello(update.hello)
        elif kind == "play_request":
            self.receive(update.play_request)
        elif kind == "connected":
            self.clock.set_away(not update.connected)
        elif kind == "withdrawn" and self._may_withdraw:
            self._has_withdrawn = True
        elif kind == "withdrawn":
            self.fail(FaultKind.NO_SHOW, "left as the match was about to start")
        elif update.departure.crashed:
            self.fail(FaultKind.CRASH, "crashed on its owner's machine")
        else:
            self.fail(FaultKind.DISCONNECT, "left in the middle of the match")
