"""Which games a site offers. It takes new bots, matches and leagues only for those.

The results of any other game stay readable, so nothing that shows a result may need its rules.
"""

from collections.abc import Collection

from django.conf import settings

from botfray import games, registry
from botfray.errors import UsageError
from botfray.rules.game import Game, as_id
from botfray_arena.models import Ladder


def chosen_games() -> list[Game]:
    """Returns the installed games that BOTFRAY_GAMES lists, in its order, or else all of them."""
    installed = {game.id: game for game in games.every()}
    return [installed[name] for name in settings.BOTFRAY_GAMES or installed if name in installed]


def offered_games() -> list[Game]:
    """Returns the chosen games whose ladders are open. The tick opens those of a new one."""
    open_ladders = set(
        Ladder.objects.of_open_site().filter(is_current=True).values_list("game", "variant")
    )
    return [
        game
        for game in chosen_games()
        if all((game.id, variant.id) in open_ladders for variant in game.variants)
    ]


def offered_ids() -> list[str]:
    return [game.id for game in offered_games()]


def offered_game(name: str) -> Game:
    """Returns the game with that id, or raises `UsageError` if the site does not offer it."""
    offered = {game.id: game for game in offered_games()}
    if as_id(name) not in offered:
        raise UsageError(
            f"Unknown game {name!r}: it is not offered here. Choose from: {', '.join(offered)}."
        )
    return offered[as_id(name)]


def former_ids(offered: Collection[Game]) -> list[str]:
    """Returns the games that have had a ladder, and are not among those offered."""
    others = Ladder.objects.of_open_site().exclude(game__in=[game.id for game in offered])
    return list(others.order_by("game").values_list("game", flat=True).distinct())


def has_rules(game_id: str, variant: str) -> bool:
    """Returns whether the game is installed, and still has that variant."""
    game = registry.find(game_id)
    return game is not None and any(each.id == variant for each in game.variants)


def game_name(game_id: str) -> str:
    """Returns a game's name, or its id if it is not installed."""
    game = registry.find(game_id)
    return game.name if game else game_id


def game_problems() -> list[str]:
    """Returns a sentence for each plug-in that fails, and for each chosen game that is missing."""
    missing = [name for name in settings.BOTFRAY_GAMES if name not in games.IDS]
    return registry.problems() + [
        f"BOTFRAY_GAMES lists {name}, which is not installed or does not load." for name in missing
    ]
