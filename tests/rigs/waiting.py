import time

from botfray_webui.server.listening import claim_port


def wait_for(probe, what, seconds=240):
    """The first true value that `probe` gives. The limit only stops a hang, so it is generous."""
    deadline = time.monotonic() + seconds
    while (began := time.monotonic()) < deadline:
        if found := probe():
            return found
        # A costly probe waits longer, or it would slow down what it is waiting for.
        time.sleep(min(0.5, 0.05 + 10 * (time.monotonic() - began)))
    raise AssertionError(f"Gave up waiting for {what}.")


def free_port():
    return claim_port("127.0.0.1", 0)
