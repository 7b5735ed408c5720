from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0007_drafts"),
    ]

    operations = [
        migrations.AddField(
            model_name="build",
            name="lock",
            field=models.TextField(
                blank=True,
                db_default="",
                default="",
                help_text="Its libraries' versions and hashes.",
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="requirements",
            field=models.JSONField(
                blank=True,
                help_text="The Python libraries that it asked for. With null it sees all of the site's.",
                null=True,
            ),
        ),
    ]
