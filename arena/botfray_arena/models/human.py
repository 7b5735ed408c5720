"""A person's seat in a match, and the steps that it has been shown."""

from django.db import models
from django.utils import timezone

from botfray_arena.models.accounts import User
from botfray_arena.models.matches import Match


class HumanSeat(models.Model):
    """Where a person sits. The site and the worker pass turns and replies through this row."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, related_name="human_seat")
    number = models.PositiveSmallIntegerField()
    user = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    visitor = models.CharField(
        max_length=32, blank=True, db_index=True, help_text="From the session, if not logged in."
    )
    created_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now, help_text="While it waits to start.")

    # The worker writes these.
    attempt = models.PositiveIntegerField(default=0, help_text="The attempt that wrote `turn`.")
    turn = models.JSONField(null=True, blank=True)
    hint = models.JSONField(null=True, blank=True)
    time_left = models.FloatField(default=0, help_text="Seconds, when the turn began.")
    asked_at = models.DateTimeField(default=timezone.now)

    # The site writes these.
    reply = models.JSONField(null=True, blank=True)
    answered = models.CharField(max_length=32, blank=True, help_text="The last turn's id.")
    has_resigned = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["user", "created_at"], name="seats_of_a_person")]

    def __str__(self) -> str:
        return f"The person in match {self.match_id}"


class HumanChunk(models.Model):
    """Some steps of a person's match. Deleted soon after it is over."""

    seat = models.ForeignKey(HumanSeat, models.CASCADE, related_name="chunks")
    steps = models.JSONField(help_text="As the person sees them.")
    end = models.PositiveIntegerField(help_text="The number of steps up to this chunk's end.")
    moves = models.JSONField(help_text="Of every seat, and so secret. A new attempt repeats them.")

    def __str__(self) -> str:
        return f"Chunk {self.pk} of a person's match"
