"""Gives a test's database its ladders and house bots, in few queries."""

from copy import copy

from django.core.management.color import no_style
from django.db import connection

from botfray_arena.bots.house import enter_house_bots
from botfray_arena.ladders.epochs import open_ladders
from botfray_arena.models import Account, Bot, Entry, Ladder, User, Version
from botfray_arena.site_games import chosen_games

_MODELS = [User, Account, Ladder, Bot, Version, Entry]
_made = {}


def open_arena():
    """The product makes the rows once for each set of games, and later tests get copies."""
    games, is_empty = tuple(chosen_games()), not User.objects.exists()
    if is_empty and games in _made:
        for model, rows in _made[games].items():
            model.objects.bulk_create(map(copy, rows))
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), _MODELS):
                cursor.execute(statement)
        return
    open_ladders()
    enter_house_bots()
    if is_empty:
        _made[games] = {model: list(model._base_manager.order_by("pk")) for model in _MODELS}
