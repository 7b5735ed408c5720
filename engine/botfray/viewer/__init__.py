"""The match viewer that runs in a browser. The site, `botfray replay view` and notebooks share it.

This package knows protobuf messages and JSON, and nothing of the rules or of replay files.
"""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
TEXT_BOARD = STATIC / "text-board.js"
