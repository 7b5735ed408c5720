"""The author's own program, started for one match and served just as a referee would serve it."""

import asyncio
import os
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from botfray.errors import BotfrayError
from botfray.referee.clock import Clock
from botfray.referee.limits import Limits
from botfray.referee.match import FAREWELL_SECONDS
from botfray.referee.players import Invitation, Player
from botfray.referee.process import BotProcess
from botfray.referee.seat import Seat
from botfray.referee.service import serve

_POLL_SECONDS = 0.02


class _OwnInvitation(Invitation):
    def environment(self) -> dict[str, str]:
        # A remote bot is charged wall time, so it may as well use every core.
        return {
            name: value for name, value in super().environment().items() if "THREADS" not in name
        }


class OwnBot(Seat):
    """It judges nothing: the site's referee does that."""

    def __init__(self, process: BotProcess) -> None:
        super().__init__(0, Clock(Limits(), lambda: 0.0), process.journal)
        self._process = process
        self.answers: asyncio.Queue[bytes] = asyncio.Queue()

    def receive(self, data: bytes) -> None:
        self.answers.put_nowait(data)

    async def ending(self) -> int:
        """Waits for the program to exit, and gives its status."""
        while (status := self._process.exit_status()) is None:
            await asyncio.sleep(_POLL_SECONDS)
        return status


@asynccontextmanager
async def started(player: Player, *, unless: asyncio.Event) -> AsyncIterator[OwnBot | None]:
    """Yields once the bot has said hello, however long that takes, or None if `unless` is set."""
    seats: dict[str, Seat] = {}
    token, loop = secrets.token_urlsafe(16), asyncio.get_running_loop()
    # In /tmp, because the path of a unix socket stops at about 100 characters.
    with tempfile.TemporaryDirectory(prefix="botfray-", dir="/tmp") as folder:
        socket = Path(folder, "seat")
        async with serve([socket], seats):
            with closing(player.launch(_OwnInvitation(socket, token, Limits()))) as process:
                seats[token] = bot = OwnBot(process)
                output = process.output_fd
                loop.add_reader(output, lambda: _echo(output) or loop.remove_reader(output))
                ending = asyncio.ensure_future(bot.ending())
                try:
                    while not (bot.awaited.done() or ending.done() or unless.is_set()):
                        await asyncio.sleep(_POLL_SECONDS)
                    if unless.is_set():
                        yield None
                        return
                    if not bot.connected:
                        why = (
                            bot.fault.detail if bot.fault else "Anything that it printed is above."
                        )
                        raise BotfrayError(f"{player.name} stopped before it connected. {why}")
                    yield bot
                    bot.dismiss()
                    await asyncio.wait([ending], timeout=FAREWELL_SECONDS)
                finally:
                    ending.cancel()
                    loop.remove_reader(output)
                    _echo(output)


def _echo(descriptor: int) -> bool:
    """Passes on what the bot has printed. False once it can print no more."""
    try:
        output = os.read(descriptor, 1 << 16)
    except BlockingIOError:
        return True
    sys.stderr.buffer.write(output)
    sys.stderr.flush()
    return bool(output)
