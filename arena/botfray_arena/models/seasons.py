"""A season, and what it is made of: participants, groups, ties and fixtures."""

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse

from botfray_arena.formats import ties
from botfray_arena.models.accounts import Account, User
from botfray_arena.models.bots import Bot, Version
from botfray_arena.models.leagues import Configured, League
from botfray_arena.models.matches import Match
from botfray_arena.models.visibility import in_visible_contest


class SeasonQuerySet(models.QuerySet["Season"]):
    def visible_to(self, user: User | AnonymousUser) -> "SeasonQuerySet":
        return self.filter(in_visible_contest(user, "league__contest"))


class Season(Configured):
    """One run of a league, under the settings that held when its entry closed."""

    class Status(models.TextChoices):
        STARTING = "starting"  # entry has closed; it waits for its start, or for trials
        RUNNING = "running"
        FINISHED = "finished"
        CANCELLED = "cancelled"  # by the organiser, or because it had too few entrants

    LIVE = (Status.STARTING, Status.RUNNING)

    league = models.ForeignKey(League, models.CASCADE, related_name="seasons")
    number = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Status, default=Status.STARTING, db_index=True)
    closed_at = models.DateTimeField(help_text="Later uploads do not play.")
    starts_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)
    champion = models.ForeignKey(Version, models.PROTECT, null=True, blank=True, related_name="+")
    note = models.TextField(blank=True, help_text="Why it was cancelled, or its title passed on.")
    seed = models.CharField(
        max_length=40, blank=True, db_default="", help_text="Secret. A gauntlet's come from it."
    )
    is_grading = models.BooleanField(
        default=False, db_default=False, help_text="A gauntlet of a contest's frozen versions."
    )
    withholds_seeds = models.BooleanField(
        default=False,
        db_default=False,
        db_index=True,
        help_text="Its gauntlet's matches are still withheld.",
    )
    team = models.ForeignKey(
        Account,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="seasons_alone",
        help_text="The team that it grades alone, after an extension.",
    )
    announced = models.JSONField(
        default=list, blank=True, help_text="The stage and round of the last results sent out."
    )

    objects = SeasonQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["league", "number"], name="one_season_a_number"),
            models.UniqueConstraint(
                fields=["league"],
                condition=models.Q(status__in=["starting", "running"]),
                name="one_live_season",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.league}, season {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("season", args=[self.league_id, self.number])

    @property
    def is_live(self) -> bool:
        return self.status in Season.LIVE

    def entrants(self) -> "models.QuerySet[Participant]":
        """Returns its participants, without the baselines of a gauntlet."""
        return self.participants.filter(is_baseline=False)

    def open_groups(self) -> "models.QuerySet[Group]":
        """Returns its groups that have an undecided tie."""
        undecided = Tie.objects.filter(group=models.OuterRef("pk"), is_decided=False)
        return self.groups.filter(models.Exists(undecided))

    def first_open_round(self) -> tuple[int, int] | None:
        """Returns the earliest stage and round that has an undecided tie."""
        first = Tie.objects.filter(group=models.OuterRef("pk")).to_play().values("round")[:1]
        rounds = self.groups.annotate(first=models.Subquery(first)).values_list("stage", "first")
        return min((each for each in rounds if each[1]), default=None)


class Participant(models.Model):
    """An entrant in one season, with its frozen version. `formats` identifies it by its id."""

    class Status(models.TextChoices):
        PLAYING = "playing"
        WITHDRAWN = "withdrawn"  # its results stand, and it forfeits the rest
        DISQUALIFIED = "disqualified"  # in a table, its results become forfeits too

    class Move(models.TextChoices):
        STAYS = "stays"
        PROMOTED = "promoted"
        RELEGATED = "relegated"
        REPRIEVED = "reprieved"  # relegated, but the next season had too few for a lower division

    season = models.ForeignKey(Season, models.CASCADE, related_name="participants")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="+")
    version = models.ForeignKey(Version, models.PROTECT, null=True, blank=True, related_name="+")
    is_baseline = models.BooleanField(
        default=False, db_default=False, help_text="Entrants play it in a gauntlet. It has no rank."
    )
    awaits_trial = models.BooleanField(default=False, help_text="Its version may yet change.")
    status = models.CharField(max_length=12, choices=Status, default=Status.PLAYING)
    division = models.PositiveSmallIntegerField(default=1)
    seed = models.PositiveIntegerField()
    move = models.CharField(
        max_length=10, choices=Move, blank=True, help_text="Empty until the season has finished."
    )
    former_status = models.CharField(
        max_length=12, choices=Status, blank=True, help_text="While it can be reinstated."
    )

    class Meta:
        ordering = ["division", "seed"]
        constraints = [models.UniqueConstraint(fields=["season", "bot"], name="a_bot_plays_once")]

    def __str__(self) -> str:
        return str(self.version or self.bot)

    @property
    def holder(self) -> Account | Bot:
        """Who keeps a division from season to season: its bot, or in a contest its team."""
        return self.bot.owner if self.bot.owner.is_contestant else self.bot

    @property
    def is_gone(self) -> bool:
        """Whether it has been withdrawn or disqualified."""
        return self.status != Participant.Status.PLAYING


