"""How people get into a contest, and out of it."""

import pytest
from allauth.account.models import EmailAddress

from botfray.errors import BotfrayError
from botfray_arena.account_deletion import delete_account
from botfray_arena.accounts import teams
from botfray_arena.accounts.invitations import admit, may_sign_up
from botfray_arena.accounts.users import ensure_user
from botfray_arena.bots.drafts import open_in_editor, submit_draft
from botfray_arena.contests import members
from botfray_arena.contests.announcements import announce
from botfray_arena.contests.editing import edit_contest
from botfray_arena.contests.roster_files import read_roster
from botfray_arena.contests.rosters import plan_roster
from botfray_arena.errors import NotAllowedError, NotFoundError, QuotaError, StaleEditError
from botfray_arena.models import Account, Contest, Delivery, Event, Member
from tests.rigs.arena import at_once
from tests.rigs.contests import add_to_team, enrol, load_roster, make_contest, submit

ROSTER = "email,name,team,id\na@example.org,A,Red,1\n"
ROSTER += "b@example.org,B,\uff52ed.,2\nc@example.org,C,blue,3\n"


def listed(contest):
    return [
        (m.email or str(m.user), m.status, m.team and m.team.title) for m in contest.members.all()
    ]


def sees(user, contest):
    return Contest.objects.visible_to(user).contains(contest)


def confirm(user, email, verified=True):
    EmailAddress.objects.create(user=user, email=email, verified=verified, primary=True)


@pytest.fixture
def has_mail(settings):
    settings.BOTFRAY_EMAIL_URL = "smtp://127.0.0.1"


