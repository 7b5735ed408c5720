"""Deletes an account, in two steps.

`delete_account` closes it at once and makes its results anonymous. The tick then calls
`erase_deleted_accounts`, which removes its source and logs, and its name from its replays, a little
at a time. A team in which the user is alone goes with them. Any other keeps its bots.
"""

import json
import re
import secrets
import time
from contextlib import suppress
from datetime import timedelta
from itertools import count

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray.referee.journal import Journal
from botfray.replays.writer import rename_players
from botfray_arena import files
from botfray_arena.accounts.teams import drop_member
from botfray_arena.bots.comparisons import cancel_comparison
from botfray_arena.contests.members import take_out
from botfray_arena.errors import MissingFileError, logging_failure
from botfray_arena.events.outbox import delete_webhooks
from botfray_arena.leagues.actions import cancel_league, resume_league, withdraw_entrant
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.scheduling import plan_next_start
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import (
    Account,
    AuditEntry,
    Build,
    Comparison,
    Contest,
    Delivery,
    Entrant,
    Entry,
    Event,
    League,
    Match,
    Member,
    Notice,
    Participant,
    Season,
    SignupInvitation,
    Tie,
    User,
    Version,
    Webhook,
)

# A paused league or a failed match must not keep somebody's files for ever.
LONGEST_WAIT = timedelta(days=7)
_SECONDS_A_TICK = 0.2


@transaction.atomic
def delete_account(user: User) -> None:
    """Closes the account, withdraws its bots and replaces its names with anonymous ones.

    Its queued rated matches are still played, since otherwise an owner could refuse an opponent.
    """
    superusers = User.objects.filter(is_superuser=True, is_active=True)
    if user.is_superuser and not superusers.exclude(pk=user.pk).exists():
        raise BotfrayError("You are this site's only superuser. Make someone else one first.")
    # Contests, leagues, matches and accounts are locked in that order, so that nothing deadlocks.
    _leave_teams(user)
    _leave_leagues(user)
    _cancel_unrated_matches(user)
    user.lock()
    for account in user.accounts.order_by("pk"):
        account.lock()
    Entry.objects.filter(bot__owner__members=user).update(
        status=Entry.Status.DELETED, reason="", held_for_staff=False
    )
    for rows in (user.tokens, user.notices, user.drafts, user.team_invitations):
        rows.all().delete()
    SignupInvitation.objects.filter(made_by=user).delete()
    delete_webhooks(Webhook.objects.filter(Q(creator=user) | Q(account__in=user.accounts.all())))
    Delivery.objects.filter(user=user).delete()
    Event.objects.filter(team__members=user).delete()
    EmailAddress.objects.filter(user=user).delete()
    SocialAccount.objects.filter(user=user).delete()
    # The admin's history of edits names each user that it changed.
    LogEntry.objects.filter(content_type__model="user", object_id=str(user.pk)).delete()
    _make_anonymous(user)


def _leave_teams(user: User) -> None:
    """Takes the user out of every contest and team.

    The user is then put back into each empty team that holds only their uploads, so that the rest
    of the deletion erases it too.
    """
    for contest in (
        Contest.objects.filter(Q(members__user=user) | Q(accounts__members=user))
        .distinct()
        .order_by("pk")
    ):
        contest.lock()
        organisers = list(contest.organisers.members.all())
        if (
            organisers == [user]
            and not contest.is_closed
            and contest.members.filter(status__in=Member.PLACED).exists()
        ):
            raise BotfrayError(
                f"You are the only organiser of {contest}. Invite another, or close it, first."
            )
    # A trial's result locks its match and then its team.
    trials = _matches(user).filter(kind=Match.Kind.TRIAL, status=Match.Status.RUNNING)
    list(Match.objects.filter(pk__in=trials.values("pk")).select_for_update(no_key=True))
    for member in user.contest_members.all():
        take_out(member, Member.Status.LEFT)
        Delivery.objects.filter(event__contest=member.contest, email=member.email or None).delete()
        # The id is the organisers' own record, by which their grades keep a row for each student.
        user.contest_members.filter(pk=member.pk).update(name="", email="")
    user.contest_members.filter(is_on_roster=False).delete()
    for team in user.accounts.filter(user=None).order_by("pk"):
        drop_member(team, user)
    abandoned = Account.objects.filter(
        members=None, contest_members=None, bots__versions__uploader=user
    )
    for team in abandoned.distinct():
        others = Version.objects.filter(bot__owner=team, uploader__deleted_at=None)
        if others.exclude(uploader=user).exists():
            continue  # It goes with the last of those who uploaded to it.
        team.memberships.create(user=user)
        team.invitations.all().delete()


