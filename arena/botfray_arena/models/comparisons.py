from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone

from botfray.comparison.elo import EloDifference, estimate
from botfray.comparison.sprt import OUTCOMES, Sprt, Verdict
from botfray_arena.models.accounts import User
from botfray_arena.models.bots import Version
from botfray_arena.models.matches import Match, MatchQuerySet, is_visible_match


def no_pairs() -> list[int]:
    return [0] * OUTCOMES


class ComparisonQuerySet(models.QuerySet["Comparison"]):
    def visible_to(self, user: User | AnonymousUser) -> "ComparisonQuerySet":
        """Keeps the comparisons whose matches the user may see."""
        pairs = ComparisonPair.objects.filter(comparison=models.OuterRef("pk"), number=0)
        return self.filter(models.Exists(pairs.filter(is_visible_match(user, "first__"))))


class Comparison(models.Model):
    """Unrated pairs of matches between two versions, until the test of `botfray compare` ends."""

    class Status(models.TextChoices):
        RUNNING = "running"
        STRONGER = Verdict.STRONGER.value
        NOT_STRONGER = Verdict.NOT_STRONGER.value, "Not stronger"
        UNDECIDED = Verdict.UNDECIDED.value  # the cap came first
        CANCELLED = "cancelled"  # by its requester, or by staff
        FAILED = "failed"  # one of its matches could not be played

    requester = models.ForeignKey(User, models.PROTECT, related_name="+")
    new = models.ForeignKey(Version, models.PROTECT, related_name="+")
    old = models.ForeignKey(Version, models.PROTECT, related_name="+")
    variant = models.CharField(max_length=40)
    elo0 = models.FloatField()
    elo1 = models.FloatField()
    max_pairs = models.PositiveIntegerField()

    status = models.CharField(max_length=12, choices=Status, default=Status.RUNNING, db_index=True)
    counts = models.JSONField(default=no_pairs, help_text="Pairs worth 0, 0.5, 1, 1.5 and 2.")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = ComparisonQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.new} against {self.old}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.status == Comparison.Status.RUNNING

    @property
    def test(self) -> Sprt:
        return Sprt(self.elo0, self.elo1, self.max_pairs)

    @property
    def estimate(self) -> EloDifference:
        return estimate(self.counts)

    @property
    def pairs_played(self) -> int:
        return int(sum(self.counts))

    @property
    def headline(self) -> str:
        if self.status in list(Verdict):
            verdict = Verdict(self.status)
            return self.test.in_words(verdict, self.counts, str(self.new), str(self.old))
        if self.status == Comparison.Status.FAILED:
            return "One of its matches could not be played, so there is no verdict."
        return "It is too early to say." if self.is_running else "It was stopped with no verdict."

    def may_be_stopped_by(self, user: User | AnonymousUser) -> bool:
        return user.pk == self.requester_id or self.new.bot.is_open_to(user)

    def matches(self) -> MatchQuerySet:
        pairs = self.pairs.values_list("first", "second")
        return Match.objects.filter(pk__in=[pk for pair in pairs for pk in pair])


class ComparisonPair(models.Model):
    """Two matches with one seed.

    The new version has the first seat in `first`, the old in `second`.
    """

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="pairs", db_index=False)
    number = models.PositiveIntegerField(help_text="From 0.")
    first = models.OneToOneField(Match, models.CASCADE, related_name="+")
    second = models.OneToOneField(Match, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["comparison", "number"], name="one_pair_a_number")
        ]

    def __str__(self) -> str:
        return f"Pair {self.number}"
