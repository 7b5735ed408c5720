"""API tokens. A secret is shown once, and only its hash is stored."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from hashlib import sha256

from django.utils import timezone

from botfray_arena.errors import QuotaError
from botfray_arena.models import ApiToken, User

MAX_TOKENS = 50
# Writing the time of every request would make each read a write.
_USE_PRECISION = timedelta(minutes=5)


def token_digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return sha256(secret.encode(errors="replace")).hexdigest()


def issue_token(user: User, label: str) -> str:
    """Makes a token for the user, and returns its secret, which cannot be read again."""
    if user.tokens.filter(revoked_at=None).count() >= MAX_TOKENS:
        raise QuotaError(f"{user} already has {MAX_TOKENS} tokens. Revoke one first.")
    secret = f"bf_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, label=label, digest=token_digest(secret), hint=secret[:9])
    return secret


def revoke_token(user: User, token_id: int) -> bool:
    """Revokes one of the user's tokens. Returns False if they have no such token in use."""
    return user.tokens.filter(pk=token_id, revoked_at=None).update(revoked_at=timezone.now()) > 0


def user_of_token(secret: str) -> User | None:
    """Returns the active user whose token this is, or None, and notes that it was used."""
    tokens = ApiToken.objects.filter(
        digest=token_digest(secret), revoked_at=None, user__is_active=True
    )
    token = tokens.select_related("user").first()
    if token is None:
        return None
    if token.used_at is None or timezone.now() - token.used_at > _USE_PRECISION:
        ApiToken.objects.filter(pk=token.pk).update(used_at=timezone.now())
    return token.user


def valid_tokens(secrets_in_use: Iterable[str]) -> set[str]:
    """Returns the secrets that are still valid, for a server that holds connections open."""
    by_digest = {token_digest(secret): secret for secret in secrets_in_use}
    valid = ApiToken.objects.filter(digest__in=by_digest, revoked_at=None, user__is_active=True)
    return {by_digest[digest] for digest in valid.values_list("digest", flat=True)}
