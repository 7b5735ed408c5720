"""What one viewer may see of a running match, as replay chunks."""

from collections import deque

from botfray.replays.step import Step
from botfray.rules.viewers import SPECTATOR, bit
from botfray.v1 import replay_pb2


class LiveFeed:
    """Gathers what a viewer may see and no more. Even spectators could pass it to a remote bot.

    One thread may `add` while another calls `take`.
    """

    def __init__(self, viewer: int = SPECTATOR) -> None:
        self._viewer = viewer
        self._waiting: deque[Step] = deque()
        self._shown: bytes | None = None

    def add(self, step: Step) -> None:
        self._waiting.append(step)

    def take(self) -> replay_pb2.ReplayChunk:
        """Returns the steps since the last call, apart from those that changed only secrets."""
        chunk, audience = replay_pb2.ReplayChunk(), bit(self._viewer)
        for _ in range(len(self._waiting)):
            step = self._waiting.popleft()
            events = [event for seen_by, event in step.events if seen_by & audience]
            frame = step.frame(self._viewer)
            if events or frame != self._shown:
                message = chunk.steps.add()
                message.frames.add(audience=audience, message=frame)
                for event in events:
                    message.events.add(audience=audience, message=event)
            self._shown = frame
        return chunk
