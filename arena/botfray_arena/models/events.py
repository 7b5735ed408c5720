"""The outbox of events, and what is made from them: notices, mail and calls to webhooks."""

from django.db import models
from django.utils import timezone

from botfray_arena.models.accounts import Account, User
from botfray_arena.models.contests import Contest


class Event(models.Model):
    """Something that people are told of. It is written in the transaction that causes it."""

    class Kind(models.TextChoices):
        TRIAL_PASSED = "trial.passed", "A version passed its trial"
        TRIAL_FAILED = "trial.failed", "A version failed its trial or its build"
        BENCHED = "benched", "A bot was benched, or left a ladder"
        INVITATION = (
            "invitation",
            "Invitations, and changes to your place in a team, league or contest",
        )
        ANNOUNCEMENT = "announcement", "A contest's announcements, and a season that did not start"
        DEADLINE = "deadline", "A deadline is near, or was moved"
        ROUND = "round", "The results of a round"
        CHAMPION = "champion", "A season has a champion"

    kind = models.CharField(max_length=20, choices=Kind)
    text = models.TextField(help_text="A sentence or two, in plain text.")
    details = models.TextField(blank=True, help_text="More, for mail and webhooks.")
    link = models.CharField(max_length=500, blank=True, help_text="A path on this site.")
    data = models.JSONField(default=dict, blank=True, help_text="Facts for programs.")
    contest = models.ForeignKey(Contest, models.CASCADE, null=True, blank=True, related_name="+")
    team = models.ForeignKey(
        Account,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The account whose own business it is, if any.",
    )
    sender = models.ForeignKey(
        User,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="Whose quota it uses, if they had it sent.",
    )
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.text


class Notice(models.Model):
    """Something that a user must hear of. Every page shows it until it is dismissed or settled."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    event = models.ForeignKey(Event, models.CASCADE, null=True, blank=True, related_name="notices")
    text = models.TextField()
    link = models.CharField(max_length=500, blank=True)
    subject = models.CharField(
        max_length=80, blank=True, db_default="", db_index=True, help_text="What it is about."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class Webhook(models.Model):
    """An address that is called with the events of one account."""

    class Form(models.TextChoices):
        STANDARD = "standard", "Standard Webhooks"
        DISCORD = "discord"
        SLACK = "slack"

    account = models.ForeignKey(Account, models.CASCADE, related_name="webhooks")
    creator = models.ForeignKey(
        User, models.CASCADE, related_name="+", help_text="It goes when they leave the account."
    )
    url = models.CharField(max_length=2000)
    form = models.CharField(max_length=10, choices=Form, default=Form.STANDARD)
    kinds = models.JSONField(default=list, blank=True, help_text="Empty for every kind of event.")
    secret = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Webhook {self.pk}"


class Delivery(models.Model):
    """One event's mail to one address, or its call to one webhook. A worker sends it."""

    class Status(models.TextChoices):
        PENDING = "pending"  # it is due at `due_at`, which is also when an attempt's lease ends
        SENT = "sent"
        FAILED = "failed"  # its attempts have run out

    event = models.ForeignKey(Event, models.CASCADE, related_name="deliveries")
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, null=True, blank=True, related_name="deliveries"
    )
    email = models.CharField(max_length=254, blank=True)
    user = models.ForeignKey(
        User, models.CASCADE, null=True, blank=True, related_name="+", help_text="Of that address."
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempt = models.PositiveIntegerField(default=0, help_text="Fences off earlier attempts.")
    due_at = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True, blank=True)
    outcome = models.CharField(max_length=300, blank=True, help_text="Of the last attempt.")

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["status", "due_at"], name="due_deliveries")]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
