"""Joining and leaving a contest, and what its organisers do with its people."""

from collections.abc import Iterable
from dataclasses import dataclass

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.accounts import teams
from botfray_arena.errors import NotAllowedError, NotFoundError, QuotaError, StaleEditError
from botfray_arena.events.notices import settle_notices
from botfray_arena.events.outbox import (
    cancel_notifications,
    invitations_left,
    mail_invitation,
    publish,
)
from botfray_arena.models import Account, Bot, Contest, Event, Member, User, Version
from botfray_arena.models.contests import new_code

# The most members of a contest that staff made. Any other has BOTFRAY_CONTEST_MEMBERS.
MOST_MEMBERS = 5_000
DISCLOSURE = "Its organisers can read the source and the logs of the bots that you enter in it."

Status = Member.Status


@dataclass(frozen=True)
class Link:
    """What a link to join leads to. `member` is None for the one that a whole contest shares."""

    contest: Contest
    member: Member | None


def resolve_link(user: User | AnonymousUser, code: str) -> Link:
    """Returns what a code invites to, or raises NotFoundError if this user cannot use it."""
    member = Member.objects.filter(code=code).select_related("contest", "team").first()
    if member and member.status != Status.REMOVED:
        is_waiting = member.status == Status.INVITED and None in (member.user_id, user.pk)
        if is_waiting or (user.pk and member.user_id == user.pk):
            return Link(member.contest, member)
    shared = Contest.objects.filter(code=code).exclude(joining=Contest.Joining.ROSTER)
    if contest := shared.first():
        return Link(contest, None)
    raise NotFoundError("That link is wrong, has been used or withdrawn, or is somebody else's.")


def _confirmed_addresses(user: User | AnonymousUser) -> QuerySet[EmailAddress, str]:
    own = EmailAddress.objects.filter(user=user.pk or 0, verified=True)
    return own.values_list("email", flat=True)  # type: ignore[no-any-return]


def invitations_of(user: User | AnonymousUser) -> QuerySet[Member]:
    """Returns the places that wait for the user, by their name or a confirmed address."""
    theirs = Q(user=user.pk or 0) | Q(user=None, email__in=_confirmed_addresses(user))
    return Member.objects.filter(theirs, status=Status.INVITED).select_related("contest")


def member_of(user: User | AnonymousUser, contest: Contest) -> Member | None:
    return contest.members.filter(user=user.pk or 0).select_related("team").first()


def list_members(user: User | AnonymousUser, contest: Contest) -> QuerySet[Member]:
    """Returns everyone with a place. It has their names and addresses, so only organisers may."""
    contest.require_organiser(user)
    return contest.members.select_related("user", "team")


def require_room(contest: Contest, more: int) -> None:
    most = MOST_MEMBERS if contest.creator.is_staff else settings.BOTFRAY_CONTEST_MEMBERS
    held = contest.members.filter(status__in=[*Member.PLACED, Status.REQUESTED]).count()
    if more > 0 and held + more > most:
        raise QuotaError(f"{contest} has room for {most:,} people, and would have {held + more:,}.")


@transaction.atomic
def join(user: User, contest: Contest, code: str = "") -> Member:
    """Accepts the rules, and joins or asks to. `code` is from the link that was followed."""
    contest.lock()
    if contest.organisers.has_member(user):
        raise BotfrayError(f"You organise {contest}, so you cannot compete in it.")
    link = resolve_link(user, code) if code else None
    if link and link.contest != contest:
        raise NotFoundError("That link is for another contest.")
    member = member_of(user, contest)
    if member and member.status == Status.REMOVED:
        raise NotAllowedError(f"You were removed from {contest}. Ask its organisers to invite you.")
    invited = (link and link.member) or invitations_of(user).filter(contest=contest).first()
    if invited and invited != member:
        member = _claim(user, invited, member)
    was = member.status if member else None
    if was in Member.PLACED or (member and was == Status.LEFT and member.is_on_roster):
        status = Status.JOINED
    else:
        status = _status_of_newcomer(contest, has_link=link is not None)
    require_room(contest, was in (None, Status.LEFT))
    member = member or Member(contest=contest, user=user)
    member.status, member.accepted_at = status, member.accepted_at or timezone.now()
    member.save()
    if status == Status.JOINED:
        join_planned_team(member)
    elif was != Status.REQUESTED:
        _tell_of_requests(contest)
    return member


def _own_empty_team(user: User, contest: Contest) -> Account | None:
    """Returns a team that the user left empty, and whose versions are all their own uploads."""
    others = Version.objects.filter(bot__owner__contest=contest).exclude(uploader=user)
    empty = contest.teams.filter(contest_members=None, bots__versions__uploader=user)
    team = empty.exclude(pk__in=others.values("bot__owner")).order_by("pk").last()
    # Only an organiser can have taken them out of a locked team, and that must hold.
    return None if team is None or teams.why_locked(team) else team


