"""In a local series a bot keeps its process, and that changes no result."""

from contextlib import ExitStack

import psutil
import pytest

from botfray import games
from botfray.referee.limits import Limits
from botfray.referee.series import plan_series, play_series
from botfray.replays.reader import Replay
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, raw_source

SAYS_ITS_PID = bot_source(act="print(os.getpid())")


def series(*players, game="tactigonium", matches=4, jobs=1, fresh=False, **limits):
    setup = games.get(game).setup()
    fixtures = plan_series(setup, len(players), matches, seed=1)
    with ExitStack() as cleanup:
        results = play_series(
            setup, players, fixtures, Limits(**limits), jobs, cleanup, fresh=fresh
        )
        return list(results)


def digests(results):
    return [Replay(result.replay).ending.digest for result in results]


def pids(results):
    return {
        int(pid) for each in results for journal in each.journals for pid in journal.text.split()
    }


@pytest.mark.parametrize(("game", "seats_each"), [("tactigonium", 1), ("tech", 2)])
def test_reused_processes_play_the_same_matches_as_fresh_ones(game, seats_each, tmp_path):
    bot = local_player(tmp_path, SAYS_ITS_PID)
    reused, fresh = (series(bot, RANDOM, game=game, matches=3, fresh=it) for it in (False, True))
    assert digests(reused) == digests(fresh)
    assert (len(pids(reused)), len(pids(fresh))) == (seats_each, 3 * seats_each)
    assert not any(map(psutil.pid_exists, pids(reused)))


def test_each_job_keeps_its_own_processes_and_ends_them(tmp_path):
    results = series(local_player(tmp_path, SAYS_ITS_PID), RANDOM, matches=6, jobs=2)
    assert 1 <= len(pids(results)) <= 2
    assert not any(map(psutil.pid_exists, pids(results)))


def test_each_match_has_its_own_bank_and_its_own_log(tmp_path):
    source = """
import time
from botfray import RESIGN, Bot, run
def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass
class Mine(Bot):
    matches = 0
    def act(self, turn):
        burn(0.2)
        return RESIGN
    def end(self, outcome):
        burn(0.02)
        self.matches += 1
        print("ended", self.matches)
run(Mine())
open("left tidily", "w").close()
"""
    results = series(local_player(tmp_path, source), RANDOM, matches=3, bank=0.35, increment=0)
    logs = [result.journals[number % 2].text for number, result in enumerate(results)]
    assert logs == ["ended 1\n", "ended 2\n", "ended 3\n"]
    assert (tmp_path / "left tidily").exists()


def test_bot_that_cannot_play_twice_gets_fresh_processes_and_no_fault(tmp_path, capsys):
    forgetful = bot_source(
        act="""
            assert getattr(self, "match", turn.match) is turn.match
            self.match = turn.match
        """
    )
    results = series(local_player(tmp_path, forgetful), RANDOM)
    assert digests(results) == digests(series(RANDOM, RANDOM))
    assert capsys.readouterr().err.count("gets fresh ones from now on") == 1


def test_client_that_exits_at_the_end_of_a_match_is_started_again(tmp_path):
    body = """
        hello()
        for response in map(pb.PlayResponse.FromString, call):
            if response.HasField("end"):
                os._exit(0)
            if response.HasField("turn"):
                move(response.turn.id, response.turn.legal_actions[0])
    """
    results = series(local_player(tmp_path, raw_source(body)), RANDOM, matches=3)
    assert [result.faults for result in results] == [[], [], []]


def test_bot_that_fails_in_one_seat_forfeits_just_those_matches(tmp_path):
    results = series(local_player(tmp_path, bot_source(act="1 / (1 - turn.seat)")), RANDOM)
    assert list(map(fault_kinds, results)) == [[], [(1, "crash")], [], [(1, "crash")]]
    assert "ZeroDivisionError" in results[1].journals[1].text
