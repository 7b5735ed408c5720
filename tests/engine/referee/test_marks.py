"""Marks on the board: what the referee keeps of them, and that they can do a bot no harm."""

import re

import pytest

from botfray import games, wire
from botfray.referee.journal import JournalRecorder
from botfray.referee.marks import MAX_MATCH_MARKS, MarkRecorder
from botfray.replays.reader import Replay
from botfray.sdk.marks import mark_message
from botfray.v1.bot_pb2 import Mark
from botfray.v1.tactical_tech_pb2 import TacticalTech
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play, raw_source


def recorder_for(game, variant=None):
    rules = games.get(game)
    return MarkRecorder(rules.square_names(rules.setup(variant)))


@pytest.mark.parametrize(
    ("game", "variant", "given", "place"),
    [
        ("tactigonium", None, 0, "a1"),
        ("tactigonium", None, " C3", "c3"),
        ("tech", "duel", 4, "b2"),
        ("tech", "teams", 4, "e1"),
        ("tactical-tech", None, 7 * 64 + 4, "(4, 7)"),
        ("tactical-tech", None, "4,7", "(4, 7)"),
        ("tactical-tech", None, TacticalTech.Square(x=4, y=7), "(4, 7)"),
        ("tag-raid", None, 32 * 18 + 15, "(-1, 2)"),
        ("tag-raid", None, (-1, 2), "(-1, 2)"),
    ],
)
def test_place_is_kept_under_its_name_on_the_board(game, variant, given, place):
    recorder = recorder_for(game, variant)
    recorder.add(3, [mark_message(given)])
    assert recorder.marks == [(3, [{"place": place, "label": "", "colour": ""}])]
    assert recorder.warnings == []


def test_game_that_names_no_squares_keeps_places_as_given():
    recorder = MarkRecorder()
    recorder.add(1, [mark_message("North gate"), mark_message(3), mark_message("")])
    assert [mark["place"] for mark in recorder.marks[0][1]] == ["North gate", "3"]


@pytest.mark.parametrize(
    ("label", "kept"),
    [(0, "0"), (1 / 3e9, "3.333e-10"), (12345.678, "12346"), ("a\n\x1b\ud800", "a  ?"), (None, "")],
)
def test_label_is_short_plain_text(label, kept):
    recorder = MarkRecorder()
    recorder.add(1, [mark_message("a1", label)])
    assert recorder.marks[0][1][0]["label"] == kept


def test_each_kind_of_mistake_is_reported_once():
    recorder = recorder_for("tactigonium")
    colours = ["url(//x)", "red\nx", "Gray", "#A0b1C2"]
    for step in (1, 2):
        recorder.add(step, [Mark(place="-1"), Mark(place="z9")])
        recorder.add(step, [Mark(place="a1", colour=colour) for colour in colours])
    assert [mark["colour"] for mark in recorder.marks[0][1]] == ["", "", "grey", "#a0b1c2"]
    (first, place), (second, colour) = recorder.warnings
    assert (first, second) == (1, 1)
    assert "no square '-1'" in place
    assert "colour 'url(//x)'" in colour


def test_warning_outlasts_a_long_log():
    recorder = JournalRecorder()
    for recorder.step in range(5):
        recorder.print(b"x" * 100_000)
        if recorder.step == 2:
            recorder.marks.add(2, [Mark()])
    journal = recorder.close()
    assert "no square" in dict(journal.log)[2]
    assert [step for step, _ in journal.log] == [0, 2, 4]


def test_marks_are_filed_with_the_note_and_leave_the_replay_as_it_was(tmp_path):
    act = "turn.note('n'); turn.mark(12, 'secret', 'red'); turn.mark('e9')"
    marking = play(local_player(tmp_path / "a", bot_source(act)), RANDOM)
    plain = play(local_player(tmp_path / "b", bot_source()), RANDOM)
    mine, theirs = marking.journals
    assert [step for step, _ in mine.marks] == [step for step, _ in mine.notes]
    assert mine.marks[0][1] == [
        {"place": "c3", "label": "secret", "colour": "red"},
        {"place": "e9", "label": "", "colour": ""},
    ]
    assert (mine.text, theirs.marks) == ("", [])
    assert Replay(marking.replay).ending.digest == Replay(plain.replay).ending.digest


def test_marks_past_the_limits_are_dropped_and_the_log_says_so_once(tmp_path):
    act = "for _ in range(1000): turn.mark(0, '😀' * 99)"
    result = play(local_player(tmp_path, bot_source(act)), RANDOM, bank=600)
    journal = result.journals[0]
    assert result.faults == []
    assert result.seat_decisions[0] * wire.MAX_MOVE_MARKS > MAX_MATCH_MARKS + 600
    assert max(len(marks) for _, marks in journal.marks) == wire.MAX_MOVE_MARKS
    assert sum(len(marks) for _, marks in journal.marks) == MAX_MATCH_MARKS
    assert re.findall(r"A (\w+) keeps", journal.text) == ["move", "match"]


@pytest.mark.parametrize(("answer", "faults"), [("RESIGN", []), ("999_999", [(0, "illegal")])])
def test_last_answer_keeps_its_marks(tmp_path, answer, faults):
    result = play(local_player(tmp_path, bot_source(f"turn.mark(0); return {answer}")), RANDOM)
    assert fault_kinds(result) == faults
    assert len(result.journals[0].marks) == 1


def test_client_with_no_sdk_is_held_to_the_same_limits(tmp_path):
    body = """
        hello()
        marks = [pb.Mark(place="12", label="x" * 30)] * 1000
        send(pb.PlayRequest(resignation=pb.Resignation(turn_id=next(turns).id, marks=marks)))
        list(turns)
    """
    result = play(local_player(tmp_path, raw_source(body)), RANDOM)
    ((_, marks),) = result.journals[0].marks
    assert result.faults == []
    assert marks == [{"place": "c3", "label": "x" * 16, "colour": ""}] * wire.MAX_MOVE_MARKS
