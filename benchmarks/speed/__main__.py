"""Measures Botfray and a yardstick by turns, and prints their medians and the median ratio."""

import argparse
import os
import platform
import signal
import sys
from importlib import import_module

from benchmarks.speed.rows import HEADING
from botfray import compiled

USUAL = ("decisions", "playouts", "learning", "starts", "sizes", "leagues")
SLOW = ("memory",)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    known = ", ".join(USUAL + SLOW)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{known}. By default, not memory")
    parts = parser.parse_args().parts or USUAL
    if unknown := set(parts) - {*USUAL, *SLOW}:
        sys.exit(f"Unknown part {min(unknown)!r}. Choose from: {known}.")
    try:
        modules = [import_module(f"benchmarks.speed.{part}") for part in parts]
    except ModuleNotFoundError as error:
        sys.exit(f"{error.name} is missing. Run: uv pip install --group benchmarks")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the sites are stopped
    machine = f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    print(f"Python {platform.python_version()}, {machine}, {compiled.summary()}\n\n{HEADING}")
    for module in modules:
        for row in module.rows():
            print(row, flush=True)


if __name__ == "__main__":
    main()
