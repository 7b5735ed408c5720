"""Keeps a bot playing: a fresh process of it waits at the gateway for each match."""

import asyncio
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from botfray.errors import BotfrayError
from botfray.referee.players import Player
from botfray.remote.local_bot import LocalBot, start_local_bot
from botfray.remote.session import Destination, Session
from botfray.results import share_of_points

_DEPARTURE_SECONDS = 2
_LEAVING_POLL_SECONDS = 0.5
_LEAVING_FAILURES = 20


class Connector:
    """Runs `botfray connect`: plays matches until it is interrupted, and then leaves cleanly.

    `after_match` is called after each match, and can stop the connector by raising.
    `announce_leaving` asks the site for no more pairings, and returns how many ladder matches the
    bot has yet to play. Both may block.
    """

    def __init__(
        self,
        player: Player,
        destination: Destination,
        site: str,
        after_match: Callable[[], None],
        announce_leaving: Callable[[], int],
    ) -> None:
        self._player = player
        self._destination = destination
        self._site = site
        self._after_match = after_match
        self._announce_leaving = announce_leaving
        self._leaving: asyncio.Task[None] | None = None
        self._is_online = self.has_been_online = False
        self._sessions: set[Session] = set()
        self._winding_down, self._quitting = asyncio.Event(), asyncio.Event()

    async def run(self, matches_at_once: int) -> None:
        self._catch_interrupts()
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

    @property
    def _is_playing(self) -> bool:
        return any(session.match_id for session in self._sessions)

    def _catch_interrupts(self) -> None:
        loop = asyncio.get_running_loop()
        if sys.platform == "win32":
            # Its loops take no signal handlers. This one stays after the loop has closed.
            signal.signal(
                signal.SIGINT,
                lambda *_: loop.is_closed() or loop.call_soon_threadsafe(self._interrupt),
            )
        else:
            for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(ending) is not signal.SIG_IGN:
                    loop.add_signal_handler(ending, self._interrupt)

    def _interrupt(self) -> None:
        """Begins to leave at the first Ctrl-C, and forfeits any running match at the second."""
        if self._leaving is None:
            self._leaving = asyncio.create_task(self._leave())
        else:
            self._winding_down.set()
            self._quitting.set()

    async def _leave(self) -> None:
        """Keeps telling the site that the bot is leaving, and winds down once no match is owed."""
        failures, has_explained = 0, False
        while (self._is_online or self._is_playing) and failures < _LEAVING_FAILURES:
            try:
                owed, failures = await asyncio.to_thread(self._announce_leaving), 0
            except BotfrayError as error:
                if not failures:
                    print(f"Could not tell the site that the bot is leaving. {error}", flush=True)
                failures += 1
            else:
                if not has_explained and (owed or self._is_playing):
                    print(_leaving_message(owed), flush=True)
                    has_explained = True
                if not owed:
                    self._winding_down.set()
            await asyncio.sleep(_LEAVING_POLL_SECONDS)
        self._winding_down.set()

    async def _keep_playing(self) -> None:
        while not self._winding_down.is_set():
            async with start_local_bot(self._player, unless=self._winding_down) as bot:
                if bot is None:
                    return
                session = Session(self._destination, bot, self)
                self._sessions.add(session)
                try:
                    await self._run_session(session, bot)
                finally:
                    self._sessions.remove(session)
            if session.match_id:
                print(
                    f"{self._site}/matches/{session.match_id}/: {_result_in_words(session)}",
                    flush=True,
                )
                await asyncio.to_thread(self._after_match)

    async def _run_session(self, session: Session, bot: LocalBot) -> None:
        """Runs a session until its match is over, the bot exits or the user stops it."""
        running, ending = (
            asyncio.create_task(session.run()),
            asyncio.create_task(bot.wait_for_exit()),
        )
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


def _leaving_message(owed: int) -> str:
    if owed > 1:
        return f"Finishing the {owed} matches that are paired. Press Ctrl-C again to forfeit them."
    return "Finishing the match. Press Ctrl-C again to forfeit it."


def _result_in_words(session: Session) -> str:
    if session.start is None or session.end is None:
        return "ended early, by a forfeit or by a fault of the site's."
    start, outcome = session.start, session.end.outcome
    points = share_of_points(outcome.ranks, start.setup.sides, start.seat)
    word = "won" if points == 1 else "lost" if points == 0 else f"rank {outcome.ranks[start.seat]}"
    return (
        f"{'drew' if len(set(outcome.ranks)) == 1 else word} ({outcome.reason.replace('_', ' ')})."
    )
