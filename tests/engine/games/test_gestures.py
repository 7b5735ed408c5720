"""The choices that let a person play by clicking."""

import json
from dataclasses import asdict
from random import Random

import pytest

from botfray import games
from botfray.games.tactical_tech import actions as tactical
from botfray.games.tag_raid.actions import STEPS, STOPS, Verb, unpack
from botfray.games.tag_raid.grid.cells import cell_name
from botfray.games.tag_raid.position.tasks import Step
from botfray.sdk import choices as choices_module
from tests.rigs.boards import SETUPS, Board, gestures_of, name_of, turns_of, view_of

every_setup = pytest.mark.parametrize("setup", SETUPS, ids=name_of)


def ways_of(choice):
    return [(*choice.actions[:-1], facing) for facing in choice.facings] or [choice.actions]


def played(state, seat, actions):
    """Returns the state after the actions. It raises if one is illegal or another seat is due."""
    after = state.clone()
    for action in actions:
        after.apply(seat, action)
    return after


@every_setup
def test_each_choice_can_be_played_and_each_legal_action_begins_one(setup):
    for state, turn, choices in turns_of(setup, seed=1, most=80):
        assert {way[0] for each in choices for way in ways_of(each)} == set(turn.legal_actions)
        for choice in choices:
            assert choice.actions in ways_of(choice)
            played(state, turn.seat, choice.actions)
        assert len(json.dumps([asdict(choice) for choice in choices])) < 150_000


@every_setup
def test_no_choice_hides_another(setup):
    for _, _, choices in turns_of(setup, seed=2, most=80):
        names = [(each.path, each.label or each.text) for each in choices]
        assert len(set(names)) == len(names)
        for instant in (each for each in choices if each.is_instant):
            clicks = len(instant.path)
            assert [each for each in choices if each.path[:clicks] == instant.path] == [instant]


@every_setup
def test_choices_are_the_same_whatever_the_seat_cannot_see(setup, monkeypatch):
    for number, (_, turn, choices) in enumerate(turns_of(setup, seed=3, most=80)):
        untouched = turn.rng.getstate()
        with monkeypatch.context() as patch:
            patch.setattr(choices_module, "Random", lambda _, seed=number + 1: Random(seed))
            assert list(gestures_of(setup).choices(turn)) == choices
        assert turn.rng.getstate() == untouched


@every_setup
def test_the_set_up_lasts_until_the_first_round(setup):
    turns = [turn for _, turn, _ in turns_of(setup, seed=4, most=60)]
    assert turns[-1].observation.round > 0
    for turn in turns:
        assert gestures_of(setup).is_setting_up(turn) == (turn.observation.round == 0)


@every_setup
def test_each_place_of_a_choice_is_on_the_drawn_board_once(setup, page):
    views, wanted, seen = [], [], set()
    for state, turn, choices in turns_of(setup, seed=5, most=80):
        clicks = {click for each in choices for click in (*each.path, *each.route)}
        # Drawing is slow, so turns with nothing new are left out.
        if not clicks <= seen:
            views.append(view_of(state, turn.seat, state.event_mark))
            wanted.append({click for click in clicks if not click.startswith("[")})
        seen |= clicks
    board = Board(page, setup)
    drawn = board.each(
        "[...board.draw(view, svg).querySelectorAll('[data-place]')].map((it) => it.dataset.place)",
        views,
    )
    assert any(wanted)
    for places, clicks in zip(drawn, wanted, strict=True):
        assert len(set(places)) == len(places)
        assert clicks <= set(places)
    for prompt in board.each("board.prompt(view)", views):
        assert prompt.endswith(".")
        assert "undefined" not in prompt


def cells_in_reach(state, seat):
    """Returns where the Move that is under way can end, by trying every step."""
    ends, legal = set(), state.legal_actions(seat)
    if STOPS[0] in legal:
        ends.add(cell_name(state.raid.active.cell))
    for step in set(legal) & set(STEPS):
        ends |= cells_in_reach(played(state, seat, [step]), seat)
    return ends


def test_a_tag_raid_move_is_one_choice_for_each_cell_in_reach():
    checked = 0
    for state, turn, choices in turns_of(games.get("tag-raid").setup(), seed=6, most=60):
        if state.raid.tasks[-1].step != Step.ACTIVATE:
            continue
        moves, seat = [choice for choice in choices if choice.facings], turn.seat
        activation = turn.legal_actions[0]
        reach = cells_in_reach(played(state, seat, [activation]), seat)
        assert sorted(move.path[-1] for move in moves) == sorted(reach)
        for move in moves:
            # Just before the stop, the Miner has walked the route that is drawn.
            order = played(state, seat, move.actions[:-1]).raid.spent_order
            assert tuple(map(cell_name, order.path)) == move.route
            assert (move.route[0], move.route[-1]) == move.path
        checked += 1
    assert checked > 3


def test_a_tag_raid_attack_aims_all_its_dice_unless_it_is_split():
    kinds = set()
    for seed in range(3):
        for state, turn, choices in turns_of(games.get("tag-raid").setup(seats=4), seed, most=150):
            for choice in choices:
                verb, _, cell = unpack(choice.actions[0])
                if verb == Verb.ATTACK and cell:
                    tasks = played(state, turn.seat, choice.actions).raid.tasks
                    is_split = "aim the others" in choice.text
                    assert (bool(tasks) and tasks[-1].step == Step.AIM) == is_split
                    kinds.add((is_split, len(choice.actions) > 1))
    assert kinds == {(False, False), (False, True), (True, True)}


def test_tactical_tech_offers_the_fewest_cards_first_and_ends_a_turn_in_one_click():
    bought = 0
    for state, turn, choices in turns_of(games.get("tactical-tech").setup(), seed=7, most=250):
        firsts = {}
        for choice in choices:
            if tactical.kind_of(action := choice.actions[0]) == tactical.BUY:
                cards = sum(tactical.payment_of(action))
                assert firsts.setdefault(choice.path[0], cards) <= cards
                bought += cards > firsts[choice.path[0]]
        if tactical.END in turn.legal_actions:
            [end] = [choice for choice in choices if choice.label == "End the turn"]
            assert played(state, turn.seat, end.actions).turns(1 - turn.seat) > state.turns(
                1 - turn.seat
            )
    assert bought > 0
