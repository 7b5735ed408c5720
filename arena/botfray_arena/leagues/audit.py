"""The public log of all that is done to a league, by people or by the league itself."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Case, QuerySet, TextField, Value, When

from botfray.errors import BotfrayError
from botfray.referee.journal import printable
from botfray_arena.models import AuditEntry, League, User

MAX_REASON_LENGTH = 500


def record(league: League, user: User | None, action: str, text: str, reason: str = "") -> None:
    """Adds an entry to a league's log. `user` is None for what the league does by itself."""
    if len(reason) > MAX_REASON_LENGTH:
        raise BotfrayError(f"The reason is longer than {MAX_REASON_LENGTH} characters.")
    league.audit.create(user=user, action=action, text=text, reason=printable(reason).strip())


def log_entries(user: User | AnonymousUser, league: League) -> QuerySet[AuditEntry]:
    """Returns a league's log. Each entry has `shown_reason`, which is what this user may read.

    In a contest, why a team was taken out or let back may be an accusation, so only organisers may.
    """
    is_private = league.contest_id is not None and not league.is_run_by(user)
    hidden = ["withdraw", "disqualify", "reinstate"] if is_private else []
    reason = Case(
        When(action__in=hidden, then=Value("")), default="reason", output_field=TextField()
    )
    return league.audit.select_related("user").annotate(shown_reason=reason)
