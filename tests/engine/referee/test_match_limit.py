"""The limit on a whole match stops a stuck referee, and never a bot that keeps to its clock."""

import asyncio
from dataclasses import dataclass, replace

import pytest

from botfray import games
from botfray.errors import MatchAbortedError
from botfray.referee import clock, match
from botfray.referee.clock import Clock, WallClock, longest_match
from botfray.referee.driver import MatchDriver
from botfray.referee.faults import FaultKind
from botfray.referee.journal import JournalRecorder
from botfray.referee.limits import Limits
from botfray.referee.seat import Seat
from botfray.replays.reader import Replay
from botfray.v1 import bot_pb2

TECH = games.get("tech")
SETUP = TECH.setup("duel", options={"rounds": 4})
TIGHT = Limits(startup=1, bank=1, increment=0)


class SlowSeat(Seat):
    """Answers after `seconds`. Its time passes at each check, so a test need not wait for it."""

    def __init__(self, number, limits, player):
        self.now, self._asked_at, self._player = 0.0, 0.0, player
        hosted = player.lag is None
        timer = Clock(limits, lambda: 0.0) if hosted else WallClock(limits, player.lag, self._time)
        super().__init__(number, timer, JournalRecorder())
        self.accept_hello(bot_pb2.Hello())

    def _time(self):
        return self.now

    def ask(self, response, step):
        self._asked_at, self._turn = self.now, response.turn
        if self._player.lag is not None:
            self.clock.begin_decision()
            self.clock.set_away(self.now < self._player.away)
        super().ask(response, step)

    def check(self, elapsed):
        self.now += elapsed
        if self.awaited.done() or self._player.is_forgotten:
            return
        self.clock.wait(elapsed, queued=elapsed)
        if self.now < self._player.away:
            self._asked_at = self.now
            return
        if self._player.away:
            self.clock.set_away(False)
        if overrun := self.clock.overrun():
            self.fail(FaultKind.TIMEOUT, overrun)
        elif self.now - self._asked_at >= self._player.seconds:
            move = bot_pb2.Move(turn_id=self._turn.id, action=self._turn.legal_actions[0])
            self.receive(bot_pb2.PlayRequest(move=move).SerializeToString())


@dataclass
class SlowPlayer:
    seconds: float = 0  # for each decision
    lag: float | None = None  # makes it a remote bot
    away: float = 0  # until this time
    is_forgotten: bool = False  # it neither answers nor is faulted, as only a bug could cause
    name: str = "slow"

    def take_seat(self, number, limits):
        self.seat = SlowSeat(number, limits, self)
        return self.seat


@pytest.fixture(autouse=True)
def checks_without_pause(monkeypatch):
    sleep = asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleep(0))


def play(player, limits=TIGHT):
    return match.play_match(SETUP, [player, SlowPlayer()], 1, limits)


def claim_turns(monkeypatch, turns):
    game = replace(TECH, most_turns=lambda setup: turns)
    monkeypatch.setattr(clock.games, "get", lambda name: game)


def test_limit_covers_every_seat_sleeping_and_queueing_for_as_long_as_it_may(monkeypatch):
    claim_turns(monkeypatch, 500)
    limits = Limits(startup=10, bank=60, increment=2)
    timer, waits = Clock(limits, lambda: 0.0), []
    for _ in ("start-up", "play"):
        waits.append(0)
        while not timer.overrun():
            timer.wait(1, queued=1)
            waits[-1] += 1
        timer.open_bank()
        timer.credit(turns=500)
    used = waits[0] + SETUP.seats * waits[1]
    assert used < longest_match(SETUP, limits) <= used + clock.MARGIN_SECONDS


def test_match_plays_on_past_thirty_minutes_and_its_bots_were_told_so():
    player, limits = SlowPlayer(seconds=200), Limits(bank=600, increment=2)
    result = play(player, limits)
    assert result.faults == []
    told = bot_pb2.PlayResponse.FromString(player.seat.outbox.get_nowait()).start.limits
    assert told == Replay(result.replay).header.limits
    assert 1_800 < player.seat.now < told.match_ms / 1000 == longest_match(SETUP, limits)


@pytest.mark.parametrize(
    "player", [SlowPlayer(seconds=30, lag=30), SlowPlayer(lag=0.2, away=300)], ids=["lag", "grace"]
)
def test_time_that_is_free_to_a_remote_bot_aborts_nothing(player):
    assert play(player).faults == []
    assert player.seat.now > longest_match(SETUP, TIGHT)


def test_game_that_understates_its_turns_is_played_out(monkeypatch):
    claim_turns(monkeypatch, 0)
    player, limits = SlowPlayer(seconds=30), replace(TIGHT, increment=50)
    assert play(player, limits).faults == []
    assert player.seat.now > longest_match(SETUP, limits)


def test_stuck_match_is_aborted_at_its_limit_and_blames_nobody():
    player = SlowPlayer(is_forgotten=True)
    with pytest.raises(MatchAbortedError, match="passed its limit of 105 s"):
        play(player)
    assert player.seat.now == pytest.approx(longest_match(SETUP, TIGHT), abs=0.2)
    assert player.seat.fault is None


def test_rules_that_never_end_are_stopped(monkeypatch):
    monkeypatch.setattr(match, "MAX_STEPS", 500)
    monkeypatch.setattr(MatchDriver, "advance", lambda driver, *_: driver.step)
    with pytest.raises(MatchAbortedError, match="passed its limit of 500 steps"):
        play(SlowPlayer())


def test_longest_clocks_fit_the_protocol():
    driver, limits = MatchDriver(SETUP, 1), Limits(bank=86_400, increment=86_400)
    assert driver.start_message(0, limits).start.limits.match_ms == 2**32 - 1
    assert driver.turn_message(0, 100 * limits.increment).turn.time_left_ms == 2**32 - 1
