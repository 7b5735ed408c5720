"""Filters that every template has."""

from django import template

from botfray import games

register = template.Library()


@register.filter
def game_name(game: str) -> str:
    return games.get(game).name if game in games.IDS else game


@register.filter
def signed(change: float) -> str:
    rounded = round(change)
    return f"{rounded:+}".replace("-", "\u2212") if rounded else "±0"
