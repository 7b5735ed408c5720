"""Records a match as it is played."""

from collections.abc import Mapping, Sequence
from io import BytesIO

import zstandard
from google.protobuf.proto import parse_length_prefixed, serialize_length_prefixed

from botfray import wire
from botfray.replays.step import Digest, Step
from botfray.rules.chance import SEED_BYTES
from botfray.rules.outcome import Outcome
from botfray.rules.setup import Setup
from botfray.v1 import match_pb2, replay_pb2

MAGIC = b"BOTFRAY\n"
FORMAT_VERSION = 1
SUFFIX = ".botfray"

# Long enough to compress well, and short enough that a viewer soon has its first frame.
STEPS_A_CHUNK = 200


class ReplayWriter:
    def __init__(self, setup: Setup, players: Sequence[str], limits: match_pb2.Limits) -> None:
        header = replay_pb2.ReplayHeader(
            format_version=FORMAT_VERSION,
            setup=wire.setup_message(setup),
            players=[replay_pb2.ReplayPlayer(name=name) for name in players],
            limits=limits,
        )
        self.steps = 0
        self._file = BytesIO()
        self._file.write(MAGIC)
        self._write(replay_pb2.ReplayRecord(header=header))
        self._digest = Digest(header.setup)
        self._chunk = replay_pb2.ReplayChunk()
        self._shown: list[bytes] = []

    def add(self, step: Step) -> None:
        self.steps += 1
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
        if len(self._chunk.steps) == STEPS_A_CHUNK:
            self._close_chunk()

    def finish(self, outcome: Outcome, faults: Sequence[match_pb2.Fault], seed: int) -> bytes:
        """The whole file."""
        self._close_chunk()
        ending = replay_pb2.ReplayEnding(
            outcome=wire.outcome_message(outcome),
            faults=faults,
            seed=seed.to_bytes(SEED_BYTES, "big"),
        )
        ending.digest = self._digest.finish(ending.outcome, ending.seed)
        self._write(replay_pb2.ReplayRecord(ending=ending))
        return self._file.getvalue()

    def _close_chunk(self) -> None:
        if self._chunk.steps:
            compressor = zstandard.ZstdCompressor(level=6, write_checksum=True)
            packed = compressor.compress(self._chunk.SerializeToString())
            self._write(replay_pb2.ReplayRecord(chunk=packed))
        self._chunk = replay_pb2.ReplayChunk()
        self._shown = []

    def _write(self, record: replay_pb2.ReplayRecord) -> None:
        serialize_length_prefixed(record, self._file)


def rename_players(replay: bytes, names: Mapping[int, str]) -> bytes:
    """Takes one of our own replays, and names by seat. The digest does not cover the names."""
    rest, renamed = BytesIO(replay[len(MAGIC) :]), BytesIO()
    record = parse_length_prefixed(replay_pb2.ReplayRecord, rest)
    assert record is not None
    for seat, name in names.items():
        record.header.players[seat].name = name
    serialize_length_prefixed(record, renamed)
    return MAGIC + renamed.getvalue() + rest.read()