def test_importing_again_changes_only_what_differs(teacher, contest, has_mail):
    assert load_roster(teacher, contest, ROSTER).counts["invite"] == Delivery.objects.count() == 3
    before = list(Member.objects.values())
    assert load_roster(teacher, contest, ROSTER).counts["keep"] == 3
    assert (list(Member.objects.values()), Delivery.objects.count()) == (before, 3)
    changed = "email,name,team,id\na@example.org,,,1\nbee@example.org,B,blue,2\n"
    plan = load_roster(teacher, contest, changed)
    assert [step.changes for step in plan.steps] == [
        [],
        ["email: b@example.org \u2192 bee@example.org", "team: Red \u2192 blue"],
    ]
    assert plan.notes == ["Not in this file, and left as they are: C.", "Invitations sent: 1."]
    assert [team for _, _, team in listed(contest)] == ["Red", "blue", "blue"]
    # The link that went to the wrong address is dead.
    with pytest.raises(NotFoundError):
        members.resolve_link(teacher, before[1]["code"])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("d@example.org,D,RED,4", "Row 5: the team 'RED' would have more than the limit of 2"),
        ("a@example.org,Twin,green,5", "Row 5: it has the same email as row 2"),
        ("d@example.org,D,green,3", "Row 5: it has the same id as row 4"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_made(row, words, teacher, contest):
    with pytest.raises(BotfrayError, match=words):
        load_roster(teacher, contest, ROSTER + row)
    assert (listed(contest), contest.teams.count()) == ([], 0)


def test_two_full_teams_can_swap_members(teacher, contest):
    ann, _, cy, _ = enrol(contest, red=["ann", "ben"], blue=["cy", "di"])
    load_roster(teacher, contest, "username,team\nann,blue\ncy,red")
    assert [contest.teams.of(user).get().title for user in (ann, cy)] == ["blue", "red"]


def test_staff_enrol_users_at_once_and_anyone_else_invites_them(
    teacher, contest, staff, alice, bob
):
    confirm(bob, "b@example.org")
    confirm(ensure_user("impostor"), "c@example.org", verified=False)
    roster = "username,email\nALICE,\n,b@example.org\n,c@example.org\nteacher,\n"
    plan = load_roster(teacher, contest, roster)
    assert [step.action for step in plan.steps] == ["invite", "invite", "invite", "skip"]
    # The teacher does not learn who has an address.
    assert [member.user for member in contest.members.all()] == [alice, None, None]
    assert (sees(alice, contest), sees(bob, contest)) == (False, False)
    load_roster(staff, contest, roster)
    assert [m.user for m in contest.members.filter(status="joined")] == [alice, bob]
    assert "organisers can read the source" in bob.notices.get().text
    with pytest.raises(BotfrayError, match="Row 2: there is no user 'nobody'"):
        load_roster(staff, contest, "username\nnobody")


def test_an_import_does_nothing_if_its_preview_is_out_of_date(teacher, contest):
    seen = plan_roster(teacher, contest, read_roster(ROSTER.encode())).digest
    assert listed(contest) == []
    load_roster(teacher, contest, "email\na@example.org")
    with pytest.raises(StaleEditError):
        load_roster(teacher, contest, ROSTER, seen=seen)


def test_mail_stops_at_the_quota_and_the_rest_can_be_sent_later(
    teacher, contest, has_mail, settings, clock
):
    settings.BOTFRAY_INVITATIONS_A_DAY = 2
    assert "limit of 2 in 24 hours: 1" in load_roster(teacher, contest, ROSTER).notes[-1]
    assert (len(listed(contest)), Delivery.objects.count()) == (3, 2)
    clock.wait(hours=25)
    for _ in range(2):
        members.send_unsent_invitations(teacher, contest)
    assert sorted(Delivery.objects.values_list("email", flat=True)) == [
        f"{n}@example.org" for n in "abc"
    ]


def test_a_link_gives_its_place_and_team_to_one_person(teacher, contest, alice, bob):
    load_roster(teacher, contest, ROSTER)
    first, second, _ = contest.members.all()
    for _ in range(2):
        members.join(alice, contest, first.code)
    assert (contest.teams.of(alice).get().name, sees(alice, contest)) == ("algo.red", True)
    with pytest.raises(NotFoundError):
        members.join(bob, contest, first.code)
    with pytest.raises(BotfrayError, match="on the roster already"):
        members.join(alice, contest, second.code)


@pytest.mark.django_db(transaction=True)
def test_of_several_who_use_one_link_at_once_only_one_gets_in(arena):
    contest = make_contest(ensure_user("teacher"))
    load_roster(contest.creator, contest, ROSTER)
    code, users = contest.members.first().code, [ensure_user(f"u{n}") for n in range(4)]

    def join(user):
        try:
            return bool(members.join(user, Contest.objects.get(), code))
        except NotFoundError:
            return False

    assert sum(at_once([lambda user=user: join(user) for user in users])) == 1


def test_only_a_link_from_staff_opens_a_closed_sign_up_and_only_once(
    teacher, contest, staff, alice, settings
):
    settings.BOTFRAY_SIGNUP = "closed"
    load_roster(teacher, contest, "email\na@example.org")
    load_roster(staff, contest, "email\nb@example.org")
    theirs, staffs = contest.members.values_list("code", flat=True)
    assert [may_sign_up(code) for code in ("", theirs, staffs)] == [False, False, True]
    assert (admit(alice, staffs), may_sign_up(staffs)) == (True, False)


@pytest.mark.parametrize(
    ("visibility", "joining", "by_itself", "by_link"),
    [
        ("public", "open", "joined", "joined"),
        ("public", "link", None, "joined"),
        ("public", "approval", "requested", "requested"),
        ("public", "roster", None, None),
        ("private", "link", None, "joined"),
        ("private", "approval", None, "requested"),
        ("private", "roster", None, None),
    ],
)
def test_each_way_of_joining(visibility, joining, by_itself, by_link, teacher, alice, bob):
    contest = make_contest(teacher, visibility=visibility, joining=joining)

    def status(user, code):
        try:
            return members.join(user, contest, code).status
        except (NotAllowedError, NotFoundError):
            return None

    assert (status(alice, ""), status(bob, contest.code)) == (by_itself, by_link)
    assert sees(bob, contest) == (visibility == "public" or by_link == "joined")


def test_a_request_waits_for_an_organiser_and_a_removal_holds(teacher, alice):
    contest = make_contest(teacher, joining="approval")
    member = members.join(alice, contest, contest.code)
    assert "requests to join" in teacher.notices.get().text
    with pytest.raises(NotAllowedError):
        members.approve(alice, contest, member.pk)
    members.approve(teacher, contest, member.pk)
    announce(teacher, contest, "The secret syllabus")
    assert (sees(alice, contest), alice.notices.count()) == (True, 2)
    members.remove(teacher, contest, member.pk)
    assert (sees(alice, contest), alice.notices.count()) == (False, 0)
    assert "is removed" in members.approve(teacher, contest, member.pk)
    assert load_roster(teacher, contest, "username\nalice").counts["skip"] == 1
    with pytest.raises(NotAllowedError, match="were removed"):
        members.join(alice, contest, contest.code)
    members.invite_again(teacher, contest, member.pk)
    assert members.join(alice, contest).status == "joined"


def test_somebody_who_joined_first_takes_up_their_place_on_the_roster(teacher, alice):
    contest = make_contest(teacher, joining="link")
    members.join(alice, contest, contest.code)
    version = submit(alice, contest)
    load_roster(teacher, contest, "email,id\na@example.org,7")
    members.join(alice, contest, contest.members.get(student_id="7").code)
    assert listed(contest) == [("a@example.org", "joined", "alice")]
    assert (str(version), version.bot.is_open_to(alice)) == ("algo.alice/mybot@1", True)


def test_members_form_teams_within_the_size_and_until_the_deadline(teacher, clock, alice, bob):
    contest = make_contest(teacher, visibility="public", team_size=2, closes_at="2027-01-02 12:00")
    carol = ensure_user("carol")
    for user in (alice, bob):
        members.join(user, contest)
    team = teams.create_team(alice, "Red", contest)
    with pytest.raises(NotAllowedError, match="carol has not joined"):
        teams.invite_to_team(alice, team, "carol")
    members.join(carol, contest)
    with pytest.raises(BotfrayError, match="has a team named red"):
        teams.create_team(bob, "red", contest)
    left_behind = submit(bob, contest)
    add_to_team(team, bob)
    assert (left_behind.entries.get().status, left_behind.bot.is_open_to(bob)) == ("retired", False)
    with pytest.raises(BotfrayError, match="is full"):
        teams.invite_to_team(alice, team, "carol")
    clock.wait(days=2)
    for leave in (lambda: teams.leave_team(bob, team), lambda: members.leave(bob, contest)):
        with pytest.raises(BotfrayError, match="deadline has passed"):
            leave()


def test_somebody_who_changes_team_keeps_their_own_drafts_for_the_contest(teacher, contest):
    ann, _ = enrol(contest, red=["ann"], blue=["ben"])
    draft, _ = open_in_editor(ann, submit(ann, contest))
    members.set_team(teacher, contest, ann.contest_members.get().pk, "blue")
    assert str(submit_draft(ann, draft.pk, draft.revision)) == "algo.blue/mybot@1"
    members.remove(teacher, contest, ann.contest_members.get().pk)
    with pytest.raises(NotFoundError, match="no contest"):
        submit_draft(ann, draft.pk, draft.revision)


def test_a_team_from_the_roster_is_changed_only_by_organisers(teacher, contest):
    ann, _ = enrol(contest, red=["ann", "ben"])
    with pytest.raises(BotfrayError, match="only they can change it"):
        teams.leave_team(ann, contest.teams.get())
    members.set_team(teacher, contest, ann.contest_members.get().pk, "Green")
    assert contest.teams.of(ann).get().name == "algo.green"


def test_two_contests_each_have_their_own_team_red(teacher, contest, alice):
    enrol(contest, red=["alice"])
    enrol(make_contest(teacher, "other"), red=["alice"])
    teams.create_team(alice, "red")
    names = Account.objects.of(alice).values_list("name", flat=True)
    assert sorted(names) == ["algo.red", "alice", "other.red", "red"]


def test_a_co_organiser_runs_the_contest_until_they_leave_and_cannot_compete(
    teacher, contest, alice
):
    [ann] = enrol(contest, red=["ann"])
    version = submit(ann, contest)
    with pytest.raises(BotfrayError, match="competes in"):
        teams.invite_to_team(teacher, contest.organisers, "ann")
    with pytest.raises(BotfrayError, match="last organiser"):
        teams.leave_team(teacher, contest.organisers)
    add_to_team(contest.organisers, alice)
    edit_contest(alice, contest, {"joining": "link"})
    with pytest.raises(BotfrayError, match="cannot compete"):
        members.join(alice, contest, contest.code)
    teams.leave_team(teacher, contest.organisers)
    assert [(sees(u, contest), version.bot.is_open_to(u)) for u in (teacher, alice)] == [
        (False, False),
        (True, True),
    ]


def test_the_operator_caps_a_contests_members(teacher, contest, settings):
    settings.BOTFRAY_CONTEST_MEMBERS = 2
    with pytest.raises(QuotaError, match="room for 2 people, and would have 3"):
        load_roster(teacher, contest, ROSTER)


def test_deleting_an_account_takes_its_roster_line_and_its_own_teams_name(teacher, contest, alice):
    load_roster(teacher, contest, "username,name\nalice,Alice Example")
    members.join(alice, contest)
    version = submit(alice, contest, passes=False)
    delete_account(alice)
    version.refresh_from_db()
    stored = [*Account.objects.values(), *Event.objects.values(), *Member.objects.values()]
    assert "alice" not in f"{stored} {version}".lower()
