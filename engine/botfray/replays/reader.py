"""Opens a replay, which may come from a stranger, without running any rules."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import zstandard
from google.protobuf.message import DecodeError
from google.protobuf.proto import parse_length_prefixed

from botfray.errors import BotfrayError
from botfray.replays.step import Step
from botfray.replays.writer import FORMAT_VERSION, MAGIC
from botfray.rules.chance import SEED_BYTES
from botfray.rules.viewers import MAX_SEATS, all_viewers
from botfray.v1 import replay_pb2

MAX_FILE_BYTES = 32_000_000
MAX_CHUNK_BYTES = 16_000_000
MAX_UNPACKED_BYTES = 512_000_000
MAX_STEPS = 200_000
MAX_CHUNKS = 20_000


class Replay:
    """Chunks are unpacked on demand. `source` names the file in errors."""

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

    @property
    def chunk_count(self) -> int:
        return len(self._chunks)

    def chunk(self, index: int) -> replay_pb2.ReplayChunk:
        try:
            reader = zstandard.ZstdDecompressor().stream_reader(self._chunks[index])
            unpacked = reader.read(MAX_CHUNK_BYTES + 1)
            if len(unpacked) > MAX_CHUNK_BYTES:
                raise self._damaged(f"chunk {index} unpacks to over {MAX_CHUNK_BYTES:,} bytes")
            return replay_pb2.ReplayChunk.FromString(unpacked)
        except (zstandard.ZstdError, DecodeError):
            raise self._damaged(f"chunk {index} cannot be unpacked") from None

    def chunks(self) -> Iterator[replay_pb2.ReplayChunk]:
        size = steps = 0
        for index in range(self.chunk_count):
            chunk = self.chunk(index)
            size += chunk.ByteSize()
            steps += len(chunk.steps)
            if size > MAX_UNPACKED_BYTES or steps > MAX_STEPS:
                raise self._damaged(
                    f"it is over {MAX_STEPS:,} steps or {MAX_UNPACKED_BYTES:,} bytes"
                )
            yield chunk

    def steps(self) -> Iterator[Step]:
        """Every step, each with a frame for every viewer."""
        frames = [b""] * len(all_viewers(self.seats))
        for chunk in self.chunks():
            for step in chunk.steps:
                for item in step.frames:
                    frames = [
                        item.message if item.audience >> place & 1 else frame
                        for place, frame in enumerate(frames)
                    ]
                yield Step(
                    actions={made.seat: made.action for made in step.decisions},
                    leavers=list(step.leavers),
                    reason=step.leaving_reason,
                    events=[(item.audience, item.message) for item in step.events],
                    frames=frames,
                    charged={made.seat: made.charged_us / 1e6 for made in step.decisions},
                )

    def _records(self, data: bytes) -> Iterator[replay_pb2.ReplayRecord]:
        file = BytesIO(data[len(MAGIC) :])
        for _ in range(MAX_CHUNKS):
            try:
                record = parse_length_prefixed(replay_pb2.ReplayRecord, file)
            except (DecodeError, ValueError, OverflowError):
                if file.read(1):
                    raise self._damaged("a record cannot be read") from None
                record = None
            if record is None:
                raise BotfrayError(f"{self.source} is cut off before the end of the match.")
            yield record
        raise self._damaged(f"it has over {MAX_CHUNKS:,} records")

    def _damaged(self, how: str) -> BotfrayError:
        return BotfrayError(f"{self.source} is damaged: {how}.")
