import tomllib
from pathlib import Path

import pytest

from tests.engine.games.tactical_tech.positions import drawn, legal, play

CASES = tomllib.loads(Path(__file__).with_name("perft.toml").read_text())


def perft(state, depth):
    if state.outcome:
        return 0
    if depth == 1:
        return len(legal(state))
    return sum(perft(play(state.clone(), action), depth - 1) for action in legal(state))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_number_of_lines_of_play_is_unchanged(case):
    state = drawn(**case["position"])
    assert [perft(state, depth + 1) for depth in range(len(case["counts"]))] == case["counts"]
