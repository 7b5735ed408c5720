"""Teams on the open site."""

from random import Random

import pytest

from botfray.errors import BotfrayError
from botfray_arena.account_deletion import delete_account, erase_deleted_accounts
from botfray_arena.accounts import teams
from botfray_arena.accounts.tokens import issue_token
from botfray_arena.accounts.users import ensure_user
from botfray_arena.bots.drafts import open_in_editor, submit_draft
from botfray_arena.bots.entries import retire_entry
from botfray_arena.bots.remote import register_remote, still_owned
from botfray_arena.bots.versions import open_source_zip
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.ladders.matchmaking import queue_ladder_matches
from botfray_arena.matches.privacy import journals_for
from botfray_arena.models import Account, Match
from botfray_arena.workers import report_worker
from tests.rigs.arena import at_once, enter, finish
from tests.rigs.contests import add_to_team, submit
from tests.rigs.leagues import make_league, queued


@pytest.fixture
def team(alice, bob):
    made = teams.create_team(alice, "Night Owls")
    add_to_team(made, bob)
    return made


def test_every_member_uploads_and_reads_and_each_version_names_its_uploader(team, alice, bob):
    first, second = (submit(user, team="night-owls") for user in (alice, bob))
    assert [(str(v), v.uploader) for v in (first, second)] == [
        ("night-owls/mybot@1", alice),
        ("night-owls/mybot@2", bob),
    ]
    open_source_zip(bob, first).close()
    assert "private words" in journals_for(bob, first.entries.get().trial)[0].text
    with pytest.raises(NotAllowedError, match="not a member of night-owls"):
        submit(ensure_user("carol"), team="night-owls")


@pytest.mark.parametrize("how", ["leaves", "is removed"])
def test_somebody_who_goes_loses_every_access_at_once(how, team, alice, bob):
    version, token = submit(alice, team=team.name), issue_token(bob, "remote")
    submit(alice, team=team.name, passes=False)
    remote = register_remote(bob, "far", "tactigonium", team=team.name)
    open_in_editor(bob, version)
    assert still_owned({(remote.pk, token)}) == {(remote.pk, token)}
    assert "failed its trial" in bob.notices.get().text
    teams.leave_team(bob, team) if how == "leaves" else teams.remove_member(alice, team, "bob")
    entry = version.entries.get()
    for act in (
        lambda: open_source_zip(bob, version),
        lambda: open_in_editor(bob, version),
        lambda: retire_entry(bob, entry),
        lambda: submit(bob, team=team.name),
    ):
        with pytest.raises(NotAllowedError):
            act()
    assert (journals_for(bob, entry.trial), still_owned({(remote.pk, token)})) == ({}, set())
    assert (bob.drafts.count(), bob.notices.filter(text__contains="trial").count()) == (0, 0)
    assert entry.status == "active"


def test_a_draft_of_a_team_bot_is_submitted_for_that_team(team, alice, bob):
    draft, _ = open_in_editor(bob, submit(alice, team=team.name))
    version = submit_draft(bob, draft.pk, draft.revision, confirmed=str(draft.version_id))
    assert (str(version), version.uploader) == ("night-owls/mybot@2", bob)


def test_only_the_captain_removes_or_hands_over_and_the_role_passes_on(team, alice, bob):
    def captain():
        return team.memberships.get(is_captain=True).user

    for verb in (teams.remove_member, teams.hand_over):
        with pytest.raises(NotAllowedError, match="Only the captain"):
            verb(bob, team, "alice")
    teams.hand_over(alice, team, "BOB")
    assert captain() == bob
    teams.leave_team(bob, team)
    assert captain() == alice


def test_invitation_needs_consent_and_can_be_repeated_declined_or_withdrawn(team, alice):
    carol = ensure_user("carol")
    said = [teams.invite_to_team(alice, team, "carol") for _ in range(2)]
    assert said == ["carol is invited.", "carol is invited already."]
    assert (team.has_member(carol), carol.notices.count()) == (False, 1)
    teams.withdraw_invitation(carol, team, "carol")
    assert carol.notices.count() == 0
    with pytest.raises(NotAllowedError, match="no invitation"):
        teams.accept_invitation(carol, team)