class Group(models.Model):
    """The entrants who play one stage together. Most stages are a single group."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="groups")
    division = models.PositiveSmallIntegerField()
    stage = models.PositiveSmallIntegerField(help_text="From 1.")
    number = models.PositiveSmallIntegerField()
    field = models.JSONField(help_text="Participants' ids, from the first seed.")
    baselines = models.JSONField(default=list, blank=True, help_text="Participants' ids.")
    started_at = models.DateTimeField()
    # The participants who had left when the next stage was drawn from this group's table.
    withdrawn = models.JSONField(default=list, blank=True)
    disqualified = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["division", "stage", "number"]
        constraints = [
            models.UniqueConstraint(
                fields=["season", "division", "stage", "number"], name="a_stage_is_drawn_once"
            )
        ]

    def __str__(self) -> str:
        return f"Group {chr(ord('A') + self.number - 1)}"


class TieQuerySet(models.QuerySet["Tie"]):
    def visible_to(self, user: User | AnonymousUser) -> "TieQuerySet":
        return self.filter(in_visible_contest(user, "group__season__league__contest"))

    def to_play(self) -> "TieQuerySet":
        """Returns the undecided ties. Those of one group come in order of round, from an index."""
        return self.filter(is_decided=False).order_by("due_at", "round", "pk")


class Tie(models.Model):
    """The stored form of `formats.ties.Tie`, with its result as it was played."""

    class Decider(models.TextChoices):
        PLAY = "play"
        SEED = "seed"  # a knockout tie that stayed level
        FORFEIT = "forfeit"  # too few entrants were there, or each had a fault in every match
        BYE = "bye"

    class Reveal(models.TextChoices):
        """How far a tie has come in a season whose organiser reveals each round."""

        HELD = "held"  # it has been played in secret, and is decided once it is revealed
        REVEALED = "revealed"

    group = models.ForeignKey(Group, models.CASCADE, related_name="ties")
    key = models.CharField(max_length=20)
    round = models.PositiveSmallIntegerField()
    entrants = models.JSONField()
    through = models.PositiveSmallIntegerField(default=0)
    seed = models.CharField(max_length=40, help_text="Secret. Its matches' seeds come from it.")
    due_at = models.DateTimeField()
    waiting_since = models.DateTimeField(null=True, blank=True, help_text="For an absent entrant.")
    absent = models.JSONField(default=list, blank=True)
    left = models.JSONField(default=list, blank=True, help_text="The absent who had left by then.")
    committed = models.JSONField(
        default=list, blank=True, help_text="In a rated tie, those who can no longer avoid it."
    )
    is_decided = models.BooleanField(default=False)
    decided_by = models.CharField(max_length=10, choices=Decider, blank=True)
    extra_matches = models.PositiveSmallIntegerField(default=0, help_text="That were played.")
    scores = models.JSONField(default=list, blank=True)
    ranks = models.JSONField(default=list, blank=True)
    reveal = models.CharField(max_length=10, choices=Reveal, blank=True, db_default="")

    objects = TieQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["group", "round", "id"], name="ties_by_round"),
            models.Index(
                fields=["group", "due_at", "round", "id"],
                condition=models.Q(is_decided=False),
                name="ties_to_play",
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["group", "key"], name="a_tie_is_made_once")]

    def __str__(self) -> str:
        return f"Tie {self.key}"

    def get_absolute_url(self) -> str:
        return reverse("tie", args=[self.pk])

    def plain(self) -> ties.Tie:
        """Returns the tie as a plain value, which the pure functions of `formats` take."""
        result = ties.Result(tuple(self.scores), tuple(self.ranks), frozenset(self.absent))
        decided = result if self.is_decided else None
        return ties.Tie(self.key, self.round, tuple(self.entrants), self.through, decided)


class Fixture(models.Model):
    """A match's place in a tie. A replayed match has the number of the one that it replaces."""

    match = models.OneToOneField(Match, models.PROTECT, related_name="fixture")
    season = models.ForeignKey(Season, models.CASCADE, related_name="fixtures")
    tie = models.ForeignKey(
        Tie, models.SET_NULL, null=True, related_name="fixtures", help_text="Empty if undone."
    )
    number = models.PositiveSmallIntegerField(help_text="In the series, from 0.")
    seating = models.JSONField(help_text="Participants' ids by side; null for a spare seat.")

    class Meta:
        ordering = ["number", "pk"]

    def __str__(self) -> str:
        return f"Fixture of match {self.match_id}"

    @property
    def counts(self) -> bool:
        """Whether the match counts towards its tie, being neither void nor cancelled."""
        return not self.match.is_void and self.match.status != Match.Status.CANCELLED
