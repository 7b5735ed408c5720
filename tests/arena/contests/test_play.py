"""A contest's settings, its ladder, its deadline and its leagues."""

from random import Random

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.accounts.teams import chosen_entries
from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.entries import activate_entry
from botfray_arena.bots.house import house_version
from botfray_arena.bots.overview import current_ratings
from botfray_arena.bots.statistics import recent_statistics
from botfray_arena.contests import deadlines, members
from botfray_arena.contests.demo import create_demo_contest
from botfray_arena.contests.editing import delete_contest, edit_contest
from botfray_arena.errors import NotAllowedError, QuotaError, StaleEditError
from botfray_arena.ladders.epochs import current_ladder, open_ladders
from botfray_arena.ladders.matchmaking import queue_ladder_matches
from botfray_arena.ladders.standings import standings
from botfray_arena.leagues.actions import (
    cancel_season,
    disqualify_entrant,
    reveal_round,
    start_season,
)
from botfray_arena.leagues.corrections import void_match
from botfray_arena.leagues.entrants import enter_bot
from botfray_arena.leagues.results import faults_by_bot
from botfray_arena.models import Contest, Event, Match
from botfray_arena.workers import report_worker
from tests.rigs.arena import enter, finish
from tests.rigs.contests import contest_league, enrol, load_roster, make_contest, submit
from tests.rigs.leagues import latest, make_league, play_out, play_round, queued, tick_leagues


def field(league):
    return sorted(str(each.version) for each in latest(league).entrants())


