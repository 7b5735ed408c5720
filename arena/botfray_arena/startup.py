"""Shortens the start of a server's process."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def long_lived_objects() -> Iterator[None]:
    """Hides all that the block makes from the garbage collector, for good.

    Imported modules live as long as the process, so walking them would only take time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
