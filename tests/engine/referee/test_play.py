import pytest

from botfray import games
from botfray.referee.journal import LOG_HEAD_CHARACTERS, LOG_TAIL_CHARACTERS, JournalRecorder
from botfray.referee.players import house_player
from botfray.referee.series import plan_series
from botfray.referee.simulation import simulate
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from botfray.rules.chance import Stream, bot_seed
from tests.rigs.bots import RANDOM, bot_source, local_player, play, raw_source


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_match_over_grpc_is_the_match_that_a_simulation_gives(game):
    setup = game.setup()
    names = ["greedy", *["random"] * (setup.seats - 1)]
    players = [house_player(name, game.house_bot(name)) for name in names]
    result, driver = play(*players, game=game.id, seed=5), simulate(setup, names, seed=5)
    assert (result.outcome, result.board) == (driver.state.outcome, str(driver.state))
    assert verify(Replay(result.replay)).decisions == result.decisions == driver.decisions


def test_who_answers_first_changes_nothing_in_the_replay(tmp_path):
    slow = local_player(tmp_path, bot_source(act="time.sleep(0.02 * (self.decisions < 17))"))
    first, second = (Replay(play(*pair).replay) for pair in ((slow, RANDOM), (RANDOM, slow)))
    assert first.ending.digest == second.ending.digest
    assert first.ending.digest != Replay(play(RANDOM, RANDOM, seed=2).replay).ending.digest


def test_bot_is_told_each_of_its_events_once_and_no_others(tmp_path):
    echo = local_player(tmp_path, bot_source(act="for event in turn.events: print(event.text)"))
    heard = play(echo, RANDOM, seed=3).journals[0].text.splitlines()
    state = simulate(games.get("tactigonium").setup(), ["random", "random"], seed=3).state
    assert len(heard) > 100
    assert heard == [event.text for event in state.events(0)][: len(heard)]


def test_client_with_no_rules_gets_typed_and_worded_actions(tmp_path):
    body = """
        hello(described_actions=True)
        for turn in turns:
            assert [each.action for each in turn.described_actions] == list(turn.legal_actions)
            assert all(each.text for each in turn.described_actions)
            print(turn.observation.TypeName(), turn.described_actions[0].detail.TypeName())
            move(turn.id, turn.legal_actions[0])
    """
    result = play(local_player(tmp_path, raw_source(body)), RANDOM)
    assert result.faults == []
    assert (
        result.journals[0].tail(1)
        == "botfray.v1.TactigoniumObservation botfray.v1.TactigoniumAction"
    )


def test_describing_an_action_does_not_change_the_play(tmp_path):
    curious = local_player(
        tmp_path, bot_source(act="turn.note(turn.describe(turn.legal_actions[0]))")
    )
    result = play(curious, RANDOM)
    assert result.board == play(RANDOM, RANDOM).board
    assert len(result.journals[0].notes) == result.seat_decisions[0]


def test_series_rotates_seats_over_shared_seeds():
    fixtures = plan_series(games.get("tactigonium").setup(), players=2, matches=4, seed=7)
    assert [(each.seating, each.seed) for each in fixtures] == [
        ((0, 1), 7), ((1, 0), 7), ((0, 1), 8), ((1, 0), 8),
    ]  # fmt: skip


def test_chance_streams_are_apart_and_never_change():
    dice = Stream.of(1, "dice")
    twin = dice.clone()
    rolls = [dice.roll(20) for _ in range(8)]
    # Stored replays depend on these very numbers.
    assert rolls == [twin.roll(20) for _ in range(8)] == [18, 5, 14, 9, 2, 14, 2, 1]
    deck = Stream.of(1, "deck")
    assert [deck.roll(20) for _ in range(8)] != rolls
    assert len({bot_seed(seed, seat) for seed in range(5) for seat in range(4)}) == 20


def test_log_keeps_its_start_and_its_end():
    keeper = JournalRecorder()
    keeper.print(b"first words\n")
    for keeper.step in range(100):
        keeper.print(b"x" * 50_000)
    keeper.print(b"\nlast words")
    text = keeper.close().text
    assert text.startswith("first words")
    assert text.endswith("last words")
    assert "[4,872,023 characters left out]" in text
    assert len(text) < LOG_HEAD_CHARACTERS + LOG_TAIL_CHARACTERS + 50


def test_log_survives_nul_broken_utf8_escapes_and_a_split_character():
    keeper = JournalRecorder()
    for piece in (b"a\0b \xff \x1b[31mred\x1b[0m \x1b]0;title\x07\r\ncaf\xc3", b"\xa9"):
        keeper.print(piece)
    assert keeper.close().text == "a\ufffdb \ufffd red \ncafé"
