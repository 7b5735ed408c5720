from django.db import models


class Metric(models.TextChoices):
    WAIT = "wait"  # seconds from queueing to the attempt that finished, by kind of match
    DURATION = "duration"  # seconds of that attempt, by kind of match
    FAULT = "fault"  # by kind of fault
    REQUEUE = "requeue"  # by cause


class Measurement(models.Model):
    """One observation of a metric. Workers only insert these, so that none waits for another."""

    metric = models.CharField(max_length=20, choices=Metric)
    label = models.CharField(max_length=40)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"{self.metric} {self.label}"


class HistogramBucket(models.Model):
    """The running total of one histogram bucket, into which the tick adds the measurements."""

    metric = models.CharField(max_length=20, choices=Metric)
    label = models.CharField(max_length=40)
    up_to = models.FloatField(help_text="The bucket's upper bound, in seconds.")
    count = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["metric", "label", "up_to"], name="one_tally_a_bucket")
        ]

    def __str__(self) -> str:
        return f"{self.metric} {self.label}: {self.count}"
