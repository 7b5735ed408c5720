"""A TCP relay on loopback that a test can cut, like a home connection."""

import socket
import threading
from contextlib import suppress


class Cable:
    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._ends = []
        self._muted = set()
        self.is_unplugged = False

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()
        for end in (self._listener, *self._ends):
            end.close()

    def cut(self):
        """Both sides see the open connections end."""
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def mute(self):
        """The open connections swallow everything from now on, and neither side is told."""
        self._muted.update(self._ends)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self.is_unplugged:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in self._muted:
                    sink.sendall(data)
        if source not in self._muted:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
