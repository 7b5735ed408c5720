"""Playouts, and the calls of the rules server. tests/engine/languages has the starters' side."""

import json
from base64 import b64encode
from dataclasses import asdict, replace
from random import Random

import pytest

from botfray import games
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.sdk.bridge import as_line
from botfray.sdk.json_lines import line_of
from botfray.sdk.match import Match
from botfray.sdk.rules_server import RulesServer
from botfray.sdk.turn import Turn


def messages(game="tech", variant="duel", decisions=10):
    """Returns the Start and a Turn of a seat that is due after some random decisions."""
    driver, rng = MatchDriver(games.get(game).setup(variant), seed=1), Random(1)
    state = driver.state
    while driver.decisions < decisions:
        driver.advance({seat: rng.choice(state.legal_actions(seat)) for seat in state.to_act()})
    seat = state.to_act()[0]
    return driver.start_message(seat, Limits()), driver.turn_message(seat, 10, described=True)


def turn_of(start, turn):
    return Turn(Match(start.start), turn.turn)


def ask(server, *call):
    return json.loads(line_of(server.answer(line_of(call))))


def server_with(*responses, form=lambda response: json.loads(as_line(response))):
    server = RulesServer()
    for response in responses:
        assert ask(server, "message", form(response)) == {"result": None}
    return server


def test_playouts_give_each_seats_mean_result():
    turn = turn_of(*messages("tech", "teams"))
    state, rng = turn.sample_state(), Random(1)
    while due := state.to_act():
        state.apply(due[0], rng.choice(state.legal_actions(due[0])))
    assert state.outcome.winners
    assert asdict(turn.playouts(3, state=state)) == {
        "count": 3,
        "decisions": 0,
        "points": tuple(float(seat in state.outcome.winners) for seat in range(4)),
        "scores": state.outcome.scores,
    }
    mixed = turn.playouts(40)
    assert 0 < mixed.points[0] == mixed.points[2] == pytest.approx(1 - mixed.points[1])
    assert mixed.points[0] < 1


def test_playouts_play_the_action_first_and_leave_the_state_alone():
    turn = turn_of(*messages())
    state, action = turn.sample_state(), turn.legal_actions[-1]
    before, after = str(state), state.clone()
    after.apply(turn.seat, action)
    turn.rng.seed(1)
    with_action = turn.playouts(5, action, state=state)
    turn.rng.seed(1)
    assert with_action == turn.playouts(5, state=after)
    assert (str(state), state.outcome) == (before, None)


@pytest.mark.parametrize("game", games.IDS)
@pytest.mark.parametrize(
    "form",
    [lambda it: json.loads(as_line(it)), lambda it: b64encode(it.SerializeToString()).decode()],
    ids=["bridged", "base64"],
)
def test_server_gives_what_a_python_bot_gets(game, form):
    given = messages(game, None, decisions=30)
    server, turn = server_with(*given, form=form), turn_of(*given)
    assert ask(server, "turn_text")["result"] == turn.text()
    number = ask(server, "sample")["result"]["state"]
    assert ask(server, "text", number, games.EVERYTHING)["result"] == str(turn.sample_state())
    expected = json.loads(line_of(asdict(turn.playouts(1))))
    assert ask(server, "playouts", 1)["result"] == expected


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (["apply", 1, 0, 7], "7 is not a legal action for seat 0"),
        (["apply", 1, 5, 7], "Seat 5 cannot act now"),
        (["apply", 1, 0], "apply takes state, seat, action, and got 2"),
        (["observe", 1, 2], "There is no seat 2"),
        (["clone", 2], "There is no state 2: it has been freed"),
        (["clone", [1]], "There is no state [1]"),
        (["playouts", 0], "at least 1"),
        (["playouts", 1.5], "a whole number"),
        (["playouts", 1, 7], "7 is not a legal action"),
        (["castle"], "Unknown call 'castle'. Choose from: message, "),
        (["message", 3], "not a message from the engine"),
        (["message", {"turn": {"id": "x"}}], "not a message from the engine"),
        ([], "A call is a JSON list"),
    ],
)
def test_bad_call_is_refused_with_its_cause_and_changes_nothing(call, words):
    server = server_with(*messages(decisions=0))
    status = ask(server, "sample")
    ask(server, "free", ask(server, "clone", 1)["result"]["state"])
    assert words in ask(server, *call)["error"]
    assert ask(server, "status", 1) == status


def test_new_match_frees_the_states_and_waits_for_its_turn():
    start, turn = messages()
    server = server_with(start, turn)
    ask(server, "sample")
    ask(server, "message", json.loads(as_line(start)))
    assert "first turn" in ask(server, "sample")["error"]
    ask(server, "message", json.loads(as_line(turn)))
    assert ask(server, "sample")["result"]["state"] == 2
    assert "from an earlier match" in ask(server, "clone", 1)["error"]


def test_game_that_cannot_sample_says_so_and_still_has_text(install):
    given = messages()
    install(replace(games.get("tech"), sample=None))
    server = server_with(*given)
    for call in (["sample"], ["playouts", 1]):
        assert "Tech: it has no `sample`" in ask(server, *call)["error"]
    assert "Legal actions:" in ask(server, "turn_text")["result"]