def _leave_leagues(user: User) -> None:
    entrants = Entrant.objects.filter(
        bot__owner__members=user, league__is_cancelled=False, league__contest=None
    )
    for entrant in entrants.select_related("league", "bot__owner").order_by("league"):
        withdraw_entrant(user, entrant.league, str(entrant.bot))
    why = "Its organiser deleted their account."
    for league in user.leagues.filter(is_cancelled=False, contest=None).order_by("pk"):
        league.lock()
        if league.live_season():
            resume_league(user, league, why)
            if league.next_start:
                plan_next_start(league, None)
                record(league, user, "cancel", "Cancelled the seasons to come.", why)
        elif league.next_start:
            cancel_league(user, league, why)


def _cancel_unrated_matches(user: User) -> None:
    theirs = Q(requester=user) | Q(new__bot__owner__members=user) | Q(old__bot__owner__members=user)
    for comparison in Comparison.objects.filter(theirs, status=Comparison.Status.RUNNING):
        cancel_comparison(comparison.requester, comparison.pk)
    unrated = [Match.Kind.TRIAL, Match.Kind.PRACTICE, Match.Kind.CHALLENGE, Match.Kind.HUMAN]
    cancel_matches(_matches(user).filter(kind__in=unrated))
    cancel_matches(Match.objects.filter(kind=Match.Kind.HUMAN, requester=user))


def _rename_account(account: Account, new: str) -> None:
    """Gives an account and its bots anonymous names, in the texts that name them too."""
    old = account.name
    # People put their own names into their bots' too.
    names = list(account.bots.order_by("pk").values_list("name", flat=True))
    bots = dict(zip(names, (f"bot{n}" for n in count(1) if f"bot{n}" not in names), strict=False))
    for name, anonymous in bots.items():
        account.bots.filter(name=name).update(name=anonymous)

    def rewrite(text: str) -> str:
        text = re.sub(
            rf"(?<![\w.-]){re.escape(old)}/([\w-]+)",
            lambda found: f"{new}/{bots[found[1]]}" if found[1] in bots else found[0],
            text,
            flags=re.IGNORECASE,
        )
        doings = "cancelled|invites|alone|was graded|has no"
        return re.sub(rf"(?:^|(?<=to grade )){re.escape(old)}(?= (?:{doings})\b)", new, text)

    texts = [(AuditEntry, "text"), (AuditEntry, "reason"), (Season, "note"), (Notice, "text")]
    texts += [(Event, "text"), (Event, "details")]
    for model, field in texts:
        rows = model._default_manager.filter(**{f"{field}__contains": old})
        for pk, text in list(rows.values_list("pk", field)):
            rows.filter(pk=pk).update(**{field: rewrite(text)})
    # A gauntlet's settings name its baselines.
    for holder, field in ((League, "rules"), (Season, "rules"), (Event, "data")):
        found = holder._default_manager.filter(**{f"{field}__icontains": f"{old}/"})
        for pk, values in list(found.values_list("pk", field)):
            renamed = json.loads(rewrite(json.dumps(values, ensure_ascii=False)))
            holder._default_manager.filter(pk=pk).update(**{field: renamed})
    Account.objects.filter(pk=account.pk).update(name=new, title="" if account.user_id else new)


def _make_anonymous(user: User) -> None:
    new = f"deleted-{secrets.token_hex(4)}"
    _rename_account(user.account, new)
    for team in user.accounts.filter(kind=Account.Kind.TEAM).select_related("contest"):
        prefix = f"{team.contest.slug}." if team.contest else ""
        _rename_account(team, f"{prefix}deleted-{secrets.token_hex(4)}")
    user.username, user.first_name, user.last_name, user.email = new, "", "", ""
    user.is_active = user.is_staff = user.is_superuser = False
    user.deleted_at, user.awaits_erasure, user.last_login = timezone.now(), True, None
    user.set_unusable_password()
    user.save()


