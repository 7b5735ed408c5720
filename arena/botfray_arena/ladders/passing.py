"""Decides which house bots a version has provably passed. A game lists them weakest first."""

from collections.abc import Mapping, Sequence

from botfray import registry
from botfray.comparison.fit import Fit
from botfray_arena.models import Rating
from botfray_arena.ratings.confidence import SETTLED_HOUSE_MATCHES

# In standard errors. It is more than the usual 2, since it is looked at again after every result.
PASSING_LEAD = 2.5
# A version that is this well known beside a house bot, and still not ahead, is level with it.
LEVEL_ERROR = 35.0


def passed_house_bots(game_id: str, ratings: Sequence[Rating], fit: Fit) -> dict[int, str]:
    """Returns the strongest house bot that each entrant's version has passed, by the version's id.

    `ratings` are a ladder's, oldest first.
    """
    game = registry.find(game_id)
    newest = {each.version.bot.name: each for each in ratings if each.version.bot.is_house}
    house = [newest[bot.name] for bot in (game.house_bots if game else ()) if bot.name in newest]
    passed = {}
    for rating in ratings:
        for other in () if rating.version.bot.is_house else house:
            lead, error = fit.lead(rating.version_id, other.version_id)
            if _is_known(other) and lead > PASSING_LEAD * error:
                passed[rating.version_id] = other.version.bot.name
    return passed


def open_challengers(ratings: Sequence[Rating], house: Rating, fit: Fit) -> Mapping[int, float]:
    """Returns those whose next house bot this is, and of whom more matches could still tell.

    They are the ids of versions, each with the standard error of its lead.
    """
    found = {}
    for rating in ratings:
        if rating.next_house_bot == house.version.bot.name:
            lead, error = fit.lead(rating.version_id, house.version_id)
            if not _is_known(house) or (error > LEVEL_ERROR and lead > -PASSING_LEAD * error):
                found[rating.version_id] = error
    return found


def _is_known(house: Rating) -> bool:
    """Returns whether it has played enough that its rating is more than the fit's prior."""
    return house.matches >= SETTLED_HOUSE_MATCHES
