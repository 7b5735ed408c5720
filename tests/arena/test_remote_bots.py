from datetime import timedelta

import pytest
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.bots import remote
from botfray_arena.bots.house import house_version
from botfray_arena.ladders.feeding import feed_ladders
from botfray_arena.leagues.versions import is_available
from botfray_arena.matches.challenges import challenge
from botfray_arena.matches.claims import abort_attempt, claim_match
from botfray_arena.matches.waking import report_worker
from botfray_arena.models import Gateway, Match, Presence
from botfray_workers.attempts import play_attempt
from botfray_workers.station import Station
from tests.rigs.arena import enter, finish

GAME = "tactigonium"


@pytest.fixture
def gateway(arena):
    return remote.open_gateway("127.0.0.1:0", "key", 0, has_tls=False)


def report(gateway, version, streams=1, idle=1):
    online = {version.pk: remote.Streams(streams, idle)} if streams else {}
    remote.report_presences(gateway, online, [] if streams else [version.pk])


@pytest.fixture
def far(alice, gateway):
    """Online, and through its trial."""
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
    feed_ladders()
    assert not Match.objects.filter(status="queued").exists()
    report(gateway, far)
    for _ in range(3):
        feed_ladders()
    assert queued(far).count() == 2
    report(gateway, far, streams=0)
    remote.cancel_filler_of_absent_bots()
    assert not queued(far).exists()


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
    play_attempt(match, Station())
    assert match.seats.get(version=far).fault == "no_show"
