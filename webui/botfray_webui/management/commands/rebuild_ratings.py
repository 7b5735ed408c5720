from typing import Any

from django.core.management import BaseCommand

from botfray_arena.ladders.fitting import rebuild_ratings
from botfray_arena.models import Ladder


class Command(BaseCommand):
    help = "Works out every rating again from the ledger."

    def handle(self, *args: Any, **options: Any) -> None:
        for ladder in Ladder.objects.order_by("pk"):
            rebuild_ratings(ladder)
            self.stdout.write(f"{ladder}, epoch {ladder.epoch}: {ladder.ledger_length} entries")
