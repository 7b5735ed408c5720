"""How a match ended, in its game's own words."""

import re
from collections.abc import Sequence

from google.protobuf.message import DecodeError

from botfray import wire
from botfray.errors import BotfrayError
from botfray.replays.reader import Replay


def closing_words(replay: Replay, names: Sequence[str]) -> str:
    """Its last event, with each "Seat 0" named as static/moves.js does. Unpacks one chunk."""
    steps = replay.chunk(replay.chunk_count - 1).steps
    events = [item.message for step in steps for item in step.events]
    if not events:
        return ""
    try:
        last = wire.messages_of(replay.header.setup.game).event.FromString(events[-1])
    except DecodeError:
        raise BotfrayError(f"{replay.source} is damaged: its last event cannot be read.") from None
    named = {
        f"Seat {seat}": f"{name} ({seat})" if names.count(name) > 1 else name
        for seat, name in enumerate(names)
    }
    return re.sub(r"Seat \d+", lambda seat: named.get(seat[0], seat[0]), str(last.text))
