"""A bare gRPC ping-pong between two Python processes: the floor under the referee's cost."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import grpc


def round_trips_a_second(message_bytes: int, trips: int) -> float:
    seconds: SimpleQueue[float] = SimpleQueue()

    def play(requests: Iterator[bytes], _context: object) -> Iterator[bytes]:
        next(requests)
        began = time.monotonic()
        for _ in range(trips):
            yield bytes(message_bytes)
            next(requests)
        seconds.put(time.monotonic() - began)

    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    handler = grpc.method_handlers_generic_handler("Bare", methods)
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    with tempfile.TemporaryDirectory() as folder:
        server.add_insecure_port(f"unix:{folder}/socket")
        server.start()
        subprocess.run([sys.executable, __file__, f"unix:{folder}/socket"], check=True)
        server.stop(None).wait()
    return trips / seconds.get()


def answer(address: str) -> None:
    outbox: SimpleQueue[bytes | None] = SimpleQueue()
    outbox.put(b"hello")
    with grpc.insecure_channel(address) as channel:
        for _ in channel.stream_stream("/Bare/Play")(iter(outbox.get, None)):
            outbox.put(b"a move")
    outbox.put(None)


if __name__ == "__main__":
    answer(sys.argv[1])
