from pkgutil import resolve_name
from random import Random

import pytest

from botfray import games
from botfray.games.tactigonium.search import TactigoniumGuide
from botfray.games.tech.search import TechSearch
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.simulation import simulate
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.guide import Guide, Idea
from botfray.search.tree import Search
from tests.rigs.bots import RANDOM, local_player, play
from tests.test_docs import python_blocks

SETUPS = [game.setup(each.id) for game in games.every() for each in game.variants]


class Wager(State):
    """Each seat picks once, and seat 0 wins what the table says of the two picks."""

    def __init__(self, table, together=False):
        super().__init__(Setup("wager", "", 1, (0, 1), {}, None))
        self.table, self.together, self.picks = table, together, {}
        self._settle()

    def clone(self):
        return Wager(self.table, self.together)  # only openings are cloned

    def _due(self):
        return [seat for seat in (0, 1) if seat not in self.picks][: 1 + self.together]

    def _list_actions(self, seat):
        return [0, 1]

    def _play(self, seat, action):
        self.picks[seat] = action
        if len(self.picks) == 2:
            self._finish("paid", [self.table[self.picks[0]][self.picks[1]], 0])


class Naive(Guide):
    """It likes action 0 a little better, for either seat."""

    def ideas(self, state, seat, rng):
        return [Idea(0.1, (0,)), Idea(0, (1,))]

    def worths(self, state):
        return list(state.outcome.scores)


def choice(sample, playouts=100, has_time=True):
    return Search(Naive(), 0, sample, Random(1)).best_move(playouts, lambda: has_time)[0]


def trap():
    return Wager([[9, -5], [1, 1]])


def test_it_finds_the_answer_that_its_guide_overlooks():
    assert choice(trap) == 1


def test_with_no_budget_or_no_time_it_plays_its_hunch():
    assert choice(trap, playouts=0) == choice(trap, has_time=False) == 0


def test_it_weighs_the_worlds_that_it_cannot_tell_apart():
    def gamble(chance):
        rng = Random(1)
        return lambda: Wager([[0, 0], [6, 6] if rng.random() < chance else [-3, -3]])

    assert (choice(gamble(0.15)), choice(gamble(0.55))) == (0, 1)


def test_seat_that_picks_at_the_same_time_cannot_answer_our_pick():
    # An answer would hold action 1 to -2. Blind, seat 1 does best by action 0, which pays 4.
    table = [[-1, 30], [4, -2]]
    assert choice(lambda: Wager(table)) == 0
    assert choice(lambda: Wager(table, together=True)) == 1


def test_it_stops_searching_when_its_clock_is_nearly_out():
    def notes(time_left):
        driver = MatchDriver(games.get("tech").setup("duel"), 1)
        match = Match(driver.start_message(0, Limits()).start)
        turn = Turn(match, driver.turn_message(0, time_left).turn)
        assert TechSearch().act(turn) in turn.legal_actions
        return turn.notes

    assert (notes(1000), notes(0.4)) == (["10 playouts"], [])


def test_hunches_in_a_playout_do_not_peek_at_face_down_cards():
    game, rng = games.get("tactigonium"), Random(1)
    state = games.new(game.id, seed=1)
    while state.position.round < 15:
        seat = state.to_act()[0]
        state.apply(seat, rng.choice(state.legal_actions(seat)))
    worlds = [state, *(game.sample(state.setup, 0, state.observe(0), rng) for _ in range(3))]
    ideas = [sorted(TactigoniumGuide().ideas(world, 0, Random(1))) for world in worlds]
    assert ideas[0][0].hunch != 0
    assert all(each == ideas[0] for each in ideas)


@pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: f"{setup.game}:{setup.variant}")
def test_it_beats_random_in_every_variant(setup):
    search = resolve_name(games.get(setup.game).house_bot("search").target)
    bots = [search(effort=0.25) if side == 0 else "random" for side in setup.sides]
    assert simulate(setup, bots, seed=1).state.outcome.winners[0] == 0


def test_same_seed_gives_the_same_match():
    setup = games.get("tech").setup("duel", options={"rounds": 4})
    first, second = (simulate(setup, ["search", "search"], 1).state for _ in range(2))
    assert first.events(0) == second.events(0)


def test_sparring_partner_in_the_manual_keeps_to_a_short_clock(tmp_path):
    partner = local_player(tmp_path, python_blocks("docs/house-bots.md")[0])
    result = play(partner, RANDOM, game="tech", variant="duel", bank=1.5, increment=0)
    assert (result.faults, result.outcome.winners) == ([], (0,))
