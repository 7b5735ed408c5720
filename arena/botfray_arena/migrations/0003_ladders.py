from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0002_leagues"),
    ]

    operations = [
        migrations.AddField(
            model_name="presence",
            name="leaving_until",
            field=models.DateTimeField(help_text="It is not paired until then.", null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="own_elo",
            field=models.FloatField(help_text="Before pooling. Empty until fitted.", null=True),
        ),
    ]