def erase_deleted_accounts() -> None:
    """Goes on erasing the files of deleted accounts whose matches are over, for a moment."""
    deadline = time.monotonic() + _SECONDS_A_TICK
    for user in User.objects.filter(awaits_erasure=True).order_by("deleted_at"):
        with logging_failure(f"erase the files of {user}"):
            is_overdue = user.deleted_at and timezone.now() - user.deleted_at > LONGEST_WAIT
            if is_overdue or not _owes_matches(user):
                _erase(user, deadline)


def erased_accounts() -> int:
    """Returns how many accounts have been erased. Workers clear their caches when it grows."""
    return User.objects.filter(awaits_erasure=False).exclude(deleted_at=None).count()


def _matches(user: User) -> QuerySet[Match]:
    return Match.objects.filter(seats__owner__in=list(user.accounts.all()))


def _owes_matches(user: User) -> bool:
    """Returns whether one of the user's bots has a match or a rated tie still to play."""
    over = [Match.Status.FINISHED, Match.Status.CANCELLED]
    return _matches(user).exclude(status__in=over).exists() or any(
        not tie.is_decided for tie, _ in _commitments(user)
    )


def _commitments(user: User) -> list[tuple[Tie, int]]:
    """Returns the rated ties that bind one of the user's bots, each with the participant's id."""
    return [
        (tie, participant.pk)
        for participant in Participant.objects.filter(bot__owner__members=user)
        for tie in Tie.objects.filter(group__season=participant.season_id).exclude(committed=[])
        if participant.pk in tie.committed
    ]


def _erase(user: User, deadline: float) -> None:
    """Erases files until the deadline. It makes some progress even if that has passed."""
    versions = Version.objects.filter(bot__owner__members=user)
    if versions.filter(is_erased=False).exists():
        _bar_from_play(user)
    for version in versions.exclude(bundle=""):
        _erase_source(version)
        if time.monotonic() > deadline:
            return
    left = _matches(user).filter(pk__gt=user.erased_until_match).distinct().order_by("pk")
    for match in left.prefetch_related("seats__version__bot__owner")[:100]:
        _erase_match(user, match)
        User.objects.filter(pk=user.pk).update(erased_until_match=match.pk)
        user.erased_until_match = match.pk
        if time.monotonic() > deadline:
            return
    if not _matches(user).filter(pk__gt=user.erased_until_match).exists():
        User.objects.filter(pk=user.pk).update(awaits_erasure=False)


@transaction.atomic
def _bar_from_play(user: User) -> None:
    """Marks the user's versions as erased, and releases them from their matches and ties.

    If an organiser's correction opens one of those ties again, the bot counts as absent from it.
    """
    for tie, participant in _commitments(user):
        tie.group.season.league.lock()
        tie.refresh_from_db()
        tie.committed = [each for each in tie.committed if each != participant]
        tie.save(update_fields=["committed"])
    cancel_matches(_matches(user))
    Version.objects.filter(bot__owner__members=user).update(is_erased=True)


def _erase_source(version: Version) -> None:
    products = Build.objects.filter(version=version).values_list("product", flat=True)
    for digest in filter(None, [version.bundle, *products]):
        # Files are stored by their hash, so somebody else may have uploaded the same ones.
        others = Version.objects.filter(is_erased=False)
        if not (others.filter(bundle=digest) | others.filter(build__product=digest)).exists():
            files.delete_bundle(digest)
    Build.objects.filter(version=version).delete()
    Version.objects.filter(pk=version.pk).update(
        bundle="", entry_point="", mended=[], requirements=None, size=0
    )


def _erase_match(user: User, match: Match) -> None:
    """Removes the user's logs from a match, and their name from its replay. Other logs stay."""
    accounts = set(user.accounts.values_list("pk", flat=True))
    own = {s.number: str(s.version) for s in match.seats.all() if s.owner_id in accounts}
    if match.has_logs:
        with suppress(MissingFileError):
            journals = enumerate(files.read_journals(match))
            files.store_journals(match, [Journal() if n in own else each for n, each in journals])
    if match.has_replay:
        with suppress(MissingFileError):
            files.store_replay(match, rename_players(files.read_replay(match), own))
    if match.error:
        Match.objects.filter(pk=match.pk).update(error="")