def test_teams_and_users_share_one_set_of_names(team, alice):
    for title in ("BOB", "house", "night owls!"):
        with pytest.raises(BotfrayError, match="is taken"):
            teams.create_team(alice, title)
    with pytest.raises(BotfrayError, match="belongs to a team"):
        ensure_user("Night-Owls")


def test_the_last_to_leave_retires_the_bots_or_frees_the_name(alice):
    empty, used = teams.create_team(alice, "empty"), teams.create_team(alice, "used")
    version = submit(alice, team="used")
    for each in (empty, used):
        teams.leave_team(alice, each)
    assert list(Account.objects.filter(user=None)) == [used]
    assert version.entries.get().status == "retired"


def test_accounts_that_share_a_member_share_their_quotas(team, alice, bob, settings):
    settings.BOTFRAY_ACTIVE_BOTS, settings.BOTFRAY_UPLOADS_A_DAY = 1, 2
    enter(alice)
    with pytest.raises(QuotaError, match=r"\(alice/mybot\)"):
        submit(bob, team=team.name)
    enter(bob)
    settings.BOTFRAY_ACTIVE_BOTS = 5
    with pytest.raises(QuotaError, match="with your teams and teammates"):
        submit(bob, team=team.name)
    assert enter(ensure_user("carol"))


def test_accounts_that_share_a_member_never_meet_in_a_rated_match(team, alice, bob, staff):
    owls, hers, his = submit(alice, team=team.name), enter(alice), enter(bob)
    report_worker("one", 4, "")
    met = set()
    for seed in range(6):
        queue_ladder_matches(Random(seed))
        for match in Match.objects.filter(status="queued"):
            met.add(frozenset(seat.version for seat in finish(match).sides))
    assert any(owls in pair for pair in met)
    assert not met & {frozenset({owls, hers}), frozenset({owls, his})}
    make_league(staff, [str(each.bot) for each in (owls, hers, his)], rated=True)
    rated = [{seat.version for seat in match.sides} for match in queued() if match.ladder]
    assert (len(queued()), rated) == (3, [{hers, his}])


def test_a_limit_for_each_owner_counts_their_teams(team, alice, staff):
    bots = [str(each.bot) for each in (submit(alice, team=team.name), enter(alice))]
    with pytest.raises(NotAllowedError, match="at most 1 from each owner"):
        make_league(staff, bots, entrants_per_owner=1)


def test_deleting_an_account_erases_only_the_teams_that_nobody_else_is_in(team, alice, bob):
    shared = submit(alice, team=team.name, source="# Ours.")
    alone = submit(alice, team=teams.create_team(alice, "alice alone").name, source="# Mine.")
    delete_account(alice)
    for _ in range(3):
        erase_deleted_accounts()
    for version in (shared, alone):
        version.refresh_from_db()
    assert (str(shared), shared.entries.get().status) == ("night-owls/mybot@1", "active")
    open_source_zip(bob, shared).close()
    assert list(team.memberships.values_list("user", "is_captain")) == [(bob.pk, True)]
    assert (alone.is_erased, alone.bundle, "alice" in str(alone)) == (True, "", False)


@pytest.mark.django_db(transaction=True)
def test_people_who_accept_at_once_do_not_overfill_a_team(alice, settings):
    settings.BOTFRAY_TEAM_SIZE = 2
    team, guests = teams.create_team(alice, "pair"), [ensure_user(f"u{n}") for n in range(4)]
    for guest in guests:
        teams.invite_to_team(alice, team, guest.username)

    def accept(guest):
        try:
            return teams.accept_invitation(guest, Account.objects.get(pk=team.pk))
        except BotfrayError as error:
            return str(error)

    said = at_once([lambda guest=guest: accept(guest) for guest in guests])
    assert (sum("is full" in each for each in said), team.members.count()) == (3, 2)
