from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone

from botfray import games
from botfray.referee.faults import FaultKind
from botfray.referee.limits import Limits
from botfray.results import headline
from botfray.rules.setup import Setup
from botfray_arena.models.accounts import Account, User
from botfray_arena.models.bots import Bot, Version
from botfray_arena.models.contests import Contest
from botfray_arena.models.ladders import Ladder
from botfray_arena.models.visibility import in_visible_contest, organised_contests


class DataPack(models.Model):
    """A user's own data pack, as canonical JSON."""

    digest = models.CharField(max_length=64, primary_key=True)
    json = models.TextField()

    def __str__(self) -> str:
        return self.digest[:12]


def is_visible_match(user: User | AnonymousUser, path: str = "") -> models.Q:
    """Returns the condition that the user may see a match. `path` leads to it, as "match__" does.

    A practice match, or one that is withheld, is seen only by the organisers of its contest. On the
    open site it is seen by whoever asked for it.
    """

    def has(**values: object) -> models.Q:
        return models.Q(**{path + name: value for name, value in values.items()})

    if user.is_staff:
        return models.Q()
    shown = has(is_withheld=False) & ~has(kind=Match.Kind.PRACTICE)
    visible = shown & in_visible_contest(user, f"{path}contest")
    if user.pk:
        visible |= has(contest__isnull=True, requester=user.pk)
        visible |= has(contest__in=organised_contests(user))
    return visible


class ChallengeQuerySet(models.QuerySet["Challenge"]):
    def visible_to(self, user: User | AnonymousUser) -> "ChallengeQuerySet":
        """Keeps the challenges whose matches the user may see."""
        matches = Match.objects.visible_to(user).filter(challenge=models.OuterRef("pk"))
        return self.filter(models.Exists(matches))


class Challenge(models.Model):
    """Unrated matches that an owner asked for between two versions, one from each seat."""

    requester = models.ForeignKey(User, models.PROTECT, related_name="+")
    challenger = models.ForeignKey(Version, models.PROTECT, related_name="+")
    opponent = models.ForeignKey(Version, models.PROTECT, related_name="+")
    variant = models.CharField(max_length=40)
    created_at = models.DateTimeField(default=timezone.now)

    objects = ChallengeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.challenger} against {self.opponent}"

    def get_absolute_url(self) -> str:
        return reverse("challenge-result", args=[self.pk])


def players_prefetch() -> "models.Prefetch[str]":
    return models.Prefetch("seats", Seat.objects.select_related("version__bot__owner"))


class MatchQuerySet(models.QuerySet["Match"]):
    def unfinished(self) -> "MatchQuerySet":
        return self.filter(status__in=[Match.Status.QUEUED, Match.Status.RUNNING])

    def waiting(self) -> "MatchQuerySet":
        """Returns the matches that wait for a slot, apart from those of a paused league."""
        return self.in_slots().filter(status=Match.Status.QUEUED, is_paused=False)

    def in_slots(self) -> "MatchQuerySet":
        """Leaves out people's matches, which are played beside the slots."""
        return self.exclude(kind=Match.Kind.HUMAN)

    def ready(self) -> "MatchQuerySet":
        """Returns the matches that a worker may claim now."""
        return self.waiting().filter(not_before__lte=timezone.now())

    def listed_for(self, user: User | AnonymousUser) -> "MatchQuerySet":
        """Returns the matches that lists show to the user."""
        return self.visible_to(user).exclude(kind__in=Match.UNLISTED_KINDS)

    def visible_to(self, user: User | AnonymousUser) -> "MatchQuerySet":
        return self.filter(is_visible_match(user))

    def with_players(self) -> "MatchQuerySet":
        return self.prefetch_related(players_prefetch())


