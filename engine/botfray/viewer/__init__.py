"""The replay viewer, which the site and `botfray replay view` share."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
