"""A contest, with its members, its announcements and its report on similar code."""

import secrets
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.apps import apps
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone

from botfray import games
from botfray.referee.limits import Limits
from botfray_arena.errors import NotAllowedError
from botfray_arena.models.accounts import Account, AccountQuerySet, User
from botfray_arena.models.visibility import is_visible_contest, joined_contests, organised_contests

if TYPE_CHECKING:
    from botfray.rules.setup import Setup


def new_code() -> str:
    return secrets.token_urlsafe(16)


class ContestQuerySet(models.QuerySet["Contest"]):
    def visible_to(self, user: User | AnonymousUser) -> "ContestQuerySet":
        return self.filter(is_visible_contest(user))

    def involving(self, user: User | AnonymousUser) -> "ContestQuerySet":
        """Keeps the contests that the user organises or has joined."""
        own = models.Q(pk__in=joined_contests(user)) | models.Q(pk__in=organised_contests(user))
        return self.filter(own)

    def with_running_league(self) -> "ContestQuerySet":
        """Gives each `running_league` and `running_league_name`, if a league is being played."""
        leagues = apps.get_model("arena.League").objects.filter(
            contest=models.OuterRef("pk"), seasons__status="running", seasons__is_grading=False
        )
        newest = leagues.order_by("-pk")[:1]
        return self.annotate(
            running_league=models.Subquery(newest.values("pk")),
            running_league_name=models.Subquery(newest.values("name")),
        )

    def hiding_their_ladders(self) -> "ContestQuerySet":
        now = timezone.now()
        return self.filter(ladder_hidden_from__lte=now, closes_at__gt=now)


