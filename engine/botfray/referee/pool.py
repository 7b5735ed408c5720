"""The processes of hosted bots and the gRPC server that they dial. Both may outlast one match."""

import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass

from botfray.referee.limits import Limits
from botfray.referee.players import LaunchConfig, Player
from botfray.referee.seat import HostedSeat, Seat
from botfray.referee.service import serve
from botfray.referee.system import Socket


@dataclass
class _PooledBot:
    player: Player
    config: LaunchConfig
    seat: HostedSeat  # in its latest match
    is_idle: bool = False


class BotPool:
    """Holds up to `capacity` processes, each with a socket of its own, until `cleanup` closes."""

    def __init__(self, capacity: int, cleanup: ExitStack) -> None:
        self._capacity = capacity
        self._free_sockets: list[Socket] = []
        self._bots: list[_PooledBot] = []
        self._seats_by_token: dict[str, Seat] = {}
        cleanup.callback(self._close_processes)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        async with serve(self._capacity, self._seats_by_token) as self._free_sockets:
            yield

    @property
    def seats(self) -> list[HostedSeat]:
        return [bot.seat for bot in self._bots]

    def take_seat(self, number: int, player: Player, limits: Limits) -> HostedSeat:
        """Seats a player, in an idle process of its own if there is one, or else in a new one."""
        bot = next((it for it in self._bots if it.is_idle and it.player is player), None)
        if bot is None:
            config = LaunchConfig(self._free_sockets.pop(0), secrets.token_urlsafe(16), limits)
            seat = HostedSeat(number, player.launch(config), limits)
            self._bots.append(bot := _PooledBot(player, config, seat))
            # Its output is read as it comes, so that a full pipe never blocks the bot.
            seat.process.output.watch(seat.process.drain)
        else:
            bot.seat, bot.is_idle = bot.seat.for_next_match(number), False
        self._seats_by_token[bot.config.token] = bot.seat
        return bot.seat

    def clear(self, unwanted: Collection[Player] = ()) -> None:
        """Ends the processes that cannot play another match, and marks the others as idle.

        The processes of the players in `unwanted` are ended in any case.
        """
        for bot in self._bots.copy():
            bot.is_idle = bot.is_idle or bot.seat.can_play_again
            if not bot.is_idle or bot.player in unwanted:
                self._bots.remove(bot)
                del self._seats_by_token[bot.config.token]
                self._free_sockets.append(bot.config.socket)
                bot.seat.dismiss()
                bot.seat.process.output.stop_watching()
                bot.seat.process.close()

    def _close_processes(self) -> None:
        with ExitStack() as each:
            for bot in self._bots:
                each.callback(bot.seat.process.close)
