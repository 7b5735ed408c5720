import random
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.attempts.claims import abort_attempt, claim_match, hand_back
from botfray_arena.bots import remote
from botfray_arena.bots.availability import takes_a_pairing
from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.entries import retire_entry
from botfray_arena.bots.house import house_version
from botfray_arena.errors import NotAllowedError
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.ladders.matchmaking import queue_ladder_matches
from botfray_arena.leagues.play import is_available
from botfray_arena.matches.queueing import MatchSpec, queue_rotation
from botfray_arena.models import Gateway, Match, Presence
from botfray_arena.workers import forget_worker, report_worker
from botfray_workers.attempts import play_attempt
from botfray_workers.context import WorkerContext
from botfray_workers.gateway.remote_seat import remote_player
from tests.rigs.arena import claim, enter, finish, record

GAME = "tactigonium"


@pytest.fixture
def gateway(arena):
    return remote.open_gateway("127.0.0.1:0", "key", 0, has_tls=False)


def report(gateway, version, streams=1, idle=1):
    online = {version.pk: remote.Streams(streams, idle)} if streams else {}
    remote.report_presences(gateway, online, [] if streams else [version.pk])


@pytest.fixture
def far(alice, gateway):
    """Returns a remote version that is online and has passed its trial."""
    version = remote.register_remote(alice, "far", GAME)
    report(gateway, version)
    finish(version.entries.get().trial)
    return version


def queued(version):
    return Match.objects.filter(status="queued", seats__version=version)


def test_connecting_again_goes_on_with_the_same_version(alice, far):
    assert remote.register_remote(alice, "Far", GAME) == far
    assert remote.register_remote(alice, "far", GAME, new_version=True).number == 2
    assert remote.register_remote(alice, "far", GAME, ["full-army"]).number == 3
    enter(alice, "far")
    assert remote.register_remote(alice, "far", GAME).number == 5
    with pytest.raises(BotfrayError, match="another name"):
        remote.register_remote(alice, "far", "tech")


@pytest.mark.parametrize("variants", [[], ["teams"], ["teams", "duel"]])
def test_it_enters_no_team_variant(alice, variants):
    version = remote.register_remote(alice, "far", "tech", variants)
    assert [entry.variant for entry in version.entries.all()] == ["duel"]
    assert "not teams" in version.mended[0]


def test_it_is_paired_only_while_online_and_never_piles_up_matches(gateway, far):
    report_worker("big", 20, "")
    report(gateway, far, streams=0)
    queue_ladder_matches()
    assert not Match.objects.filter(status="queued").exists()
    report(gateway, far)
    for _ in range(3):
        queue_ladder_matches()
    assert queued(far).count() == 2


def test_it_is_not_paired_while_none_of_its_streams_is_connected(gateway, far):
    report_worker("worker", 1, "")
    remote.report_presences(gateway, {far.pk: remote.Streams(0, 0)}, [])
    queue_ladder_matches()
    assert not queued(far).exists()


@pytest.fixture
def pair(gateway, far):
    """Returns the bot's two queued ladder matches, on a site whose gateway has long been up."""
    Gateway.objects.update(started_at=timezone.now() - timedelta(days=1))
    report_worker("worker", 1, "")
    ladder = current_ladder(GAME)
    spec = MatchSpec(Match.Kind.LADDER, GAME, ladder.variant, ladder=ladder)
    return queue_rotation(spec, [far, house_version(GAME, "random")])


def let_pass(minutes):
    """Ages all that has happened, while the gateway and the worker go on reporting."""
    span = timedelta(minutes=minutes)
    Match.objects.update(created_at=F("created_at") - span, not_before=F("not_before") - span)
    Gateway.objects.update(started_at=F("started_at") - span)
    gone = Presence.objects.filter(online_until__lte=timezone.now())
    gone.update(online_until=F("online_until") - span)
    Presence.objects.update(leaving_until=F("leaving_until") - span)
    remote.review_remote_pairings()


def statuses(matches):
    return [Match.objects.get(pk=match.pk).status for match in matches]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("retires", [False, True])
def test_leaving_after_the_first_of_a_pair_forfeits_the_second(
    alice, gateway, far, pair, retires, settings
):
    settings.BOTFRAY_FAULTS_TO_BENCH = 1
    finish(pair[0])
    if retires:
        retire_entry(alice, far.entries.get())
    report(gateway, far, streams=0)
    let_pass(4)
    assert claim_match("worker") is None
    let_pass(2)
    play_attempt(claim_match("worker"), WorkerContext())
    seat = pair[1].seats.get(version=far)
    assert (seat.fault, seat.points, far.ratings.get().matches) == ("no_show", 0, 2)
    assert far.entries.get().status == ("retired" if retires else "active")


def test_coming_back_in_time_costs_nothing(gateway, far, pair):
    report(gateway, far, streams=0)
    let_pass(4)
    report(gateway, far)
    let_pass(60)
    assert remote_player(far, claim_match("worker")).relay == gateway.relay


def test_connecting_for_a_moment_does_not_put_a_pairing_off(gateway, far, pair):
    for _ in range(2):
        report(gateway, far, streams=0)
        let_pass(3)
        report(gateway, far)
    report(gateway, far, streams=0)
    assert remote_player(far, claim_match("worker")).relay == ""


