"""Users, who log in, and accounts, which own bots."""

from datetime import datetime
from typing import Any

from django.contrib.auth.hashers import is_password_usable
from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import RegexValidator
from django.db import models, transaction
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from botfray_arena.models.visibility import in_visible_contest, organised_contests

HOUSE = "house"

# ASCII only, so that nobody can pass for another user with look-alike letters.
NAME_VALIDATORS = [
    RegexValidator(
        r"\A[A-Za-z0-9][A-Za-z0-9_-]{0,29}\Z",
        "A user name has 1 to 30 letters (a to z), digits, hyphens or underscores.",
    )
]


def usual_mail_kinds() -> list[str]:
    """Returns the kinds of event that a new user gets by mail. The others come many times a day."""
    return ["trial.failed", "benched", "invitation", "announcement", "deadline", "champion"]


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
    mail_kinds = models.JSONField(
        default=usual_mail_kinds, editable=False, help_text="The kinds of event to send by mail."
    )

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_a_name")]

    def save(self, *arguments: Any, **options: Any) -> None:
        """Saves the user, and keeps their personal account under the same name.

        A new password revokes the API tokens, whichever page or command sets it.
        """
        is_new, fields = self._state.adding, options.get("update_fields")
        with transaction.atomic():
            # Django leaves `_password` empty when it only hashes the same password anew.
            if self._password is not None and not is_new:
                stored = User.objects.select_for_update(no_key=True).get(pk=self.pk)
                if stored.deleted_at:
                    raise PermissionDenied("That account was deleted.")
                # A first password replaces nothing that could have leaked.
                if is_password_usable(stored.password):
                    self.revoke_tokens()
            super().save(*arguments, **options)
            if is_new:
                account = Account.objects.create(name=self.username, user=self)
                account.memberships.create(user=self, is_captain=True)
            elif (fields is None or "username" in fields) and self.account.name != self.username:
                self.account.name = self.username
                self.account.save(update_fields=["name"])

    def clean(self) -> None:
        super().clean()
        if Account.objects.filter(name__iexact=self.username, user=None).exists():
            raise ValidationError({"username": "A team has that name. Choose another."})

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


class AccountQuerySet(models.QuerySet["Account"]):
    def of(self, user: User | AnonymousUser) -> "AccountQuerySet":
        """Keeps the accounts that the user acts for: their own, and their teams."""
        return self.filter(memberships__user=user.pk or 0)

    def visible_to(self, user: User | AnonymousUser) -> "AccountQuerySet":
        return self.filter(in_visible_contest(user))

    def with_members(self) -> "AccountQuerySet":
        members = models.Prefetch("memberships", Membership.objects.select_related("user"))
        return self.select_related("contest").prefetch_related(members)

    def linked_to(self, account: "Account") -> "AccountQuerySet":
        """Keeps the account and those that share a member with it, which quotas count as one.

        Only those of the same contest, or of the open site, are linked. A count must not show what
        a teammate does in a private contest.
        """
        shared = Membership.objects.filter(user__memberships__account=account).values("account")
        linked = models.Q(pk=account.pk) | models.Q(pk__in=shared)
        return self.filter(linked, contest=account.contest_id)


class Account(models.Model):
    """Whoever owns bots. Its name is the `owner` in `owner/name`.

    The accounts of a contest are named `slug.team`. No other name has a dot, so two classes can
    each have a team "red", and a name that is taken tells nothing of a private contest.
    """

    class Kind(models.TextChoices):
        PERSON = "person"  # one user, who is its only member
        TEAM = "team"
        ORGANISERS = "organisers"  # its members run its contest, and its bots are their baselines

    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PERSON)
    user = models.OneToOneField(User, models.CASCADE, null=True, blank=True, related_name="account")
    title = models.CharField(max_length=60, blank=True, help_text="A team's name, as it was typed.")
    contest = models.ForeignKey(
        "Contest", models.CASCADE, null=True, blank=True, related_name="accounts"
    )
    members: "models.ManyToManyField[User, Membership]" = models.ManyToManyField(
        User, through="Membership", related_name="accounts"
    )
    is_fixed = models.BooleanField(
        default=False, help_text="Organisers made the team, and only they change its members."
    )
    extension_until = models.DateTimeField(null=True, blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = AccountQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="one_account_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("team", args=[self.name])

    @property
    def is_staff(self) -> bool:
        """Whether this is the personal account of a member of staff, whom quotas do not bind."""
        return self.user is not None and self.user.is_staff

    @property
    def as_choice(self) -> str:
        """How the forms that upload a bot or start a draft name this account."""
        if self.contest:
            return f"contest:{self.contest.slug}"
        return "me" if self.user_id else f"team:{self.name}"

    @property
    def is_contestant(self) -> bool:
        return self.contest_id is not None and self.kind == Account.Kind.TEAM

    @property
    def deadline(self) -> datetime | None:
        """When a contestant's versions freeze: at the contest's deadline, or its extension's."""
        closes_at = self.contest.closes_at if self.contest and self.is_contestant else None
        return closes_at and max(closes_at, self.extension_until or closes_at)

    @property
    def is_frozen(self) -> bool:
        return self.deadline is not None and self.deadline < timezone.now()

    def has_member(self, user: User | AnonymousUser) -> bool:
        if self.user_id is not None or user.pk is None:
            return user.pk is not None and user.pk == self.user_id
        return self.memberships.filter(user=user.pk).exists()

    def is_open_to(self, user: User | AnonymousUser) -> bool:
        """Returns whether the user is a member, an organiser of its contest, or staff."""
        if user.is_staff or self.has_member(user):
            return True
        return self.contest_id is not None and self.contest_id in organised_contests(user)

    def lock(self) -> None:
        """Locks the row until the transaction ends, so that changes to its bots take turns."""
        self.refresh_from_db(from_queryset=Account.objects.select_for_update(no_key=True))


class Membership(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    is_captain = models.BooleanField(default=False, help_text="May remove other members.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["account", "user"], name="a_user_joins_once")
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.account}"


class TeamInvitation(models.Model):
    team = models.ForeignKey(Account, models.CASCADE, related_name="invitations")
    user = models.ForeignKey(User, models.CASCADE, related_name="team_invitations")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["team", "user"], name="one_invitation_a_team")
        ]

    def __str__(self) -> str:
        return f"{self.user} to {self.team}"


class SignupInvitation(models.Model):
    """A code that lets a number of people sign up, where sign-up is by invitation."""

    code = models.CharField(max_length=40, unique=True)
    made_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    uses_left = models.PositiveIntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class SiteSettings(models.Model):
    """What staff have set on the staff page. There is at most one row."""

    name = models.CharField(max_length=40, blank=True)
    contact = models.CharField(max_length=254, blank=True)
    logo = models.TextField(blank=True, help_text="In base64.")
    logo_type = models.CharField(max_length=20, blank=True)
    signup = models.CharField(max_length=12, blank=True, help_text="Empty for BOTFRAY_SIGNUP.")

    class Meta:
        verbose_name_plural = "site settings"

    def __str__(self) -> str:
        return "Site settings"
