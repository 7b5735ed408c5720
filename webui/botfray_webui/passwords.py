"""How passwords are hashed."""

from threading import BoundedSemaphore
from typing import Any

from django.contrib.auth.hashers import Argon2PasswordHasher

# A hash takes memory, and more at once than there are cores would be no quicker.
_hashing = BoundedSemaphore(4)


class PasswordHasher(Argon2PasswordHasher):
    """Argon2id at the cost that OWASP recommends.

    Django's own PBKDF2 takes ten times as long, which is too slow for a class that logs in at once.
    """

    time_cost = 2
    memory_cost = 19 * 1024  # KiB
    parallelism = 1

    def encode(self, *arguments: Any, **options: Any) -> str:
        with _hashing:
            return super().encode(*arguments, **options)

    def verify(self, *arguments: Any, **options: Any) -> bool:
        with _hashing:
            return super().verify(*arguments, **options)
