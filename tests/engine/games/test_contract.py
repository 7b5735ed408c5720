"""What the platform relies on, checked for every game, variant and seat count."""

import random
from itertools import permutations

import pytest

from botfray import games, wire
from botfray.errors import IllegalActionError
from botfray.referee.simulation import simulate
from botfray.rules.viewers import all_viewers
from botfray.sdk.house import make_bot

TABLES = {
    f"{game.id}:{variant.id}:{seats}": game.setup(
        variant.id, seats=seats, options=variant.ladder_options
    )
    for game in games.every()
    for variant in game.variants
    for seats in variant.seats
}


@pytest.fixture(params=TABLES)
def setup(request):
    return TABLES[request.param]


def positions(setup, seed, share=1.0):
    """Yields a random match's state at about that share of its decisions."""
    rng = random.Random(seed)
    state = games.start(setup, seed)
    for _ in range(100_000):
        if state.outcome:
            return
        if rng.random() < share:
            yield state
        play_one(state, rng)
    pytest.fail("The match did not end.")


def play_one(state, rng):
    seat = state.to_act()[0]
    state.apply(seat, rng.choice(state.legal_actions(seat)))


def play_out(state, rng):
    while not state.outcome:
        play_one(state, rng)
    return state


def snapshot(state):
    due = {seat: state.legal_actions(seat) for seat in state.to_act()}
    return state.frames(), due, state.outcome, state.event_mark


def test_match_ends_with_a_rank_for_each_seat(setup):
    state = play_out(games.start(setup, 1), random.Random(1))
    ranks = state.outcome.ranks
    assert state.to_act() == ()
    assert len(ranks) == len(state.outcome.scores) == setup.seats
    assert min(ranks) == 1
    assert len(set(zip(setup.sides, ranks, strict=True))) == setup.side_count
    assert all(state.turns(seat) > 0 for seat in range(setup.seats))
    assert all(event.text for _, event in state.tagged_events(0))
    assert str(state)


def test_no_seat_has_more_turns_than_the_game_says(setup):
    most = games.get(setup.game).most_turns(setup)
    # Bots that always take the first or the last action tend to stall, and so reach the limit.
    for pick in (random.Random(12).choice, min, max):
        state = games.start(setup, 12)
        while not state.outcome:
            seat = state.to_act()[0]
            state.apply(seat, pick(state.legal_actions(seat)))
            assert state.turns(seat) <= most
        assert max(state.turns(seat) for seat in range(setup.seats)) <= most


def test_same_seed_and_actions_give_the_same_match(setup):
    first, second = (play_out(games.start(setup, 2), random.Random(2)) for _ in range(2))
    assert snapshot(first) == snapshot(second)
    assert first.tagged_events(0) == second.tagged_events(0)


def test_every_listed_action_applies_and_leaves_the_original_alone(setup):
    for state in positions(setup, 3, share=0.04):
        before = snapshot(state)
        for seat in state.to_act():
            actions = state.legal_actions(seat)
            assert len(set(actions)) == len(actions) > 0
            assert all(0 <= action < 2**31 for action in actions)
            assert len({state.describe(seat, action) for action in actions}) == len(actions)
            for action in actions:
                assert isinstance(
                    state.action_detail(seat, action), wire.messages_of(setup.game).action
                )
                state.clone().apply(seat, action)
        assert snapshot(state) == before


def test_clone_plays_on_exactly_like_the_original(setup):
    state, rng = games.start(setup, 4), random.Random(4)
    twin = state.clone()
    while not state.outcome:
        seat = state.to_act()[0]
        action = rng.choice(state.legal_actions(seat))
        twin = twin.clone()
        state.apply(seat, action)
        twin.apply(seat, action)
    assert snapshot(twin) == snapshot(state)
    assert twin.tagged_events(0) == state.tagged_events(0)


def test_illegal_action_raises_and_changes_nothing(setup):
    for state in positions(setup, 5, share=0.02):
        before = snapshot(state)
        for seat in range(setup.seats):
            for action in (-1, max(state.legal_actions(seat), default=0) + 1, None):
                with pytest.raises(IllegalActionError):
                    state.apply(seat, action)
        assert snapshot(state) == before


def test_frames_are_the_observations_of_all_viewers(setup):
    kind = wire.messages_of(setup.game).observation
    for state in positions(setup, 6, share=0.1):
        views = [state.observe(viewer) for viewer in all_viewers(setup.seats)]
        assert [kind.FromString(frame) for frame in state.frames()] == views


def test_order_of_simultaneous_answers_changes_nothing(setup):
    state, rng = games.start(setup, 7), random.Random(7)
    while not state.outcome:
        picks = {seat: rng.choice(state.legal_actions(seat)) for seat in state.to_act()}
        results = []
        for order in list(permutations(picks))[::5] + [tuple(reversed(picks))] * (len(picks) > 1):
            trial = state.clone()
            for seat in order:
                assert trial.legal_actions(seat) == state.legal_actions(seat)
                assert len(picks) == 1 or trial.observe(seat) == state.observe(seat)
                trial.apply(seat, picks[seat])
            if len(picks) > 1:
                viewers = range(games.SPECTATOR, setup.seats)
                told = [trial.events(viewer, state.event_mark) for viewer in viewers]
                results.append((snapshot(trial), told))
        assert all(result == results[0] for result in results)
        state = trial


def test_sampled_state_looks_the_same_to_its_seat_and_plays_on(setup):
    game, rng = games.get(setup.game), random.Random(8)
    for state in positions(setup, 8, share=0.25):
        for seat in state.to_act():
            sampled = game.sample(setup, seat, state.observe(seat), rng)
            for viewer in (seat, games.SPECTATOR):
                assert sampled.observe(viewer) == state.observe(viewer)
            assert sampled.legal_actions(seat) == state.legal_actions(seat)
            action = rng.choice(state.legal_actions(seat))
            assert sampled.describe(seat, action) == state.describe(seat, action)
            assert sampled.action_detail(seat, action) == state.action_detail(seat, action)
            for _ in range(5):
                if not sampled.outcome:
                    play_one(sampled, rng)


def test_side_can_forfeit_at_any_moment_and_ranks_last(setup):
    rng = random.Random(9)
    moments = [state.clone() for state in positions(setup, 9, share=0.2)]
    for number, state in enumerate([games.start(setup, 9), *moments]):
        if not all(state.is_playing(seat) for seat in range(setup.seats)):
            continue
        side = rng.randrange(setup.side_count)
        seats = [seat for seat in range(setup.seats) if setup.sides[seat] == side]
        state.forfeit(*seats)
        assert not set(seats) & set(state.to_act())
        # With more sides it goes on, unless that was the last turn anyway.
        ended_by_it = state.outcome is not None and state.outcome.reason == "forfeit"
        assert ended_by_it == (setup.side_count == 2)
        if state.outcome or number % 40 == 0:
            assert play_out(state, rng).outcome.ranks[seats[0]] == setup.side_count


def test_sides_that_forfeit_together_share_a_rank(setup):
    state = games.start(setup, 10)
    state.forfeit(*range(setup.seats))
    assert set(state.outcome.ranks) == {1}
    assert state.outcome.reason == "forfeit"


def test_starter_and_house_bots_finish_a_match(setup):
    starter = make_bot(f"botfray.games.{setup.game.replace('-', '_')}.starter:MyBot")
    bots = [starter, "greedy", "random", "greedy"][: setup.seats]
    assert simulate(setup, bots, seed=11).state.outcome.reason not in ("forfeit", "resignation")