def _claim(user: User, invited: Member, own: Member | None) -> Member:
    """Gives a place on the roster to the user, in place of any that they took by themselves."""
    if own:
        if own.is_on_roster:
            raise BotfrayError("You are on the roster already, so that link is somebody else's.")
        # A frozen version is theirs to be graded on, whatever the roster says.
        if own.team and invited.team not in (None, own.team) and not own.team.is_frozen:
            teams.drop_member(own.team, user)
        elif own.team:
            move(invited, own.team)
        own.delete()
    invited.user = user
    return invited


def _status_of_newcomer(contest: Contest, *, has_link: bool) -> Member.Status:
    if contest.is_closed:
        raise BotfrayError(f"The deadline of {contest} has passed.")
    is_public = contest.visibility == Contest.Visibility.PUBLIC
    if contest.joining == Contest.Joining.APPROVAL and (has_link or is_public):
        return Status.REQUESTED
    if contest.joining == Contest.Joining.OPEN or (has_link and contest.joining == "link"):
        return Status.JOINED
    raise NotAllowedError(f"{contest} is by invitation. Ask its organisers for a link.")


def _subject(member: Member) -> str:
    return f"member {member.pk}"


def join_planned_team(member: Member) -> None:
    """Puts a member who has just joined in the team that was planned, or that they left empty."""
    settle_notices(_subject(member))
    if member.user and member.team is None:
        member.team = _own_empty_team(member.user, member.contest)
    if member.team and member.user:
        teams.add_member(member.team, member.user)


def tell_member(member: Member, text: str) -> None:
    if member.user:
        contest, subject = member.contest, _subject(member)
        link = contest.get_absolute_url()
        publish(Event.Kind.INVITATION, text, link, to=member.user, subject=subject, contest=contest)


def _tell_of_requests(contest: Contest) -> None:
    subject = f"requests to join {contest.pk}"
    if contest.members.filter(status=Status.REQUESTED).exists():
        text = f"{contest} has requests to join that wait for an answer."
        link = f"{contest.get_absolute_url()}members/"
        publish(Event.Kind.INVITATION, text, link, to=contest.organisers, subject=subject)
    else:
        settle_notices(subject)


@transaction.atomic
def leave(user: User, contest: Contest) -> None:
    """Leaves a contest and its team, or takes back a request. The team keeps its bots."""
    contest.lock()
    member = member_of(user, contest)
    if member is None or member.status in (Status.LEFT, Status.REMOVED):
        return
    if member.status == Status.JOINED and member.team and (why := teams.why_locked(member.team)):
        raise BotfrayError(f"{why} Ask them to take you out.")
    take_out(member, Status.LEFT)


def take_out(member: Member, status: Member.Status) -> None:
    """Takes a member out of the contest and their team, with their notices and invitations."""
    had_asked = member.status == Status.REQUESTED
    move(member, None)
    member.status = status
    member.save(update_fields=["status"])
    if member.user:
        cancel_notifications(member.user, member.contest)
        member.user.team_invitations.filter(team__contest=member.contest).delete()
    if had_asked and not member.contest.members.filter(status=Status.REQUESTED).exists():
        _tell_of_requests(member.contest)


def move(member: Member, team: Account | None) -> None:
    """Puts a member in a team, or in none, without a check. The caller holds the contest's lock."""
    old, member.team = member.team, team
    if old == team:
        return
    member.save(update_fields=["team"])
    if old and member.user and member.status == Status.JOINED:
        teams.drop_member(old, member.user)
    elif old:
        teams.disband_if_empty(old)
    if team and member.user and member.status == Status.JOINED:
        teams.add_member(team, member.user)


def _locked_member(user: User, contest: Contest, member_id: int) -> Member:
    contest.lock()
    member = list_members(user, contest).filter(pk=member_id).first()
    if member is None:
        raise NotFoundError(f"{contest} has no such member.")
    return member


@transaction.atomic
def approve(user: User, contest: Contest, member_id: int) -> str:
    """Approves a request to join, and returns a sentence that says what was done."""
    member = _locked_member(user, contest, member_id)
    if member.status != Status.REQUESTED:
        return f"{member} is not waiting for approval, and is {member.status}."
    if member.user and contest.organisers.has_member(member.user):
        raise BotfrayError(f"{member} organises {contest}, and so cannot compete in it.")
    member.status = Status.JOINED
    member.save(update_fields=["status"])
    join_planned_team(member)
    tell_member(member, f"You are now a member of {contest}.")
    if not contest.members.filter(status=Status.REQUESTED).exists():
        _tell_of_requests(contest)
    return f"{member} has joined."


@transaction.atomic
def remove(user: User, contest: Contest, member_id: int) -> str:
    """Removes a member, turns down a request, or withdraws an invitation."""
    member = _locked_member(user, contest, member_id)
    take_out(member, Status.REMOVED)
    return f"{member} is removed."