class Match(models.Model):
    class Kind(models.TextChoices):
        """Why a match is played. Workers take the kinds in this order."""

        TRIAL = "trial"
        PRACTICE = "practice"  # a draft against a house bot, which only its owner sees
        LEAGUE = "league"
        CHALLENGE = "challenge"
        COMPARISON = "comparison"
        LADDER = "ladder"
        HUMAN = "human"  # a person against a bot, which takes no slot

    SLOT_KINDS = tuple(Kind)[:-1]
    UNLISTED_KINDS = (Kind.PRACTICE, Kind.HUMAN)

    class Status(models.TextChoices):
        QUEUED = "queued"  # waiting for a worker, for the first time or again
        RUNNING = "running"  # a worker holds its lease
        FINISHED = "finished"  # it has a result, which may be a forfeit
        FAILED = "failed"  # the platform could not finish it; staff can retry
        CANCELLED = "cancelled"  # nobody needs it any more

    # What to play.
    kind = models.CharField(max_length=12, choices=Kind)
    game = models.CharField(max_length=40)
    variant = models.CharField(max_length=40)
    options = models.JSONField(default=dict, blank=True)
    pack = models.ForeignKey(DataPack, models.PROTECT, null=True, blank=True)
    limits = models.JSONField()
    seed = models.CharField(max_length=40, help_text="Secret until the match is over.")
    ladder = models.ForeignKey(
        Ladder, models.PROTECT, null=True, blank=True, help_text="Where it is rated, if it is."
    )
    challenge = models.ForeignKey(
        Challenge, models.PROTECT, null=True, blank=True, related_name="matches"
    )

    # Who sees it.
    contest = models.ForeignKey(
        Contest, models.PROTECT, null=True, blank=True, related_name="matches", db_index=False
    )
    is_withheld = models.BooleanField(
        default=False, db_default=False, help_text="Its result or its seed is still secret."
    )

    # Its place in the queue.
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    requester = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    priority = models.PositiveSmallIntegerField(default=0, help_text="Lower goes first.")
    place = models.BigIntegerField(default=0)
    has_uploads = models.BooleanField(default=False)
    has_remote_bots = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    is_paused = models.BooleanField(
        default=False, db_default=False, help_text="Its league is paused, so it waits."
    )

    # The current attempt.
    attempt = models.PositiveIntegerField(default=0, help_text="Fences off earlier attempts.")
    aborts = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=200, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True, help_text="Why the last attempt was aborted.")
    watched_until = models.DateTimeField(
        null=True, blank=True, help_text="Its worker broadcasts it until then."
    )

    # The result.
    finished_at = models.DateTimeField(null=True, blank=True)
    reason = models.CharField(max_length=60, blank=True)
    decisions = models.PositiveIntegerField(default=0)
    has_replay = models.BooleanField(default=False)
    has_logs = models.BooleanField(default=False)
    is_void = models.BooleanField(default=False)

    objects = MatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "matches"
        indexes = [
            models.Index(fields=["status", "kind", "place", "id"], name="queue_of_a_kind"),
            models.Index(fields=["status", "priority", "place", "id"], name="queue_order"),
            models.Index(fields=["requester", "status", "kind", "place"], name="queue_of_a_user"),
            models.Index(fields=["status", "id"], name="matches_by_status"),
            models.Index(fields=["game", "id"], name="matches_by_game"),
            models.Index(fields=["game", "variant", "id"], name="matches_by_game_and_variant"),
            models.Index(fields=["variant", "id"], name="matches_by_variant"),
            models.Index(fields=["kind", "id"], name="matches_by_kind"),
            models.Index(fields=["ladder", "status", "id"], name="matches_by_ladder"),
            models.Index(fields=["created_at"], name="matches_by_date"),
            # These two are partial, so that no query for the open site is planned through them.
            models.Index(
                fields=["contest", "id"],
                condition=models.Q(contest__isnull=False),
                name="matches_by_contest",
            ),
            models.Index(
                fields=["kind", "contest"],
                condition=models.Q(is_withheld=True),
                name="withheld_matches",
            ),
            models.Index(
                fields=["watched_until"],
                condition=models.Q(watched_until__isnull=False),
                name="watched_matches",
            ),
            models.Index(
                fields=["finished_at"], condition=models.Q(has_logs=True), name="kept_logs"
            ),
            models.Index(
                fields=["finished_at"],
                condition=models.Q(has_replay=True) & ~models.Q(kind="league"),
                name="kept_replays",
            ),
        ]

    def __str__(self) -> str:
        return f"Match {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    def setup(self) -> Setup:
        game = games.get(self.game)
        pack = game.restore_pack(self.pack.json) if self.pack else None
        seats = len(self.seats.all())
        return game.setup(self.variant, seats=seats, options=self.options, pack=pack)

    def time_control(self) -> Limits:
        # Rows from 0.1.0 also hold a fixed limit on the match, which the referee now works out.
        return Limits(**{name: value for name, value in self.limits.items() if name != "match"})

    @property
    def is_finished(self) -> bool:
        return self.status == Match.Status.FINISHED

    @property
    def sides(self) -> list["Seat"]:
        """Returns the first seat of each side."""
        return [seat for seat in self.seats.all() if seat.number == seat.side]

    @property
    def player_names(self) -> list[str]:
        """Returns each seat's bot, with its version wherever the versions are what differs."""
        versions = [seat.version for seat in self.seats.all()]
        share_a_bot = len({version.bot_id for version in versions}) < len(set(versions))
        if share_a_bot or self.kind == Match.Kind.COMPARISON:
            return [str(version) for version in versions]
        return [str(version.bot) for version in versions]

    @property
    def headline(self) -> str:
        seats = self.seats.all()
        if not self.is_finished:
            return self.get_status_display()
        sides, ranks = [seat.side for seat in seats], [seat.rank or 0 for seat in seats]
        scores = [seat.score or 0 for seat in seats]
        return headline(self.player_names, sides, ranks, self.reason, game=self.game, scores=scores)


