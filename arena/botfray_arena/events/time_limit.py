"""Puts one limit on the whole of a talk with another server.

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


def within(seconds: float, talk: Callable[[Watch], Result]) -> Result:
    """Returns what `talk` returns, or raises TimeoutError once the time is up.

    `talk` runs on a thread of its own, so it must not use the database. It passes each socket to
    the function that it is given, which cuts it off at the limit and so ends the thread.
    """
    result: Future[Result] = Future()
    lock, is_over = threading.Lock(), False
    watched: list[socket.socket] = []

    def watch(connection: socket.socket) -> None:
        with lock:
            if is_over:
                raise TimeoutError
            # A copy stays valid when TLS takes the socket over, or the talk closes it.
            watched.append(socket.fromfd(connection.fileno(), connection.family, connection.type))

    def run() -> None:
        try:
            result.set_result(talk(watch))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="talk", daemon=True).start()
    try:
        return result.result(seconds)
    finally:
        with lock:
            is_over = True
        for copy in watched:
            with copy, suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)
