"""A person's seat, with a script at the screen."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from botfray import games
from botfray.errors import BotfrayError
from botfray.human.advice import Adviser
from botfray.human.screen import Reply, ending_json
from botfray.human.seat import HumanPlayer
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from botfray.rules.outcome import Outcome
from tests.rigs.bots import RANDOM

pytestmark = pytest.mark.slow


class Script:
    """A screen whose replies come from `answer(prompt, script)`."""

    def __init__(self, answer):
        self.answer = answer
        self.steps, self.prompts, self.hints, self.prompt = [], [], [], None

    def show(self, steps, prompt):
        self.steps += steps
        self.prompt = prompt
        if prompt:
            self.prompts.append(prompt)
            # The board is never behind the question.
            seen = prompt.turn.observation
            assert type(seen).FromString(self.steps[-1].frame(prompt.turn.seat)) == seen

    def show_hint(self, prompt, hint):
        self.hints.append(hint)

    def poll(self):
        time.sleep(0.001)
        return self.prompt and self.answer(self.prompt, self)


def play(answer, game="tactigonium", variant=None, seat=0, person=None, **options):
    setup, person, script = games.get(game).setup(variant), person or HumanPlayer(), Script(answer)
    players = [person if at == seat else RANDOM for at in range(setup.seats)]
    with ThreadPoolExecutor(1) as thread:
        attending = thread.submit(person.attend, script)
        try:
            hooks = {"on_step": person.on_step, "called_off": attending.done}
            result = play_match(setup, players, 7, Limits(), **hooks, **options)
        finally:
            person.finish()
            attending.result()
    return result, script


def at_random(prompt, script):
    action = random.Random(len(script.prompts)).choice(prompt.turn.legal_actions)
    return Reply("play", prompt.id, [action])


def resigning_at(number, otherwise=at_random):
    return lambda prompt, script: (
        Reply("resign") if len(script.prompts) >= number else otherwise(prompt, script)
    )


def own_actions(script, seat=0):
    return [step.actions[seat] for step in script.steps if seat in step.actions]


def test_a_whole_match_leaves_a_replay_that_verifies():
    result, script = play(at_random, "tech", "teams", seat=1)
    replay = Replay(result.replay)
    assert (result.faults, replay.players[1], verify(replay).rerun) == ([], "human", True)
    assert script.steps == list(replay.steps())
    assert len(script.prompts) == result.seat_decisions[1]


@pytest.mark.parametrize("game", games.IDS)
def test_following_the_hints_plays_them_whole(game):
    def follow(prompt, script):
        if len(script.hints) < len(script.prompts):
            return Reply("hint", prompt.id)
        return Reply("play", prompt.id, script.hints[-1].actions)

    result, script = play(resigning_at(9, follow), game)
    assert result.faults == []
    assert all(hint.text for hint in script.hints)
    assert own_actions(script) == [action for hint in script.hints for action in hint.actions]


@pytest.mark.parametrize("game", ["tactigonium", "tactical-tech", "tag-raid"])
def test_one_reply_makes_the_whole_set_up(game):
    result, script = play(resigning_at(2, lambda prompt, _: Reply("set-up", prompt.id)), game)
    assert [prompt.is_setting_up for prompt in script.prompts] == [True, False]
    assert (result.seat_decisions[0] > 1, result.outcome.reason) == (True, "resignation")


def test_a_chain_stops_at_its_first_illegal_action_and_asks_again():
    _, first = play(resigning_at(5))
    one, two, three, _four = own_actions(first)
    chain = [one, two, 999_999, three]
    result, script = play(resigning_at(2, lambda prompt, _: Reply("play", prompt.id, chain)))
    assert (own_actions(script), result.faults) == ([one, two], [])


def test_a_reply_to_an_earlier_turn_is_not_played_again():
    def repeat(prompt, script):
        return Reply("play", script.prompts[0].id, [prompt.turn.legal_actions[0]])

    result, script = play(repeat, person=HumanPlayer(patience=2))
    assert len(own_actions(script)) == 1
    assert [fault.detail for fault in result.faults] == ["The player made no move for 2 s."]


def test_the_clock_ends_a_slow_match():
    result, _ = play(lambda *_: None, person=HumanPlayer(Limits(bank=0.3, increment=0)))
    assert [fault.detail for fault in result.faults] == ["The player ran out of time."]
    assert result.outcome.ranks == (2, 1)


def test_an_interrupted_match_goes_on_from_where_it_was():
    _, before = play(resigning_at(20))
    kept = before.steps[:-1]
    result, after = play(resigning_at(2), earlier=[step.moves for step in kept[1:]])
    assert after.steps[: len(kept)] == kept
    assert after.prompts[0].turn.observation == before.prompts[-1].turn.observation
    assert verify(Replay(result.replay)).decisions == result.decisions


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff",
        b"[]",
        b'{"kind": "play", "turn": "a", "actions": []}',
        b'{"kind": "play", "turn": "a", "actions": [true]}',
        b'{"kind": "play", "turn": "a", "actions": "12"}',
        b'{"kind": "hint", "turn": "\\u0000"}',
        b'{"kind": "resign", "more": "%s"}' % (b"a" * 3000),
    ],
)
def test_a_malformed_reply_is_refused(body):
    with pytest.raises(BotfrayError, match="reply"):
        Reply.parse(body)


@pytest.mark.parametrize(
    ("sides", "ranks", "reason", "text"),
    [
        ((0, 1), (1, 2), "rounds", "You win!"),
        ((0, 1, 0, 1), (1, 2, 1, 2), "rounds", "You win!"),
        ((0, 1), (1, 1), "rounds", "It is a draw."),
        ((0, 1), (2, 1), "rounds", "You lose."),
        ((0, 1), (2, 1), "resignation", "You resigned."),
        ((0, 1, 2), (3, 1, 2), "rounds", "You come third."),
    ],
)
def test_the_ending_speaks_to_the_person(sides, ranks, reason, text):
    assert ending_json(sides, 0, Outcome(ranks, ranks, reason), [])["text"] == text


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_there_is_a_playable_hint_however_the_person_has_played(game):
    driver, rng = MatchDriver(game.setup(), 3), random.Random(3)
    adviser, asked = Adviser(driver.start_message(0, Limits()).start), 0
    while (state := driver.state).outcome is None:
        if 0 in state.to_act():
            turn = driver.turn_message(0, 60, described=True).turn
            if adviser.is_setting_up(turn) or turn.id % 12 == 1:
                assert adviser.hint(turn, adviser.choices(turn)).actions[0] in turn.legal_actions
                asked += 1
        driver.advance({seat: rng.choice(state.legal_actions(seat)) for seat in state.to_act()})
    assert asked > 1
