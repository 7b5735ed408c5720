"""Runs contests through arena's own verbs, with results that the test dictates."""

import tempfile
from pathlib import Path

from botfray_arena.accounts.teams import accept_invitation, acting_account, invite_to_team
from botfray_arena.accounts.users import ensure_user
from botfray_arena.bots.submission import submit_version
from botfray_arena.contests.editing import create_contest
from botfray_arena.contests.members import join
from botfray_arena.contests.roster_files import read_roster
from botfray_arena.contests.rosters import import_roster
from botfray_arena.leagues.editing import create_league
from botfray_arena.models import Member
from tests.rigs.arena import finish
from tests.rigs.bots import bot_source, write_bot

BASELINES = ["house/random", "house/greedy"]


def make_contest(organiser, slug="algo", **values):
    """Creates a contest, by default a private one that people join from the roster."""
    usual = {"slug": slug, "name": "Algorithms", "game": "tactigonium", "variant": "classic"}
    return create_contest(organiser, usual | values)


def load_roster(organiser, contest, text, **options):
    return import_roster(organiser, contest, read_roster(text.encode()), **options)


def enrol(contest, **teams):
    """Makes users, and has them accept their places: `enrol(contest, red=["ann", "ben"])`."""
    rows = [(ensure_user(name), team) for team, names in teams.items() for name in names]
    text = "".join(f"{user},{team}\n" for user, team in rows)
    load_roster(contest.creator, contest, f"username,team\n{text}")
    for member in contest.members.filter(status=Member.Status.INVITED).exclude(user=None):
        join(member.user, contest, member.code)
    return [user for user, _ in rows]


def add_to_team(team, user):
    invite_to_team(team.members.first(), team, user.username)
    accept_invitation(user, team)


def submit(user, contest=None, *, team="", name="mybot", source=None, passes=True, **options):
    """Uploads for a contest or a team. With `passes` None, the version stays on trial."""
    owner = acting_account(user, team=team, contest=contest.slug if contest else "")
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_bot(Path(scratch, "bot"), source or bot_source())
        game = contest.game if contest else "tactigonium"
        version = submit_version(user, folder, owner=owner, name=name, game=game, **options)
    if passes is not None:
        finish(version.entries.get().trial, faulty=() if passes else [0], log="private words")
    return version


def contest_league(contest, **values):
    usual = {"name": "Sprint", "contest": contest.slug, "format": "round_robin", "best_of": 1}
    return create_league(contest.creator, usual | values)


def grading_league(contest, **values):
    usual = {"name": "Grading", "format": "gauntlet", "baselines": BASELINES, "best_of": 2}
    return contest_league(contest, **usual | {"schedule": {"deadline": True}} | values)
