from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command

from botfray_arena.bots.house import enter_house_bots
from botfray_arena.contests.demo import create_demo_contest
from botfray_arena.ladders.epochs import open_ladders
from botfray_arena.leagues.demo import create_demo_leagues
from botfray_arena.leagues.seasons import record_missing_moves
from botfray_webui.storage.bucket import ensure_bucket


class Command(BaseCommand):
    help = "Brings the database up to this release: tables, bucket, ladders and house bots."

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        call_command("createcachetable", verbosity=0)
        ensure_bucket()
        open_ladders()
        enter_house_bots()
        record_missing_moves()
        if settings.BOTFRAY_DEMO:
            create_demo_leagues()
            create_demo_contest()
