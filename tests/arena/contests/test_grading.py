"""Gauntlets, extensions, and the files that a teacher takes away."""

import csv
import zipfile
from collections import defaultdict
from datetime import datetime
from io import BytesIO

import openpyxl
import pytest

from botfray.errors import BotfrayError
from botfray_arena.contests.deadlines import extend_deadline
from botfray_arena.contests.grades import gradebook
from botfray_arena.contests.sources import sources_zip
from botfray_arena.contests.spreadsheets import as_csv, as_xlsx
from botfray_arena.errors import NotAllowedError
from botfray_arena.formats.gauntlet import score_of
from botfray_arena.ladders.standings import standings
from botfray_arena.leagues.actions import disqualify_entrant, withdraw_entrant
from botfray_arena.models import Match
from tests.rigs.arena import enter, finish
from tests.rigs.contests import BASELINES, enrol, grading_league, load_roster, submit
from tests.rigs.leagues import (
    field_of,
    latest,
    make_league,
    names,
    order,
    play_out,
    queued,
    tick_leagues,
)

AFTER_DEADLINE = "2027-01-10 12:01"
EXTENSION = datetime(2027, 1, 12, 12)


def between_the_two(match):
    """Every entrant beats random, and loses to greedy."""
    strengths = [{"random": 3, "greedy": 1}.get(name, 2) for name in names(match)]
    return [sorted(strengths).index(each) + 1 for each in strengths]


def grades(contest):
    rows = csv.DictReader(as_csv(gradebook(contest.creator, contest).rows()).splitlines())
    return {row["username"] or row["email"]: row for row in rows}


def seeds_of(matches):
    """Returns each entrant's list of (baseline, seat, seed)."""
    found = defaultdict(list)
    for match in matches:
        own, baseline = sorted(match.sides, key=lambda seat: seat.bot.is_house)
        found[str(own.bot)].append((baseline.bot.name, own.number, match.seed))
    return {bot: sorted(each) for bot, each in found.items()}


def visible(user):
    return Match.objects.visible_to(user).filter(kind="league").count()


@pytest.fixture
def students(contest):
    ann, ben, cy, di = enrol(contest, red=["ann", "ben"], blue=["cy"], green=["di"])
    submit(ben, contest, source="# Red's.")
    submit(cy, contest, source="# Blue's.")
    return ann, ben, cy, di


def test_each_entrant_plays_only_the_baselines_on_the_same_seeds_from_each_seat(teacher, alice):
    league = make_league(teacher, 3, format="gauntlet", baselines=BASELINES, best_of=None)
    first = finish(queued()[0], between_the_two(queued()[0]))
    assert (visible(alice), visible(teacher) > 0) == (0, True)
    played = seeds_of([first, *play_out(between_the_two)])
    [shared] = {tuple(each) for each in played.values()}
    assert (len(played), len(shared), len({seed for *_, seed in shared})) == (3, 20, 10)
    assert {(baseline, seat) for baseline, seat, _ in shared} == {
        (baseline, seat) for baseline in ("random", "greedy") for seat in (0, 1)
    }
    assert (visible(alice), order(league)) == (60, ["b01", "b02", "b03"])


def test_a_baseline_fills_every_other_side_of_a_larger_table(teacher):
    entrants = field_of(teacher, 1, game="tactical-tech", variant="three")
    rules = {"game": "tactical-tech", "variant": "three", "format": "gauntlet", "best_of": None}
    league = make_league(teacher, entrants, baselines=["house/random"], **rules)
    played = play_out(between_the_two)
    sides = len(played[0].sides)
    assert (sides > 2, len(played) % sides) == (True, 0)
    assert {names(match).index("b01") for match in played} == set(range(sides))
    assert latest(league).groups.get().ties.get().scores[0] == len(played)


