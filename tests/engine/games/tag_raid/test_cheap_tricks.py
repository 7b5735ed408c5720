"""Bots that try a trick, and otherwise play as `greedy`. No trick may pay against `greedy`."""

from collections import Counter
from statistics import fmean

from botfray.games.tag_raid.actions import PASS, STEPS, Verb, pack, unpack
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.grid import cells
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.tactics.routes import steps_to_touch
from botfray.referee.simulation import simulate
from botfray.rules.viewers import SPECTATOR
from botfray.v1.tag_raid_pb2 import TagRaidEvent
from tests.engine.games.tag_raid.positions import GAME


def having(verb, legal):
    return [action for action in legal if unpack(action).verb == verb]


class Staller(Greedy):
    """Spends no Order, and hopes that AROs and the Events that help the poor will do."""

    def default_action(self, legal):
        return [PASS] if having(Verb.ACTIVATE, legal) else super().default_action(legal)


class Camper(Greedy):
    """Stands beside the Access Point where most Miners respawn, and shoots them as they come."""

    def choose(self, raid, legal, rng):
        if raid.tasks[-1].step != Step.MOVE:
            return super().choose(raid, legal, rng)
        here = raid.active.cell
        busiest = max(
            raid.board.access_points,
            key=lambda point: (point.last - point.first, -cells.distance(here, point.cells[0])),
        )
        steps = steps_to_touch(raid.board, busiest.cells[0])
        for step in having(Verb.STEP, legal):
            if 1 <= steps[here + cells.STEPS[STEPS.index(step)]] < steps[here]:
                return [step]
        stop = pack(Verb.STOP, cells.sides_towards(here, busiest.cells[1])[0])
        return [stop if stop in legal else legal[0]]


class SwingFirst(Greedy):
    """Declines the Teseum for its Move while it has an Order left, since a miss costs nothing."""

    def default_action(self, legal):
        return [] if having(Verb.EXTRACT, legal) else super().default_action(legal)

    def choose(self, raid, legal, rng):
        if having(Verb.EXTRACT, legal):
            return [PASS] if raid.active.orders else legal[:1]
        return super().choose(raid, legal, rng)


class Picky(Greedy):
    """Always takes one companion along."""

    companion = ""

    def choose(self, raid, legal, rng):
        wanted = pack(Verb.COMPANION, raid.catalogue.pack.crew.companions.index(self.companion))
        return [wanted] if wanted in legal else super().choose(raid, legal, rng)


class Jailer(Picky):
    """Runs Carbonite at every chance, to Block a Miner again as soon as it shakes that off."""

    companion = "hacker"

    def choose(self, raid, legal, rng):
        carbonite = raid.catalogue.weapon_numbers["carbonite"]
        attacks = [each for each in having(Verb.ATTACK, legal) if unpack(each).number == carbonite]
        return attacks[:1] or super().choose(raid, legal, rng)


class Decoy(Picky):
    """Spends its REM's Order first, so that the MegaBeast turns away from its Prospector."""

    companion = "rem"

    def default_action(self, legal):
        return having(Verb.ACTIVATE, legal)[-1:] or super().default_action(legal)


def matches_of(trick, setup, count):
    """The trick's seat, and the final state, with the seat moving on from seed to seed."""
    for seed in range(count):
        own = seed % setup.seats
        bots = [trick() if seat == own else Greedy() for seat in range(setup.seats)]
        yield own, simulate(setup, bots, seed).state


def share_of_wins(matches):
    return fmean(
        (state.outcome.ranks[own] == 1) / state.outcome.ranks.count(1) for own, state in matches
    )


def events_of(state, kind):
    return [event for event in state.events(SPECTATOR) if event.kind == kind]


def test_stalling_forces_no_draw():
    assert share_of_wins(matches_of(Staller, GAME.setup(), 8)) <= 1 / 4


def test_camping_where_miners_respawn_wins_less_than_a_fair_share():
    assert share_of_wins(matches_of(Camper, GAME.setup("n4-royale", seats=3), 12)) < 1 / 3


def digs_of(seat, state):
    """The Teseum from each Move and swing of a seat, with its round and Order."""
    clock = Counter()
    for event in state.events(SPECTATOR):
        clock[event.kind] += 1
        if event.kind == TagRaidEvent.KIND_EXTRACTION and event.seat == seat:
            yield event.amount, clock[TagRaidEvent.KIND_ROUND], clock[TagRaidEvent.KIND_ORDER]


def test_swinging_first_digs_once_a_round_at_most_and_gains_less_by_it():
    amounts, rounds = [], 0
    for own, state in matches_of(lambda: SwingFirst(fights=False), GAME.setup(), 8):
        digs = list(digs_of(own, state))
        paying_orders = Counter(round_ for round_, _ in {dig[1:] for dig in digs if dig[0]})
        assert set(paying_orders.values()) <= {1}
        amounts += [amount for amount, _, _ in digs]
        rounds += len(paying_orders)
    assert 0 in amounts
    # A Move and a swing of the Drill in one Order bring 1.75 on average.
    assert sum(amounts) / rounds < 1.75


def test_carbonite_at_every_chance_cannot_keep_a_lead_miner_out_of_the_match():
    matches = list(matches_of(Jailer, GAME.setup("prospecting"), 8))
    states = [each for _, state in matches for each in events_of(state, TagRaidEvent.KIND_STATE)]
    assert any(each.card == "blocked" for each in states)
    assert share_of_wins(matches) <= 3 / 4


def test_decoy_does_not_make_the_megabeast_easy_prey():
    matches = list(matches_of(Decoy, GAME.setup("prospecting", options={"megabeast": True}), 8))
    turns = [e for _, state in matches for e in events_of(state, TagRaidEvent.KIND_BEAST_TURN)]
    assert any(turn.target % 8 for turn in turns)
    assert share_of_wins(matches) <= 3 / 4
