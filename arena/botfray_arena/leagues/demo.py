"""The two leagues of `--demo`, in which house bots play real matches."""

from django.db import transaction

from botfray import games
from botfray_arena.accounts.users import house_user
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.editing import create_league
from botfray_arena.models import Bot, Entry, User, Version
from botfray_arena.site_games import offered_ids

_GAME = "tactigonium"
# The house has too few bots for a bracket, so copies of the quick ones make up the field.
_COPIES = {"badger": "greedy", "heron": "greedy", "otter": "greedy", "wren": "random"}


@transaction.atomic
def create_demo_leagues() -> None:
    """Creates the demo leagues, unless the database has them or their game is not offered.

    The cup takes six matches, and the league plays three every five minutes.
    """
    house = house_user()
    house.lock()
    if house.leagues.exists() or _GAME not in offered_ids():
        return
    copies = [_copy(house, name, original) for name, original in _COPIES.items()]
    shared = {"game": _GAME, "entrants": ["house/greedy", *copies, "house/random"], "best_of": 1}
    copied = "Badger, heron and otter are copies of greedy, and wren is a copy of random."
    cup = {"name": "House Cup", "format": "single_elimination", "third_place": True}
    create_league(house, shared | cup | {"seeding": "manual", "description": copied})
    hourly = {
        "name": "House League",
        "description": f"Enter your own bot for the next season. {copied}",
        "format": "round_robin",
        "double": True,
        "minutes_a_round": 5,
        "schedule": {"cron": "0 * * * *"},
        "entry": "open",
        "entrants_per_owner": 2,
        "max_entrants": 12,
    }
    start_season(house, create_league(house, shared | hourly))


def _copy(house: User, name: str, original: str) -> str:
    """Makes a copy of a house bot, which stays off the ladder, and returns its full name."""
    bot = Bot.objects.create(owner=house.account, name=name, game=_GAME, is_house=True)
    version = Version.objects.create(
        bot=bot, number=1, runtime=Version.HOUSE_RUNTIME, entry_point=original
    )
    variant = games.get(_GAME).variant().id
    Entry.objects.create(version=version, bot=bot, variant=variant, status=Entry.Status.RETIRED)
    return str(bot)
