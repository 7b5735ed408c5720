from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0004_accounts"),
    ]

    operations = [
        migrations.AddField(
            model_name="ladder",
            name="anchor",
            field=models.CharField(
                db_default="greedy", help_text="The house bot that is rated 1500.", max_length=40
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="games",
            field=models.JSONField(
                help_text="The ids of the games that it has installed.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="league",
            name="rules",
            field=models.JSONField(help_text="Its settings, as a LeagueConfig."),
        ),
        migrations.AlterField(
            model_name="season",
            name="rules",
            field=models.JSONField(help_text="Its settings, as a LeagueConfig."),
        ),
    ]
