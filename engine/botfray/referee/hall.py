"""Where hosted bots play: the gRPC server and their processes, which may outlast one match."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from botfray.referee.limits import Limits
from botfray.referee.players import Invitation, Player
from botfray.referee.process import BotProcess
from botfray.referee.seat import HostedSeat, Seat
from botfray.referee.service import serve

_LONGEST_SOCKET_FOLDER = 60


@dataclass
class _Guest:
    player: Player
    invitation: Invitation
    seat: HostedSeat  # its latest
    is_waiting: bool = False


class Hall:
    """Holds up to `capacity` processes, each with a socket of its own, until `cleanup` closes."""

    def __init__(self, capacity: int, cleanup: ExitStack) -> None:
        # The path of a unix socket stops at about 100 characters.
        parent = None if len(tempfile.gettempdir()) < _LONGEST_SOCKET_FOLDER else "/tmp"
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-", dir=parent))
        self._free_sockets = [Path(folder, f"seat-{number}") for number in range(capacity)]
        self._guests: list[_Guest] = []
        self._seats_by_token: dict[str, Seat] = {}
        cleanup.callback(self._close_processes)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        async with serve(self._free_sockets, self._seats_by_token):
            yield

    @property
    def seats(self) -> list[HostedSeat]:
        return [guest.seat for guest in self._guests]

    def seat(self, number: int, player: Player, limits: Limits) -> HostedSeat:
        """In a process of that player's that is waiting for another match, or else a new one."""
        guest = next((it for it in self._guests if it.is_waiting and it.player is player), None)
        if guest is None:
            invitation = Invitation(self._free_sockets.pop(0), secrets.token_urlsafe(16), limits)
            seat = HostedSeat(number, player.launch(invitation), limits)
            self._guests.append(guest := _Guest(player, invitation, seat))
            _keep_draining(seat.process)
        else:
            guest.seat, guest.is_waiting = guest.seat.again(number), False
        self._seats_by_token[guest.invitation.token] = guest.seat
        return guest.seat

    def clear(self, unwanted: Collection[Player] = ()) -> None:
        """After a match: ends the processes that cannot play another, and lets the rest wait."""
        for guest in self._guests.copy():
            guest.is_waiting = guest.is_waiting or guest.seat.can_play_again
            if not guest.is_waiting or guest.player in unwanted:
                self._guests.remove(guest)
                del self._seats_by_token[guest.invitation.token]
                self._free_sockets.append(guest.invitation.socket)
                guest.seat.dismiss()
                asyncio.get_running_loop().remove_reader(guest.seat.process.output_fd)
                guest.seat.process.close()

    def _close_processes(self) -> None:
        with ExitStack() as each:
            for guest in self._guests:
                each.callback(guest.seat.process.close)


def _keep_draining(process: BotProcess) -> None:
    loop = asyncio.get_running_loop()
    loop.add_reader(
        process.output_fd, lambda: process.drain() or loop.remove_reader(process.output_fd)
    )
