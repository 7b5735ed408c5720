"""One match after another, in which each bot keeps its process. Only for local play."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack

import uvloop

from botfray.referee.hall import Hall
from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult, Referee, wait_for_leave
from botfray.referee.players import Player
from botfray.referee.seat import HostedSeat
from botfray.rules.setup import Setup


class Sitting:
    """Reuse never costs a bot a match, since a server would have given it a fresh process."""

    def __init__(
        self,
        setup: Setup,
        players: int,
        limits: Limits,
        called_off: Callable[[], bool],
        cleanup: ExitStack,
    ) -> None:
        self._setup = setup
        self._limits = limits
        self._called_off = called_off
        self._always_fresh: list[Player] = []
        self._hall = Hall(players * setup.seats, cleanup)
        self._runner = cleanup.enter_context(asyncio.Runner(loop_factory=uvloop.new_event_loop))
        self._server = AsyncExitStack()
        self._runner.run(self._server.enter_async_context(self._hall.serving()))
        cleanup.callback(lambda: self._runner.run(self._close()))

    def play(self, players: Sequence[Player], seed: int) -> MatchResult:
        return self._runner.run(self._play(players, seed))

    async def _play(self, players: Sequence[Player], seed: int) -> MatchResult:
        referee = Referee(self._setup, players, seed, self._limits, self._called_off)
        staying = [seat for seat, player in enumerate(players) if player not in self._always_fresh]
        try:
            await referee.run(self._hall, staying)
        finally:
            self._hall.clear()
        stands = True
        for player, seat in zip(players, referee.seats, strict=True):
            if seat.fault and isinstance(seat, HostedSeat) and seat.is_reused:
                stands = False
                if player not in self._always_fresh:
                    self._always_fresh.append(player)
                    print(
                        f"{player.name} failed in a process that had played before, so that match "
                        f"is played again, and it gets fresh ones from now on. {seat.fault.detail}",
                        file=sys.stderr,
                    )
        if stands:
            return referee.result()
        self._hall.clear(self._always_fresh)
        return await self._play(players, seed)

    async def _close(self) -> None:
        async with self._server:
            for seat in self._hall.seats:
                seat.stays = False
                seat.dismiss()
            await wait_for_leave(self._hall.seats)
