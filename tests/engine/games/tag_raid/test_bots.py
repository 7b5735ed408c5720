from statistics import fmean

import pytest

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import Loot
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.starter import MyBot
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.simulation import simulate
from botfray.rules.chance import Stream
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from tests.engine.games.tag_raid.positions import EAST, GAME, Table


def score(variant, bot, rival, matches):
    results = []
    for seed in range(matches):
        own = seed % 2
        ranks = simulate(
            GAME.setup(variant), [bot, rival][:: 1 - 2 * own], seed
        ).state.outcome.ranks
        results.append((ranks[own] < ranks[1 - own]) + (ranks[0] == ranks[1]) / 2)
    return fmean(results)


def let_greedy_play(table, seat, until):
    """Lets `greedy` play a seat. It gets a clone, since a sample would have the pack's board."""

    class DrawnTurn(Turn):
        def sample_state(self):
            return table.state.clone()

    referee, bot = MatchDriver(table.setup, 0), Greedy()
    table.raid.dice = Stream.of(1, "dice")
    referee.state = table.state
    match = Match(referee.start_message(seat, Limits()).start)
    while not until():
        if table.task.seat == seat:
            table.state.apply(seat, bot.act(DrawnTurn(match, referee.turn_message(seat, 1).turn)))
        else:
            table.idle()


@pytest.mark.parametrize("variant", [variant.id for variant in GAME.variants])
def test_greedy_scores_at_least_85_percent_against_random(variant):
    assert score(variant, "greedy", "random", 14) >= 0.85


def test_starter_beats_random_and_loses_to_greedy():
    assert score("standard", MyBot(), "random", 12) > 0.7
    assert score("standard", MyBot(), "greedy", 24) < 0.4


def test_greedy_walks_to_an_extraction_point_and_digs():
    table = Table("T0 . . . X")
    let_greedy_play(table, 0, until=lambda: table.events("ATTACK_ROLL"))
    assert len(table.events("EXTRACTION")) == 2


def test_greedy_takes_loot():
    table = Table("T0")
    table.raid.loot = (Loot(8, cell_at(4, 0), Load(3), ()),)
    let_greedy_play(table, 0, until=lambda: table.raid.round > 1)
    assert table.raid.cargo[0] == Load(3)


def test_greedy_shoots_from_cover():
    table = Table("T0 . . o . . T1")
    let_greedy_play(table, 0, until=lambda: table.events("ATTACK_ROLL"))
    mine = table.unit("T0")
    assert Scene(table.raid, mine, mine.cell).has_cover(mine, table.unit("T1"))


@pytest.mark.parametrize(
    ("drawing", "weapon"), [("T0 . T1", "rattler"), ("T0 . . . . T1", "rifle")]
)
def test_greedy_picks_the_weapon_with_the_better_odds(drawing, weapon):
    table = Table(drawing)
    table.give("T0", "rifle")
    table.move("T0")
    let_greedy_play(table, 0, until=lambda: table.events("ATTACK_ROLL"))
    assert table.events("ATTACK_ROLL")[0].card == weapon


@pytest.mark.parametrize(("mark", "verb"), [("T1", Verb.ATTACK), ("R1", Verb.EVADE)])
def test_greedy_reacts(mark, verb):
    table = Table(f"T0 . . {mark}")
    table.move("T0")
    let_greedy_play(table, 1, until=lambda: table.task.step == Step.SKILL)
    assert table.raid.order.declarations[0].verb == verb


def test_greedy_stops_where_it_planned_to_after_a_forced_step():
    """The only way off the container is east, so the rules take that step without asking."""
    table = Table("T0 C . . \n . . X .")
    for q in (0, 1):
        table.raid.board.exits[cell_at(q, 0)] = ((EAST, cell_at(q + 1, 0)),)
    let_greedy_play(table, 0, until=lambda: table.events("STOP"))
    assert [step.cell for step in table.events("STEP")] == [cell_at(1, 0), cell_at(2, 0)]
