"""kombu's filesystem transport, changed to skip any message that was never written whole."""

from contextlib import suppress
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """Returns the next message that can be read.

        A full disk leaves empty files, each of which would end the worker. Skipping them loses
        nothing, since the tick sends more.
        """
        while True:
            with suppress(ValueError):
                return super()._get(queue)


class Transport(filesystem.Transport):
    Channel = Channel
