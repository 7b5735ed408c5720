"""The house bots, as rows like any other bot's."""

from django.db import transaction

from botfray import games
from botfray_arena.accounts.users import house_user
from botfray_arena.models import Bot, Entry, Version


@transaction.atomic
def enter_house_bots() -> None:
    """Puts the installed version of each house bot on every ladder of its game."""
    house = house_user()
    house.lock()
    for game in games.every():
        for shipped in game.house_bots:
            bot, _ = Bot.objects.get_or_create(
                owner=house, name=shipped.name, game=game.id, is_house=True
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
    number = games.get(game).house_bot(name).version
    return Version.objects.select_related("bot__owner").get(
        bot__is_house=True, bot__game=game, bot__name=name, number=number
    )
