"""Keeps a bot playing: a fresh process of it waits at the gateway for each match."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress

from botfray.errors import BotfrayError
from botfray.referee.players import Player
from botfray.remote.own_bot import OwnBot, started
from botfray.remote.session import Destination, Session
from botfray.results import share_of_points

_DEPARTURE_SECONDS = 2


class Connector:
    """`after_match` may block, and ends it all by raising."""

    def __init__(
        self, player: Player, destination: Destination, site: str, after_match: Callable[[], None]
    ) -> None:
        self._player = player
        self._destination = destination
        self._site = site
        self._after_match = after_match
        self._is_online = self.has_been_online = False
        self._sessions: set[Session] = set()
        self._winding_down, self._quitting = asyncio.Event(), asyncio.Event()

    async def run(self, matches_at_once: int) -> None:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(ending) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(ending, self._interrupt)
        slots = [asyncio.create_task(self._keep_playing()) for _ in range(matches_at_once)]
        await asyncio.wait(slots, return_when=asyncio.FIRST_EXCEPTION)
        # One slot's failure must not forfeit the matches of the others.
        self._winding_down.set()
        for result in await asyncio.gather(*slots, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result

    def online(self) -> None:
        if not self._is_online:
            again = "Reconnected." if self.has_been_online else "Online. Press Ctrl-C to stop."
            print(again, flush=True)
        self._is_online = self.has_been_online = True

    def offline(self, why: str) -> None:
        if self._is_online:
            print(f"Lost the connection, and trying again. ({why})", flush=True)
        self._is_online = False

    def _interrupt(self) -> None:
        if self._winding_down.is_set():
            self._quitting.set()
        elif any(session.match_id for session in self._sessions):
            print("Finishing the match. Press Ctrl-C again to forfeit it.", flush=True)
        self._winding_down.set()

    async def _keep_playing(self) -> None:
        while not self._winding_down.is_set():
            async with started(self._player, unless=self._winding_down) as bot:
                if bot is None:
                    return
                session = Session(self._destination, bot, self)
                self._sessions.add(session)
                try:
                    await self._see_through(session, bot)
                finally:
                    self._sessions.remove(session)
            if session.match_id:
                print(f"{self._site}/matches/{session.match_id}/: {_verdict(session)}", flush=True)
                await asyncio.to_thread(self._after_match)

    async def _see_through(self, session: Session, bot: OwnBot) -> None:
        running, ending = asyncio.create_task(session.run()), asyncio.create_task(bot.ending())
        stopping = asyncio.create_task(self._told_to_leave(session))
        tasks = [running, ending, stopping]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if running in done:
                return running.result()
            if session.end is None:
                session.depart(crashed=ending in done)
            with suppress(TimeoutError):
                await asyncio.wait_for(running, _DEPARTURE_SECONDS)
            if ending in done and not session.match_id:
                raise BotfrayError(f"{self._player.name} stopped while it waited for a match.")
        finally:
            for task in tasks:
                task.cancel()

    async def _told_to_leave(self, session: Session) -> None:
        await self._winding_down.wait()
        if session.match_id:
            await self._quitting.wait()


def _verdict(session: Session) -> str:
    if session.start is None or session.end is None:
        return "ended early, by a forfeit or by a fault of the site's."
    start, outcome = session.start, session.end.outcome
    points = share_of_points(outcome.ranks, start.setup.sides, start.seat)
    word = "won" if points == 1 else "lost" if points == 0 else f"rank {outcome.ranks[start.seat]}"
    return (
        f"{'drew' if len(set(outcome.ranks)) == 1 else word} ({outcome.reason.replace('_', ' ')})."
    )
