"""Names the subjects of the notices that every page shows to a user, and takes notices down.

Each notice has a subject, which names the matter that it is about. A later notice on that subject
replaces it, and whatever settles the matter deletes it.
"""

from botfray_arena.errors import NotFoundError
from botfray_arena.models import Entrant, Entry, League, Notice, User


def ladder_subject(entry: Entry) -> str:
    """Returns the subject of a bot's absence from a ladder, which all its versions share."""
    return f"bot {entry.bot_id} in {entry.variant}"


def entrant_subject(entrant: Entrant) -> str:
    """Returns the subject of a bot's place in a league."""
    return f"entrant {entrant.pk}"


def missed_start_subject(league: League) -> str:
    """Returns the subject of a league's seasons that had too few entrants to start."""
    return f"start of league {league.pk}"


def trial_subject(entry: Entry) -> str:
    """Returns the subject of a bot's latest trial in a variant."""
    return f"trial of bot {entry.bot_id} in {entry.variant}"


def settle_notices(*subjects: str) -> None:
    """Deletes the notices on these subjects."""
    Notice.objects.filter(subject__in=subjects).delete()


def settle_invitations(league: League) -> None:
    """Deletes the notices of a league's open invitations, once there is no season to accept for."""
    settle_notices(*map(entrant_subject, league.entrants.filter(status=Entrant.Status.INVITED)))


def dismiss_notice(user: User, notice_id: int) -> bool:
    """Deletes one of the user's notices. Returns False if it was gone already."""
    notice = Notice.objects.filter(pk=notice_id)
    if notice.exclude(user=user).exists():
        raise NotFoundError("You have no such notice.")
    deleted, _ = notice.delete()
    return deleted > 0


def dismiss_notices(user: User, last_id: int) -> None:
    """Deletes the user's notices up to the last one that they saw. Later ones are still news."""
    user.notices.filter(pk__lte=last_id).delete()