def test_a_gauntlet_can_choose_who_goes_on_to_a_bracket(teacher):
    stages = [{"format": "gauntlet", "baselines": ["house/greedy"], "advance": 2}]
    league = make_league(teacher, 3, stages=[*stages, {"format": "single_elimination"}])
    play_out(lambda match: (2, 1) if names(match)[0] == "b01" else (1, 2))
    assert order(league)[2] == "b01"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"baselines": []}, "a gauntlet needs baselines"),
        ({"baselines": ["alice/mybot"]}, "a house bot or the organiser's"),
        ({"baselines": ["house/nobody"]}, "There is no bot"),
        ({"baselines": ["teacher/b01"]}, "both an entrant and a baseline"),
        ({"pass_marks": [50]}, "a pass mark for each of the 2 baselines"),
        ({"pass_marks": [0.9, 0.5]}, "in percent"),
        ({"rated": True}, "ratings would give away"),
        ({"schedule": {"deadline": True}}, "a contest that has a deadline"),
    ],
)
def test_a_bad_gauntlet_is_refused_with_its_cause(values, words, teacher, alice):
    enter(alice)
    with pytest.raises(BotfrayError, match=words):
        make_league(teacher, 2, **{"format": "gauntlet", "baselines": BASELINES} | values)


def test_an_organisers_baseline_stays_private(teacher, contest, students, clock):
    secret = submit(teacher, contest, name="hard")
    assert secret not in [row.rating.version for row in standings(contest.ladders.get())]
    assert not Match.objects.visible_to(students[0]).filter(seats__version=secret).exists()
    assert not secret.bot.is_open_to(students[0])
    with pytest.raises(NotAllowedError, match="is neither"):
        grading_league(contest, baselines=["algo.red/mybot"])
    grading_league(contest, baselines=["algo.organisers/hard"])
    clock.set(AFTER_DEADLINE)
    assert {secret in [seat.version for seat in match.sides] for match in play_out()} == {True}


def test_grades_have_a_row_for_every_student(teacher, contest, students, clock):
    load_roster(teacher, contest, "email,id,name\nlate@example.org,0042,Never Came")
    league = grading_league(contest, best_of=4, pass_marks=[100, 25])
    assert (grades(contest)["ann"]["status"], grades(contest)["ann"]["house/random passed"]) == (
        "not graded",
        "",
    )
    clock.set(AFTER_DEADLINE)
    tick_leagues()
    lucky = next(
        m for m in queued() if [str(s.bot) for s in m.sides] == ["algo.red/mybot", "house/greedy"]
    )
    finish(lucky, (1, 2))
    assert grades(contest)["ann"]["status"] == "being graded"
    play_out(between_the_two)
    rows = grades(contest)
    assert list(rows) == ["ann", "ben", "cy", "di", "late@example.org"]
    assert rows["ann"] == rows["ben"] | {"username": "ann"}
    assert list(rows["ann"].values())[4:] == [
        *("red", "algo.red/mybot@1", "2027-01-01T12:00:00+00:00", "ben", "graded"),
        *("100", "15.8", "100", "4", "0", "100", "yes"),
        *("25", "0", "88.1", "4", "0", "25", "yes"),
        "2",
    ]
    brief = [
        (r["id"], r["status"], r["house/greedy score"], r["baselines passed"])
        for r in rows.values()
    ]
    assert brief[2:] == [
        ("", "graded", "0", "1"),
        ("", "no submission", "", "0"),
        ("0042", "not joined", "", "0"),
    ]
    disqualify_entrant(teacher, league, "algo.blue/mybot")
    assert (grades(contest)["cy"]["status"], grades(contest)["cy"]["baselines passed"]) == (
        "disqualified",
        "0",
    )
    with pytest.raises(NotAllowedError):
        gradebook(students[0], contest)


def test_only_organisers_withdraw_a_team_and_it_loses_what_it_did_not_play(
    contest, students, clock
):
    league = grading_league(contest, best_of=4, baselines=["house/greedy"])
    clock.set(AFTER_DEADLINE)
    tick_leagues()
    finish(queued()[0], (1, 2))
    with pytest.raises(NotAllowedError):
        withdraw_entrant(students[0], league, "algo.red/mybot")
    withdraw_entrant(contest.creator, league, "algo.red/mybot")
    row = grades(contest)["ann"]
    assert (row["status"], row["house/greedy score"], row["house/greedy passed"]) == (
        "withdrawn",
        "25",
        "no",
    )


