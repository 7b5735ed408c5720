from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0003_ladders"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="activated_at",
            field=models.DateTimeField(
                blank=True, help_text="When its owner last made it active by hand.", null=True
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="stays_off_ladder",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="During its trial, its owner retired the bot or chose another version.",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="awaits_erasure",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="The account is deleted, and some of its files are still stored.",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="deleted_at",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="erased_until_match",
            field=models.BigIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AddField(
            model_name="version",
            name="is_erased",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Its owner has gone, so it never plays again.",
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="status",
            field=models.CharField(
                choices=[
                    ("trial", "Waiting for its trial match"),
                    ("rejected", "Failed its trial"),
                    ("active", "On the ladder"),
                    ("retired", "Passed its trial, and is off the ladder"),
                    ("benched", "Benched"),
                    ("deleted", "Its owner's account was deleted"),
                ],
                default="trial",
                max_length=10,
            ),
        ),
    ]
