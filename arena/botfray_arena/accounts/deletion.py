"""Closes an account and makes its results anonymous. `erasure.py` then removes its files."""

import re
import secrets
from itertools import count

from allauth.account.models import EmailAddress
from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.leagues.actions import cancel_league, resume_league, withdraw_entrant
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.seasons import plan_next_start
from botfray_arena.matches.comparisons import cancel_comparison
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import (
    AuditEntry,
    Comparison,
    Entrant,
    Entry,
    Invitation,
    Match,
    Notice,
    Season,
    User,
)


@transaction.atomic
def delete_account(user: User) -> None:
    """Its queued rated matches are still played, or an owner could refuse an opponent."""
    superusers = User.objects.filter(is_superuser=True, is_active=True)
    if user.is_superuser and not superusers.exclude(pk=user.pk).exists():
        raise BotfrayError("You are this site's only superuser. Make someone else one first.")
    # Leagues and matches are locked before users everywhere, so that nothing deadlocks.
    _leave_leagues(user)
    _cancel_unrated_matches(user)
    user.lock()
    Entry.objects.filter(bot__owner=user).update(
        status=Entry.Status.DELETED, reason="", held_for_staff=False
    )
    for rows in (user.tokens, user.notices, Invitation.objects.filter(made_by=user)):
        rows.all().delete()
    EmailAddress.objects.filter(user=user).delete()
    # The admin's history of edits names each user that it changed.
    LogEntry.objects.filter(content_type__model="user", object_id=str(user.pk)).delete()
    _make_anonymous(user)


def _leave_leagues(user: User) -> None:
    entrants = Entrant.objects.filter(bot__owner=user, league__is_cancelled=False)
    for entrant in entrants.select_related("league", "bot__owner").order_by("league"):
        withdraw_entrant(user, entrant.league, str(entrant.bot))
    why = "Its organiser deleted their account."
    for league in user.leagues.filter(is_cancelled=False).order_by("pk"):
        league.lock()
        if league.live_season():
            resume_league(user, league, why)
            if league.next_start:
                plan_next_start(league, None)
                record(league, user, "cancel", "Cancelled the seasons to come.", why)
        elif league.next_start:
            cancel_league(user, league, why)


def _cancel_unrated_matches(user: User) -> None:
    theirs = Q(requester=user) | Q(new__bot__owner=user) | Q(old__bot__owner=user)
    for comparison in Comparison.objects.filter(theirs, status=Comparison.Status.RUNNING):
        cancel_comparison(comparison.requester, comparison.pk)
    unrated = [Match.Kind.TRIAL, Match.Kind.CHALLENGE]
    cancel_matches(Match.objects.filter(seats__owner=user, kind__in=unrated))


def _make_anonymous(user: User) -> None:
    old, new = user.username, f"deleted-{secrets.token_hex(4)}"
    # People put their own names into their bots' too.
    names = list(user.bots.order_by("pk").values_list("name", flat=True))
    bots = dict(zip(names, (f"bot{n}" for n in count(1) if f"bot{n}" not in names), strict=False))
    for name, anonymous in bots.items():
        user.bots.filter(name=name).update(name=anonymous)

    def rewrite(text: str) -> str:
        text = re.sub(
            rf"(?<![\w-]){re.escape(old)}/([\w-]+)",
            lambda found: f"{new}/{bots[found[1]]}" if found[1] in bots else found[0],
            text,
        )
        return re.sub(rf"^{re.escape(old)}(?= (?:cancelled|invites) )", new, text)

    texts = [(AuditEntry, "text"), (AuditEntry, "reason"), (Season, "note"), (Notice, "text")]
    for model, field in texts:
        rows = model._default_manager.filter(**{f"{field}__contains": old})
        for pk, text in list(rows.values_list("pk", field)):
            rows.filter(pk=pk).update(**{field: rewrite(text)})

    user.username, user.first_name, user.last_name, user.email = new, "", "", ""
    user.is_active = user.is_staff = user.is_superuser = False
    user.deleted_at, user.awaits_erasure, user.last_login = timezone.now(), True, None
    user.set_unusable_password()
    user.save()