@transaction.atomic
def invite_again(user: User, contest: Contest, member_id: int) -> str:
    """Gives a new link to somebody who has not joined. Their old one stops working."""
    member = _locked_member(user, contest, member_id)
    if member.status in (Status.JOINED, Status.REQUESTED):
        return f"{member} needs no invitation, and is {member.status}."
    require_room(contest, member.status != Status.INVITED)
    member.status, member.code, member.is_mailed = Status.INVITED, new_code(), False
    member.admits_sign_up |= user.is_staff
    member.save()
    return " ".join([f"{member} has a new link.", *send_invitations(user, contest, [member])])


# What organisers do with one member, by the names in the API and on the pages.
MEMBER_ACTIONS = {"approve": approve, "remove": remove, "invite": invite_again}


@transaction.atomic
def set_team(
    user: User, contest: Contest, member_id: int, title: str, seen: str | None = None
) -> str:
    """Moves a member to the team with this name, which is made if need be, or with "" to none.

    A form passes the name of the team that it showed as `seen`, so that it undoes no later move.
    """
    member = _locked_member(user, contest, member_id)
    if member.status not in Member.PLACED:
        raise BotfrayError(f"{member} is {member.status}, and so can have no team.")
    old = member.team
    if seen not in (None, old.title if old else ""):
        raise StaleEditError(
            f"Nothing was done, because {member} was moved after that page was opened."
        )
    team, where = None, "no team"
    if title.strip():
        title = teams.clean_title(title)
        if team := _team_titled(contest, title):
            where = team.title
        else:
            team = teams.new_contest_team(contest, title, is_fixed=True)
            where = f"{title}, which is a new team"
        if team != old:
            teams.require_room(team)
    move(member, team)
    if old and old != team and Bot.objects.filter(owner=old.pk).exists():
        return f"{member} is in {where}. The bots and marks of {old.title} stay with that team."
    return f"{member} is in {where}."


def _team_titled(contest: Contest, name: str) -> Account | None:
    wanted = teams.title_key(name)
    return next((t for t in contest.teams if wanted in (teams.title_key(t.title), t.name)), None)


def team_named(contest: Contest, name: str) -> Account:
    """Returns the team with that name, or that of the member with that user name, address or id.

    A member who has none gets one of their own.
    """
    if team := _team_titled(contest, name):
        return team
    wanted = name.strip()[:254]
    named = Q(user__username__iexact=wanted) | Q(email=wanted.lower()) | Q(student_id=wanted)
    member = contest.members.filter(named, status__in=Member.PLACED).first() if wanted else None
    if member is None:
        raise BotfrayError(f"{contest} has no team or member {name[:100]!r}.")
    if member.team is None:
        title = member.user.username if member.user else f"member {member.pk}"
        move(member, teams.new_contest_team(contest, teams.free_title(contest, title)))
    assert member.team is not None
    return member.team


def unsent_invitations(contest: Contest) -> QuerySet[Member]:
    waiting = contest.members.filter(status=Status.INVITED, is_mailed=False).select_related("user")
    return waiting if settings.BOTFRAY_EMAIL_URL else waiting.exclude(user=None)


@transaction.atomic
def send_unsent_invitations(user: User, contest: Contest) -> list[str]:
    contest.lock()
    contest.require_organiser(user)
    return send_invitations(user, contest, unsent_invitations(contest)) or [
        "None was left to send."
    ]


def send_invitations(user: User, contest: Contest, members: Iterable[Member]) -> list[str]:
    """Sends these members their links, as far as the user's quota goes, and returns notes."""
    wanted = list(members)
    reachable = [each for each in wanted if each.user or settings.BOTFRAY_EMAIL_URL]
    sent = reachable[: invitations_left(user)]
    text = f"{user} invites you to the contest {contest}."
    for member in sent:
        if member.user:
            publish(
                Event.Kind.INVITATION,
                text,
                member.join_path,
                to=member.user,
                subject=_subject(member),
                contest=contest,
                sender=user,
            )
        else:
            mail_invitation(user, member, text, "The link is yours alone. Open it to join.")
    contest.members.filter(pk__in=[each.pk for each in sent]).update(is_mailed=True)
    notes = [f"Invitations sent: {len(sent)}."] if sent else []
    if over := len(reachable) - len(sent):
        most = settings.BOTFRAY_INVITATIONS_A_DAY
        notes.append(
            f"Invitations past your limit of {most} in 24 hours: {over}. Send them tomorrow from "
            "the list of members, or download their links there."
        )
    if len(reachable) < len(wanted):
        notes.append("This site sends no mail, so download the links from the list of members.")
    return notes


@transaction.atomic
def renew_link(user: User, contest: Contest) -> None:
    """Gives the contest a new link to share. The old one stops working."""
    contest.lock()
    contest.require_organiser(user)
    contest.code = new_code()
    contest.save(update_fields=["code"])
