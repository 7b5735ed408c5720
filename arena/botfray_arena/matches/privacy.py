"""Logs and notes are for a bot's owner and for staff."""

from django.contrib.auth.models import AnonymousUser

from botfray.referee.journal import Journal
from botfray_arena.files import read_journals
from botfray_arena.models import Entry, Match, User, Version


def journals_for(user: User | AnonymousUser, match: Match) -> dict[int, Journal]:
    """Those that this user may read, by seat."""
    own = [seat.number for seat in match.seats.all() if seat.version.bot.is_open_to(user)]
    if not (own and match.has_logs):
        return {}
    journals = read_journals(match)
    return {number: journals[number] for number in own}


def trial_log_for(user: User | AnonymousUser, entry: Entry) -> str:
    """The end of what a rejected bot printed, which is where its traceback is."""
    trial = entry.trial
    if entry.status != Entry.Status.REJECTED or trial is None or not entry.bot.is_open_to(user):
        return ""
    journals = journals_for(user, trial)
    faulty = [seat.number for seat in trial.seats.all() if seat.fault and seat.number in journals]
    return journals[faulty[0]].tail() if faulty else ""


def build_log_for(user: User | AnonymousUser, version: Version) -> str:
    """A compiler quotes the source."""
    return version.build.log if version.bot.is_open_to(user) and hasattr(version, "build") else ""
