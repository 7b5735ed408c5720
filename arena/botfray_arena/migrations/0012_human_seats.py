import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0011_accounts_own_bots"),
    ]

    operations = [
        migrations.AlterField(
            model_name="match",
            name="kind",
            field=models.CharField(
                choices=[
                    ("trial", "Trial"),
                    ("practice", "Practice"),
                    ("league", "League"),
                    ("challenge", "Challenge"),
                    ("comparison", "Comparison"),
                    ("ladder", "Ladder"),
                    ("human", "Human"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            name="HumanSeat",
            fields=[
                (
                    "match",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="human_seat",
                        serialize=False,
                        to="arena.match",
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "visitor",
                    models.CharField(
                        blank=True,
                        db_index=True,
                        help_text="From the session, if not logged in.",
                        max_length=32,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "seen_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="While it waits to start."
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="The one that wrote the turn."
                    ),
                ),
                ("turn", models.JSONField(blank=True, null=True)),
                ("hint", models.JSONField(blank=True, null=True)),
                (
                    "time_left",
                    models.FloatField(default=0, help_text="Seconds, when the turn began."),
                ),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reply", models.JSONField(blank=True, null=True)),
                (
                    "answered",
                    models.CharField(blank=True, help_text="The last turn's id.", max_length=32),
                ),
                ("has_resigned", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HumanChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("steps", models.JSONField(help_text="As the person sees them.")),
                (
                    "end",
                    models.PositiveIntegerField(help_text="How many they have seen, with these."),
                ),
                (
                    "moves",
                    models.JSONField(
                        help_text="Of every seat, and so secret. A new attempt repeats them."
                    ),
                ),
                (
                    "seat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="arena.humanseat",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="humanseat",
            index=models.Index(fields=["user", "created_at"], name="seats_of_a_person"),
        ),
    ]
