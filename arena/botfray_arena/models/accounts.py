from typing import Any

from django.contrib.auth.hashers import is_password_usable
from django.contrib.auth.models import AbstractUser
from django.core.exceptions import PermissionDenied
from django.core.validators import RegexValidator
from django.db import models, transaction
from django.db.models.functions import Lower
from django.utils import timezone

HOUSE = "house"

# ASCII only, so that nobody can pass for another user with look-alike letters.
NAME_VALIDATORS = [
    RegexValidator(
        r"\A[A-Za-z0-9][A-Za-z0-9_-]{0,29}\Z",
        "A user name has 1 to 30 letters (a to z), digits, hyphens or underscores.",
    )
]


class User(AbstractUser):
    _password: str | None

    username = models.CharField(max_length=30, unique=True, validators=NAME_VALIDATORS)
    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)
    awaits_erasure = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="The account is deleted, and some of its files are still stored.",
    )
    erased_until_match = models.BigIntegerField(default=0, db_default=0, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_a_name")]

    def save(self, *arguments: Any, **options: Any) -> None:
        """Saves the user.

        A new password revokes the API tokens, whichever page or command sets it.
        """
        # Django leaves `_password` empty when it only hashes the same password anew.
        if self._password is None or self._state.adding:
            return super().save(*arguments, **options)
        with transaction.atomic():
            stored = User.objects.select_for_update(no_key=True).get(pk=self.pk)
            if stored.deleted_at:
                raise PermissionDenied("That account was deleted.")
            # A first password replaces nothing that could have leaked.
            if is_password_usable(stored.password):
                self.revoke_tokens()
            return super().save(*arguments, **options)

    def revoke_tokens(self) -> None:
        self.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())

    def lock(self) -> None:
        """Locks the user's row until the transaction ends, so that their changes take turns."""
        User.objects.select_for_update(no_key=True).get(pk=self.pk)


class ApiToken(models.Model):
    """A user's key to the API. Only a hash of its secret is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12, help_text="How the secret starts.")
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.hint}… ({self.label})"


class Notice(models.Model):
    """Something that a user must hear of. Every page shows it until it is dismissed or settled."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    text = models.TextField()
    link = models.CharField(max_length=500, blank=True)
    subject = models.CharField(
        max_length=80, blank=True, db_default="", db_index=True, help_text="What it is about."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class Invitation(models.Model):
    """A code that lets a number of people sign up, where sign-up is by invitation."""

    code = models.CharField(max_length=40, unique=True)
    made_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    uses_left = models.PositiveIntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"