def play_ladders():
    report_worker("one", 4, "")
    queue_ladder_matches(Random(1))
    return [finish(match) for match in Match.objects.filter(status="queued", kind="ladder")]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"slug": "a.b"}, "slug: use 1 to 40 letters"),
        ({"slug": "ALGO"}, "The slug algo is not available"),
        ({"joining": "open"}, "nobody can find a private contest"),
        ({"closes_at": "2027-03-01"}, "give the time of day too"),
        ({"hide_ladder_hours": 2}, "and there is none"),
        ({"options": {"colour": 1}}, "Unknown .* option 'colour'"),
        ({"clock": {"bank": 600}}, "limits a contest's bank to 60 s"),
        ({"deadline": "soon"}, "deadline: unknown key"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(values, words, teacher, contest):
    with pytest.raises(BotfrayError, match=words):
        make_contest(teacher, **{"slug": "second"} | values)
    assert Contest.objects.count() == 1


def test_a_contest_is_private_by_default_and_its_deadline_is_in_its_zone(teacher):
    contest = make_contest(teacher, closes_at="2027-07-01 17:00", timezone="america/new york")
    assert (contest.visibility, contest.joining) == ("private", "roster")
    assert contest.closes_at.isoformat() == "2027-07-01T21:00:00+00:00"


def test_the_operator_caps_an_organisers_contests(teacher, contest, settings, clock):
    settings.BOTFRAY_CONTESTS_AN_ORGANISER = 1
    with pytest.raises(QuotaError):
        make_contest(teacher, "second")
    clock.wait(days=10)
    make_contest(teacher, "second")
    with pytest.raises(QuotaError):
        edit_contest(teacher, contest, {"closes_at": None})


def test_an_edit_from_a_stale_form_is_refused_and_one_with_bots_keeps_its_game(teacher, contest):
    seen = contest.revision
    edit_contest(teacher, contest, {"game": "tech"})
    assert contest.ladders.get().game == "tech"
    with pytest.raises(StaleEditError):
        edit_contest(teacher, contest, {"name": "Old"}, seen)
    submit(*enrol(contest, red=["ann"]), contest)
    with pytest.raises(BotfrayError, match="keeps its game"):
        edit_contest(teacher, contest, {"game": "tactigonium"})
    with pytest.raises(BotfrayError, match="cannot be deleted"):
        delete_contest(teacher, contest)


def test_an_unused_contest_can_be_deleted_with_its_roster_and_leagues(teacher, contest):
    enrol(contest, red=["ann"])
    contest_league(contest, schedule={"deadline": True})
    delete_contest(teacher, contest)
    assert make_contest(teacher).members.count() == 0


def test_a_contest_has_its_own_ladder_under_its_own_rules(teacher, contest, alice):
    edit_contest(teacher, contest, {"clock": {"bank": 7}, "options": {"backward_maneuver": True}})
    ann, ben = enrol(contest, red=["ann"], blue=["ben"])
    inside, outside = {submit(ann, contest), submit(ben, contest)}, enter(alice)
    played = play_ladders()
    own = [match for match in played if match.contest]
    assert {match.ladder for match in own} == {contest.ladders.get()}
    for match in [*own, *(version.entries.get().trial for version in inside)]:
        assert (match.limits["bank"], match.options["backward_maneuver"]) == (7, True)
    for ladder, entrants in (
        (contest.ladders.get(), inside),
        (current_ladder("tactigonium"), {outside}),
    ):
        versions = {row.rating.version for row in standings(ladder)}
        assert {each for each in versions if not each.bot.is_house} == entrants
    house = {seat.bot for match in own for seat in match.sides if seat.bot.is_house}
    for bot in house:
        outer = sum(bot in {s.bot for s in match.sides} for match in played if not match.contest)
        assert recent_statistics(teacher, bot).matches == outer
    open_ladders()
    assert "starts afresh" in edit_contest(teacher, contest, {"clock": {"bank": 8}})[0]
    assert list(contest.ladders.values_list("epoch", "is_current").order_by("pk")) == [
        (1, False),
        (2, True),
    ]


def test_a_contests_bots_play_nowhere_else(contest, alice):
    inside, outside = submit(*enrol(contest, red=["alice"]), contest), enter(alice)
    with pytest.raises(BotfrayError, match="cannot meet"):
        challenge(alice, inside, outside)
    with pytest.raises(BotfrayError, match="There is no bot"):
        make_league(alice, [str(inside.bot), "house/greedy"])
    assert challenge(alice, inside, house_version("tactigonium", "greedy"))[0].contest == contest


def test_a_team_plays_with_what_it_uploaded_or_chose_last(contest, clock):
    [ann] = enrol(contest, red=["ann"])

    def chosen():
        [entry] = chosen_entries(contest.teams).values()
        on_ladder = [row.rating.version for row in standings(contest.ladders.get())]
        assert [each for each in on_ladder if not each.bot.is_house] == [entry.version]
        clock.wait(seconds=1)
        return entry.version

    first = submit(ann, contest, name="first")
    assert chosen() == first
    slow, quick = submit(ann, contest, name="slow", passes=None), submit(ann, contest, name="quick")
    finish(slow.entries.get().trial)
    submit(ann, contest, name="broken", passes=False)
    assert chosen() == quick
    activate_entry(ann, first.entries.get())
    assert chosen() == first


def test_rules_must_be_accepted_before_an_upload(staff, alice):
    contest = make_contest(staff, rules="No copying.")
    load_roster(staff, contest, "username\nalice")
    with pytest.raises(NotAllowedError, match="Accept the rules"):
        submit(alice, contest)
    members.join(alice, contest)
    assert submit(alice, contest)


def test_versions_freeze_by_the_time_at_which_they_arrived(contest, clock):
    ann, ben = enrol(contest, red=["ann"], blue=["ben"])
    early, _ = submit(ann, contest, name="early"), submit(ben, contest)
    final = contest_league(contest, schedule={"deadline": True})
    clock.set("2027-01-10 11:59:59")
    arrived = timezone.now()
    clock.wait(seconds=10)
    tick_leagues()
    last = submit(ann, contest, name="last", passes=None, sent_at=arrived)
    for late in (lambda: submit(ann, contest), lambda: activate_entry(ann, early.entries.get())):
        with pytest.raises(
            BotfrayError, match="deadline of Algorithms was Sun 10 Jan 2027, 12:00 UTC"
        ):
            late()
    clock.wait(hours=1)
    tick_leagues()
    assert latest(final).status == "starting"
    finish(last.entries.get().trial)
    tick_leagues()
    assert field(final) == ["algo.blue/mybot@1", "algo.red/last@1"]
    assert len(queued()) == 1


def test_each_season_enters_every_teams_chosen_bot_by_itself(teacher, contest, clock):
    sprint = contest_league(contest, schedule={"cron": "0 18 * * *"})
    ann, ben, cy, di = enrol(contest, red=["ann"], blue=["ben"], green=["cy"], grey=["di"])
    for user in (ann, ben):
        submit(user, contest)
    submit(di, contest, passes=False)
    with pytest.raises(BotfrayError, match="by itself"):
        enter_bot(ann, sprint, "algo.red/mybot")
    clock.wait(days=1)
    play_out()
    assert field(sprint) == ["algo.blue/mybot@1", "algo.red/mybot@1"]
    disqualify_entrant(teacher, sprint, "algo.blue/mybot")
    for user in (ann, ben, cy):
        submit(user, contest, name="new")
    clock.wait(days=1)
    tick_leagues()
    assert field(sprint) == ["algo.green/new@1", "algo.red/new@1"]


def test_only_organisers_give_a_contest_leagues_and_those_keep_its_rules(contest, settings):
    ann, *_ = enrol(contest, red=["ann"], blue=["ben"], green=["cy"])
    with pytest.raises(NotAllowedError, match="Only an organiser"):
        make_league(ann, [], contest="algo")
    with pytest.raises(BotfrayError, match="clock: A contest's league has the contest's"):
        contest_league(contest, clock={"bank": 1})
    settings.BOTFRAY_CONTEST_MATCHES = 2
    with pytest.raises(NotAllowedError, match="With 3 entrants a season could take 3 matches"):
        contest_league(contest, schedule={"deadline": True})


def test_moving_the_deadline_moves_its_leagues_and_members_are_reminded_once(
    teacher, contest, clock
):
    [ann] = enrol(contest, red=["ann"])
    final = contest_league(contest, schedule={"deadline": True})
    edit_contest(teacher, contest, {"closes_at": "2027-01-20 12:00"})
    final.refresh_from_db()
    assert final.next_start.isoformat() == "2027-01-20T12:00:30+00:00"
    texts = []
    for moment in ("19 11:59", "19 12:01", "19 18:00", "20 12:01"):
        clock.set(f"2027-01-{moment}")
        deadlines.remind_of_deadlines()
        texts.append([notice.text for notice in ann.notices.all()])
    reminder = ["Algorithms closes on Wed 20 Jan 2027, 12:00 UTC."]
    assert texts == [
        ["The deadline of Algorithms is now Wed 20 Jan 2027, 12:00 UTC."],
        reminder,
        reminder,
        [],
    ]
    assert Event.objects.filter(kind="deadline").count() == 2


def test_a_hidden_ladder_shows_members_nothing_new_until_the_deadline(teacher, contest, clock):
    edit_contest(teacher, contest, {"hide_ladder_hours": 6})
    [ann] = enrol(contest, red=["ann"])
    version = submit(ann, contest)
    earlier = play_ladders()
    clock.set("2027-01-10 06:00")
    secret = play_ladders()
    deadlines.show_hidden_ladders()

    def seen_by(user):
        matches = Match.objects.visible_to(user).filter(kind="ladder")
        return matches.count(), bool(current_ratings(user, [version.pk]))

    assert min(len(earlier), len(secret)) > 0
    assert (seen_by(ann), seen_by(teacher)) == (
        (len(earlier), False),
        (len(earlier + secret), True),
    )
    with pytest.raises(NotAllowedError, match="hidden until Sun 10 Jan"):
        deadlines.contest_ladder(ann, contest)
    clock.wait(hours=6)
    deadlines.show_hidden_ladders()
    assert seen_by(ann) == seen_by(teacher)


@pytest.fixture
def final(teacher):
    contest = make_contest(teacher, visibility="public")
    for user in enrol(contest, **{name: [f"u-{name}"] for name in "abcd"}):
        submit(user, contest, name=user.username)
    return contest_league(contest, format="single_elimination", reveal_rounds=True)


def public_matches():
    return Match.objects.visible_to(AnonymousUser()).filter(kind="league").count()


def test_a_final_is_played_in_secret_and_revealed_round_by_round(teacher, final):
    def told():
        return list(Event.objects.filter(kind__in=["round", "champion"]).order_by("pk"))

    finish(queued()[0], faulty=[1])
    tick_leagues()
    with pytest.raises(BotfrayError, match="Round 1 is still being played"):
        reveal_round(teacher, final, 1)
    assert len(play_out()) == 1
    season = latest(final)
    assert (public_matches(), faults_by_bot(season), told()) == (0, [], [])
    assert not season.groups.get().ties.filter(is_decided=True).exists()
    reveal_round(teacher, final, 1)
    assert (public_matches(), len(faults_by_bot(season)), len(queued())) == (2, 1, 1)
    assert [event.details.count("\n") for event in told()] == [1]
    play_out()
    with pytest.raises(BotfrayError, match="has been revealed already"):
        reveal_round(teacher, final, 1)
    assert (latest(final).champion, public_matches()) == (None, 2)
    reveal_round(teacher, final, 2)
    assert (str(latest(final).champion), public_matches()) == ("algo.a/u-a@1", 3)
    assert [event.kind for event in told()] == ["round", "round", "champion"]
    with pytest.raises(BotfrayError, match="no round that waits"):
        reveal_round(teacher, final, 3)


def test_a_secret_match_can_be_voided_and_a_cancelled_season_hides_nothing(teacher, final):
    first, _ = play_round()
    assert "is played again" in void_match(teacher, final, first.pk).notes[0]
    assert (len(play_out()), public_matches()) == (1, 0)
    cancel_season(teacher, final)
    assert public_matches() == 3


def test_a_round_robin_larger_than_one_batch_is_played_out_before_any_reveal(teacher, monkeypatch):
    monkeypatch.setattr("botfray_arena.leagues.play.TIES_AT_ONCE", 2)
    league = make_league(teacher, 4, reveal_rounds=True)
    assert len(play_out()) == 6
    shown = []
    for number in (1, 2, 3):
        reveal_round(teacher, league, number)
        shown.append(public_matches())
    assert (shown, latest(league).status) == ([2, 4, 6], "finished")


def test_the_demo_contest_is_made_once_and_takes_a_newcomer(alice, clock):
    for _ in range(2):
        create_demo_contest()
    contest = Contest.objects.get()
    play_out()
    members.join(alice, contest)
    submit(alice, contest)
    sprint = contest.leagues.first()
    start_season(contest.creator, sprint)
    assert field(sprint)[0] == "demo.alice/mybot@1"


def test_the_demo_plays_no_match_in_a_contest_that_has_no_bot(teacher, contest, settings):
    settings.BOTFRAY_DEMO, settings.BOTFRAY_LADDER_BACKLOG = True, 200
    create_demo_contest()
    report_worker("worker", 1, "")
    queue_ladder_matches(Random(1))
    played_in = Match.objects.filter(kind="ladder").values_list("contest__slug", flat=True)
    assert set(played_in) == {None, "demo"}
    edit_contest(teacher, contest, {"game": "tech", "variant": "duel"})
    assert contest.ladders.get().game == "tech"
