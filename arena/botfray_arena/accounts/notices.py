"""Posts the notices that every page shows to a user, and takes them down again.

Each notice has a subject, which names the matter that it is about. A later notice on that subject
replaces it, and whatever settles the matter deletes it.
"""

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


def post_notice(user: User, subject: str, text: str, link: str) -> None:
    """Gives the user a notice, in place of any earlier one on that subject."""
    settle_notices(subject)
    Notice.objects.create(user=user, subject=subject, text=text, link=link)


def settle_notices(*subjects: str) -> None:
    """Deletes the notices on these subjects."""
    Notice.objects.filter(subject__in=subjects).delete()


def settle_invitations(league: League) -> None:
    """Deletes the notices of a league's open invitations, once there is no season to accept for."""
    settle_notices(*map(entrant_subject, league.entrants.filter(status=Entrant.Status.INVITED)))
