"""A league, its entrants and its audit log. `seasons.py` has what is played."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from django.apps import apps
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone

from botfray_arena.formats.config import LeagueConfig
from botfray_arena.models.accounts import User
from botfray_arena.models.bots import Bot
from botfray_arena.models.contests import Contest
from botfray_arena.models.matches import DataPack
from botfray_arena.models.visibility import in_visible_contest

if TYPE_CHECKING:
    from botfray_arena.models.seasons import Season


class Configured(models.Model):
    """A row that holds league settings: a league's own, or those that a season has frozen."""

    rules = models.JSONField(help_text="Its settings, as a LeagueConfig.")
    pack = models.ForeignKey(DataPack, models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True

    @cached_property
    def config(self) -> LeagueConfig:
        """The settings, parsed from the `rules` column."""
        return LeagueConfig.model_validate(self.rules)


class LeagueQuerySet(models.QuerySet["League"]):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        return self.filter(in_visible_contest(user))

    def with_latest_season(self) -> Self:
        """Fetches each league's latest season with it, so that a list takes two queries in all."""
        seasons = apps.get_model("arena", "Season").objects
        newest = seasons.filter(league=models.OuterRef("league")).order_by("-number")
        latest = seasons.filter(pk=models.Subquery(newest.values("pk")[:1]))
        return self.select_related("organiser", "contest").prefetch_related(
            models.Prefetch("seasons", latest.select_related("champion__bot__owner"), "_latest")
        )

    def matching(self, *, game: str = "", organiser: str = "", contest: str = "") -> Self:
        """Filters by game, organiser's name and contest's slug. An empty value matches all."""
        wanted = {"game": game, "organiser__username__iexact": organiser, "contest__slug": contest}
        return self.filter(**{key: value for key, value in wanted.items() if value})

    def involving(self, user: User) -> Self:
        """Keeps the leagues that the user organises, or in which they have ever had a bot."""
        entered = Entrant.objects.filter(bot__owner__members=user).values("league")
        return self.filter(models.Q(organiser=user) | models.Q(pk__in=entered))


class League(Configured):
    """A competition that runs once or on a schedule. Its settings are for seasons to come."""

    # The statuses that a league has beside those of its seasons.
    SCHEDULED, PAUSED, FINISHED, CANCELLED = "scheduled", "paused", "finished", "cancelled"

    organiser = models.ForeignKey(User, models.PROTECT, related_name="leagues")
    contest = models.ForeignKey(
        Contest, models.PROTECT, null=True, blank=True, related_name="leagues"
    )
    # Copied from the configuration, so that queries can filter by them.
    name = models.CharField(max_length=80)
    game = models.CharField(max_length=40)

    is_paused = models.BooleanField(default=False)
    is_cancelled = models.BooleanField(default=False)
    next_start = models.DateTimeField(null=True, blank=True)
    next_closing = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="The entry deadline of the next start."
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = LeagueQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("league", args=[self.pk])

    def is_run_by(self, user: User | AnonymousUser) -> bool:
        """Returns whether the user is its organiser, or one of its contest's, or staff."""
        if self.contest:
            return self.contest.is_run_by(user)
        return user.is_staff or user.pk == self.organiser_id

    @property
    def revision(self) -> str:
        """A value that changes with every edit, by which a form can tell that it is out of date."""
        return str(self.audit.filter(action="edit").count())

    @property
    def status(self) -> str:
        """The latest season's status, unless the league is cancelled, paused or yet to begin."""
        if self.is_cancelled:
            return League.CANCELLED
        if self.is_paused:
            return League.PAUSED
        season = self.latest_season()
        return season.status if season else League.SCHEDULED

    @property
    def overall_status(self) -> str:
        """Its status, but "scheduled" between seasons, where "finished" would read as its end."""
        status = self.status
        is_over = status in (League.FINISHED, League.CANCELLED)
        return League.SCHEDULED if is_over and self.next_start and not self.is_cancelled else status

    @property
    def has_open_entry(self) -> bool:
        """Whether anyone may enter a bot, and there is a further season for it to play."""
        return self.config.entry == "open" and self.next_start is not None

    def listed_entrants(self) -> "models.QuerySet[Entrant]":
        """Returns the entrants who hold a place: those that are entered or invited."""
        return self.entrants.filter(status__in=Entrant.LISTED)

    def latest_season(self) -> "Season | None":
        """Returns the last season to have opened, whether or not it is over."""
        fetched: list[Season] | None = getattr(self, "_latest", None)
        if fetched is None:
            return self.seasons.order_by("number").last()
        return fetched[0] if fetched else None

    def live_season(self) -> "Season | None":
        """Returns the season that is starting or running. There is at most one."""
        return self.seasons.filter(status__in=self.seasons.model.LIVE).first()

    def lock(self) -> None:
        """Locks the league's row until the transaction ends, and reads it again."""
        self.reload(League.objects.select_for_update(no_key=True))

    def reload(self, source: "models.QuerySet[League] | None" = None) -> None:
        """Reads the row again, and drops what was cached from it."""
        self.refresh_from_db(from_queryset=source)
        for cached in ("config", "_latest"):
            self.__dict__.pop(cached, None)


class Entrant(models.Model):
    """A bot's place in a league. The bot plays every season until it leaves."""

    class Status(models.TextChoices):
        INVITED = "invited"  # it holds a place, but its owner has not agreed yet
        ENTERED = "entered"  # it plays every season
        WITHDRAWN = "withdrawn"  # it has left, and may enter again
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
    """A line of a league's public log. Lines are added, and never removed."""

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
