"""Prepares a replay, or a match that is still running, for the viewer."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from google.protobuf.message import DecodeError

from botfray import registry, wire
from botfray.documents import parse_json
from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from botfray.results import headline
from botfray.rules.game import Messages
from botfray.v1 import match_pb2, replay_pb2
from botfray.viewer import TEXT_BOARD
from botfray.viewer.pages import PageText, packed, replay_page
from botfray.viewer.schema import schema_of

MAX_PAGE_BYTES = 200_000_000


class JournalLike(Protocol):
    """A referee's `Journal`, which this layer may not import. The viewer is sent its fields."""

    @property
    def text(self) -> str: ...


def result_of(replay: Replay) -> str:
    """Returns who won a replay's match, and why."""
    setup, outcome = replay.header.setup, replay.ending.outcome
    return headline(
        replay.players,
        setup.sides,
        outcome.ranks,
        outcome.reason,
        game=setup.game,
        scores=outcome.scores,
    )


def match_json(replay: Replay) -> dict[str, Any]:
    """Returns what static/viewer.js needs before the first chunk of a replay."""
    setup, outcome = replay.header.setup, replay.ending.outcome
    ranks, scores = list(outcome.ranks), list(outcome.scores)
    return opening_json(setup, replay.players, replay.messages) | {
        "result": result_of(replay),
        "outcome": {"ranks": ranks, "scores": scores, "reason": outcome.reason},
        "chunks": replay.chunk_count,
    }


def feed_json(replay: Replay, journals: Mapping[int, JournalLike]) -> dict[str, Any]:
    """Returns a replay's `match`, with the `journals` that its reader may see."""
    by_seat = {seat: vars(journal) for seat, journal in journals.items()}
    return {"match": match_json(replay), "journals": by_seat}


def opening_json(setup: match_pb2.Setup, players: list[str], messages: Messages) -> dict[str, Any]:
    """Returns what static/viewer.js needs to follow a match that is still running."""
    observation, event = messages.observation.DESCRIPTOR, messages.event.DESCRIPTOR
    return {
        "setup": {
            "game": setup.game,
            "variant": setup.variant,
            "sides": list(setup.sides),
            "options": wire.options_from(setup),
            "pack": parse_json(setup.pack_json or "null", "The match's data pack"),
        },
        "players": players,
        "observation": observation.full_name,
        "event": event.full_name,
        "schema": schema_of(observation, event),
    }


def chunk_json(chunk: replay_pb2.ReplayChunk) -> list[dict[str, Any]]:
    return [
        {
            "times": [[made.seat, made.charged_us] for made in step.decisions],
            "decisions": [[made.seat, made.action] for made in step.decisions],
            "events": _items(step.events),
            "frames": _items(step.frames),
        }
        for step in chunk.steps
    ]


def _items(items: Iterable[replay_pb2.ReplayItem]) -> list[tuple[int, str]]:
    return [(item.audience, b64encode(item.message).decode()) for item in items]


def board_for(game_id: str, messages: Messages) -> Path | None:
    """Returns the installed game's board, if it has one that draws this kind of observation."""
    game = registry.find(game_id)
    name = messages.observation.DESCRIPTOR.full_name
    return game.board if game and game.messages.observation.DESCRIPTOR.full_name == name else None


def closing_words(replay: Replay, names: Sequence[str]) -> str:
    """Returns the text of the last event, with each "Seat 0" replaced by its name."""
    steps = replay.chunk(replay.chunk_count - 1).steps
    events = [item.message for step in steps for item in step.events]
    if not events:
        return ""
    try:
        text = str(replay.messages.event.FromString(events[-1]).text)
    except (DecodeError, AttributeError):
        raise BotfrayError(f"{replay.source} is damaged: its last event cannot be read.") from None
    named = {
        f"Seat {seat}": f"{name} ({seat})" if names.count(name) > 1 else name
        for seat, name in enumerate(names)
    }
    return re.sub(r"Seat \d+", lambda seat: named.get(seat[0], seat[0]), text)


def standalone_page(replay: Replay, journals: Mapping[int, JournalLike] | None = None) -> str:
    """Returns the viewer and the replay as one HTML file, with the journals of any seats."""
    setup, journals = replay.header.setup, journals or {}
    # Each chunk is packed apart, so that neither we nor the browser hold the match as one text.
    feed, chunks, size = packed(feed_json(replay, journals)), [], 0
    for chunk in replay.chunks():
        chunks.append(packed(chunk_json(chunk)))
        if (size := size + len(chunks[-1])) > MAX_PAGE_BYTES:
            raise BotfrayError(
                f"{replay.source} makes a page larger than the limit of {MAX_PAGE_BYTES:,} bytes."
            )
    game = registry.find(setup.game)
    subtitle = f"{game.name if game else setup.game}, {setup.variant}"
    board = board_for(setup.game, replay.messages) or TEXT_BOARD
    logs = {seat: journal.text for seat, journal in journals.items()}
    text = PageText(replay.players, subtitle, f"{result_of(replay)}.", logs)
    return replay_page(text, board, feed, chunks)
