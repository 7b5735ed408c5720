"""Teams: making one, inviting, leaving and handing over, and which account a user acts for.

The same verbs serve a team of the open site, a contest's team, and a contest's organisers.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, count

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import IntegrityError, transaction
from django.db.models import Case, F, QuerySet, When, Window
from django.db.models.functions import Coalesce, RowNumber
from django.utils.text import slugify

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError, NotFoundError, QuotaError
from botfray_arena.events.notices import settle_notices
from botfray_arena.events.outbox import cancel_notifications, invitations_left, publish
from botfray_arena.models import (
    Account,
    Contest,
    Draft,
    Entry,
    Event,
    Member,
    Membership,
    TeamInvitation,
    User,
)
from botfray_arena.models.accounts import HOUSE

MAX_TITLE_LENGTH = 60
ORGANISERS = "organisers"
_HANDLE_LENGTH = 30
_NOBODY_LEFT = "Nobody is left in its team."


def find_team(user: User | AnonymousUser, name: str) -> Account:
    """Returns the team of that name, or raises NotFoundError if the user may not know of one.

    Whoever is invited to a team sees it, even in a private contest.
    """
    named = Account.objects.filter(name__iexact=name.strip()[:200], user=None)
    named = named.select_related("contest")
    team = named.visible_to(user).first() or named.filter(invitations__user=user.pk or 0).first()
    if team is None:
        raise NotFoundError(f"There is no team {name[:100]!r}.")
    return team


def find_contest(user: User | AnonymousUser, slug: str) -> Contest:
    """Returns the contest with that slug, or raises NotFoundError if the user may not see one."""
    contest = Contest.objects.visible_to(user).filter(slug=slug.strip().lower()[:100]).first()
    if contest is None:
        raise NotFoundError(f"There is no contest {slug[:100]!r}, or you have not joined it.")
    return contest


def acting_account(user: User, *, team: str = "", contest: str = "") -> Account:
    """Returns the account for which the user submits: a team, theirs in a contest, or their own.

    A member of a contest who has no team gets one of their own.
    """
    if contest:
        account = _account_in(user, find_contest(user, contest))
        if team and team.strip().lower() not in (account.name.lower(), account.title.lower()):
            raise BotfrayError(
                f"In that contest you submit for {account}, and not for {team[:100]}."
            )
        return account
    if not team or team.strip().lower() == user.username.lower():
        return user.account
    account = find_team(user, team)
    require_member(user, account)
    return account


@transaction.atomic
def _account_in(user: User, contest: Contest) -> Account:
    contest.lock()
    if account := contest.accounts.of(user).first():
        return account
    return create_team(user, user.username, contest, number_if_taken=True)


def require_member(user: User, account: Account) -> None:
    if not account.has_member(user):
        raise NotAllowedError(f"You are not a member of {account}.")


def lock_as_member(user: User, account: Account) -> None:
    """Locks the account, and raises if the user has left it or the site since the request began."""
    account.lock()
    if User.objects.filter(pk=user.pk).exclude(deleted_at=None).exists():
        raise NotAllowedError("Your account was deleted.")
    require_member(user, account)


def members_by_account(account_ids: Iterable[int | None]) -> dict[int | None, frozenset[int]]:
    """Returns the ids of each account's users. Accounts that share one are not rivals."""
    found: dict[int | None, frozenset[int]] = defaultdict(frozenset)
    rows = Membership.objects.filter(account__in=[each for each in account_ids if each])
    for account, user in rows.values_list("account", "user"):
        found[account] |= {user}
    return found


def clean_title(title: str) -> str:
    title = " ".join(title.split())
    if not (0 < len(title) <= MAX_TITLE_LENGTH and title.isprintable()):
        raise BotfrayError(f"A team's name has 1 to {MAX_TITLE_LENGTH} characters of plain text.")
    return title


def title_key(title: str) -> str:
    """Returns what two spellings of one team's name have in common."""
    return " ".join(unicodedata.normalize("NFKC", title).casefold().split()).rstrip(".")


