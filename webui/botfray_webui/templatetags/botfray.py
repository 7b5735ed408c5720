"""Filters and tags that every template has."""

from django import template

from botfray import registry
from botfray.rules.game import Game
from botfray_arena.models import Ladder
from botfray_arena.site_games import chosen_games, game_name
from botfray_webui.client import serving

register = template.Library()
register.filter(game_name)


@register.filter
def is_installed(game_id: str) -> bool:
    return registry.find(game_id) is not None


@register.filter
def variant_summary(ladder: Ladder) -> str:
    game = registry.find(ladder.game)
    variants = game.variants if game else ()
    return next((each.summary for each in variants if each.id == ladder.variant), "")


@register.simple_tag
def example_game(game: Game | None) -> dict[str, str]:
    """Returns the words for a sample command. With no game, they are for the site's first."""
    game = game or next(iter(chosen_games()), None)
    if game is None:
        return {"id": "GAME", "opponents": " random"}
    rivals = game.variant().side_counts[0] - 1
    return {"id": game.id, "opponents": f" {game.anchor.name}" * rivals}


@register.simple_tag(takes_context=True)
def client_url(context: template.RequestContext) -> str:
    return serving.client_url(context.request)


@register.filter
def signed(change: float) -> str:
    rounded = round(change)
    return f"{rounded:+}".replace("-", "\u2212") if rounded else "±0"


@register.filter
def in_words(name: str) -> str:
    """Returns a name from the code, such as `no_show`, as a page writes it."""
    return name.replace("_", " ")
