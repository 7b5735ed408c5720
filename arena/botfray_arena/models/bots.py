from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse

from botfray.bundles.manifest import MAX_NAME_LENGTH
from botfray.bundles.runtimes import HOUSE, REMOTE
from botfray_arena.models.accounts import Account, User
from botfray_arena.models.visibility import in_visible_contest

# No upload can have this name, since it has brackets.
_DRAFT = "(draft)"
# The house's stand-in for a person has this name, which no house bot may.
_HUMAN = "human"


class BotQuerySet(models.QuerySet["Bot"]):
    def visible_to(self, user: User | AnonymousUser) -> "BotQuerySet":
        return self.filter(in_visible_contest(user, "owner__contest"))


class SubmittedBots(models.Manager["Bot"]):
    def get_queryset(self) -> BotQuerySet:
        return BotQuerySet(self.model).exclude(name=_DRAFT).exclude(name=_HUMAN, is_house=True)

    def visible_to(self, user: User | AnonymousUser) -> BotQuerySet:
        return self.get_queryset().visible_to(user)


class Bot(models.Model):
    """An account's bot, written `owner/name`. Only the house uses one name in several games.

    The versions that play practice matches belong to a bot named `DRAFT`, and a person's seat holds
    the house's `HUMAN`. `objects` and `account.bots` leave both out.
    """

    DRAFT = _DRAFT
    HUMAN = _HUMAN

    owner = models.ForeignKey(Account, models.PROTECT, related_name="bots")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    game = models.CharField(max_length=40)
    is_house = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SubmittedBots()
    all_objects = models.Manager["Bot"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "name", "game"], name="one_bot_a_game"),
            models.UniqueConstraint(
                fields=["owner", "name"],
                condition=models.Q(is_house=False) & ~models.Q(name=_DRAFT),
                name="one_bot_a_name",
            ),
        ]

    def __str__(self) -> str:
        return self.name if self.is_human else f"{self.owner.name}/{self.name}"

    def get_absolute_url(self) -> str:
        if self.is_human:
            return f"{reverse('play')}?game={self.game}"
        parts = [self.owner.name, self.name]
        return reverse("bot", args=[*parts, self.game] if self.is_house else parts)

    @property
    def is_human(self) -> bool:
        return self.is_house and self.name == _HUMAN

    @property
    def rated_owner_id(self) -> int | None:
        """Returns its owner's id, or None for the house, whose bots are rated as if unrelated."""
        return None if self.is_house else self.owner_id

    def is_open_to(self, user: User | AnonymousUser) -> bool:
        """Returns whether the user may read its source, logs and notes."""
        return self.owner.is_open_to(user)

    def may_be_changed_by(self, user: User | AnonymousUser) -> bool:
        """Returns whether the user may retire or activate its versions. House bots are fixed."""
        return self.is_open_to(user) and not self.is_house


class VersionQuerySet(models.QuerySet["Version"]):
    def submitted(self) -> "VersionQuerySet":
        """Leaves out the versions that were made for practice matches, and for people's seats."""
        return self.exclude(bot__name=_DRAFT).exclude(runtime=_HUMAN)

    def visible_to(self, user: User | AnonymousUser) -> "VersionQuerySet":
        return self.submitted().filter(in_visible_contest(user, "bot__owner__contest"))


class Version(models.Model):
    """One upload of a bot, written `owner/name@3`. It never changes."""

    HOUSE_RUNTIME = HOUSE
    REMOTE_RUNTIME = REMOTE
    HUMAN_RUNTIME = _HUMAN

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    runtime = models.CharField(max_length=20)
    entry_point = models.TextField(blank=True)
    bundle = models.CharField(max_length=64, blank=True, help_text="SHA-256 of the stored zip.")
    size = models.PositiveBigIntegerField(default=0)
    mended = models.JSONField(default=list, blank=True)
    requirements = models.JSONField(
        null=True,
        blank=True,
        help_text="The Python libraries that it asked for. With null it sees all of the site's.",
    )
    is_erased = models.BooleanField(
        default=False, db_default=False, help_text="Its owner has gone, so it never plays again."
    )
    uploader = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["bot", "number"], name="one_version_a_number")
        ]

    def __str__(self) -> str:
        return str(self.bot) if self.bot.is_human else f"{self.bot}@{self.number}"

    def get_absolute_url(self) -> str:
        if self.bot.is_human:
            return self.bot.get_absolute_url()
        # The bot's page lists only a few versions, and a browser does not send the fragment.
        return f"{self.bot.get_absolute_url()}?version={self.number}#v{self.number}"

    @property
    def is_upload(self) -> bool:
        return bool(self.bundle)

    @property
    def is_remote(self) -> bool:
        """Returns whether it runs on its owner's machine, and plays through the gateway."""
        return self.runtime == REMOTE


class EntryQuerySet(models.QuerySet["Entry"]):
    def visible_to(self, user: User | AnonymousUser) -> "EntryQuerySet":
        return self.filter(in_visible_contest(user, "bot__owner__contest"))


class Entry(models.Model):
    """A version's place in one variant. It has a trial, and can be benched, in each separately."""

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
    reason = models.TextField(
        blank=True, help_text="Why it is off the ladder, or which variants its version dropped."
    )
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

    objects = EntryQuerySet.as_manager()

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


class Build(models.Model):
    """The build of an upload, which is run once, by the first attempt at a match that needs it."""

    class Status(models.TextChoices):
        RUNNING = "running"  # for as long as that attempt holds its match; then another takes over
        SUCCEEDED = "succeeded"
        FAILED = "failed"  # by the bot's own fault, which rejects the version

    version = models.OneToOneField(Version, models.CASCADE, related_name="build")
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    match = models.ForeignKey("Match", models.SET_NULL, null=True, related_name="+")
    attempt = models.PositiveIntegerField()
    product = models.CharField(max_length=64, blank=True, help_text="SHA-256 of the stored zip.")
    lock = models.TextField(
        blank=True, default="", db_default="", help_text="Its libraries' versions and hashes."
    )
    log = models.TextField(blank=True, help_text="Private to the bot's owner and staff.")
    problem = models.TextField(blank=True, db_default="", help_text="Why it failed.")

    def __str__(self) -> str:
        return f"Build of {self.version}"
