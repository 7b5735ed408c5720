from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse

from botfray import registry
from botfray.comparison.elo import START_ELO
from botfray.comparison.estimates import Estimate
from botfray_arena.models.accounts import User
from botfray_arena.models.bots import Version
from botfray_arena.models.contests import Contest
from botfray_arena.models.visibility import in_visible_contest, organised_contests
from botfray_arena.ratings.confidence import is_provisional


class LadderQuerySet(models.QuerySet["Ladder"]):
    def of_open_site(self) -> "LadderQuerySet":
        return self.filter(contest=None)

    def visible_to(self, user: User | AnonymousUser) -> "LadderQuerySet":
        """Leaves out those of contests that the user cannot see, and those that are hidden."""
        if user.is_staff:
            return self
        hiding = Contest.objects.hiding_their_ladders().exclude(pk__in=organised_contests(user))
        return self.filter(in_visible_contest(user)).exclude(contest__in=hiding)


class Ladder(models.Model):
    """One epoch of a variant's or a contest's ladder. New rules start the next epoch."""

    contest = models.ForeignKey(
        Contest, models.CASCADE, null=True, blank=True, related_name="ladders"
    )

    game = models.CharField(max_length=40)
    variant = models.CharField(max_length=40)
    epoch = models.PositiveIntegerField()
    rules_version = models.PositiveIntegerField()
    pack_digest = models.CharField(max_length=64, blank=True)
    anchor = models.CharField(
        max_length=40, db_default="greedy", help_text="The house bot that is rated 1500."
    )
    is_current = models.BooleanField(default=True)
    ledger_length = models.PositiveBigIntegerField(default=0)
    fitted_length = models.PositiveBigIntegerField(default=0)
    last_paired_at = models.DateTimeField(null=True, blank=True)  # by matchmaking
    created_at = models.DateTimeField(auto_now_add=True)

    objects = LadderQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["game", "variant", "epoch"],
                condition=models.Q(contest=None),
                name="one_ladder_an_epoch",
            ),
            models.UniqueConstraint(
                fields=["game", "variant"],
                condition=models.Q(is_current=True, contest=None),
                name="one_current_epoch",
            ),
            models.UniqueConstraint(
                fields=["contest", "epoch"], name="one_contest_ladder_an_epoch"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.game}:{self.variant}"

    def get_absolute_url(self) -> str:
        if self.contest:
            address = reverse("contest-ladder", args=[self.contest.slug])
        else:
            address = reverse("ladder", args=[self.game, self.variant])
        return address if self.is_current else f"{address}?epoch={self.epoch}"


class LedgerEntry(models.Model):
    """A rated result, or the voiding of one. Rows are only appended, and give every rating."""

    ladder = models.ForeignKey(Ladder, models.PROTECT, related_name="ledger")
    sequence = models.PositiveBigIntegerField()
    match = models.ForeignKey("Match", models.PROTECT, related_name="ledger_entries")
    is_voiding = models.BooleanField(default=False, help_text="Takes the match's result back.")
    sides = models.JSONField(help_text="[version id, rank] for each side, in order of seat.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "ledger entries"
        constraints = [
            models.UniqueConstraint(fields=["ladder", "sequence"], name="ledger_is_ordered"),
            models.UniqueConstraint(fields=["match", "is_voiding"], name="match_is_rated_once"),
        ]

    def __str__(self) -> str:
        return f"Ledger entry {self.sequence}"


class Rating(models.Model):
    """A version's ratings on one ladder. There is no row before its first rated match."""

    ladder = models.ForeignKey(Ladder, models.PROTECT, related_name="ratings")
    version = models.ForeignKey(Version, models.PROTECT, related_name="ratings")
    predecessor = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    live_elo = models.FloatField(default=START_ELO)
    matches = models.PositiveIntegerField(default=0)
    points = models.FloatField(default=0)
    elo = models.FloatField(default=START_ELO)
    own_elo = models.FloatField(null=True, help_text="Before pooling. Empty until fitted.")
    margin = models.FloatField(null=True, help_text="Half the 95% interval. Empty until fitted.")
    passed = models.CharField(
        max_length=40,
        blank=True,
        default="",
        db_default="",
        help_text="The strongest house bot that it is provably ahead of.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ladder", "version"], name="one_rating_a_version")
        ]

    def __str__(self) -> str:
        return f"{self.version}: {self.elo:.0f}"

    @property
    def is_provisional(self) -> bool:
        return is_provisional(self.margin, self.matches, is_remote=self.version.is_remote)

    @property
    def estimate(self) -> Estimate | None:
        if self.margin is None:
            return None
        return Estimate(self.elo, self.elo if self.own_elo is None else self.own_elo, self.margin)

    @property
    def next_house_bot(self) -> str:
        """The house bot to pass next, or nothing if there is none or this is one itself."""
        game = registry.find(self.version.bot.game)
        if game is None or self.version.bot.is_house:
            return ""
        names = [bot.name for bot in game.house_bots]
        later = names[names.index(self.passed) + 1 :] if self.passed in names else names
        return later[0] if later else ""

    @property
    def is_moved_by_pooling(self) -> bool:
        return self.estimate is not None and self.estimate.is_moved_by_pooling

    @property
    def score_percent(self) -> float | None:
        return 100 * self.points / self.matches if self.matches else None
