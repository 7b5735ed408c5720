from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0012_human_seats"),
    ]

    operations = [
        migrations.AddField(
            model_name="rating",
            name="passed",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The strongest house bot that it is provably ahead of.",
                max_length=40,
            ),
        ),
    ]
