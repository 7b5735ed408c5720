"""Set-up, Events, the end of the match, and forfeits."""

from random import Random

import pytest

from botfray import games
from botfray.errors import UsageError
from botfray.games.tag_raid.actions import Verb, unpack
from botfray.games.tag_raid.grid.cells import cell_at, hexagon_distance, hexagon_of
from botfray.games.tag_raid.position.components import Deck, Load
from botfray.games.tag_raid.position.tasks import Step
from tests.engine.games.tag_raid.positions import EAST, Table, play_randomly


def after_event(drawing, *events, dice=(), cargo=(), terrain=None):
    table = Table(drawing, terrain=terrain)
    table.raid.events = Deck(events[::-1])
    table.raid.cargo[: len(cargo)] = cargo
    table.roll(*dice)
    while table.raid.round == 1:
        table.end_turn()
    return table


def until(state, step):
    return next(
        each for each in play_randomly(state, Random(1)) if each.raid.tasks[-1].step == step
    )


@pytest.mark.parametrize(("seats", "teseum"), [(2, [0, 0]), (3, [0, 0, 2]), (4, [0, 0, 1, 2])])
def test_later_seats_start_with_teseum(seats, teseum):
    view = games.new("tag-raid", seats=seats, seed=1).observe(0)
    assert [seat.cargo.teseum for seat in view.seats] == teseum


@pytest.mark.parametrize("seed", range(6))
def test_crews_start_at_different_access_points(seed):
    raid = until(games.new("tag-raid", "royale", seats=4, seed=seed), Step.PLACE_EXTRACTION).raid
    homes = [
        point
        for seat in range(4)
        for point in raid.board.access_points
        if raid.unit(8 * seat).cell in point.cells
        and raid.unit(8 * seat + 1).cell in raid.board.landing(point)
    ]
    assert len(set(homes)) == 4


def test_last_two_seats_place_the_extraction_points_apart_and_away_from_access():
    state = until(games.new("tag-raid", seats=4, seed=1), Step.PLACE_EXTRACTION)
    barred = {hexagon_of(cell) for point in state.raid.board.access_points for cell in point.cells}
    assert state.to_act() == (3,)
    for action in state.legal_actions(3):
        trial, first = state.clone(), unpack(action).cell
        trial.apply(3, action)
        seconds = [unpack(each).cell for each in trial.legal_actions(2)]
        assert min(hexagon_distance(first, second) for second in seconds) >= 3
        assert barred.isdisjoint(map(hexagon_of, [first, *seconds]))


def test_event_modifier_lasts_one_round():
    table = after_event("T0", "dust-storm")
    assert table.unit("T0").sheet.ranged == 9
    table.end_turn()
    assert table.unit("T0").sheet.ranged == 12


def test_two_events_in_a_round_both_stay_in_force():
    table = after_event("T0", "early-dusk", "hard-ground", "dust-storm")
    assert table.raid.events_in_force == ("early-dusk", "hard-ground")


def test_special_terrain_covers_every_tile_of_a_kind_for_one_round():
    table = after_event("T0", "downpour", terrain={cell_at(2, 1): "vegetation"})
    assert table.raid.difficult == (cell_at(2, 1),)
    table.end_turn()
    assert table.raid.difficult == ()


def test_evade_against_an_event_allows_no_movement_and_its_wounds_pay_nobody():
    rocky = {cell_at(2, 1): "rocky"}
    table = after_event("P0\n. T0 . T1", "rockfall", dice=(10, 11, 8), terrain=rocky)
    assert [table.unit(mark).damage for mark in ("P0", "T0", "T1")] == [0, 0, 1]
    assert (table.task.step, table.raid.cargo) == (Step.ACTIVATE, [Load(), Load()])


@pytest.mark.parametrize(
    ("event", "cargo"),
    [
        ("audit", [Load(0, 1), Load(1)]),
        ("subsidy", [Load(1, 2), Load(3)]),
        ("freight-run", [Load(1), Load()]),
    ],
)
def test_events_pick_seats_by_their_neomaterial(event, cargo):
    table = after_event("T0 . . T1", event, cargo=[Load(1, 2), Load(1)])
    assert table.raid.cargo == cargo


