"""What an attempt makes of each failure of the platform."""

import signal
import sys

import pytest

from botfray import games
from botfray.errors import MatchAbortedError
from botfray.referee.clock import longest_match
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.players import LocalPlayer
from botfray.replays.reader import Replay
from botfray.sandbox import player
from botfray_arena.attempts.claims import claim_match
from botfray_arena.bots.house import house_version
from botfray_arena.files import read_replay
from botfray_arena.models import Match
from botfray_workers import attempts
from botfray_workers.context import worker_context
from tests.rigs.arena import claim, enter, queue_rated
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play, write_bot

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def attempt(arena, settings, monkeypatch):
    """Plays the one queued match once more, and returns its row."""
    settings.BOTFRAY_RETRY_SECONDS = 0
    monkeypatch.setattr(attempts, "OUTAGE_PAUSE_SECONDS", 0)
    queue_rated(*(house_version("tactigonium", name) for name in ("greedy", "random")))

    def once_more():
        attempts.play_attempt(claim_match("test"), worker_context())
        return Match.objects.get()

    return once_more


def test_match_whose_engine_always_raises_fails_where_staff_see_it(
    attempt, monkeypatch, client, staff, settings
):
    settings.BOTFRAY_MAX_ATTEMPTS = 2
    monkeypatch.setattr("botfray.referee.driver.MatchDriver.advance", lambda *_: 1 / 0)
    assert [attempt().status for _ in range(2)] == ["queued", "failed"]
    client.force_login(staff)
    assert b"ZeroDivisionError" in client.get(Match.objects.get().get_absolute_url()).content
    assert not Match.objects.get().seats.exclude(fault="").exists()


def test_match_queued_with_a_fixed_limit_plays_under_the_one_that_its_clock_needs(attempt):
    stored = {"startup": 10.0, "bank": 60.0, "increment": 2.0, "memory_mb": 512, "match": 1800}
    Match.objects.update(limits=stored)
    match = attempt()
    assert match.status == "finished"
    limit = longest_match(match.setup(), Limits(bank=60, increment=2))
    assert Replay(read_replay(match)).header.limits.match_ms == limit * 1000 > 1_800_000


def test_only_an_abort_in_play_counts_towards_benching(arena, alice, monkeypatch):
    version, seat = enter(alice), attempts._player

    def aborts_counted():
        match = queue_rated(version, house_version("tactigonium", "random"))
        attempts.play_attempt(claim(match), worker_context())
        assert Match.objects.get(pk=match.pk).aborts == 1
        return version.entries.get().aborted_attempts

    monkeypatch.setattr(attempts, "_player", lambda *_: 1 / 0)
    assert aborts_counted() == 0
    monkeypatch.setattr(attempts, "_player", seat)
    monkeypatch.setattr("botfray.referee.driver.MatchDriver.advance", lambda *_: 1 / 0)
    assert aborts_counted() == 1


def test_house_bot_that_crashes_gives_nobody_a_win(attempt, monkeypatch):
    broken = LocalPlayer("broken", [sys.executable, "-c", "raise SystemExit(3)"])
    monkeypatch.setattr(attempts, "house_player", lambda *_: broken)
    match = attempt()
    assert (match.status, match.aborts) == ("queued", 1)
    assert "house/greedy@2 failed" in match.error


def test_bot_that_dies_as_its_worker_gets_sigterm_is_not_blamed(attempt, monkeypatch):
    def killed_with_its_worker(*_):
        worker_context().note_sigterm()
        return LocalPlayer("killed", ["sh", "-c", "kill $$"])

    monkeypatch.setattr(attempts, "house_player", killed_with_its_worker)
    # As for an upload, whose fault would otherwise stand.
    monkeypatch.setattr(attempts, "_require_sound_house_bots", lambda *_: None)
    match = attempt()
    assert (match.status, match.aborts) == ("queued", 0)
    monkeypatch.setattr(attempts, "house_player", lambda *_: LocalPlayer("broken", ["false"]))
    assert attempt().status == "finished"


def test_storage_outage_uses_up_no_attempt_and_a_short_one_keeps_the_result(
    attempt, monkeypatch, settings
):
    settings.MEDIA_ROOT.touch()
    with monkeypatch.context() as impatient:
        impatient.setattr(attempts, "RECORDING_PATIENCE_SECONDS", 0)
        match = attempt()
    assert (match.status, match.aborts) == ("queued", 0)
    monkeypatch.setattr(attempts, "sleep", lambda _: settings.MEDIA_ROOT.unlink())
    assert (attempt().status, Match.objects.get().attempt) == ("finished", 2)


def test_bot_that_the_kernel_kills_for_memory_is_not_blamed(sandbox, tmp_path, monkeypatch):
    folder = write_bot(tmp_path / "bot", bot_source(f"os.kill(os.getpid(), {signal.SIGKILL})"))
    killed = player.SandboxedPlayer("killed", sandbox, folder, [sys.executable, "bot.py"])
    assert fault_kinds(play(killed, RANDOM)) == [(0, "crash")]
    monkeypatch.setattr(player, "oom_kills", iter(range(9)).__next__)
    with pytest.raises(MatchAbortedError, match="ran out of memory"):
        play(killed, RANDOM)


def test_spectators_see_nothing_while_a_remote_bot_could_still_withdraw(tmp_path):
    game, seen = games.get("tactigonium"), []
    late = local_player(tmp_path, bot_source(before="open('started', 'w').close()"))

    def watch(step):
        seen.append((tmp_path / "started").exists())

    play_match(game.setup(), [late, RANDOM], 1, Limits.default_for(game), on_step=watch)
    assert set(seen) == {True}


def test_rules_that_loop_for_ever_abort_the_match_and_free_the_slot(attempt, monkeypatch):
    def loop(*_):
        while True:
            pass

    monkeypatch.setattr(attempts, "STUCK_CPU_SECONDS", 1)
    with monkeypatch.context() as broken:
        broken.setattr("botfray.referee.driver.MatchDriver.advance", loop)
        match = attempt()
    assert (match.status, match.error) == ("queued", "The rules ran for 1 s without an answer.")
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)
    monkeypatch.setattr(attempts, "STUCK_CPU_SECONDS", 30)
    assert attempt().status == "finished"
