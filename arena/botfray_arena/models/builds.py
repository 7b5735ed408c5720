from django.db import models

from botfray_arena.models.bots import Version
from botfray_arena.models.matches import Match


class Build(models.Model):
    """An upload is built once, by the first attempt at a match that needs it."""

    class Status(models.TextChoices):
        RUNNING = "running"  # for as long as that attempt holds its match; then another takes over
        SUCCEEDED = "succeeded"
        FAILED = "failed"  # by the bot's own fault, which rejects the version

    version = models.OneToOneField(Version, models.CASCADE, related_name="build")
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    match = models.ForeignKey(Match, models.SET_NULL, null=True, related_name="+")
    attempt = models.PositiveIntegerField()
    product = models.CharField(max_length=64, blank=True, help_text="SHA-256 of the stored zip.")
    log = models.TextField(blank=True, help_text="Private to the bot's owner and staff.")

    def __str__(self) -> str:
        return f"Build of {self.version}"
