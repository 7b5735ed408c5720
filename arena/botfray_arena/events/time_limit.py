"""Puts one limit on the whole of an exchange with another server.

A socket's own time-out starts again with each byte, and does not cover the lookup of a name.
"""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")
Watch = Callable[[socket.socket], None]


def run_with_deadline(seconds: float, exchange: Callable[[Watch], Result]) -> Result:
    """Returns what `exchange` returns, or raises TimeoutError once the time is up.

    `exchange` runs on a thread of its own, so it must not use the database. It passes each socket
    to the function that it is given, which cuts it off at the limit and so ends the thread.
    """
    result: Future[Result] = Future()
    lock, is_over = threading.Lock(), False
    watched: list[socket.socket] = []

    def watch(connection: socket.socket) -> None:
        with lock:
            if is_over:
                raise TimeoutError
            # A copy stays valid when TLS takes the socket over, or the exchange closes it.
            watched.append(socket.fromfd(connection.fileno(), connection.family, connection.type))

    def run() -> None:
        try:
            result.set_result(exchange(watch))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="exchange", daemon=True).start()
    try:
        return result.result(seconds)
    finally:
        with lock:
            is_over = True
        for copy in watched:
            with copy, suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)
