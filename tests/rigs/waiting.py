import socket
import time


def wait_for(probe, what, seconds=120):
    """The first true value that `probe` gives. The limit only stops a hang, so it is generous."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.1)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