def test_a_team_with_an_extension_is_graded_alone_on_seeds_that_stayed_secret(
    teacher, contest, students, clock
):
    ann, _, cy, di = students
    league = grading_league(contest)
    for name in ("blue", "DI"):
        extend_deadline(teacher, contest, name, EXTENSION)
    clock.set(AFTER_DEADLINE)
    main = seeds_of(play_out(between_the_two))
    assert (list(main), visible(ann), grades(contest)["cy"]["status"]) == (
        ["algo.red/mybot"],
        0,
        "extension",
    )
    with pytest.raises(BotfrayError, match="frozen"):
        submit(ann, contest)
    submit(cy, contest)
    assert play_out() == []
    clock.set("2027-01-12 12:01")
    with pytest.raises(BotfrayError, match="was Tue 12 Jan"):
        submit(cy, contest)
    alone = seeds_of(play_out(between_the_two))
    for _ in range(3):
        tick_leagues()
    assert alone == {"algo.blue/mybot": main["algo.red/mybot"]}
    assert [s.status for s in league.seasons.order_by("number")] == [
        "finished",
        "finished",
        "cancelled",
    ]
    rows = grades(contest)
    assert [
        (rows[user.username]["version"], rows[user.username]["status"]) for user in (ann, cy, di)
    ] == [
        ("algo.red/mybot@1", "graded"),
        ("algo.blue/mybot@2", "graded"),
        ("", "no submission"),
    ]
    assert (visible(ann), league.seasons.exclude(champion=None).count()) == (8, 0)


def test_an_extension_given_after_the_seeds_were_shown_gets_new_ones(
    teacher, contest, students, clock
):
    grading_league(contest)
    clock.set(AFTER_DEADLINE)
    main = play_out(between_the_two)
    assert visible(students[2]) == 8
    extend_deadline(teacher, contest, "cy", EXTENSION)
    submit(students[2], contest)
    clock.wait(hours=1)
    # Taking it back ends it now, so what the team has uploaded is still graded.
    extend_deadline(teacher, contest, "cy", None)
    clock.wait(minutes=1)
    again = play_out(lambda match: [2 if seat.bot.is_house else 1 for seat in match.sides])
    assert (len(again), {m.seed for m in again} & {m.seed for m in main}) == (4, set())
    assert [grades(contest)[name]["house/greedy score"] for name in ("ann", "cy")] == ["0", "100"]


def test_sources_hold_each_teams_frozen_version(teacher, contest, students):
    submit(students[0], contest, source="# Broken.", passes=False)
    archive = zipfile.ZipFile(BytesIO(b"".join(sources_zip(gradebook(teacher, contest)))))
    assert {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")} == {
        "red/bot.py": b"# Red's.",
        "blue/bot.py": b"# Blue's.",
    }
    assert (
        "red,red,algo.red/mybot@1,2027-01-01T12:00:00+00:00,ben"
        in archive.read("index.csv").decode()
    )


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "a;=1", 'a;"=1'])
def test_peoples_text_stays_text_in_a_spreadsheet(text):
    for separator in ",;":
        [cells] = csv.reader([as_csv([[text, 1.5]]).strip()], delimiter=separator)
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in cells)
    cell = openpyxl.load_workbook(BytesIO(as_xlsx([[text]]))).active["A1"]
    assert (cell.value, cell.data_type) == (text, "s")


def test_an_interval_counts_a_rotation_as_one_result():
    by_seat, by_seed = score_of([1, 0] * 50, 2), score_of([1, 1, 0, 0] * 25, 2)
    assert by_seat.percent == by_seed.percent == 50
    # 1.96 standard errors of 50 results that are 0 or 1.
    assert (by_seed.low, by_seed.high) == pytest.approx((36.14, 63.86), abs=0.01)
    assert by_seed.low < by_seat.low < 50
