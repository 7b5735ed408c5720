"""What organisers and members do late, twice or out of order leaves every grade right."""

from datetime import timedelta

import pytest

from botfray.errors import BotfrayError
from botfray_arena.account_deletion import delete_account, erase_deleted_accounts
from botfray_arena.accounts.users import ensure_user
from botfray_arena.attempts.claims import abort_attempt
from botfray_arena.bots.entries import retire_entry
from botfray_arena.contests import members
from botfray_arena.contests.deadlines import extend_deadline
from botfray_arena.contests.editing import edit_contest
from botfray_arena.contests.grades import gradebook
from botfray_arena.leagues import actions, corrections
from botfray_arena.leagues.editing import amend_league
from botfray_arena.matches.queueing import retry_matches
from botfray_arena.models import Account, Entry, Match
from tests.rigs.arena import claim, finish
from tests.rigs.contests import (
    add_to_team,
    contest_league,
    enrol,
    grading_league,
    load_roster,
    submit,
)
from tests.rigs.leagues import latest, play_out, queued, tick_leagues

AFTER_DEADLINE, MUCH_LATER = "2027-01-10 14:00", "2027-01-20 14:00"
PASSED = ("graded", 100)


@pytest.fixture
def ann(contest, clock):
    """The one member of red. She and ben, of blue, have each uploaded a bot."""
    found = enrol(contest, red=["ann"], blue=["ben"])
    for each in found:
        submit(each, contest)
    clock.wait(minutes=1)
    return found[0]


@pytest.fixture
def play_at(clock):
    """Plays all that is due at that time. Entrants beat house bots, unless told to lose."""

    def play(moment, rank=1):
        clock.set(moment)
        return play_out(lambda match: [2 if s.bot.is_house else rank for s in match.sides])

    return play


def rows(contest):
    heading, *rest = gradebook(contest.creator, contest).rows()
    return {row[3]: dict(zip(heading, row, strict=True)) for row in rest}


def grade(contest, name="ann"):
    row = rows(contest)[name]
    return row["status"], row["house/random score"]


def extend(contest, team="red"):
    extend_deadline(contest.creator, contest, team, contest.closes_at + timedelta(days=2))


def test_a_deadline_that_is_cleared_and_then_set_in_the_past_starts_the_grading(
    teacher, contest, ann, play_at
):
    grading_league(contest)
    edit_contest(teacher, contest, {"closes_at": None})
    assert play_at(MUCH_LATER) == []
    edit_contest(teacher, contest, {"closes_at": "2027-01-20 13:00"})
    play_at(MUCH_LATER)
    assert grade(contest) == PASSED


def test_correcting_a_past_deadline_keeps_the_seeds_and_the_extension(
    teacher, contest, ann, play_at
):
    grading_league(contest)
    extend(contest)
    play_at(AFTER_DEADLINE)
    edit_contest(teacher, contest, {"closes_at": "2027-01-10 12:05"})
    assert play_at(AFTER_DEADLINE) == []
    assert not Match.objects.visible_to(ann).filter(kind="league").exists()
    play_at(MUCH_LATER)
    assert grade(contest) == PASSED


def test_an_extension_is_graded_though_nobody_else_submitted(contest, play_at):
    submit(*enrol(contest, red=["ann"]), contest)
    grading_league(contest)
    extend(contest)
    assert play_at(AFTER_DEADLINE) == []
    play_at(MUCH_LATER)
    assert grade(contest) == PASSED


def test_grading_that_is_set_up_months_later_grades_an_extension(contest, ann, play_at):
    extend(contest)
    play_at("2027-04-01 12:00")
    grading_league(contest)
    assert [len(play_at("2027-04-01 12:00")) for _ in range(2)] == [4, 4]
    assert (grade(contest), grade(contest, "ben")) == (PASSED, PASSED)


def test_an_unused_extension_that_is_taken_back_leaves_the_marks(teacher, contest, ann, play_at):
    grading_league(contest)
    play_at(AFTER_DEADLINE)
    extend(contest)
    assert (grade(contest), rows(contest)["ann"]["house/random passed"]) == (
        ("extension", None),
        None,
    )
    extend_deadline(teacher, contest, "red", None)
    assert (play_at(MUCH_LATER, rank=3), grade(contest)) == ([], PASSED)


