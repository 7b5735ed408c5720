"""Says why a search of matches found nothing, from only what the user may see."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from django.contrib.auth.models import AnonymousUser

from botfray_arena.matches.search import MatchFilters, named_bots, named_version
from botfray_arena.models import Bot, Contest, Ladder, League, User, Version
from botfray_arena.site_games import game_name

# Only so many of the newest names are compared with a misspelt one, which bounds the cost.
MOST_NAMES = 5_000


@dataclass(frozen=True)
class Advice:
    """What is wrong with the filter `key`, and perhaps a value that the user may have meant."""

    key: str
    text: str
    suggestion: str = ""


def advice_on(user: User | AnonymousUser, filters: MatchFilters) -> Iterator[Advice]:
    """Yields each reason why the filters can find no match. What is hidden does not exist."""
    if filters.since and filters.until and filters.since > filters.until:
        yield Advice("since", f"{filters.since} is after {filters.until}. Swap the two dates.")
    if filters.game and filters.variant:
        ladders = Ladder.objects.of_open_site().filter(game=filters.game).order_by("pk")
        variants = dict.fromkeys(ladders.values_list("variant", flat=True))
        if filters.variant not in variants:
            yield Advice("variant", f"{game_name(filters.game)} has {', '.join(variants)}.")
    if filters.bot:
        yield from _on_bot(user, "bot", filters.bot, filters.game, filters.version)
    if filters.opponent:
        yield from _on_bot(user, "opponent", filters.opponent, filters.game)
    bots = Bot.objects.visible_to(user).order_by("-pk")
    if filters.owner and not bots.filter(owner__name__iexact=filters.owner).exists():
        near = _nearest(filters.owner, bots.values_list("owner__name", flat=True)[:MOST_NAMES])
        yield Advice("owner", f"No bot belongs to “{filters.owner}”.", near)
    contests = Contest.objects.visible_to(user).order_by("-pk")
    if filters.contest and not contests.filter(slug=filters.contest.lower()).exists():
        near = _nearest(filters.contest, contests.values_list("slug", flat=True)[:MOST_NAMES])
        yield Advice("contest", f"There is no contest “{filters.contest}”.", near)
    leagues = League.objects.visible_to(user)
    if filters.league is not None and not leagues.filter(pk=filters.league).exists():
        yield Advice("league", f"There is no league {filters.league}.")


def _on_bot(
    user: User | AnonymousUser, key: str, name: str, game: str, version: int | None = None
) -> Iterator[Advice]:
    path, at, suffix = name.partition("@")
    named = named_bots(name).visible_to(user)
    games = sorted(set(named.values_list("game", flat=True)))
    if not games:
        near = _nearest_bot(user, path, game)
        yield Advice(key, f"There is no bot “{path}”.", near and f"{near}{at}{suffix}")
    elif game and game not in games:
        played = " and ".join(map(game_name, games))
        yield Advice(key, f"{path} plays {played}, not {game_name(game)}.")
    elif (number := named_version(name, version)) is not None:
        versions = Version.objects.filter(bot__in=named.filter(game=game) if game else named)
        if not versions.filter(number=number).exists():
            yield Advice(key, f"{path} has no version {suffix or number}.")


def _nearest_bot(user: User | AnonymousUser, path: str, game: str) -> str:
    bots = Bot.objects.visible_to(user).order_by("-is_house", "-pk")
    names = (bots.filter(game=game) if game else bots).values_list("owner__name", "name")
    if "/" not in path:
        return _nearest(path, (name for _, name in names[:MOST_NAMES]))
    return _nearest(path, (f"{owner}/{name}" for owner, name in names[:MOST_NAMES]))


def _nearest(given: str, names: Iterable[str]) -> str:
    by_lower = {name.lower(): name for name in names}
    found = get_close_matches(given.lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[found[0]] if found else ""
