from random import Random

import numpy as np
import pytest

from benchmarks.tag_raid_training.fitting import fit
from benchmarks.tag_raid_training.matches import play
from botfray.games.tag_raid.actions import Verb, unpack
from botfray.games.tag_raid.evaluation.network import trained
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.search import TagRaidGuide, list_ideas
from botfray.rules.chance import Stream
from tests.engine.games.tag_raid.positions import EAST, GAME, Table


@pytest.fixture(scope="module")
def records():
    return [play(None, seed) for seed in range(60)]


def squared_error(network, records):
    """Returns the error over each match's last six positions. Always saying 50% gives 0.25."""
    return np.mean(
        [
            (network.chance(row.tolist()) - abs(mover - record.result)) ** 2
            for record in records
            for row, mover in zip(record.inputs[-6:], record.movers[-6:], strict=True)
        ]
    )


def test_weights_still_suit_the_features_and_the_rules(records):
    """If this fails, train the weights again: python -m benchmarks.tag_raid_training"""
    assert {len(row) for row in trained().rows} == {records[0].inputs.shape[1]}
    assert squared_error(trained(), records) < 0.15


def test_training_learns_to_tell_who_will_win(records):
    assert squared_error(fit(records[:40]), records[40:]) < 0.22


def ideas_at(table):
    return list_ideas(trained(), table.raid, table.state.legal_actions(table.task.seat), Random(1))


@pytest.mark.parametrize(("own", "weapon"), [(11, "drill"), (8, "rattler")])
def test_last_order_of_a_match_takes_the_likeliest_way_to_win(own, weapon):
    """When its Move has made it level, one Teseum wins. From three behind, only a kill does."""
    table = Table("X T0 . . T1")
    table.raid.cargo, table.raid.dice = [Load(own), Load(12)], Stream.of(1, "dice")
    table.unit("T0").orders, table.unit("T1").orders = 1, 0
    table.move("T0")
    table.do(Verb.EXTRACT, 0, cell_at(0, 0))
    table.do(Verb.EVADE)
    (action,) = max(ideas_at(table)).move
    assert table.raid.catalogue.pack.weapons[unpack(action).number].id == weapon


def test_planned_move_leaves_out_a_step_that_is_forced():
    table = Table("T0 . C . X # # # # T1")
    table.raid.board.exits[cell_at(2, 0)] = ((EAST, cell_at(3, 0)),)
    table.activate("T0")
    for idea in ideas_at(table):
        state = table.state.clone()
        for action in idea.move:
            state.apply(0, action)
        if state.raid.unit(0).cell == cell_at(3, 0):
            assert len(idea.move) == 3  # two of its three steps, and the stop
            return
    pytest.fail("It never thought of walking to the Extraction Point.")


def test_hunches_do_not_peek_at_the_decks():
    state, rng = GAME.start(GAME.setup(), 1), Random(1)
    guide, moves = TagRaidGuide(), 0
    while moves < 6:
        seat = state.to_act()[0]
        worlds = [state, GAME.sample(state.setup, seat, state.observe(seat), rng)]
        first, second = (guide.shortlist(world, seat, Random(1)) for world in worlds)
        assert first == second
        moves += state.raid.tasks[-1].step == Step.MOVE
        for action in first[0].move:
            state.apply(seat, action)
