from django.db import models
from django.urls import reverse

from botfray.bundles.manifest import MAX_NAME_LENGTH
from botfray_arena.models.accounts import Account, User
from botfray_arena.models.bots import Version
from botfray_arena.models.matches import Match


class Draft(models.Model):
    """A bot's files in the site's editor. Only its owner ever sees them."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="drafts")
    team = models.ForeignKey(
        Account,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The team of the open site that it is for.",
    )
    contest = models.ForeignKey(
        "Contest",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="Where it is submitted, for whichever team its owner is in by then.",
    )
    name = models.CharField(max_length=MAX_NAME_LENGTH, help_text="Unless bot.toml has one.")
    game = models.CharField(max_length=40)
    files = models.JSONField(help_text="The text of each, by its path.")
    binary_files = models.JSONField(default=dict, help_text="The others, in base64.")
    entry = models.TextField(help_text="The file that the editor shows first.")
    revision = models.CharField(max_length=40, help_text="Changes with every save.")
    version = models.ForeignKey(
        Version,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="What it was opened from, or last submitted as.",
    )
    practice = models.ForeignKey(
        Match, models.SET_NULL, null=True, related_name="+", help_text="Its latest practice match."
    )
    saved_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("draft", args=[self.pk])