def test_the_class_can_be_corrected_after_an_extension_was_graded(
    teacher, contest, ann, play_at, clock
):
    league = grading_league(contest)
    extend(contest)
    clock.set(AFTER_DEADLINE)
    tick_leagues()
    actions.disqualify_entrant(teacher, league, "algo.blue/mybot")
    play_at(MUCH_LATER)
    corrections.reinstate_entrant(teacher, league, "algo.blue/mybot")
    first, *_ = play_at(MUCH_LATER)
    assert grade(contest, "ben") == PASSED
    corrections.void_match(teacher, league, first.pk)
    play_at(MUCH_LATER, rank=3)
    assert (grade(contest), grade(contest, "ben")) == (PASSED, ("graded", 50))


def test_practice_gauntlets_replace_neither_the_frozen_version_nor_the_grades(
    teacher, contest, ann, play_at
):
    weekly = grading_league(contest, name="Practice", schedule={"cron": "0 18 * * FRI"})
    play_at("2027-01-08 18:01", rank=3)
    last = submit(ann, contest)
    assert (rows(contest)["ann"]["version"], grade(contest)) == (str(last), ("not graded", None))
    assert grade(contest, "ben") == ("graded", 0)
    grading_league(contest)
    play_at(AFTER_DEADLINE)
    assert (play_at(MUCH_LATER, rank=3), grade(contest)) == ([], PASSED)
    weekly.refresh_from_db()
    assert weekly.next_start is None
    edit_contest(teacher, contest, {"closes_at": "2027-02-01 12:00"})
    weekly.refresh_from_db()
    assert weekly.next_start.day == 22


def test_a_trial_that_the_site_failed_to_play_costs_the_team_nothing(
    teacher, contest, ann, play_at, settings
):
    settings.BOTFRAY_MAX_ATTEMPTS = 1
    grading_league(contest)
    trial = submit(ann, contest, passes=None).entries.get().trial
    abort_attempt(claim(trial), "The sandbox did not start.")
    assert f"could not finish match {trial.pk}" in teacher.notices.get().text
    assert play_at(AFTER_DEADLINE) == []
    retry_matches(teacher, Match.objects.filter(pk=trial.pk))
    finish(trial)
    play_at(AFTER_DEADLINE)
    assert (rows(contest)["ann"]["version"], grade(contest)) == ("algo.red/mybot@2", PASSED)


def test_retiring_the_old_version_does_not_drop_the_new(contest, ann):
    old, new = Entry.objects.get(bot__owner__members=ann), submit(ann, contest, passes=None)
    for _ in range(2):
        retire_entry(ann, old)
    finish(new.entries.get().trial)
    assert rows(contest)["ann"]["version"] == str(new)


def test_a_team_can_be_disqualified_before_the_first_season_and_withdrawn_only_in_one(
    teacher, contest, ann, play_at
):
    league = grading_league(contest)
    actions.disqualify_entrant(teacher, league, "algo.blue/mybot")
    with pytest.raises(BotfrayError, match="only leave a season under way"):
        actions.withdraw_entrant(ann, league, "algo.red/mybot")
    assert len(play_at(AFTER_DEADLINE)) == 4
    assert (grade(contest), grade(contest, "ben")) == (PASSED, ("disqualified", None))


def test_a_team_that_is_reinstated_in_a_secret_round_plays_it_out_in_secret(teacher, contest, ann):
    league = contest_league(contest, format="single_elimination", best_of=6, reveal_rounds=True)
    finish(queued()[0])
    actions.disqualify_entrant(teacher, league, "algo.blue/mybot")
    corrections.reinstate_entrant(teacher, league, "algo.blue/mybot")
    assert {match.is_withheld for match in play_out()} == {True}
    actions.reveal_round(teacher, league, 1)
    assert (queued(), latest(league).status) == ([], "finished")


def test_a_member_from_the_roster_cannot_take_a_classmates_link(teacher, contest, ann):
    load_roster(teacher, contest, "email,id,team\ncy@example.org,7,blue")
    with pytest.raises(BotfrayError, match="on the roster already"):
        members.join(ann, contest, contest.members.get(student_id="7").code)