class Seat(models.Model):
    """One version's place in a match, and its result there."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="seats", db_index=False)
    number = models.PositiveSmallIntegerField()
    side = models.PositiveSmallIntegerField()
    version = models.ForeignKey(Version, models.PROTECT, related_name="seats", db_index=False)
    # Copies of what the version says, so that one index finds a bot's or an owner's matches.
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="seats", db_index=False)
    owner = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)

    rank = models.PositiveSmallIntegerField(null=True, blank=True)
    score = models.IntegerField(null=True, blank=True)
    points = models.FloatField(null=True, blank=True, help_text="1 for a win, 0 for last place.")
    fault = models.CharField(
        max_length=12, blank=True, choices=[(kind.value, kind.value) for kind in FaultKind]
    )
    fault_detail = models.TextField(blank=True)
    decisions = models.PositiveIntegerField(default=0)
    charged = models.FloatField(default=0, help_text="Seconds.")
    live_elo = models.FloatField(null=True, blank=True, help_text="After the match.")
    elo_change = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["match", "number"], name="one_bot_a_seat")]
        indexes = [
            models.Index(fields=["version", "match"], name="seats_of_a_version"),
            models.Index(fields=["bot", "match"], name="seats_of_a_bot"),
            models.Index(fields=["owner", "match"], name="seats_of_an_owner"),
            models.Index(fields=["fault", "match"], name="seats_by_fault"),
            models.Index(
                fields=["match"], condition=~models.Q(fault=""), name="seats_with_a_fault"
            ),
            models.Index(
                fields=["match"], condition=models.Q(points__gt=0, points__lt=1), name="drawn_seats"
            ),
        ]

    def __str__(self) -> str:
        return f"Seat {self.number}"


class LiveChunk(models.Model):
    """A few seconds of a running match, as spectators may see it. Deleted once it is over."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="+")
    attempt = models.PositiveIntegerField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Live chunk {self.pk}"
