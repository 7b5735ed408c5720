import tomllib
from pathlib import Path

import pytest

from botfray import games

POSITIONS = tomllib.loads(Path(__file__).with_name("perft.toml").read_text())["positions"]


def perft(state, depth):
    if state.outcome:
        return 0
    [seat] = state.to_act()
    if depth == 1:
        return len(state.legal_actions(seat))
    leaves = 0
    for action in state.legal_actions(seat):
        child = state.clone()
        child.apply(seat, action)
        leaves += perft(child, depth - 1)
    return leaves


@pytest.mark.parametrize("position", POSITIONS, ids=lambda position: position["name"])
def test_sequences_of_decisions_are_as_many_as_on_record(position):
    state = games.new("tag-raid", position["variant"], seats=position["seats"], seed=1)
    for action in position["actions"]:
        state.apply(state.to_act()[0], action)
    counts = position["counts"]
    assert [perft(state, depth + 1) for depth in range(len(counts))] == counts