def test_busy_streams_neither_forfeit_a_pairing_nor_put_it_off(alice, gateway, far, pair):
    challenge(alice, far, house_version(GAME, "random"))
    report(gateway, far, idle=0)
    let_pass(6)
    assert claim_match("worker") is None
    report(gateway, far)
    assert claim_match("worker", rng=random.Random(0)) == pair[0]


def restart(gateway):
    remote.close_gateway(gateway)
    remote.open_gateway(gateway.relay, "key", 0, has_tls=False)


def stall(gateway):
    for model in (Presence, Gateway):
        model.objects.update(online_until=timezone.now())
    remote.report_presences(gateway, {}, [])


def abort_both(gateway):
    for match in [claim_match("worker"), claim_match("worker")]:
        abort_attempt(match, "The worker fell silent.")
    remote.report_presences(gateway, {}, Presence.objects.values_list("version", flat=True))


@pytest.mark.parametrize("mishap", [restart, stall, abort_both])
def test_pairing_that_the_platform_let_down_waits_and_is_then_dropped(gateway, far, pair, mishap):
    mishap(gateway)
    let_pass(4)
    assert statuses(pair) == ["queued"] * 2
    Gateway.objects.update(started_at=F("started_at") - timedelta(minutes=2))
    Match.objects.update(created_at=F("created_at") - timedelta(minutes=2))
    assert claim_match("worker") is None
    remote.review_remote_pairings()
    assert statuses(pair) == ["cancelled"] * 2


@pytest.mark.parametrize("seconds_left", [-60, 4])
def test_nothing_is_forfeited_while_the_gateway_is_silent(far, pair, seconds_left):
    """A bot's report can run out a heartbeat before its gateway's does."""
    Presence.objects.update(online_until=timezone.now())
    Gateway.objects.update(online_until=timezone.now() + timedelta(seconds=seconds_left))
    let_pass(60)
    assert claim_match("worker") is None
    assert statuses(pair) == ["queued"] * 2


def test_it_need_not_stay_for_a_match_that_no_worker_can_play(gateway, far, pair):
    forget_worker("worker")
    let_pass(1)
    assert statuses(pair) == ["queued"] * 2
    report(gateway, far, streams=0)
    let_pass(1)
    assert statuses(pair) == ["cancelled"] * 2


def test_bot_that_is_leaving_plays_what_it_owes_first_and_is_not_paired_again(
    alice, bob, far, pair
):
    with pytest.raises(NotAllowedError):
        remote.announce_leaving(bob, far.pk)
    challenge(alice, far, house_version(GAME, "random"))
    for owed, match in zip((2, 1), pair, strict=True):
        assert remote.announce_leaving(alice, far.pk) == owed
        claimed = claim_match("worker", rng=random.Random(0))
        assert (claimed, remote.announce_leaving(alice, far.pk)) == (match, owed)
        record(claimed)
    queue_ladder_matches()
    assert remote.announce_leaving(alice, far.pk) == 0
    let_pass(1)
    assert takes_a_pairing(far)


def test_it_may_withdraw_from_a_start_but_not_for_ever(far, pair):
    def may_withdraw():
        match = claim(pair[0])
        hand_back(match)
        return remote_player(far, match).may_withdraw

    assert [may_withdraw(), may_withdraw()] == [True, True]
    let_pass(6)
    assert not may_withdraw()


def test_its_match_waits_for_an_idle_stream(alice, gateway, far):
    challenge(alice, far, house_version(GAME, "random"))
    report(gateway, far, idle=0)
    assert claim_match("worker") is None
    report(gateway, far, idle=1)
    assert claim_match("worker") is not None


def test_every_attempt_has_a_seed_of_its_own(alice, far, settings):
    settings.BOTFRAY_RETRY_SECONDS = 0
    seeds = list({match.seed for match in challenge(alice, far, house_version(GAME, "random"))})
    for _ in range(2):
        for match in [claim_match("worker"), claim_match("worker")]:
            assert Match.objects.get(pk=match.pk).seed == match.seed
            seeds.append(match.seed)
            abort_attempt(match, "The disk was full.")
    assert len(set(seeds)) == 5


def test_dead_gateways_bots_are_offline_for_leagues_and_challenges(alice, far):
    assert is_available(far)
    Presence.objects.update(online_until=timezone.now())
    assert not is_available(far)
    with pytest.raises(BotfrayError, match="offline"):
        challenge(alice, far, house_version(GAME, "random"))


@pytest.mark.django_db(transaction=True)
def test_long_absence_is_a_no_show_unless_the_gateway_was_down_too(alice, far):
    challenge(alice, far, house_version(GAME, "random"))
    long_ago = timezone.now() - timedelta(hours=1)
    Presence.objects.update(online_until=long_ago)
    assert claim_match("worker") is None
    Gateway.objects.update(started_at=long_ago, online_until=timezone.now() + timedelta(hours=1))
    match = claim_match("worker")
    play_attempt(match, WorkerContext())
    assert match.seats.get(version=far).fault == "no_show"
