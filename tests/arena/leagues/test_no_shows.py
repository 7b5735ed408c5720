"""An entrant loses nothing for the time that the site keeps it waiting."""

import pytest

from botfray_arena.bots import remote
from botfray_arena.models import Tie
from botfray_arena.workers import report_worker
from tests.rigs.arena import claim, enter, record, upload
from tests.rigs.leagues import accepted, latest, make_league, queued, tick_leagues

ONLINE = remote.Streams(1, 1)


def start_gateway():
    return remote.open_gateway("127.0.0.1:0", "key", 0, has_tls=False)


def keep_running(gateway, clock, seconds, online=()):
    """Lets time pass while the gateway keeps reporting, and then runs one tick."""
    for _ in range(seconds // 10):
        clock.wait(seconds=10)
        remote.report_presences(gateway, {version.pk: ONLINE for version in online}, [])
    tick_leagues()


@pytest.fixture
def far(alice, clock):
    return accepted(alice, "far", runtime="remote")


@pytest.fixture
def gateway(arena, clock):
    gateway = start_gateway()
    keep_running(gateway, clock, 60)
    return gateway


def cup(alice, rival="house/greedy", minutes=2):
    return make_league(alice, ["alice/far", rival], allow_remote=True, no_show_minutes=minutes)


def test_a_remote_bot_forfeits_by_staying_away_from_a_running_gateway(alice, far, gateway, clock):
    cup(alice)
    keep_running(gateway, clock, 110)
    assert not Tie.objects.get().is_decided
    keep_running(gateway, clock, 10)
    assert Tie.objects.get().decided_by == "forfeit"


@pytest.mark.parametrize("how", ["stopped", "killed"])
@pytest.mark.parametrize("comes_back", [True, False])
def test_the_wait_begins_again_when_the_gateway_is_back(
    alice, far, gateway, clock, how, comes_back
):
    cup(alice)
    keep_running(gateway, clock, 110)
    if how == "stopped":
        remote.close_gateway(gateway)
    clock.wait(hours=1)
    tick_leagues()
    gateway = start_gateway()
    keep_running(gateway, clock, 140)
    assert not Tie.objects.get().is_decided
    keep_running(gateway, clock, 10, [far] if comes_back else [])
    assert (len(queued()), Tie.objects.get().decided_by) == (
        (1, "") if comes_back else (0, "forfeit")
    )


def test_a_league_that_waits_for_nobody_still_lets_bots_reconnect(alice, far, clock):
    cup(alice, minutes=0)
    gateway = start_gateway()
    keep_running(gateway, clock, 10)
    keep_running(gateway, clock, 10, [far])
    assert len(queued()) == 1


def test_a_bot_that_was_there_while_no_tick_ran_is_waited_for_again(alice, far, gateway, clock):
    cup(alice)
    for _ in range(30):
        clock.wait(seconds=10)
        remote.report_presences(gateway, {far.pk: ONLINE}, [])
    remote.report_presences(gateway, {}, [far.pk])
    keep_running(gateway, clock, 110)
    assert not Tie.objects.get().is_decided
    keep_running(gateway, clock, 10)
    assert Tie.objects.get().decided_by == "forfeit"


def test_a_bot_that_drops_out_at_its_rivals_deadline_is_no_no_show(alice, far, gateway, clock):
    near = accepted(alice, "near", runtime="remote")
    league = cup(alice, "alice/near")
    keep_running(gateway, clock, 110, [near])
    remote.report_presences(gateway, {}, [near.pk])
    keep_running(gateway, clock, 10)
    keep_running(gateway, clock, 10, [near])
    assert latest(league).champion == near


@pytest.fixture
def trial(alice, clock):
    """The trial of an entrant's second version, uploaded in time for a season that is due."""
    enter(alice)
    trial = upload(alice).entries.get().trial
    make_league(alice, ["alice/mybot", "house/greedy"])
    clock.wait(hours=1)
    return trial


def test_an_upload_plays_however_long_the_site_takes_over_its_trial(trial):
    tick_leagues()
    running = claim(trial)
    tick_leagues()
    assert record(running)
    tick_leagues()
    assert queued()[0].sides[0].version.number == 2


def test_an_upload_whose_runtime_no_worker_has_does_not_hold_a_season_up(trial):
    report_worker("worker", 1, "", missing_runtimes={"python": "Install it."})
    tick_leagues()
    assert queued()[0].sides[0].version.number == 1
