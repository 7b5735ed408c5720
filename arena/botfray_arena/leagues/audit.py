"""The public log of all that is done to a league, by people or by the league itself."""

from django.db.models import QuerySet

from botfray.errors import BotfrayError
from botfray.referee.journal import printable
from botfray_arena.models import AuditEntry, League, User

MAX_REASON_LENGTH = 500


def record(league: League, user: User | None, action: str, text: str, reason: str = "") -> None:
    """Adds an entry to a league's log. `user` is None for what the league does by itself."""
    if len(reason) > MAX_REASON_LENGTH:
        raise BotfrayError(f"The reason is longer than {MAX_REASON_LENGTH} characters.")
    league.audit.create(user=user, action=action, text=text, reason=printable(reason).strip())


def log_entries(league: League) -> QuerySet[AuditEntry]:
    """Returns a league's log, with the user who made each entry."""
    return league.audit.select_related("user")
