"""A worker's side of a person's seat, whose screen is reached through the database."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict

from django.conf import settings
from django.db import connection

from botfray.human.advice import Hint
from botfray.human.screen import POLL_SECONDS, Prompt, Reply
from botfray.human.seat import HumanPlayer
from botfray.replays.live import LiveFeed
from botfray.replays.step import Step
from botfray.replays.viewing import chunk_json
from botfray_arena.human import turns
from botfray_arena.human.starting import CLOCK
from botfray_arena.models import Match


class SitePerson(HumanPlayer):
    """The person of one attempt. `earlier` has the moves after which the match goes on."""

    def __init__(self, match: Match) -> None:
        super().__init__(CLOCK, settings.BOTFRAY_HUMAN_IDLE_SECONDS)
        self._match = match
        self._feed = LiveFeed(match.human_seat.number)
        stored = turns.earlier_moves(match)
        self._repeated, self.earlier = len(stored), stored[1:]
        self.has_failed = False

    @contextmanager
    def attending(self) -> Iterator[None]:
        """Serves the person during the block, and has stored every step by its end."""

        def attend() -> None:
            try:
                self.attend(self)
            except Exception:
                self.has_failed = True
                raise
            finally:
                connection.close()

        with ThreadPoolExecutor(1, "person") as thread:
            served = thread.submit(attend)
            try:
                yield
            finally:
                self.finish()
                served.result()

    def show(self, steps: Sequence[Step], prompt: Prompt | None) -> None:
        old, new = steps[: self._repeated], steps[self._repeated :]
        self._repeated -= len(old)
        self._seen(old)  # The page has these from an earlier attempt.
        turn, time_left = (prompt.as_json(), prompt.turn.time_left) if prompt else (None, None)
        turns.store_turn(self._match, self._seen(new), [it.moves for it in new], turn, time_left)

    def show_hint(self, prompt: Prompt, hint: Hint) -> None:
        turns.store_hint(self._match, asdict(hint))

    def poll(self) -> Reply | None:
        time.sleep(POLL_SECONDS)
        return turns.latest_reply(self._match)

    def _seen(self, steps: Sequence[Step]) -> list[dict[str, object]]:
        for step in steps:
            self._feed.add(step)
        return chunk_json(self._feed.take())
