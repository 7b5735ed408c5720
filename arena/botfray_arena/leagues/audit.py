"""Who may run a league, and the public record of what they did."""

from botfray.errors import BotfrayError
from botfray.referee.journal import printable
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import League, User

MAX_REASON_LENGTH = 500


def take_charge(user: User, league: League) -> None:
    """Checks that the user runs this league, and locks it."""
    require_organiser(user, league)
    league.lock()
    require_not_cancelled(league)


def require_organiser(user: User, league: League) -> None:
    if not league.is_run_by(user):
        raise NotAllowedError(f"Only its organiser, {league.organiser}, can do that in {league}.")


def require_not_cancelled(league: League) -> None:
    if league.is_cancelled:
        raise BotfrayError(f"{league} was cancelled.")


def record(league: League, user: User | None, action: str, text: str, reason: str = "") -> None:
    if len(reason) > MAX_REASON_LENGTH:
        raise BotfrayError(f"The reason is longer than {MAX_REASON_LENGTH} characters.")
    league.audit.create(user=user, action=action, text=text, reason=printable(reason).strip())
