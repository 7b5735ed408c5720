import random

import pytest

from botfray.games.tech.position import PICKING
from botfray.referee.driver import MatchDriver
from tests.engine.games.tech.positions import GAME, VARIANTS, random_match


def told(state, seat):
    """The seat's wire message, and the frames and events of all viewers."""
    driver = MatchDriver(state.setup, 0)
    driver.state = state
    step = driver.advance({})
    message = driver.turn_message(seat, 1.0, described=True).SerializeToString()
    return message, step.frames, state.tagged_events(0), str(state)


@pytest.mark.parametrize("variant", VARIANTS)
def test_pick_is_hidden_from_everyone_until_the_last_seat_has_picked(variant):
    compared = 0
    for state in random_match(variant, seed=2):
        if len(state.to_act()) > 1:
            picker, *waiting = state.to_act()
            one, other = state.clone(), state.clone()
            one.apply(picker, state.legal_actions(picker)[0])
            other.apply(picker, state.legal_actions(picker)[-1])
            for seat in waiting:
                assert told(one, seat) == told(other, seat) == told(state, seat)
            compared += 1
    assert compared > 5


@pytest.mark.parametrize("variant", VARIANTS)
def test_sample_plays_on_exactly_like_the_real_state_from_every_kind_of_decision(variant):
    rng, phases = random.Random(3), set()
    for seed in range(6):
        for state in random_match(variant, seed):
            seen = state.observe(0)
            if state.outcome or (seen.phase == PICKING and len(state.to_act()) < len(seen.queue)):
                continue
            phases.add(seen.phase)
            real, sampled = state.clone(), GAME.sample(state.setup, state.to_act()[0], seen, rng)
            for _ in range(8):
                if due := real.to_act():
                    action = rng.choice(real.legal_actions(due[0]))
                    real.apply(due[0], action)
                    sampled.apply(due[0], action)
            assert (sampled.frames(), sampled.outcome) == (real.frames(), real.outcome)
    assert phases == {1, 2, 3, 4}
