"""Starts a remote bot's program on its owner's machine, and serves it just as a referee would."""

import asyncio
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from botfray.errors import BotfrayError
from botfray.referee.clock import Clock
from botfray.referee.limits import Limits
from botfray.referee.match import SHUTDOWN_SECONDS
from botfray.referee.players import LaunchConfig, Player
from botfray.referee.process import BotProcess
from botfray.referee.seat import Seat
from botfray.referee.service import serve
from botfray.referee.system import OutputPipe
from botfray.wire import Params

_POLL_SECONDS = 0.02


class _AllCoresConfig(LaunchConfig):
    def environment(self) -> dict[str, str]:
        # A remote bot is charged wall time, so it may as well use every core.
        return {
            name: value for name, value in super().environment().items() if "THREADS" not in name
        }


class LocalBot(Seat):
    """A seat that only queues its bot's messages in `answers`. The site's referee judges them."""

    def __init__(self, process: BotProcess, params: Params) -> None:
        super().__init__(0, Clock(Limits(), lambda: 0.0), process.journal)
        self._process = process
        self.params = params
        self.answers: asyncio.Queue[bytes] = asyncio.Queue()

    def receive(self, data: bytes) -> None:
        self.answers.put_nowait(data)

    async def wait_for_exit(self) -> int:
        """Waits for the program to exit, and returns its status."""
        while (status := self._process.exit_status()) is None:
            await asyncio.sleep(_POLL_SECONDS)
        return status


@asynccontextmanager
async def start_local_bot(
    player: Player, *, unless: asyncio.Event
) -> AsyncIterator[LocalBot | None]:
    """Starts the program for one match, and yields it once it has said hello.

    It waits however long that takes, but yields None if `unless` is set first.
    """
    seats: dict[str, Seat] = {}
    token = secrets.token_urlsafe(16)
    async with serve(1, seats) as (socket,):
        with closing(player.launch(_AllCoresConfig(socket, token, Limits()))) as process:
            seats[token] = bot = LocalBot(process, player.params)
            process.output.watch(lambda: _echo(process.output))
            ending = asyncio.ensure_future(bot.wait_for_exit())
            try:
                while not (bot.awaited.done() or ending.done() or unless.is_set()):
                    await asyncio.sleep(_POLL_SECONDS)
                if unless.is_set():
                    yield None
                    return
                if not bot.connected:
                    why = bot.fault.detail if bot.fault else "Anything that it printed is above."
                    raise BotfrayError(f"{player.name} stopped before it connected. {why}")
                yield bot
                bot.dismiss()
                await asyncio.wait([ending], timeout=SHUTDOWN_SECONDS)
            finally:
                ending.cancel()
                process.output.stop_watching()
                _echo(process.output)


def _echo(pipe: OutputPipe) -> bool:
    """Copies the bot's output to standard error. Returns False once the pipe has closed."""
    output = pipe.read()
    if output:
        sys.stderr.buffer.write(output)
        sys.stderr.flush()
    return output is not None
