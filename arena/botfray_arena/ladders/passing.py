"""Decides which house bots a version has provably passed. A game lists them weakest first."""

from collections.abc import Mapping, Sequence
from itertools import compress

from botfray import registry
from botfray.comparison.estimates import Origin
from botfray.comparison.fit import Fit
from botfray_arena.models import Ladder, Rating
from botfray_arena.ratings.confidence import SETTLED_HOUSE_MATCHES

# In standard errors. It is more than the usual 2, since it is looked at again after every result.
PASSING_LEAD = 2.5
# A version that is this well known beside a house bot, and still not ahead, is level with it.
LEVEL_ERROR = 35.0


def passed_house_bots(ladder: Ladder, origins: Mapping[int, Origin], fit: Fit) -> dict[int, str]:
    """Returns the strongest house bot that each entrant's version has passed, by its id."""
    game = registry.find(ladder.game)
    rated = ladder.ratings.filter(version__bot__is_house=True).select_related("version__bot")
    newest = {each.version.bot.name: each for each in rated.order_by("pk")}
    entrants = [version for version, origin in origins.items() if origin.owner is not None]
    passed: dict[int, str] = {}
    for bot in game.house_bots if game else ():
        if bot.name in newest and _is_known(newest[bot.name], fit):
            leads, errors = fit.leads(entrants, newest[bot.name].version_id)
            passed |= dict.fromkeys(compress(entrants, leads > PASSING_LEAD * errors), bot.name)
    return passed


def open_challengers(ratings: Sequence[Rating], house: Rating, fit: Fit) -> Mapping[int, float]:
    """Returns the versions that have this house bot to pass next, and need more matches for that.

    Each version's id comes with the standard error of its lead.
    """
    name = house.version.bot.name
    waiting = [r for r in ratings if r.next_house_bot == name and r.version_id in fit.index]
    if not _is_known(house, fit):
        return {each.version_id: each.margin or 0 for each in waiting}
    versions = [each.version_id for each in waiting]
    return {
        version: error
        for version, lead, error in zip(
            versions, *fit.leads(versions, house.version_id), strict=True
        )
        if error > LEVEL_ERROR and lead > -PASSING_LEAD * error
    }


def _is_known(house: Rating, fit: Fit) -> bool:
    """Returns whether it has played enough that its rating is more than the fit's prior."""
    return house.matches >= SETTLED_HOUSE_MATCHES and house.version_id in fit.index
