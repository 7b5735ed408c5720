"""The SDK's two ways to hold a stream behave alike."""

import pytest

from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play

WAYS = {
    "direct": "from botfray.sdk import stream; del stream.ThreadedStream",
    "threaded, with a grpcio that has changed": (
        "from botfray.sdk import stream; stream.import_module = lambda name: object()"
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_bot_plays_a_match_and_run_returns(way, tmp_path):
    result = play(local_player(tmp_path, bot_source(before=WAYS[way]) + "print('done')"), RANDOM)
    assert (result.faults, result.journals[0].text) == ([], "done\n")
    assert result.board == play(RANDOM, RANDOM).board


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("variable", "value", "status"),
    [("SEAT_TOKEN", "guess", "UNAUTHENTICATED"), ("ADDRESS", "unix:missing", "UNAVAILABLE")],
)
def test_refusal_is_one_line(way, variable, value, status, tmp_path):
    before = f"{WAYS[way]}\nos.environ['BOTFRAY_{variable}'] = {value!r}"
    result = play(local_player(tmp_path, bot_source(before=before)), RANDOM)
    assert fault_kinds(result) == [(0, "crash")]
    (line,) = result.journals[0].text.splitlines()
    assert line.startswith(f"The engine ended the stream: {status}: ")