def test_accepting_a_roster_late_keeps_the_team_that_was_graded(
    teacher, contest, alice, bob, play_at
):
    edit_contest(teacher, contest, {"joining": "link"})
    for user in (alice, bob):
        members.join(user, contest, contest.code)
    team = submit(alice, contest).bot.owner
    load_roster(teacher, contest, "email,id,team\na@example.org,7,blue")
    grading_league(contest)
    play_at(AFTER_DEADLINE)
    members.join(alice, contest, contest.members.get(student_id="7").code)
    assert (rows(contest)["alice"]["id"], grade(contest, "alice")) == ("7", PASSED)
    # Nor does an extension let a team take anybody on.
    extend(contest, "alice")
    with pytest.raises(BotfrayError, match="deadline has passed"):
        add_to_team(Account.objects.get(pk=team.pk), bob)


def test_a_roster_that_renames_a_team_keeps_its_bots_and_warns_of_any_other_move(
    teacher, contest, ann
):
    [renaming] = load_roster(teacher, contest, "username,team\nann,Team Red").steps
    row = rows(contest)["ann"]
    assert (row["team"], row["version"]) == ("Team Red", "algo.red/mybot@1")
    [moving] = load_roster(teacher, contest, "username,team\nann,blue").steps
    assert (renaming.changes[-1], moving.changes[-1]) == (
        "the team is renamed",
        "leaves that team's bots behind",
    )


def test_deleting_an_account_spares_a_former_teammates_upload_and_keeps_a_row(teacher, contest):
    load_roster(teacher, contest, f"username,name,id\n{ensure_user('ann')},Ann,7")
    ann, ben = enrol(contest, red=["ann", "ben"])
    _, his = submit(ann, contest), submit(ben, contest)
    load_roster(teacher, contest, "username,team\nann,green\nben,blue")
    delete_account(ann)
    erase_deleted_accounts()
    his.refresh_from_db()
    row = rows(contest)[ann.username]
    assert (his.is_erased, row["id"], row["name"], row["status"]) == (False, "7", "", "left")
    with pytest.raises(BotfrayError, match="only organiser of Algorithms"):
        delete_account(teacher)


def test_a_team_that_was_emptied_by_mistake_gets_its_place_and_its_last_upload_back(
    teacher, contest, ann
):
    member = ann.contest_members.get().pk
    assert members.set_team(teacher, contest, member, "redd") == (
        "ann is in redd, which is a new team. The bots and marks of red stay with that team."
    )
    assert Entry.objects.get(bot__owner__title="red").status == "retired"
    with pytest.raises(BotfrayError, match="was moved after that page"):
        members.set_team(teacher, contest, member, "blue", seen="red")
    members.set_team(teacher, contest, member, "red", seen="redd")
    assert Entry.objects.values_list("status", "reason").get(bot__owner__title="red") == (
        "active",
        "",
    )
    last = submit(ann, contest, passes=None)
    members.set_team(teacher, contest, member, "")
    finish(last.entries.get().trial)
    members.set_team(teacher, contest, member, "red")
    assert rows(contest)["ann"]["version"] == str(last)
    assert Entry.objects.get(bot__owner__title="red", status="active").version == last


def test_a_new_pass_mark_applies_to_the_scores_that_there_are(teacher, contest, ann, play_at):
    league = grading_league(contest, pass_marks=[50, 50])
    play_at(AFTER_DEADLINE, rank=2)
    assert rows(contest)["ann"]["baselines passed"] == 2
    notes = amend_league(teacher, league, {"pass_marks": [51, 50]})
    assert notes[-1] == "The new pass marks apply to the grades at once."
    row = rows(contest)["ann"]
    assert (row["house/random passed"], row["house/greedy passed"]) == ("no", "yes")


def test_a_reopened_contest_shows_no_marks_for_a_version_that_has_been_replaced(
    teacher, contest, ann, play_at, clock
):
    grading_league(contest)
    play_at(AFTER_DEADLINE)
    edit_contest(teacher, contest, {"closes_at": "2027-01-12 12:00"})
    last = submit(ann, contest)
    for moment in ("2027-01-11 12:00", "2027-01-12 12:00:10"):
        clock.set(moment)
        assert (rows(contest)["ann"]["version"], grade(contest)) == (
            str(last),
            ("not graded", None),
        )
        assert grade(contest, "ben") == PASSED
    play_at(MUCH_LATER, rank=3)
    assert (grade(contest), grade(contest, "ben")) == (("graded", 0), ("graded", 0))


