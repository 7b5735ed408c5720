"""What seats may know, and what `sample_state()` makes of it."""

from collections import Counter
from random import Random

import pytest

from botfray import games
from botfray.games.tag_raid.position.components import Deck
from botfray.referee.driver import MatchDriver
from botfray.rules.chance import Stream
from botfray.rules.viewers import EVERYTHING, SPECTATOR
from botfray.v1.tag_raid_pb2 import TagRaidEvent
from tests.engine.games.tag_raid.positions import GAME, play_randomly

VARIANTS = [variant.id for variant in GAME.variants]


def with_other_secrets(state):
    twin = state.clone()
    raid = twin.raid
    raid.dice, raid.shuffles = Stream.of(99, "dice"), Stream.of(99, "shuffles")
    unseen = [event for event in raid.catalogue.events if event not in sum(raid.events, ())]
    raid.events = Deck(tuple(unseen[: len(raid.events.hidden)]), raid.events.discards)
    raid.tools = Deck(raid.tools.hidden[::-1], raid.tools.discards)
    if raid.beast:
        raid.beast.events = Deck(raid.beast.events.hidden[::-1], raid.beast.events.discards)
        raid.beast.attacks = Deck(raid.beast.attacks.hidden[::-1], raid.beast.attacks.discards)
    return twin


def wire_bytes(state, seat):
    driver = MatchDriver(state.setup, 0)
    driver.state = state
    driver.advance({})
    return driver.turn_message(seat, 1.0, described=True).SerializeToString()


@pytest.mark.parametrize("variant", VARIANTS)
def test_decks_and_future_dice_change_no_byte_that_a_seat_or_spectator_gets(variant):
    rng = Random(1)
    for state in play_randomly(games.new("tag-raid", variant, seats=3, seed=1), rng):
        if rng.random() < 0.2:
            twin, [seat] = with_other_secrets(state), state.to_act()
            assert twin.frames()[1:] == state.frames()[1:]
            assert twin.observe(EVERYTHING) != state.observe(EVERYTHING)
            assert wire_bytes(twin, seat) == wire_bytes(state, seat)


@pytest.mark.parametrize("variant", VARIANTS)
def test_sample_given_the_real_secrets_plays_exactly_like_the_real_state(variant):
    rng = Random(2)
    for state in play_randomly(games.new("tag-raid", variant, seats=4, seed=2), rng):
        [seat] = state.to_act()
        real, sample = state.clone(), GAME.sample(state.setup, seat, state.observe(seat), rng)
        assert Counter(sample.raid.tools.hidden) == Counter(real.raid.tools.hidden)
        assert set(sample.raid.events.hidden).isdisjoint(real.raid.events.discards)
        sample.raid.dice, sample.raid.shuffles = real.raid.dice.clone(), real.raid.shuffles.clone()
        sample.raid.tools, sample.raid.events = real.raid.tools, real.raid.events
        if real.raid.beast:
            beast = real.raid.beast
            assert Counter(sample.raid.beast.events.hidden) == Counter(beast.events.hidden)
            assert Counter(sample.raid.beast.attacks.hidden) == Counter(beast.attacks.hidden)
            sample.raid.beast.events, sample.raid.beast.attacks = beast.events, beast.attacks
        mark, action = real.event_mark, rng.choice(real.legal_actions(seat))
        real.apply(seat, action)
        sample.apply(seat, action)
        assert sample.frames() == real.frames()
        assert sample.events(SPECTATOR) == real.events(SPECTATOR, mark)


def test_samples_differ_in_which_events_were_drawn():
    state, rng = games.new("tag-raid", seed=1), Random(1)
    samples = [GAME.sample(state.setup, 1, state.observe(1), rng) for _ in range(20)]
    drawn = {event for sample in samples for event in sample.raid.events.hidden}
    assert drawn == set(state.raid.catalogue.events)


def test_sample_knows_who_has_forfeited():
    state = games.new("tag-raid", seats=3, seed=1)
    state.forfeit(0)
    sample = GAME.sample(state.setup, 2, state.observe(2), Random(1))
    sample.forfeit(1)
    assert sample.outcome.ranks == (3, 2, 1)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_die_rolled_is_in_an_event(variant):
    state = games.new("tag-raid", variant, seats=4, seed=3)
    for _ in play_randomly(state, Random(3)):
        pass
    told = [die for event in state.events(SPECTATOR) for die in event.dice]
    stream = Stream.of(3, "dice")
    assert told == [stream.roll(20) for _ in told]
    assert stream.below(2**64) == state.raid.dice.below(2**64)
    assert state.events(SPECTATOR)[-1].kind == TagRaidEvent.KIND_END
