"""The contest of `--demo`, which anyone on the site can join."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from botfray_arena.accounts.users import house_user
from botfray_arena.contests.announcements import announce
from botfray_arena.contests.editing import create_contest
from botfray_arena.leagues.actions import start_season
from botfray_arena.leagues.editing import create_league
from botfray_arena.models import Contest
from botfray_arena.site_games import offered_ids

_GAME, _SLUG = "tactigonium", "demo"
_DESCRIPTION = """\
Join, make a team if you like, and upload a bot. It goes on this contest's own ladder, and plays
in the weekly sprint by itself.

At the deadline your version freezes, and a gauntlet grades it against two house bots. Log in as
`admin` to see what an organiser does.
"""


@transaction.atomic
def create_demo_contest() -> None:
    """Creates the demo contest, unless the database has it or its game is not offered."""
    house = house_user()
    house.lock()
    if Contest.objects.filter(slug=_SLUG).exists() or _GAME not in offered_ids():
        return
    closes_at = (timezone.now() + timedelta(days=30)).replace(
        hour=18, minute=0, second=0, microsecond=0
    )
    contest = create_contest(
        house,
        {
            "slug": _SLUG,
            "name": "Demo Contest",
            "description": _DESCRIPTION,
            "rules": "Write your own bot. You may start from any starter.",
            "game": _GAME,
            "visibility": "public",
            "team_size": 3,
            "closes_at": closes_at,
            "hide_ladder_hours": 6,
        },
    )
    announce(house, contest, "Welcome. The first sprint is between house bots.")
    baselines = ["house/random", "house/greedy"]
    sprint = {"name": "Weekly Sprint", "format": "swiss", "schedule": {"cron": "0 18 * * FRI"}}
    start_season(house, create_league(house, sprint | {"contest": _SLUG, "entrants": baselines}))
    grading = {"name": "Grading", "format": "gauntlet", "schedule": {"deadline": True}}
    create_league(
        house, grading | {"contest": _SLUG, "baselines": baselines, "pass_marks": [90, 50]}
    )