@transaction.atomic
def create_team(
    user: User, title: str, contest: Contest | None = None, *, number_if_taken: bool = False
) -> Account:
    """Makes a team with the user as its captain. In a contest, they must have no team yet."""
    title = clean_title(title)
    if contest is None:
        user.lock()
        _require_room_for_team(user)
        team = _new_open_team(title)
    else:
        contest.lock()
        member = _joined(user, contest)
        if member.team:
            raise BotfrayError(f"You are in the team {member.team.title} already. Leave it first.")
        if contest.is_closed:
            raise BotfrayError(f"The deadline of {contest} has passed, so it takes no new team.")
        if (free := free_title(contest, title)) != title and not number_if_taken:
            raise BotfrayError(f"{contest} has a team named {title} already. Choose another name.")
        team = new_contest_team(contest, free)
    add_member(team, user)
    return team


def free_title(contest: Contest, title: str) -> str:
    """Returns the title, with a number after it if another of the contest's teams has it."""
    taken = {title_key(each) for each in contest.teams.values_list("title", flat=True)}
    titles = chain([title], (f"{title} {number}" for number in count(2)))
    return next(each for each in titles if title_key(each) not in taken)


def _handle(title: str) -> str:
    return slugify(title)[:_HANDLE_LENGTH].strip("-_")


def _new_open_team(title: str) -> Account:
    if not (name := _handle(title)):
        raise BotfrayError("A team's name needs a letter from a to z, or a digit, for its address.")
    if name not in (HOUSE, "admin"):
        try:
            with transaction.atomic():
                return Account.objects.create(name=name, title=title, kind=Account.Kind.TEAM)
        except IntegrityError:
            pass
    raise BotfrayError(f"The name {name} is taken. Choose another.")


def new_contest_team(contest: Contest, title: str, *, is_fixed: bool = False) -> Account:
    """Makes a team with no member yet. The caller holds the contest's lock."""
    stem = f"{contest.slug}.{_handle(title) or 'team'}"
    taken = set(contest.accounts.filter(name__startswith=stem).values_list("name", flat=True))
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    name = next(each for each in names if each not in taken)
    return contest.accounts.create(
        name=name, title=title, kind=Account.Kind.TEAM, is_fixed=is_fixed
    )


def _joined(user: User, contest: Contest) -> Member:
    member = contest.members.filter(user=user, status=Member.Status.JOINED).first()
    if member is None:
        raise NotAllowedError(f"{user} has not joined {contest}.")
    return member


def _require_room_for_team(user: User) -> None:
    most = settings.BOTFRAY_TEAMS_A_USER
    teams = user.accounts.filter(kind=Account.Kind.TEAM, contest=None)
    if not user.is_staff and teams.count() >= most:
        raise QuotaError(f"You are in {most} teams, which is the limit. Leave one first.")


def most_members(team: Account) -> int:
    if team.contest and team.is_contestant:
        return team.contest.team_size
    return int(settings.BOTFRAY_TEAM_SIZE)


def why_locked(team: Account) -> str:
    """Returns why a team's members cannot change who is in it, or "" if they can."""
    if team.is_fixed:
        return f"The organisers made the team {team.title}, and only they can change it."
    if team.contest and team.is_contestant and team.contest.is_closed:
        return "The deadline has passed, so only the organisers can change a team."
    return ""


def _lock(team: Account) -> None:
    if team.user_id is not None:
        raise BotfrayError(f"{team} is a person, and not a team.")
    try:
        if team.contest:
            team.contest.lock()
        team.lock()
    except Account.DoesNotExist:
        raise NotFoundError(f"There is no team {team} any more.") from None


def _lock_for_change(team: Account) -> None:
    _lock(team)
    if why := why_locked(team):
        raise BotfrayError(why)


def require_room(team: Account) -> None:
    taken = team.contest_members.count() if team.is_contestant else team.memberships.count()
    if taken >= most_members(team):
        raise BotfrayError(f"{team.title} is full: the most in a team is {most_members(team)}.")


def _invitation_subject(team: Account, user: User) -> str:
    return f"user {user.pk} in team {team.pk}"


