"""What workers and gateways report in their heartbeats."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from botfray_arena.models.bots import Version


class Gateway(models.Model):
    """What a gateway reported of itself in its last heartbeat."""

    relay = models.CharField(max_length=300, unique=True, help_text="Where workers dial it.")
    key = models.CharField(max_length=64, help_text="What workers must show there.")
    port = models.PositiveIntegerField(help_text="Where bots dial it.")
    has_tls = models.BooleanField()
    started_at = models.DateTimeField()  # or came back after a silence
    online_until = models.DateTimeField()

    def __str__(self) -> str:
        return self.relay


class Presence(models.Model):
    """A remote version's connection, as its gateway last reported it."""

    version = models.OneToOneField(Version, models.CASCADE, related_name="presence")
    gateway = models.ForeignKey(Gateway, models.SET_NULL, null=True)
    streams = models.PositiveIntegerField(help_text="Each plays one match at a time.")
    idle_streams = models.PositiveIntegerField()
    online_until = models.DateTimeField(help_text="So a dead gateway's bots go offline too.")
    leaving_until = models.DateTimeField(null=True, help_text="It is not paired until then.")

    def __str__(self) -> str:
        return str(self.version)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def online(self) -> "WorkerQuerySet":
        lease = timedelta(seconds=settings.BOTFRAY_LEASE_SECONDS)
        return self.filter(seen_at__gte=timezone.now() - lease)


class Worker(models.Model):
    """What a Celery worker reported in its last heartbeat."""

    name = models.CharField(max_length=200, unique=True)
    slots = models.PositiveIntegerField()
    upload_problem = models.TextField(blank=True, help_text="Why it cannot run uploaded bots.")
    runtimes = models.JSONField(default=dict, help_text="The version of each that it has.")
    missing_runtimes = models.JSONField(default=dict, help_text="Why it lacks each of the others.")
    games = models.JSONField(default=list, help_text="The ids of the games that it has installed.")
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
