"""Runs leagues through arena's own verbs, with results that the test dictates."""

from botfray_arena.leagues.editing import create_league
from botfray_arena.leagues.gauntlets import grade_extensions, release_gauntlets
from botfray_arena.leagues.play import advance_seasons
from botfray_arena.leagues.scheduling import open_due_seasons
from botfray_arena.leagues.standings import Standings
from botfray_arena.models import Bot, Entry, Match, Version
from tests.rigs.arena import finish


def accepted(owner, name, game="tactigonium", variant="classic", runtime="python"):
    """Makes a bot's next version, as if it had passed its trial. It has no files to play with."""
    bot, _ = Bot.objects.get_or_create(owner=owner.account, name=name, game=game)
    version = Version.objects.create(bot=bot, number=bot.versions.count() + 1, runtime=runtime)
    bot.entries.filter(variant=variant, status="active").update(status="retired")
    Entry.objects.create(version=version, bot=bot, variant=variant, status="active")
    return version


def field_of(owner, count, **game):
    """Makes bots named from b01, so that the order of names is the order of seeds."""
    return [str(accepted(owner, f"b{n:02}", **game).bot) for n in range(1, count + 1)]


def make_league(organiser, entrants, **values):
    """Creates a league, by default a round robin in which each tie is one match.

    `entrants` is a list of names, or a number of bots to make. `best_of=None` is the real default.
    """
    if isinstance(entrants, int):
        entrants = field_of(organiser, entrants)
    usual = {"name": "Cup", "game": "tactigonium", "entrants": entrants, "seeding": "manual"}
    if "stages" in values:
        values["stages"] = [{"best_of": 1} | stage for stage in values["stages"]]
    else:
        usual |= {"format": "round_robin", "best_of": 1}
    return create_league(organiser, usual | values)


def tick_leagues():
    """Does the parts of the tick that concern leagues."""
    open_due_seasons()
    grade_extensions()
    advance_seasons()
    release_gauntlets()


def queued():
    return list(Match.objects.filter(kind="league", status="queued").order_by("pk"))


def names(match):
    return [seat.version.bot.name for seat in match.sides]


def by_name(match):
    """Returns the rank of each side, such that the earlier name wins."""
    return [sorted(names(match)).index(name) + 1 for name in names(match)]


def upset(match):
    """Returns the rank of each side, such that the later name wins."""
    return [len(match.sides) + 1 - rank for rank in by_name(match)]


def play_round(ranks=by_name):
    played = [finish(match, ranks(match)) for match in queued()]
    tick_leagues()
    return played


def play_out(ranks=by_name):
    tick_leagues()
    played = []
    while queued():
        played += play_round(ranks)
    return played


def latest(league):
    return league.seasons.order_by("number").last()


def order(league, division=1):
    return [each.participant.bot.name for each in Standings(latest(league)).placings(division)]


def points(league):
    return {p.participant.bot.name: p.row.points for p in Standings(latest(league)).all_placings()}