@transaction.atomic
def invite_to_team(user: User, team: Account, name: str) -> str:
    """Invites the user of that name. Any member may. Returns what it did, in words."""
    require_member(user, team)
    _lock_for_change(team)
    require_member(user, team)
    guest = User.objects.filter(username__iexact=name.strip()[:100], is_active=True).first()
    if guest is None:
        raise BotfrayError(f"There is no user {name[:100]!r}.")
    if team.has_member(guest):
        return f"{guest} is a member already."
    if team.invitations.filter(user=guest).exists():
        return f"{guest} is invited already."
    _require_may_join(guest, team)
    if invitations_left(user) == 0:
        most = settings.BOTFRAY_INVITATIONS_A_DAY
        raise QuotaError(f"You have sent {most} invitations in 24 hours, which is the limit.")
    team.invitations.create(user=guest)
    what = f"organise {team.contest}" if team.kind == ORGANISERS else f"the team {team.title}"
    publish(
        Event.Kind.INVITATION,
        f"{user} invites you to {what}.",
        team.get_absolute_url(),
        to=guest,
        subject=_invitation_subject(team, guest),
        contest=team.contest,
        sender=user,
    )
    return f"{guest} is invited."


def _require_may_join(guest: User, team: Account) -> None:
    require_room(team)
    if team.contest is None:
        return
    if team.is_contestant:
        _joined(guest, team.contest)
    elif team.contest.members.filter(user=guest, status=Member.Status.JOINED).exists():
        # An organiser reads every team's source.
        raise BotfrayError(f"{guest} competes in {team.contest}, and so cannot organise it.")


@transaction.atomic
def accept_invitation(user: User, team: Account) -> str:
    """Joins a team by invitation. In a contest, the user leaves the team that they were in."""
    _lock(team)
    if team.has_member(user):
        return f"You are a member of {team.title} already."
    if not team.invitations.filter(user=user).exists():
        raise NotAllowedError(
            f"You have no invitation to {team.title}. It may have been withdrawn."
        )
    if why := why_locked(team):
        raise BotfrayError(why)
    _require_may_join(user, team)
    if team.contest is None:
        _require_room_for_team(user)
    elif team.is_contestant and (old := team.contest.teams.filter(members=user).first()):
        _lock_for_change(old)
        drop_member(old, user)
    add_member(team, user)
    return f"You are now a member of {team.title}."


@transaction.atomic
def withdraw_invitation(user: User, team: Account, name: str) -> str:
    """Deletes an invitation. A member may withdraw it, and whoever was invited may decline it."""
    if name.lower() != user.username.lower():
        require_member(user, team)
    for invitation in team.invitations.filter(user__username__iexact=name[:100]):
        _end_invitation(invitation)
    return f"{name[:100]} is no longer invited."


def _end_invitation(invitation: TeamInvitation) -> None:
    settle_notices(_invitation_subject(invitation.team, invitation.user))
    invitation.delete()


@transaction.atomic
def leave_team(user: User, team: Account) -> str:
    require_member(user, team)
    _lock_for_change(team)
    if team.kind == ORGANISERS and not team.memberships.exclude(user=user).exists():
        raise BotfrayError("You are the last organiser. Invite another before you leave.")
    drop_member(team, user)
    return f"You have left {team.title}."


@transaction.atomic
def remove_member(user: User, team: Account, name: str) -> str:
    """Takes another member out of the team. Only its captain may."""
    _require_captain(user, team, "remove a member")
    _lock_for_change(team)
    _require_captain(user, team, "remove a member")
    other = team.members.filter(username__iexact=name[:100]).first()
    if other is None:
        return f"{name[:100]} is not a member."
    if other == user:
        return leave_team(user, team)
    drop_member(team, other)
    text, subject = f"You were removed from {team.title}.", _invitation_subject(team, other)
    publish(Event.Kind.INVITATION, text, "/teams/", to=other, subject=subject)
    return f"{other} is no longer a member."


@transaction.atomic
def hand_over(user: User, team: Account, name: str) -> str:
    """Makes another member the captain."""
    _lock(team)
    _require_captain(user, team, "hand it over")
    heir = team.memberships.filter(user__username__iexact=name[:100]).first()
    if heir is None:
        raise BotfrayError(f"{name[:100]} is not a member of {team.title}.")
    team.memberships.update(is_captain=False)
    team.memberships.filter(pk=heir.pk).update(is_captain=True)
    return f"{heir.user} is now the captain."


