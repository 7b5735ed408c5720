import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def make_room_for_practice(apps: Apps, schema_editor: object) -> None:
    """Keeps the order of the queue, in which practice matches now come second."""
    unplayed = apps.get_model("arena", "Match").objects.exclude(
        status__in=["finished", "cancelled"]
    )
    unplayed.filter(priority__gte=1).update(priority=models.F("priority") + 1)


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0006_challenges_and_notices"),
    ]

    operations = [
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="Unless bot.toml has one.", max_length=40)),
                ("game", models.CharField(max_length=40)),
                ("files", models.JSONField(help_text="The text of each, by its path.")),
                (
                    "binary_files",
                    models.JSONField(default=dict, help_text="The others, in base64."),
                ),
                ("entry", models.TextField(help_text="The file that the editor shows first.")),
                ("revision", models.CharField(help_text="Changes with every save.", max_length=40)),
                ("saved_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="bot",
            name="one_bot_a_name",
        ),
        migrations.AddField(
            model_name="build",
            name="problem",
            field=models.TextField(blank=True, db_default="", help_text="Why it failed."),
        ),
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
                ],
                max_length=12,
            ),
        ),
        migrations.AddConstraint(
            model_name="bot",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("is_house", False), models.Q(("name", "(draft)"), _negated=True)
                ),
                fields=("owner", "name"),
                name="one_bot_a_name",
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="owner",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="drafts",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="practice",
            field=models.ForeignKey(
                help_text="Its latest practice match.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="arena.match",
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="version",
            field=models.ForeignKey(
                help_text="What it was opened from, or last submitted as.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="arena.version",
            ),
        ),
        migrations.RunPython(make_room_for_practice, migrations.RunPython.noop),
    ]
