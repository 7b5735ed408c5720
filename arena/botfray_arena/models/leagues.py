from functools import cached_property
from typing import TYPE_CHECKING

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone

from botfray_arena.formats.charter import Charter
from botfray_arena.models.accounts import User
from botfray_arena.models.bots import Bot
from botfray_arena.models.matches import DataPack

if TYPE_CHECKING:
    from botfray_arena.models.seasons import Season


class Chartered(models.Model):
    rules = models.JSONField(help_text="The charter.")
    pack = models.ForeignKey(DataPack, models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True

    @cached_property
    def charter(self) -> Charter:
        return Charter.model_validate(self.rules)


class League(Chartered):
    organiser = models.ForeignKey(User, models.PROTECT, related_name="leagues")
    # Copies of what the charter says, to search by.
    name = models.CharField(max_length=80)
    game = models.CharField(max_length=40)

    is_paused = models.BooleanField(default=False)
    is_cancelled = models.BooleanField(default=False)
    next_start = models.DateTimeField(null=True, blank=True)
    next_closing = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="The entry deadline of the next start."
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("league", args=[self.pk])

    def is_run_by(self, user: User | AnonymousUser) -> bool:
        return user.is_staff or user.pk == self.organiser_id

    @property
    def revision(self) -> str:
        """Changes with every edit."""
        return str(self.audit.filter(action="edit").count())

    def live_season(self) -> "Season | None":
        return self.seasons.filter(status__in=self.seasons.model.LIVE).first()

    def lock(self) -> None:
        """Makes changes to this league take turns, for the rest of the transaction."""
        self.reload(League.objects.select_for_update(no_key=True))

    def reload(self, source: "models.QuerySet[League] | None" = None) -> None:
        self.refresh_from_db(from_queryset=source)
        self.__dict__.pop("charter", None)


class Entrant(models.Model):
    """A bot's standing place in a league. It plays every season until it leaves."""

    class Status(models.TextChoices):
        INVITED = "invited"  # its owner has not agreed yet
        ENTERED = "entered"
        WITHDRAWN = "withdrawn"  # it may enter again
        DISQUALIFIED = "disqualified"  # only the organiser can reinstate it, or enter it again

    LISTED = (Status.INVITED, Status.ENTERED)

    league = models.ForeignKey(League, models.CASCADE, related_name="entrants")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="league_entries")
    status = models.CharField(max_length=12, choices=Status)
    position = models.PositiveIntegerField(help_text="Its seed, where seeding is by hand.")
    entered_at = models.DateTimeField(default=timezone.now)
    is_late = models.BooleanField(
        default=False, help_text="The organiser let it into a season whose entry had closed."
    )
    former_status = models.CharField(
        max_length=12, choices=Status, blank=True, help_text="Before it was disqualified."
    )

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["league", "bot"], name="a_bot_enters_once")]

    def __str__(self) -> str:
        return f"{self.bot} in {self.league}"


class AuditEntry(models.Model):
    """Only ever appended, and public."""

    league = models.ForeignKey(League, models.CASCADE, related_name="audit")
    user = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Empty for the schedule."
    )
    action = models.CharField(max_length=20)
    text = models.TextField()
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return self.text