class Contest(models.Model):
    """An event with its own members, teams, bots, ladder, leagues and deadline."""

    class Visibility(models.TextChoices):
        PUBLIC = "public"
        PRIVATE = "private"  # it does not exist for anybody but its members and organisers

    class Joining(models.TextChoices):
        """How people get in. Whoever is on the roster may join under any of these."""

        OPEN = "open", "Anyone may join"
        LINK = "link", "With the link"
        APPROVAL = "approval", "An organiser approves each request"
        ROSTER = "roster", "Only from the roster"

    slug = models.CharField(max_length=40, unique=True)
    name = models.CharField(max_length=80)
    description = models.TextField(blank=True, help_text="In Markdown.")
    rules = models.TextField(blank=True, help_text="In Markdown. Members accept them.")
    creator = models.ForeignKey(
        User, models.PROTECT, related_name="+", help_text="This user's caps apply to the contest."
    )

    # What is played.
    game = models.CharField(max_length=40)
    variant = models.CharField(max_length=40)
    options = models.JSONField(default=dict, blank=True)
    pack = models.ForeignKey("DataPack", models.PROTECT, null=True, blank=True, related_name="+")
    clock = models.JSONField(default=dict, blank=True)
    memory_mb = models.PositiveIntegerField(null=True, blank=True)

    # Who takes part.
    visibility = models.CharField(max_length=10, choices=Visibility)
    joining = models.CharField(max_length=10, choices=Joining)
    code = models.CharField(
        max_length=40, unique=True, default=new_code, help_text="The secret in the shared link."
    )
    team_size = models.PositiveSmallIntegerField(default=1)

    # When.
    closes_at = models.DateTimeField(null=True, blank=True, help_text="Versions freeze then.")
    timezone = models.CharField(max_length=100, default="UTC")
    ladder_hidden_from = models.DateTimeField(null=True, blank=True)
    reminded_of = models.DateTimeField(
        null=True, blank=True, help_text="The deadline of which members were last reminded."
    )
    hide_ladder_hours = models.FloatField(default=0)
    revision = models.PositiveIntegerField(default=0, help_text="Grows with every edit.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ContestQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("contest", args=[self.slug])

    @property
    def join_path(self) -> str:
        return reverse("join", args=[self.code])

    @property
    def organisers(self) -> Account:
        return self.accounts.get(kind=Account.Kind.ORGANISERS)

    @property
    def teams(self) -> AccountQuerySet:
        return Account.objects.filter(contest=self, kind=Account.Kind.TEAM)

    @property
    def is_closed(self) -> bool:
        return self.closes_at is not None and self.closes_at < timezone.now()

    @property
    def is_ladder_hidden(self) -> bool:
        start, end = self.ladder_hidden_from, self.closes_at
        return start is not None and end is not None and start <= timezone.now() < end

    @property
    def limits(self) -> Limits:
        usual = Limits.default_for(games.get(self.game))
        return usual.changed(**self.clock, memory_mb=self.memory_mb)

    def setup(self) -> "Setup":
        """Returns the rules of its matches, with the variant's usual number of seats."""
        game = games.get(self.game)
        pack = game.restore_pack(self.pack.json) if self.pack else None
        return game.setup(self.variant, options=self.options, pack=pack)

    def is_run_by(self, user: User | AnonymousUser) -> bool:
        """Returns whether the user is one of its organisers, or staff."""
        return user.is_staff or (user.pk is not None and self.pk in organised_contests(user))

    def require_organiser(self, user: User | AnonymousUser) -> None:
        if not self.is_run_by(user):
            raise NotAllowedError(f"Only an organiser of {self} can do that.")

    def local_time(self, moment: datetime) -> str:
        """Returns a moment in words, in the contest's time zone."""
        return f"{moment.astimezone(ZoneInfo(self.timezone)):%a %-d %b %Y, %H:%M %Z}"

    def lock(self) -> None:
        """Locks the row until the transaction ends, and reads it again.

        Every change to a contest's settings, members or teams is made under this lock.
        """
        self.refresh_from_db(from_queryset=Contest.objects.select_for_update(no_key=True))


class Member(models.Model):
    """A person's place in a contest. One from a roster has no user until they accept."""

    class Status(models.TextChoices):
        INVITED = "invited"
        REQUESTED = "requested"  # an organiser has yet to approve
        JOINED = "joined"
        LEFT = "left"  # by their own choice, and they may come back
        REMOVED = "removed"  # by an organiser, and only an organiser can invite them again

    PLACED = (Status.INVITED, Status.JOINED)

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="members")
    user = models.ForeignKey(
        User, models.CASCADE, null=True, blank=True, related_name="contest_members"
    )
    status = models.CharField(max_length=10, choices=Status)
    team = models.ForeignKey(
        Account,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="contest_members",
        help_text="Once they have joined, they also have a membership of it.",
    )

    # What the roster says of them, which only organisers see.
    is_on_roster = models.BooleanField(default=False)
    email = models.CharField(max_length=254, blank=True)
    name = models.CharField(max_length=200, blank=True)
    student_id = models.CharField(max_length=100, blank=True)

    code = models.CharField(
        max_length=40, unique=True, default=new_code, help_text="The secret in this person's link."
    )
    admits_sign_up = models.BooleanField(
        default=False, help_text="Staff invited them, so their link works with sign-up closed."
    )
    is_mailed = models.BooleanField(default=False)
    accepted_at = models.DateTimeField(
        null=True, blank=True, help_text="When they accepted the rules."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["contest", "user"], name="one_place_a_user"),
            models.UniqueConstraint(
                fields=["contest", "email"],
                condition=~models.Q(email=""),
                name="one_place_an_email",
            ),
        ]

    def __str__(self) -> str:
        return self.name or (self.user.username if self.user else self.email)

    @property
    def join_path(self) -> str:
        return reverse("join", args=[self.code])


class Announcement(models.Model):
    contest = models.ForeignKey(Contest, models.CASCADE, related_name="announcements")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField(help_text="In Markdown.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Announcement {self.pk}"


class SimilarityReport(models.Model):
    """The latest comparison of a contest's source code. Only its organisers see it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"  # a worker holds its lease
        FINISHED = "finished"
        FAILED = "failed"

    contest = models.OneToOneField(Contest, models.CASCADE, related_name="similarity")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0, help_text="Fences off earlier attempts.")
    lease_until = models.DateTimeField(null=True, blank=True)
    versions = models.JSONField(default=list, blank=True, help_text="The ids of those compared.")
    pairs = models.JSONField(default=list, blank=True, help_text="The most alike come first.")
    notes = models.JSONField(default=list, blank=True, help_text="What was left out, or failed.")
    requested_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Similarity in {self.contest}"
