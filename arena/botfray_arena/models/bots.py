from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse

from botfray.bundles.manifest import MAX_NAME_LENGTH
from botfray.bundles.runtimes import HOUSE, REMOTE
from botfray_arena.models.accounts import User


class Bot(models.Model):
    """`owner/name`. Only the house uses one name in several games."""

    owner = models.ForeignKey(User, models.PROTECT, related_name="bots")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    game = models.CharField(max_length=40)
    is_house = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "name", "game"], name="one_bot_a_game"),
            models.UniqueConstraint(
                fields=["owner", "name"], condition=models.Q(is_house=False), name="one_bot_a_name"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.owner.username}/{self.name}"

    def get_absolute_url(self) -> str:
        parts = [self.owner.username, self.name]
        return reverse("bot", args=[*parts, self.game] if self.is_house else parts)

    @property
    def entrant_id(self) -> int | None:
        """Its owner's id, or None for the house, whose bots are rated and paired as strangers."""
        return None if self.is_house else self.owner_id

    def is_open_to(self, user: User | AnonymousUser) -> bool:
        """Source, logs and notes are for the owner and staff, and only they may change the bot."""
        return user.is_staff or user.pk == self.owner_id


class Version(models.Model):
    """`owner/name@3`: one upload, which never changes."""

    HOUSE_RUNTIME = HOUSE
    REMOTE_RUNTIME = REMOTE

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    runtime = models.CharField(max_length=20)
    entry_point = models.TextField(blank=True)
    bundle = models.CharField(max_length=64, blank=True, help_text="SHA-256 of the stored zip.")
    size = models.PositiveBigIntegerField(default=0)
    mended = models.JSONField(default=list, blank=True)
    is_erased = models.BooleanField(
        default=False, db_default=False, help_text="Its owner has gone, so it never plays again."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["bot", "number"], name="one_version_a_number")
        ]

    def __str__(self) -> str:
        return f"{self.bot}@{self.number}"

    def get_absolute_url(self) -> str:
        return f"{self.bot.get_absolute_url()}#v{self.number}"

    @property
    def is_upload(self) -> bool:
        return bool(self.bundle)

    @property
    def is_remote(self) -> bool:
        """It runs on its owner's machine, and plays through the gateway."""
        return self.runtime == REMOTE


class Entry(models.Model):
    """A version's place in one variant. It is tried and benched for each variant apart."""

    class Status(models.TextChoices):
        TRIAL = "trial", "Waiting for its trial match"
        REJECTED = "rejected", "Failed its trial"
        ACTIVE = "active", "On the ladder"
        RETIRED = "retired", "Passed its trial, and is off the ladder"
        BENCHED = "benched", "Benched"
        DELETED = "deleted", "Its owner's account was deleted"

    ACCEPTED = (Status.ACTIVE, Status.RETIRED, Status.BENCHED)

    version = models.ForeignKey(Version, models.PROTECT, related_name="entries")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entries")
    variant = models.CharField(max_length=40)
    status = models.CharField(max_length=10, choices=Status, default=Status.TRIAL)
    reason = models.TextField(blank=True, help_text="Why it was rejected or benched.")
    trial = models.OneToOneField(
        "Match", models.PROTECT, null=True, blank=True, related_name="tried_entry"
    )
    faults_in_a_row = models.PositiveIntegerField(default=0)
    ladder_matches = models.PositiveIntegerField(default=0)
    aborted_attempts = models.PositiveIntegerField(default=0)
    held_for_staff = models.BooleanField(default=False, help_text="Only staff can unbench it.")
    activated_at = models.DateTimeField(
        null=True, blank=True, help_text="When its owner last made it active by hand."
    )
    stays_off_ladder = models.BooleanField(
        default=False,
        db_default=False,
        help_text="During its trial, its owner retired the bot or chose another version.",
    )

    class Meta:
        verbose_name_plural = "entries"
        indexes = [models.Index(fields=["variant", "status"], name="entries_of_a_ladder")]
        constraints = [
            models.UniqueConstraint(fields=["version", "variant"], name="one_entry_a_variant"),
            models.UniqueConstraint(
                fields=["bot", "variant"],
                condition=models.Q(status="active"),
                name="one_active_version",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.version} in {self.variant}"

    @property
    def summary(self) -> str:
        return f"{self.get_status_display()}. {self.reason}".strip()
