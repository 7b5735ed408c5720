import json
from random import Random

import pytest

from benchmarks.tag_raid_master.fitting import Learner
from benchmarks.tag_raid_master.imitation import examples
from benchmarks.tag_raid_master.self_play import play
from botfray.games.tag_raid.actions import IDLE, PASS, Verb, unpack
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.master import Decider, TagRaidMaster
from botfray.games.tag_raid.odds import attack_odds
from botfray.games.tag_raid.planning.dice import failed_save_odds
from botfray.games.tag_raid.planning.evaluator import Evaluator
from botfray.games.tag_raid.planning.network import Network, trained_layers
from botfray.games.tag_raid.planning.planner import Planner
from botfray.games.tag_raid.planning.survey import Survey
from botfray.games.tag_raid.position.components import Deck, Load
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import BEAST, Loot
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.simulation import simulate
from botfray.rules.chance import Stream
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from tests.engine.games.tag_raid.positions import GAME, Table, pack_values, play_randomly


def evaluator_of(raid):
    return Evaluator(Network(trained_layers()), raid)


def decide(table):
    """Returns the actions that `master` plans for the decision that is due."""
    legal = table.state.legal_actions(table.task.seat)
    return Decider(evaluator_of(table.raid), Random(0)).decide(table.raid, legal, lambda: False)


def last_order(drawing, scores):
    """Returns a table on which seat 0 is about to spend the last Order of the match."""
    table = Table(drawing)
    table.raid.round = 8
    table.raid.cargo = [Load(score) for score in scores]
    table.unit("T0").orders, table.unit("T1").orders = 1, 0
    return table


@pytest.mark.parametrize(
    ("variant", "seats", "options"),
    [
        ("standard", 2, {"beast": "megalodron", "beast_level": "legendary"}),
        ("standard", 3, {}),
        ("royale", 2, {}),
        ("prospecting", 2, {"megabeast": True}),
        ("garage", 2, {"events": False, "megabeast": False}),
        ("n4", 4, {}),
        ("n4-royale", 2, {}),
    ],
)
def test_it_plays_legally(variant, seats, options):
    setup = GAME.setup(variant, seats=seats, options=options)
    bots = [*["greedy"] * (seats - 1), TagRaidMaster(effort=1)]
    assert simulate(setup, bots, 1).state.outcome


def test_it_plays_legally_with_another_pack():
    values = pack_values()
    values["ranges"] = [2, 4, 12]
    values["profiles"][0] |= {"move": [2, 0], "wounds": 5, "slots": 0, "weapons": ["em-cannon"]}
    setup = GAME.setup(pack=GAME.restore_pack(json.dumps(values)))
    assert simulate(setup, [TagRaidMaster(effort=0), "greedy"], 1).state.outcome


def test_it_passes_when_that_wins():
    assert decide(last_order("T0 . . T1", (5, 4))) == [PASS]


def test_it_moves_twice_for_the_loot_that_wins_rather_than_dig():
    table = last_order("X . T0" + "\n ." * 6 + " . . . . . . . . T1", (2, 5))
    table.raid.loot = (Loot(8, cell_at(8, 0), Load(4), ()),)
    while not table.state.outcome:
        for action in decide(table) if table.task.seat == 0 else [IDLE]:
            table.state.apply(table.task.seat, action)
    assert table.state.outcome.scores == (6, 5)


def test_it_shoots_a_megabeast_that_has_one_wound_left():
    table = Table("M . . . T0 . . . . . . T1")
    table.raid.beast.wounds = 1
    table.move("T0")
    table.idle()
    assert unpack(decide(table)[-1])[:2] == (Verb.AIM, BEAST)


def test_it_shoots_back_at_a_miner_that_walks_by():
    table = Table("T0 . . T1")
    table.move("T0")
    assert unpack(decide(table)[0]).verb == Verb.ATTACK


def test_it_values_the_last_order_by_the_exact_odds():
    table = last_order("T0 . . T1", (4, 5))
    table.unit("T1").blocked = True
    table.move("T0")
    wounds = attack_odds(table.state, 0, "rattler", 8).inflicted
    chance = float(wounds[1] / 2 + sum(wounds[2:]))
    best = Planner(evaluator_of(table.raid), table.raid).choices(3)[0].best
    assert best.worth + 0.5 == pytest.approx(chance, abs=0.002)


def test_it_knows_what_the_megabeast_would_do():
    """The Bite forces two Saving Rolls, of Damage 15 against Armor 6."""
    table = Table("M . T0 . . . . . . . . T1")
    table.move("T0")
    harm = Survey(table.raid).harm(table.raid, table.raid.order.path)
    assert list(harm.values()) == pytest.approx([2 * 0.45 * 0.55, 0.45**2])
    assert sum(failed_save_odds(5, 9).amounts) == pytest.approx(1)


def test_its_plans_do_not_depend_on_the_dice_or_the_order_of_the_decks():
    state, rng, compared = GAME.start(GAME.setup(), 5), Random(5), 0
    for _ in play_randomly(state, rng):
        if state.raid.tasks[-1].step in (Step.ACTIVATE, Step.REACT) and state.raid.present_beast:
            other = state.raid.clone()
            other.dice = Stream.of(compared, "dice")
            other.tools = Deck(other.tools.hidden[::-1], other.tools.discards)
            other.events = Deck(other.events.hidden[::-1], other.events.discards)
            other.beast.attacks = Deck(
                other.beast.attacks.hidden[::-1], other.beast.attacks.discards
            )
            legal = state.legal_actions(state.to_act()[0])
            plans = [
                Decider(evaluator_of(raid), Random(0), 2).decide(raid, legal, lambda: False)
                for raid in (state.raid, other)
            ]
            assert plans[0] == plans[1]
            if (compared := compared + 1) == 4:
                break
    assert compared == 4


def test_it_does_not_plan_when_its_clock_is_nearly_out(monkeypatch):
    monkeypatch.setattr("botfray.games.tag_raid.master.Decider", None)
    referee = MatchDriver(GAME.setup(), 0)
    turn = Turn(Match(referee.start_message(1, Limits()).start), referee.turn_message(1, 0.1).turn)
    assert TagRaidMaster().act(turn) in turn.legal_actions


def test_training_makes_a_network_of_the_shape_that_it_plays_with():
    learner = Learner(examples(0), 5)
    records = play(Network(trained_layers()), 0)
    assert learner.fit(records, 20, 1.0) < 0.2
    assert list(map(len, learner.layers())) == list(map(len, trained_layers()))
