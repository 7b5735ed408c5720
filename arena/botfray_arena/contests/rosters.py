"""Brings a contest's members into line with a roster. All of it is done, or none.

An import only adds and updates. Nobody is removed for being left out, and an empty cell erases
nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models.functions import Lower

from botfray_arena.accounts.teams import new_contest_team, title_key
from botfray_arena.contests import members
from botfray_arena.contests.roster_files import RosterError, RosterRow
from botfray_arena.errors import StaleEditError
from botfray_arena.models import Account, Contest, Member, User
from botfray_arena.models.contests import new_code

Status = Member.Status
ENROL, INVITE, UPDATE, KEEP, SKIP = "enrol", "invite", "update", "keep", "skip"


@dataclass
class RowPlan:
    """What an import does with one row. `action` is enrol, invite, update, keep or skip."""

    row: RosterRow
    member: Member | None
    user: User | None
    action: str = KEEP
    changes: list[str] = field(default_factory=list)

    @property
    def is_placed(self) -> bool:
        return self.action != SKIP


@dataclass
class RosterPlan:
    steps: list[RowPlan]
    notes: list[str]
    renamed: dict[Account, str]

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(step.action for step in self.steps)
        return {action: counted[action] for action in (ENROL, INVITE, UPDATE, KEEP, SKIP)}

    @property
    def digest(self) -> str:
        """A value by which a form can tell that the import would now do something else."""
        return sha256(repr([(s.row, s.action, s.changes) for s in self.steps]).encode()).hexdigest()


def plan_roster(user: User, contest: Contest, rows: Sequence[RosterRow]) -> RosterPlan:
    """Returns what importing these rows would do, or raises an error that names the bad ones."""
    present = list(members.list_members(user, contest))
    steps = _match(user, rows, present)
    organisers = set(contest.organisers.members.all())
    for step in steps:
        _decide(step, may_enrol=user.is_staff, is_organiser=step.user in organisers)
    _require_teams_to_fit(contest, steps, present)
    renamed = _renamed_teams(contest, steps, present)
    with_bots = set(contest.teams.filter(bots__isnull=False))
    for step in steps:
        if step.is_placed and step.member and _changes_team(step):
            if step.member.team in renamed:
                step.changes.append("the team is renamed")
            elif step.member.team in with_bots:
                step.changes.append("leaves that team's bots behind")
    members.require_room(contest, sum(s.member is None and s.is_placed for s in steps))
    listed = {step.member for step in steps}
    absent = [str(each) for each in present if each.status in Member.PLACED and each not in listed]
    named = ", ".join(absent[:10]) + (f" and {len(absent) - 10} more" if absent[10:] else "")
    return RosterPlan(
        steps, [f"Not in this file, and left as they are: {named}."] * bool(absent), renamed
    )


def _match(user: User, rows: Sequence[RosterRow], present: list[Member]) -> list[RowPlan]:
    """Finds the member and the user that each row means."""
    active = User.objects.filter(is_active=True).annotate(lower=Lower("username"))
    named = active.filter(lower__in=[row.username.lower() for row in rows if row.username])
    by_name = {each.username.lower(): each for each in named}
    # Anybody can give an address, so only a confirmed one says who somebody is. And only staff may
    # learn whether an outsider has an account.
    addresses = EmailAddress.objects.filter(
        verified=True, user__is_active=True, email__in=[row.email for row in rows if row.email]
    )
    if not user.is_staff:
        inside = [each.user_id for each in present if each.status != Status.INVITED]
        addresses = addresses.filter(user__in=[*inside, user.pk])
    by_address = {each.email: each.user for each in addresses.select_related("user")}
    known: dict[tuple[str, object], Member] = {}
    for each in present:
        known |= dict.fromkeys(_keys(each.user, each.email, each.student_id), each)
    steps, problems = [], []
    first_lines: dict[tuple[str, object], int] = {}
    for row in rows:
        person = by_name.get(row.username.lower()) or by_address.get(row.email)
        keys = _keys(person, row.email, row.student_id)
        found = list(dict.fromkeys(known[key] for key in keys if key in known))
        member = found[0] if found else None
        keys += [("person", member.pk)] if member else []
        repeated = next((key for key in keys if key in first_lines), None)
        if not (person or row.email):
            problems.append((row.line, f"there is no user {row.username!r}."))
        elif repeated:
            problems.append(
                (row.line, f"it has the same {repeated[0]} as row {first_lines[repeated]}.")
            )
        elif found[1:]:
            problems.append((row.line, f"it mixes up two members, {found[0]} and {found[1]}."))
        elif member and member.user and row.username and person and member.user != person:
            problems.append(
                (row.line, f"that place belongs to {member.user}, and not to {person}.")
            )
        for key in keys:
            first_lines.setdefault(key, row.line)
        steps.append(RowPlan(row, member, (member and member.user) or person))
    if problems:
        raise RosterError(problems)
    return steps


def _keys(user: User | None, email: str, student_id: str) -> list[tuple[str, object]]:
    return [
        (kind, key) for kind, key in (("user", user), ("email", email), ("id", student_id)) if key
    ]


def _decide(step: RowPlan, *, may_enrol: bool, is_organiser: bool) -> None:
    row, member = step.row, step.member
    if is_organiser:
        step.action, step.changes = SKIP, ["organises the contest"]
        return
    if member and member.status in (Status.LEFT, Status.REMOVED):
        # An old file must not bring somebody back by accident.
        step.action, step.changes = SKIP, [f"stays {member.status} until invited again"]
        return
    if member:
        for label, old, new in (
            ("email", member.email, row.email),
            ("name", member.name, row.name),
            ("id", member.student_id, row.student_id),
            ("user", str(member.user or ""), str(step.user or "")),
        ):
            if new and new != old:
                step.changes.append(f"{label}: {old or 'none'} \u2192 {new}")
        if _changes_team(step):
            step.changes.append(
                f"team: {member.team.title if member.team else 'none'} \u2192 {row.team}"
            )
    status = member.status if member else None
    if status == Status.REQUESTED or (may_enrol and step.user and status != Status.JOINED):
        step.action = ENROL
    elif member is None:
        step.action = INVITE
    elif step.changes or not member.is_on_roster:
        step.action = UPDATE


def _changes_team(step: RowPlan) -> bool:
    old = step.member.team.title if step.member and step.member.team else ""
    return bool(step.row.team) and title_key(step.row.team) != title_key(old)


def _renamed_teams(
    contest: Contest, steps: list[RowPlan], present: list[Member]
) -> dict[Account, str]:
    """Returns the teams whose members all go to one new name. Each is just renamed."""
    targets = {s.member: s.row.team for s in steps if s.is_placed and _changes_team(s)}
    wanted = defaultdict(list)
    for member in present:
        if member.team:
            wanted[member.team].append(targets.get(member, ""))
    taken, renamed = {title_key(team.title) for team in contest.teams}, {}
    for team, titles in wanted.items():
        [key, *others] = {title_key(each) for each in titles}
        if key and not others and key not in taken:
            renamed[team] = titles[0]
            taken.add(key)
    return renamed


def _require_teams_to_fit(contest: Contest, steps: list[RowPlan], present: list[Member]) -> None:
    moving = [step for step in steps if step.is_placed and _changes_team(step)]
    movers = {step.member for step in moving}
    sizes = Counter(title_key(m.team.title) for m in present if m.team and m not in movers)
    problems = []
    for step in moving:
        sizes[title_key(step.row.team)] += 1
        if sizes[title_key(step.row.team)] > contest.team_size:
            why = (
                f"the team {step.row.team!r} would have more than the limit of {contest.team_size}."
            )
            problems.append((step.row.line, why))
    if problems:
        raise RosterError(problems)


@transaction.atomic
def import_roster(
    user: User,
    contest: Contest,
    rows: Sequence[RosterRow],
    *,
    send: bool = True,
    seen: str | None = None,
) -> RosterPlan:
    """Imports the rows, and with `send` sends the new invitations.

    A form passes the digest of the plan that was `seen`, and nothing is done if that has changed.
    """
    contest.lock()
    plan = plan_roster(user, contest, rows)
    if seen not in (None, plan.digest):
        raise StaleEditError(
            "Nothing was done, because the members changed after that preview. This is what the "
            "roster would do now."
        )
    for team, title in plan.renamed.items():
        contest.teams.filter(pk=team.pk).update(title=title)
    to_invite = []
    for step in plan.steps:
        if step.action not in (KEEP, SKIP):
            member = _apply(user, contest, step)
            if member.status == Status.INVITED and not member.is_mailed:
                to_invite.append(member)
    if send:
        plan.notes += members.send_invitations(user, contest, to_invite)
    return plan


def _apply(user: User, contest: Contest, step: RowPlan) -> Member:
    row = step.row
    member = step.member or Member(contest=contest, status=Status.INVITED)
    if member.status == Status.INVITED and member.email and row.email not in ("", member.email):
        # The old link went to an address that was wrong.
        member.code, member.is_mailed = new_code(), False
    is_moving = _changes_team(step)
    member.user, member.email = step.user, row.email or member.email
    member.name, member.student_id = row.name or member.name, row.student_id or member.student_id
    member.is_on_roster, member.admits_sign_up = True, member.admits_sign_up or user.is_staff
    member.save()
    if is_moving:
        members.move(member, _fixed_team(contest, row.team))
    if step.action == ENROL:
        member.status = Status.JOINED
        member.save(update_fields=["status"])
        members.join_planned_team(member)
        members.tell_member(member, f"You are now a member of {contest}. {members.DISCLOSURE}")
    return member


def _fixed_team(contest: Contest, title: str) -> Account:
    # SQLite ignores the case of ASCII letters only, so the titles are compared here.
    for pk, known in contest.teams.values_list("pk", "title"):
        if title_key(known) == title_key(title):
            contest.teams.filter(pk=pk).update(is_fixed=True)
            return contest.teams.get(pk=pk)
    return new_contest_team(contest, title, is_fixed=True)
