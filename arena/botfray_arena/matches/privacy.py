"""Says who may read the private parts of a match: its bots' logs and notes, and its error."""

from django.contrib.auth.models import AnonymousUser

from botfray.referee.journal import Journal
from botfray_arena.errors import NotAllowedError
from botfray_arena.files import read_journals
from botfray_arena.models import Match, User


def journals_for(user: User | AnonymousUser, match: Match) -> dict[int, Journal]:
    """Returns, by seat, the logs and notes of the user's own bots.

    Staff get those of every seat, and a contest's organisers those of its teams.
    """
    own = [seat.number for seat in match.seats.all() if seat.version.bot.is_open_to(user)]
    if not (own and match.has_logs):
        return {}
    journals = read_journals(match)
    return {number: journals[number] for number in own}


def require_journals(user: User | AnonymousUser, match: Match) -> dict[int, Journal]:
    """Returns the journals that the user may read, by seat, or raises NotAllowedError."""
    if journals := journals_for(user, match):
        return journals
    raise NotAllowedError("Logs are private, and no bot of yours played this match.")


def error_for(user: User | AnonymousUser, match: Match) -> str:
    """Returns why the match was last aborted, to staff alone, since it can describe the server."""
    return match.error if user.is_staff else ""
