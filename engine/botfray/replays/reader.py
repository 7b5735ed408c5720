"""Opens a replay, which may come from a stranger, without running any rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import zstandard
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from botfray import registry
from botfray.errors import BotfrayError
from botfray.replays.limits import (
    MAX_CHUNK_BYTES,
    MAX_CHUNKS,
    MAX_FILE_BYTES,
    LimitError,
    Totals,
    count_fields,
    read_varint,
    require_at_most,
)
from botfray.replays.step import Step
from botfray.replays.writer import FORMAT_VERSION, MAGIC
from botfray.rules.chance import SEED_BYTES
from botfray.rules.game import Messages
from botfray.rules.viewers import MAX_SEATS, all_viewers
from botfray.v1 import replay_pb2


class Replay:
    """A replay file, whose chunks are unpacked on demand. `source` names the file in errors."""

    def __init__(self, data: bytes, source: str = "The replay") -> None:
        self.source = source
        if len(data) > MAX_FILE_BYTES:
            raise BotfrayError(f"{source} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        if not data or not data.startswith(MAGIC[: len(data)]):
            raise BotfrayError(f"{source} is not a Botfray replay.")
        records = self._records(data)
        self.header = next(records).header
        if self.header.format_version > FORMAT_VERSION:
            raise BotfrayError(
                f"{source} has replay format {self.header.format_version}, and this Botfray reads "
                f"up to {FORMAT_VERSION}: upgrade it."
            )
        self._chunks: list[bytes] = []
        while not (record := next(records)).HasField("ending"):
            if record.HasField("chunk"):
                self._chunks.append(record.chunk)
        self.ending = record.ending
        self.seats = len(self.header.setup.sides)
        if not (
            2 <= self.seats <= MAX_SEATS
            and len(self.header.players) == len(self.ending.outcome.ranks) == self.seats
            and len(self.ending.seed) == SEED_BYTES
            and self._chunks
        ):
            raise self._damaged("its header and its ending do not describe a match")

    @staticmethod
    def open(path: Path) -> "Replay":
        try:
            with path.open("rb") as file:
                return Replay(file.read(MAX_FILE_BYTES + 1), str(path))
        except OSError as error:
            raise BotfrayError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def seed(self) -> int:
        return int.from_bytes(self.ending.seed, "big")

    @property
    def players(self) -> list[str]:
        return [player.name for player in self.header.players]

    @cached_property
    def messages(self) -> Messages:
        """The classes that decode its frames and events, whether or not its game is installed."""
        if not self.header.HasField("message_types"):
            return registry.messages_of(self.header.setup.game)
        types, pool = self.header.message_types, DescriptorPool()
        try:
            for file in FileDescriptorSet.FromString(types.descriptors).file:
                pool.Add(file)
            names = (types.observation, types.event, types.action)
            return Messages(*(GetMessageClass(pool.FindMessageTypeByName(name)) for name in names))
        except (DecodeError, TypeError, KeyError):
            raise self._damaged("the types of its messages cannot be read") from None

    @property
    def chunk_count(self) -> int:
        return len(self._chunks)

    def chunk(self, index: int) -> replay_pb2.ReplayChunk:
        return self._unpack(index, Totals())

    def chunks(self) -> Iterator[replay_pb2.ReplayChunk]:
        totals = Totals()
        return (self._unpack(index, totals) for index in range(self.chunk_count))

    def steps(self) -> Iterator[Step]:
        """Yields every step, each with a frame for every viewer."""
        frames, totals = [b""] * len(all_viewers(self.seats)), Totals()
        with self._reading("a step"):
            for step in (step for chunk in self.chunks() for step in chunk.steps):
                for item in step.frames:
                    audience, message = item.audience, item.message
                    frames = [
                        message if audience >> place & 1 else frame
                        for place, frame in enumerate(frames)
                    ]
                totals.frame_bytes += sum(map(len, frames))
                totals.check()
                yield Step(
                    actions={made.seat: made.action for made in step.decisions},
                    leavers=list(step.leavers),
                    reason=step.leaving_reason,
                    events=[(item.audience, item.message) for item in step.events],
                    frames=frames,
                    charged={made.seat: made.charged_us / 1e6 for made in step.decisions},
                )

    def _unpack(self, index: int, totals: Totals) -> replay_pb2.ReplayChunk:
        where = f"chunk {index}"
        with self._reading(where):
            reader = zstandard.ZstdDecompressor().stream_reader(self._chunks[index])
            unpacked = reader.read(MAX_CHUNK_BYTES + 1)
            if len(unpacked) > MAX_CHUNK_BYTES:
                raise self._damaged(f"{where} unpacks to over {MAX_CHUNK_BYTES:,} bytes")
            totals.fields += count_fields(unpacked, replay_pb2.ReplayChunk.DESCRIPTOR, where)
            chunk = replay_pb2.ReplayChunk.FromString(unpacked)
            totals.unpacked_bytes += len(unpacked)
            totals.steps += len(chunk.steps)
            totals.check()
        return chunk

    def _records(self, data: bytes) -> Iterator[replay_pb2.ReplayRecord]:
        kind, at, records, fields = replay_pb2.ReplayRecord, len(MAGIC), 0, 0
        with self._reading("a record"):
            # A file that stops in the middle of a length has only bytes above 127 left.
            while len(data) - at > 10 or any(byte < 128 for byte in data[at:]):
                size, start = read_varint(data, at)
                if (at := start + size) > len(data):
                    break
                records += 1
                require_at_most(records - 2, MAX_CHUNKS, "chunks")
                record = data[start:at]
                fields = count_fields(record, kind.DESCRIPTOR, "its header and ending", fields)
                yield kind.FromString(record)
        raise BotfrayError(f"{self.source} is cut off before the end of the match.")

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        try:
            yield
        except LimitError as excess:
            raise BotfrayError(f"{self.source} has {excess}.") from None
        except (zstandard.ZstdError, DecodeError):
            raise self._damaged(f"{part} cannot be read") from None

    def _damaged(self, how: str) -> BotfrayError:
        return BotfrayError(f"{self.source} is damaged: {how}.")
