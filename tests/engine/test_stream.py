"""How the SDK's stream to the engine begins and ends."""

import pytest

from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play


def test_bot_plays_a_match_and_run_returns(tmp_path):
    result = play(local_player(tmp_path, bot_source() + "print('done')"), RANDOM)
    assert (result.faults, result.journals[0].text) == ([], "done\n")
    assert result.board == play(RANDOM, RANDOM).board


@pytest.mark.parametrize(
    ("variable", "value", "status"),
    [("SEAT_TOKEN", "guess", "UNAUTHENTICATED"), ("ADDRESS", "unix:missing", "UNAVAILABLE")],
)
def test_refusal_is_one_line(variable, value, status, tmp_path):
    before = f"os.environ['BOTFRAY_{variable}'] = {value!r}"
    result = play(local_player(tmp_path, bot_source(before=before)), RANDOM)
    assert fault_kinds(result) == [(0, "crash")]
    (line,) = result.journals[0].text.splitlines()
    assert line.startswith(f"The engine ended the stream: {status}: ")