def test_a_new_deadline_takes_down_the_notices_of_extensions_that_it_passes(teacher, contest, ann):
    extend(contest)
    edit_contest(teacher, contest, {"closes_at": "2027-01-11 12:00"})
    assert ann.notices.filter(text__contains="deadline of red").exists()
    edit_contest(teacher, contest, {"closes_at": "2027-01-13 12:00"})
    assert [each.text for each in ann.notices.filter(text__contains="deadline")] == [
        "The deadline of Algorithms is now Wed 13 Jan 2027, 12:00 UTC."
    ]


def test_a_disqualification_after_an_extension_marks_the_season_that_graded_the_team(
    teacher, contest, ann, play_at
):
    league = grading_league(contest)
    extend(contest)
    play_at(AFTER_DEADLINE)
    play_at(MUCH_LATER)
    blue = league.seasons.get(number=1).participants.filter(bot__owner__title="blue")
    actions.disqualify_entrant(teacher, league, "algo.blue/mybot")
    assert (blue.get().status, grade(contest, "ben")) == ("disqualified", ("disqualified", None))
    corrections.reinstate_entrant(teacher, league, "algo.blue/mybot")
    assert (blue.get().status, play_at(MUCH_LATER), grade(contest, "ben")) == (
        "playing",
        [],
        PASSED,
    )


def test_a_student_who_is_removed_from_the_roster_keeps_a_row(teacher, contest, ann):
    members.remove(teacher, contest, ann.contest_members.get().pk)
    assert rows(contest)["ann"]["status"] == "removed"


def test_who_leaves_and_comes_back_gets_only_a_team_of_their_own_uploads_back(teacher, contest):
    edit_contest(teacher, contest, {"joining": "link"})
    ann, ben, cat = users = [ensure_user(name) for name in ("ann", "ben", "cat")]
    for user in users:
        members.join(user, contest, contest.code)
    own, shared = submit(ann, contest).bot.owner, submit(ben, contest).bot.owner
    add_to_team(shared, cat)
    members.leave(ben, contest)
    submit(cat, contest)
    for user in (ann, cat):
        members.leave(user, contest)
    assert [members.join(each, contest, contest.code).team for each in users] == [own, None, None]
    assert (own.has_member(ann), Entry.objects.get(bot__owner=own).status) == (True, "active")


def test_a_deadline_that_is_moved_and_put_back_keeps_the_marks(teacher, contest, ann, play_at):
    grading_league(contest)
    play_at(AFTER_DEADLINE)
    for closes_at in ("2027-01-15 12:00", "2027-01-10 12:00"):
        edit_contest(teacher, contest, {"closes_at": closes_at})
    assert (play_at(MUCH_LATER, rank=3), grade(contest)) == ([], PASSED)


def test_a_trial_run_of_the_grading_does_not_stand_in_for_the_real_one(
    teacher, contest, ann, play_at, clock
):
    league = grading_league(contest)
    actions.start_season(teacher, league)
    play_at("2027-01-02 12:00", rank=3)
    edit_contest(teacher, contest, {"closes_at": "2027-01-02 11:00"})
    play_at(MUCH_LATER)
    assert grade(contest) == PASSED


def test_leaving_and_joining_does_not_undo_an_organisers_move(teacher, contest, ann):
    members.set_team(teacher, contest, ann.contest_members.get().pk, "")
    members.leave(ann, contest)
    assert members.join(ann, contest).team is None


def test_who_is_approved_again_gets_their_team_back(teacher, contest):
    edit_contest(teacher, contest, {"joining": "approval"})
    ann = ensure_user("ann")
    members.approve(teacher, contest, members.join(ann, contest, contest.code).pk)
    team = submit(ann, contest).bot.owner
    members.leave(ann, contest)
    members.approve(teacher, contest, members.join(ann, contest, contest.code).pk)
    assert ann.contest_members.get().team == team


def test_a_team_that_was_emptied_twice_gets_only_its_chosen_version_back(teacher, contest, ann):
    member, last = ann.contest_members.get().pk, submit(ann, contest, passes=None)
    members.set_team(teacher, contest, member, "")
    finish(last.entries.get().trial)
    load_roster(teacher, contest, "email,team\nnew@example.org,red")
    members.remove(teacher, contest, contest.members.get(user=None).pk)
    members.set_team(teacher, contest, member, "red")
    assert Entry.objects.get(bot__owner__title="red", status="active").version == last