def test_extra_order_goes_to_tags_only():
    table = after_event("T0 . P0", "double-shift")
    assert (table.unit("T0").orders, table.unit("P0").orders) == (3, 1)


def test_twelve_neomaterial_ends_the_match_only_when_the_round_ends():
    table = Table("T0 . . T1")
    table.raid.cargo[0], table.raid.warehouse[0] = Load(7), Load(5)
    table.end_turn()
    assert table.state.outcome is None
    table.end_turn()
    assert (table.state.outcome.reason, table.state.outcome.scores) == ("neomaterial", (12, 0))


def test_ranks_go_by_neomaterial_and_then_bezoar():
    table = Table("T0 T1 T2 T3")
    table.raid.round, table.raid.cargo = 8, [Load(5), Load(3, 2), Load(5), Load(0, 4)]
    for _ in range(4):
        table.end_turn()
    assert (table.state.outcome.reason, table.state.outcome.ranks) == ("rounds", (2, 1, 2, 4))


def test_match_ends_with_the_round_of_the_last_event():
    table = Table("T0")
    table.raid.mode, table.raid.events = (
        table.raid.mode._replace(events=True),
        Deck(("dust-storm",)),
    )
    table.end_turn()
    table.end_turn()
    assert (table.state.outcome.reason, table.raid.round) == ("rounds", 2)


def test_match_with_no_events_ends_after_eight_rounds():
    state = games.new("tag-raid", "n4", seed=1, events=False, megabeast=False)
    until(state, Step.ACTIVATE)
    while not state.outcome:
        [seat] = state.to_act()
        state.apply(seat, state.legal_actions(seat)[-1])
    assert (state.raid.round, state.raid.events) == (8, Deck())


def test_match_draws_eight_of_the_events():
    assert games.new("tag-raid", seed=1).observe(0).events.hidden == 8


@pytest.mark.parametrize(
    ("variant", "options", "message"),
    [
        ("garage", {"events": False}, "turn megabeast off"),
        ("prospecting", {"beast": "megalodron"}, "turn megabeast on"),
        ("royale", {"beast": "megalodron"}, "Unknown"),
    ],
)
def test_options_that_do_not_fit_together_are_refused(variant, options, message):
    with pytest.raises(UsageError, match=message):
        games.new("tag-raid", variant, **options)


def test_active_seat_that_forfeits_leaves_no_loot_and_its_order_is_dropped():
    table = Table("T0 . . T1\ng0\nT2")
    table.raid.cargo[0] = Load(6)
    table.move("T0", EAST)
    table.attack("rattler")
    table.state.forfeit(0)
    assert ([unit.seat for unit in table.raid.units], table.raid.loot) == ([1, 2], ())
    assert (table.task.step, table.task.seat) == (Step.ACTIVATE, 1)
    table.end_turn()
    table.end_turn()
    assert (table.raid.round, table.task.seat) == (2, 1)


def test_order_goes_on_without_a_reactive_seat_that_forfeits():
    table = Table("T0 . . T1\n.\nT2")
    table.move("T0")
    table.attack("rattler")
    table.idle()
    table.attack("rattler", "T1")
    table.roll(20, 20, 20)
    table.state.forfeit(1)
    assert [(event.target, len(event.dice)) for event in table.events("ATTACK_ROLL")] == [(16, 3)]


def test_extraction_point_of_a_seat_that_forfeits_is_placed_by_the_last_seat_left():
    state = until(games.new("tag-raid", seats=3, seed=1), Step.PLACE_EXTRACTION)
    state.forfeit(2)
    for _ in range(2):
        assert unpack(state.legal_actions(1)[0]).verb == Verb.PLACE_EXTRACTION
        state.apply(1, state.legal_actions(1)[0])
