"""Records a match as it is played."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import zstandard
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.proto import parse_length_prefixed, serialize_length_prefixed

from botfray import registry, wire
from botfray.errors import MatchAbortedError
from botfray.replays.limits import (
    MAX_CHUNK_BYTES,
    MAX_CHUNK_FIELDS,
    MAX_CHUNKS,
    MAX_FILE_BYTES,
    MAX_ITEM_BYTES,
    MAX_TEXT_BYTES,
    LimitError,
    Totals,
    count_fields,
    require_at_most,
)
from botfray.replays.step import Digest, Step
from botfray.rules.chance import SEED_BYTES
from botfray.rules.game import Messages
from botfray.rules.outcome import Outcome
from botfray.rules.setup import Setup
from botfray.v1 import match_pb2, replay_pb2

MAGIC = b"BOTFRAY\n"
FORMAT_VERSION = 1
SUFFIX = ".botfray"

# Long enough to compress well, and short enough that a viewer soon has its first frame.
STEPS_A_CHUNK = 200


class ReplayWriter:
    """Builds a replay file. It aborts the match rather than write what the reader would refuse."""

    def __init__(self, setup: Setup, players: Sequence[str], limits: match_pb2.Limits) -> None:
        header = replay_pb2.ReplayHeader(
            format_version=FORMAT_VERSION,
            setup=wire.setup_message(setup),
            players=[replay_pb2.ReplayPlayer(name=name) for name in players],
            limits=limits,
        )
        if wire.bundled_messages(setup.game) is None:
            header.message_types.CopyFrom(_message_types(registry.messages_of(setup.game)))
        self._totals = Totals()
        self._chunks = self._record_fields = 0
        self._file = BytesIO()
        self._file.write(MAGIC)
        with _within_limits():
            self._write(replay_pb2.ReplayRecord(header=header))
        self._digest = Digest(header.setup)
        self._shown: list[bytes]
        self._open_chunk()

    @property
    def steps(self) -> int:
        return self._totals.steps

    def add(self, step: Step) -> None:
        self._totals.steps += 1
        self._totals.frame_bytes += sum(map(len, step.frames))
        self._digest.add(step)
        message = self._chunk.steps.add(leavers=step.leavers, leaving_reason=step.reason)
        for seat in sorted(step.actions):
            charged = min(round(step.charged.get(seat, 0) * 1e6), 2**32 - 1)
            message.decisions.add(seat=seat, action=step.actions[seat], charged_us=charged)
        for audience, event in step.events:
            message.events.add(audience=audience, message=event)
        audiences: dict[bytes, int] = {}
        for place, frame in enumerate(step.frames):
            if not self._shown or frame != self._shown[place]:
                audiences[frame] = audiences.get(frame, 0) | 1 << place
        for frame, audience in audiences.items():
            message.frames.add(audience=audience, message=frame)
        self._shown = step.frames
        # No less than `count_fields` would find, which is too slow to run between decisions.
        sizes = [*map(len, audiences), *[len(event) for _, event in step.events]]
        self._chunk_fields += 3 + len(step.leavers) + 4 * len(step.actions) + 3 * len(sizes)
        self._chunk_bytes += (size := sum(sizes))
        if size > MAX_ITEM_BYTES or step.reason:
            with _within_limits():
                require_at_most(max([0, *sizes]), MAX_ITEM_BYTES, "bytes in one message")
                require_at_most(len(step.reason.encode()), MAX_TEXT_BYTES, "bytes in one reason")
        if (
            len(self._chunk.steps) == STEPS_A_CHUNK
            or self._chunk_fields > MAX_CHUNK_FIELDS // 2
            or self._chunk_bytes > MAX_CHUNK_BYTES // 2
        ):
            with _within_limits():
                self._close_chunk()

    def finish(self, outcome: Outcome, faults: Sequence[match_pb2.Fault], seed: int) -> bytes:
        """Adds the ending, and returns the whole file."""
        ending = replay_pb2.ReplayEnding(
            outcome=wire.outcome_message(outcome),
            faults=faults,
            seed=seed.to_bytes(SEED_BYTES, "big"),
        )
        ending.digest = self._digest.finish(ending.outcome, ending.seed)
        with _within_limits():
            self._close_chunk()
            self._write(replay_pb2.ReplayRecord(ending=ending))
        return self._file.getvalue()

    def _open_chunk(self) -> None:
        self._chunk = replay_pb2.ReplayChunk()
        self._chunk_fields = self._chunk_bytes = 0
        self._shown = []

    def _close_chunk(self) -> None:
        if self._chunk.steps:
            unpacked = self._chunk.SerializeToString()
            self._chunks += 1
            self._totals.fields += self._chunk_fields
            self._totals.unpacked_bytes += len(unpacked)
            self._totals.check()
            require_at_most(self._chunks, MAX_CHUNKS, "chunks")
            require_at_most(self._chunk_fields, MAX_CHUNK_FIELDS, "fields in one chunk")
            require_at_most(len(unpacked), MAX_CHUNK_BYTES, "bytes in one chunk")
            compressor = zstandard.ZstdCompressor(level=6, write_checksum=True)
            self._write(replay_pb2.ReplayRecord(chunk=compressor.compress(unpacked)))
        self._open_chunk()

    def _write(self, record: replay_pb2.ReplayRecord) -> None:
        self._record_fields = count_fields(
            record.SerializeToString(),
            replay_pb2.ReplayRecord.DESCRIPTOR,
            "its header and ending",
            self._record_fields,
        )
        serialize_length_prefixed(record, self._file)
        require_at_most(self._file.tell(), MAX_FILE_BYTES, "bytes")


def _message_types(messages: Messages) -> replay_pb2.ReplayMessageTypes:
    """Describes a game's messages so fully that the reader can rebuild their classes."""
    files, added = FileDescriptorSet(), set()

    def add(file: Any) -> None:
        if file.name not in added:
            added.add(file.name)
            for imported in file.dependencies:
                add(imported)
            file.CopyToProto(files.file.add())

    for kind in messages:
        add(kind.DESCRIPTOR.file)
    names = {name: kind.DESCRIPTOR.full_name for name, kind in messages._asdict().items()}
    return replay_pb2.ReplayMessageTypes(**names, descriptors=files.SerializeToString())


@contextmanager
def _within_limits() -> Iterator[None]:
    try:
        yield
    except LimitError as excess:
        raise MatchAbortedError(f"The match's replay would have {excess}.") from None


def rename_players(replay: bytes, names: Mapping[int, str]) -> bytes:
    """Returns one of our replays with new names for some seats. Its digest stays the same."""
    rest, renamed = BytesIO(replay[len(MAGIC) :]), BytesIO()
    record = parse_length_prefixed(replay_pb2.ReplayRecord, rest)
    assert record is not None
    for seat, name in names.items():
        record.header.players[seat].name = name
    serialize_length_prefixed(record, renamed)
    return MAGIC + renamed.getvalue() + rest.read()