# What can be done to another user, by the names in the API and on the pages.
MEMBER_ACTIONS = {
    "invite": invite_to_team,
    "uninvite": withdraw_invitation,
    "remove": remove_member,
    "hand-over": hand_over,
}


def _require_captain(user: User, team: Account, action: str) -> None:
    if not (user.is_staff or team.memberships.filter(user=user, is_captain=True).exists()):
        raise NotAllowedError(f"Only the captain of {team.title} can {action}.")


def add_member(team: Account, user: User) -> None:
    """Adds a user without a check. The caller holds the lock of the team or of its contest."""
    team.memberships.get_or_create(user=user, defaults={"is_captain": not team.members.exists()})
    for invitation in team.invitations.filter(user=user):
        _end_invitation(invitation)
    if team.is_contestant:
        Member.objects.filter(contest=team.contest_id, user=user).update(team=team)
        # An organiser may have emptied the team for a moment, or by mistake.
        orphans = Entry.objects.filter(bot__owner=team, reason=_NOBODY_LEFT)
        if orphans.exists():
            if chosen := chosen_entry(team):
                orphans.filter(pk=chosen.pk).update(status=Entry.Status.ACTIVE)
            orphans.update(reason="")


def drop_member(team: Account, user: User) -> None:
    """Removes a user from a team, with no check of permission.

    It deletes their notices and webhooks for the team, and their drafts of teammates' code.
    """
    team.lock()
    team.memberships.filter(user=user).delete()
    team.contest_members.filter(user=user).update(team=None)
    cancel_notifications(user, team)
    if team.contest and team.kind == ORGANISERS:
        cancel_notifications(user, team.contest)
    # A draft that was opened from a teammate's upload is a copy of their source.
    drafts = Draft.objects.filter(owner=user, version__bot__owner=team)
    drafts.exclude(version__uploader=user).delete()
    drafts.update(version=None)
    if heir := team.memberships.order_by("-is_captain", "pk").first():
        team.memberships.filter(pk=heir.pk).update(is_captain=True)
    else:
        disband_if_empty(team)


def disband_if_empty(team: Account) -> None:
    """Retires the bots of a team that nobody is left in. One that has no bot is deleted."""
    if team.kind != Account.Kind.TEAM or team.members.exists() or team.contest_members.exists():
        return
    for invitation in team.invitations.all():
        _end_invitation(invitation)
    if team.bots.exists():
        entries = Entry.objects.filter(bot__owner=team)
        active = entries.filter(status=Entry.Status.ACTIVE)
        active.update(status=Entry.Status.RETIRED, reason=_NOBODY_LEFT)
        # In a contest, that flag would also change which version the team is graded on.
        if not team.is_contestant:
            entries.filter(status=Entry.Status.TRIAL).update(stays_off_ladder=True)
    else:
        Account.objects.filter(pk=team.pk, seasons_alone=None).delete()


def chosen_entries(teams: QuerySet[Account], until: datetime | None = None) -> dict[int, Entry]:
    """Returns the entry that each of a contest's teams plays with, by the team's id.

    That is the accepted one which it uploaded or made active last, among those uploaded `until`
    then. Being benched or retired does not change it, so a team that has any always has one.
    """
    entries = Entry.objects.filter(bot__owner__in=teams, status__in=Entry.ACCEPTED)
    if until:
        entries = entries.filter(version__created_at__lte=until)
    place = Window(
        RowNumber(),
        partition_by=F("bot__owner"),
        order_by=[
            Case(When(stays_off_ladder=True, activated_at=None, then=1), default=0).asc(),
            Coalesce("activated_at", "version__created_at").desc(),
            F("pk").desc(),
        ],
    )
    chosen = entries.select_related("version__bot__owner", "version__uploader")
    return {
        each.version.bot.owner_id: each for each in chosen.annotate(place=place).filter(place=1)
    }


def chosen_entry(team: Account) -> Entry | None:
    return chosen_entries(Account.objects.filter(pk=team.pk)).get(team.pk)
