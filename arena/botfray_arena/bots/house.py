"""Keeps the games' house bots in the database, as rows like any other bot's."""

from collections.abc import Sequence

from django.db import transaction

from botfray import games
from botfray.rules.game import Game
from botfray_arena.accounts.users import house_user
from botfray_arena.models import Bot, Entry, Version
from botfray_arena.site_games import chosen_games


@transaction.atomic
def enter_house_bots(only: Sequence[Game] | None = None) -> None:
    """Puts the installed version of each house bot on every ladder of its game."""
    house = house_user()
    house.lock()
    for game in chosen_games() if only is None else only:
        dropped = Entry.objects.filter(bot__is_house=True, bot__game=game.id).exclude(
            bot__name__in=[shipped.name for shipped in game.house_bots]
        )
        dropped.update(status=Entry.Status.RETIRED)
        for shipped in game.house_bots:
            bot, _ = Bot.objects.get_or_create(
                owner=house.account, name=shipped.name, game=game.id, is_house=True
            )
            version, _ = Version.objects.get_or_create(
                bot=bot, number=shipped.version, runtime=Version.HOUSE_RUNTIME
            )
            bot.entries.exclude(version=version).update(status=Entry.Status.RETIRED)
            Entry.objects.bulk_create(
                [
                    Entry(version=version, bot=bot, variant=each.id, status=Entry.Status.ACTIVE)
                    for each in game.variants
                ],
                update_conflicts=True,
                unique_fields=["version", "variant"],
                update_fields=["status"],
            )


def house_version(game: str, name: str) -> Version:
    """Returns the row of the installed version of a house bot."""
    number = games.get(game).house_bot(name).version
    return Version.objects.select_related("bot__owner").get(
        bot__is_house=True, bot__game=game, bot__name=name, number=number
    )
