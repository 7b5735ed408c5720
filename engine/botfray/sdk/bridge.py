"""The stdio bridge: a gRPC client that speaks JSON lines with a bot.

Each line is a message of bot.proto in protobuf's JSON form. The bot's output is this process's
input, and the other way round. What is not a message goes to the bot's log.
"""

import errno
import io
import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from queue import Queue

import grpc
from google.protobuf import json_format

from botfray import registry, wire
from botfray.sdk.json_lines import fields_of, line_of
from botfray.sdk.marks import MOST_MARKS_SENT, mark_message
from botfray.v1 import bot_pb2

MAX_LINE_BYTES = 2**20
# Anywhere in a line, since a print with no line end runs into the message after it.
_MESSAGE_START = re.compile(r'\{\s*"(?:hello|move|resignation)"\s*:\s*\{')


def requests_of_bot() -> Iterator[bot_pb2.PlayRequest]:
    for data in iter(partial(sys.stdin.buffer.readline, MAX_LINE_BYTES), b""):
        line = data.decode(errors="replace")
        found = _MESSAGE_START.search(line)
        sys.stderr.write(line[: found.start()] if found else line)
        if found:
            yield _parse(line[found.start() :])


def _parse(text: str) -> bot_pb2.PlayRequest:
    try:
        fields, end = json.JSONDecoder().raw_decode(text)
        sys.stderr.write(text[end:].lstrip())
        kind = "move" if "move" in fields else "resignation"
        marks = fields.get(kind, {}).pop("marks", None)
        request = json_format.ParseDict(fields, bot_pb2.PlayRequest())
        if marks:
            getattr(request, kind).marks.extend(_marks(marks))
        return request
    except Exception as error:  # no line may crash the bridge, which would abort the match
        print(f"The bridge cannot read the line {text.strip()[:200]}\n{error}", file=sys.stderr)
        return bot_pb2.PlayRequest()  # which the referee takes as a protocol fault


def _marks(given: object) -> Iterator[bot_pb2.Mark]:
    """Yields marks from any JSON, so that neither their form nor their size can be a fault."""
    for each in given[:MOST_MARKS_SENT] if isinstance(given, list) else [given]:
        fields = each if isinstance(each, dict) and "place" in each else {"place": each}
        colour = fields.get("colour", fields.get("color"))
        yield mark_message(fields["place"], fields.get("label"), colour)


def as_line(response: bot_pb2.PlayResponse) -> bytes:
    if response.HasField("start"):
        # The types inside `Any` fields are known once their module is imported.
        registry.messages_of(response.start.setup.game)
    return line_of(fields_of(response))


def _tell_bot(outbox: "Queue[bot_pb2.PlayRequest | None]") -> None:
    address = os.environ[wire.ADDRESS_VARIABLE]
    try:
        with (
            grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel,
            suppress(grpc.RpcError, BrokenPipeError),
            # Closing it tells the bot that there is no more.
            os.fdopen(1, "wb") as bot,
        ):
            play = channel.stream_stream(
                f"/{wire.SERVICE}/Play",
                request_serializer=bot_pb2.PlayRequest.SerializeToString,
                response_deserializer=bot_pb2.PlayResponse.FromString,
            )
            for response in play(iter(outbox.get, None)):
                bot.write(as_line(response))
                bot.flush()
    except Exception as error:
        if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
            return  # a broken pipe, as Windows reports it
        print(f"The stdio bridge failed: {error!r}", file=sys.stderr)
        os._exit(1)


def main() -> None:
    if isinstance(sys.stderr, io.TextIOWrapper):
        # The bot's line ends are copied as they are, or Windows would double them.
        sys.stderr.reconfigure(newline="")
    requests = requests_of_bot()
    first = next(requests, None)
    if first is None:
        return
    greeting = bot_pb2.PlayRequest()
    greeting.hello.CopyFrom(first.hello)
    greeting.hello.protocol_version = first.hello.protocol_version or wire.PROTOCOL_VERSION
    greeting.hello.token = os.environ[wire.TOKEN_VARIABLE]
    early = [] if first.HasField("hello") else [first]
    # Bounded, so that a bot that floods its output is held up, and fills no memory here.
    outbox: Queue[bot_pb2.PlayRequest | None] = Queue(64)
    threading.Thread(target=_tell_bot, args=(outbox,), daemon=True).start()
    for request in chain([greeting], early, requests):
        outbox.put(request)


if __name__ == "__main__":
    main()
    os._exit(0)  # the bot has gone, so there is nothing for gRPC's threads to finish
