"""All of a match's chance, from its 128-bit seed.

Keyed BLAKE2b in counter mode copies cheaply and is the same on every Python version. Each purpose
has its own stream, so public dice say nothing about hidden cards.
"""

import secrets
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, Final, TypeVar

from mypy_extensions import mypyc_attr

from botfray.errors import UsageError

SEED_BYTES: Final = 16
SEED_LIMIT: Final = 1 << (8 * SEED_BYTES)

Item = TypeVar("Item")


def fresh_seed() -> int:
    return secrets.randbelow(SEED_LIMIT)


def seed_or_fresh(seed: Any) -> int:
    if seed is None:
        return fresh_seed()
    if not hasattr(seed, "__index__") or not 0 <= seed < SEED_LIMIT:
        raise UsageError(f"A seed is a whole number from 0 to 2**128 - 1, not {seed!r}.")
    return int(seed)


def derive_seed(seed: int, purpose: str) -> int:
    """Returns another 128-bit seed, from which `seed` cannot be worked out."""
    key = seed.to_bytes(SEED_BYTES, "big")
    return int.from_bytes(
        blake2b(purpose.encode(), key=key, digest_size=SEED_BYTES).digest(), "big"
    )


def bot_seed(seed: int, seat: int) -> int:
    return derive_seed(seed, f"bot {seat}") % (1 << 53)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Stream:
    """The random numbers of one purpose, such as "dice" or "deck"."""

    def __init__(self, key: bytes, drawn: int = 0) -> None:
        self._key = key
        self._drawn = drawn

    @staticmethod
    def of(seed: int, purpose: str) -> "Stream":
        return Stream(derive_seed(seed, f"stream {purpose}").to_bytes(SEED_BYTES, "big"))

    def clone(self) -> "Stream":
        return Stream(self._key, self._drawn)

    def below(self, limit: int) -> int:
        """Returns a number from 0 to `limit` - 1. It comes from 128 bits, so its bias is tiny."""
        block = blake2b(self._drawn.to_bytes(8, "big"), key=self._key, digest_size=16).digest()
        self._drawn += 1
        return int.from_bytes(block, "big") % limit

    def roll(self, sides: int) -> int:
        return self.below(sides) + 1

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def shuffle(self, items: list[Item]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]
