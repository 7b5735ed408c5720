import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("arena", "0010_personal_accounts")]

    operations = [
        migrations.AlterField(
            model_name="bot",
            name="owner",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="bots", to="arena.account"
            ),
        ),
        migrations.AlterField(
            model_name="seat",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="arena.account",
            ),
        ),
    ]
