"""The house bots, as rows like any other bot's."""

from django.db import transaction

from botfray import games
from botfray_arena.accounts.users import house_user
from botfray_arena.bots.entries import promote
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
            for variant in game.variants:
                entry, _ = Entry.objects.get_or_create(version=version, bot=bot, variant=variant.id)
                if entry.status != Entry.Status.ACTIVE:
                    promote(entry)


def house_version(game: str, name: str) -> Version:
    number = games.get(game).house_bot(name).version
    return Version.objects.select_related("bot__owner").get(
        bot__is_house=True, bot__game=game, bot__name=name, number=number
    )
