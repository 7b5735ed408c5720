"""Hosted bots that ask for libraries, from the upload to the match."""

import shutil
import struct
import tempfile
from pathlib import Path

import pytest

from botfray.errors import BotfrayError
from botfray_arena.account_deletion import delete_account, erase_deleted_accounts
from botfray_arena.bots.availability import versions_awaiting_index
from botfray_arena.bots.house import house_version
from botfray_arena.bots.submission import submit_version
from botfray_arena.bots.trials import waiting_for
from botfray_arena.files import read_journals
from botfray_arena.ladders.matchmaking import queue_ladder_matches
from botfray_arena.models import Build, Match, Version
from botfray_arena.workers import report_worker
from botfray_webui.server import doctor
from botfray_workers import attempts
from botfray_workers.bundle_cache import drop_unused_bundles
from botfray_workers.context import worker_context
from tests.rigs.arena import claim, enter, queue_rated
from tests.rigs.bots import bot_source, write_bot

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("sandbox")]

SAYS_VERSION = "import alpha; print(alpha.VERSION)"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch, settings):
    settings.BOTFRAY_RETRY_SECONDS = 0
    monkeypatch.setattr(attempts, "INDEX_PAUSE_SECONDS", 0)


def upload(owner, requirements, before="", act="return RESIGN", files=None):
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_bot(Path(scratch, "mybot"), bot_source(act, before))
        for name, data in {"requirements.txt": requirements.encode(), **(files or {})}.items():
            (folder / name).write_bytes(data)
        return submit_version(owner, folder, game="tactigonium")


def attempt(match):
    attempts.play_attempt(claim(match), worker_context())
    return Match.objects.get(pk=match.pk)


def trial(version):
    return attempt(version.entries.get().trial)


def next_match(version):
    return queue_rated(version, house_version("tactigonium", "random"))


def log_of(match):
    assert match.status == "finished", match.error
    return read_journals(match)[0].text.strip()


def test_version_keeps_its_libraries_on_every_worker_and_its_owner_sees_them(
    index, alice, client, settings
):
    index.add("alpha", "1.0")
    first = upload(alice, "alpha", SAYS_VERSION)
    assert log_of(trial(first)) == "1.0"
    index.add("alpha", "2.0")
    shutil.rmtree(settings.BOTFRAY_DATA / "libraries")
    assert log_of(attempt(next_match(first))) == "1.0"
    assert log_of(trial(upload(alice, "alpha", SAYS_VERSION))) == "2.0"

    def page():
        return client.get(first.bot.get_absolute_url()).text

    assert "alpha" not in page()
    client.force_login(alice)
    assert "Libraries, locked by hash: alpha==1.0." in page()


def test_libraries_are_read_only_and_are_all_that_a_bot_gains(index, alice):
    index.add("alpha", files={"alpha.pth": "inner", "inner/beta.py": ""})
    before = """
        import alpha, beta, numpy.random, zoneinfo
        import botfray.games, botfray.learning.encoding, botfray.replays.reader, botfray.search.bot
        from importlib.metadata import version
        from importlib.util import find_spec
        states = [botfray.games.new(name) for name in botfray.games.IDS]
        print(version("alpha"), find_spec("django"), os.statvfs(alpha.__file__).f_flag & 1)
    """
    assert log_of(trial(upload(alice, "alpha", before))) == "1.0 None 1"


def test_stored_bot_plays_as_before_whatever_its_file_says(index, alice):
    version = upload(alice, "absent", "import django; print('as before')")
    Version.objects.filter(pk=version.pk).update(requirements=None)
    assert (log_of(trial(version)), index.asked) == ("as before", [])


def test_refused_file_stores_nothing(index, alice, settings):
    with pytest.raises(BotfrayError, match=r"requirements\.txt, line 2: '-i x' has an option"):
        upload(alice, "alpha\n-i x")
    assert not alice.account.bots.exists()
    assert list(settings.MEDIA_ROOT.rglob("*.zip")) == []


def test_library_that_does_not_exist_rejects_the_version_with_its_name(index, alice):
    version = upload(alice, "alpah")
    assert trial(version).status == "cancelled"
    assert version.entries.get().reason == "No set of wheels meets the bot's requirements."
    assert "alpah was not found" in Build.objects.get(version=version).log


def test_outage_of_the_index_costs_the_bot_nothing(index, alice, settings):
    settings.BOTFRAY_MAX_ATTEMPTS = 1
    index.add("alpha")
    version, index.status = upload(alice, "alpha", SAYS_VERSION), 503
    match = trial(version)
    assert (match.status, match.aborts, version.entries.get().status) == ("queued", 0, "trial")
    assert "package index is out of reach" in waiting_for(version)
    index.status = 200
    assert log_of(attempt(match)) == "1.0"

    index.status = 503
    assert log_of(attempt(next_match(version))) == "1.0"
    shutil.rmtree(settings.BOTFRAY_DATA / "libraries")
    match = attempt(next_match(version))
    assert (match.status, match.aborts) == ("queued", 0)


def test_ladder_goes_on_without_the_bots_that_wait_for_the_index(index, alice, bob, settings):
    settings.BOTFRAY_LADDER_BACKLOG = 1
    index.add("alpha")
    trial(waiting := upload(alice, "alpha"))
    enter(bob)
    shutil.rmtree(settings.BOTFRAY_DATA / "libraries")
    index.status = 503
    stuck = attempt(next_match(waiting))
    report_worker("test", 1, "", games=["tactigonium"])
    queue_ladder_matches()
    assert Match.objects.filter(status="queued").exclude(pk=stuck.pk).exists()
    assert versions_awaiting_index() == {waiting.pk}
    assert list(Match.objects.filter(status="queued", seats__version=waiting)) == [stuck]


def test_doctor_tells_a_wrong_address_from_an_index(index):
    with pytest.raises(BotfrayError, match="Correct BOTFRAY_PACKAGE_INDEX"):
        doctor._libraries()
    index.add("numpy", "2.0")
    assert doctor._libraries() == "the package index answers"


def test_wheel_that_left_the_index_aborts_the_match_and_blames_no_bot(index, alice, settings):
    index.add("alpha")
    trial(version := upload(alice, "alpha"))
    index.files.clear()
    shutil.rmtree(settings.BOTFRAY_DATA / "libraries")
    match = attempt(next_match(version))
    assert (match.aborts, "can no longer be installed" in match.error) == (1, True)
    entry = version.entries.get()
    assert (entry.status, entry.aborted_attempts, entry.faults_in_a_row) == ("active", 0, 0)


def test_turning_libraries_off_refuses_new_ones_and_keeps_locked_ones(index, alice, settings):
    index.add("alpha")
    trial(locked := upload(alice, "alpha", SAYS_VERSION))
    waiting = upload(alice, "alpha")
    settings.BOTFRAY_LIBRARIES = False
    index.asked.clear()
    with pytest.raises(BotfrayError, match="operator has turned the installing of libraries off"):
        upload(alice, "alpha")
    trial(waiting)
    assert "operator has turned" in waiting.entries.get().reason
    assert log_of(attempt(next_match(locked))) == "1.0"
    assert log_of(trial(upload(alice, "numpy\nbotfray", "import numpy; print(1)"))) == "1"
    assert index.asked == []


def test_equal_locks_share_a_folder_until_their_last_owner_has_gone(index, alice, bob, settings):
    index.add("alpha")
    for owner in (alice, bob):
        trial(upload(owner, "alpha"))
    for owner, left in [(alice, 1), (bob, 0)]:
        delete_account(owner)
        erase_deleted_accounts()
        drop_unused_bundles()
        assert len(list(settings.BOTFRAY_DATA.glob("libraries/*/alpha.py"))) == left
    assert not Version.objects.filter(requirements__isnull=False).exists()
    assert not Build.objects.exists()


def test_trusted_upload_gets_its_libraries_and_a_folder_of_its_own(index, alice, monkeypatch):
    monkeypatch.setattr(worker_context(), "sandbox", None)
    index.add("alpha")
    before = "import alpha; open('log', 'a').write('+'); print(open('log').read())"
    version = upload(alice, "alpha", before, files={"log": b"old"})
    assert [log_of(trial(version)), log_of(attempt(next_match(version)))] == ["old+", "old+"]


def test_matchs_own_memory_limit_is_the_one_that_holds(alice):
    version = upload(alice, "", "hoard = b'x' * (700 << 20); time.sleep(0.5)")

    def fault_with(memory_mb):
        match = next_match(version)
        Match.objects.filter(pk=match.pk).update(limits=match.limits | {"memory_mb": memory_mb})
        return attempt(match).seats.get(number=0).fault

    assert [fault_with(200), fault_with(1024)] == ["memory", ""]


def onnx_model(weights):
    """Returns an ONNX file for `y = x * weights`, written field by field."""

    def field(number, value):
        if isinstance(value, int):
            return bytes([number << 3, value])
        return bytes([number << 3 | 2, len(value)]) + value

    def vector(name):
        shape = field(2, field(1, field(1, len(weights))))
        return field(1, name) + field(2, field(1, field(1, 1) + shape))

    node = field(1, b"x") + field(1, b"w") + field(2, b"y") + field(4, b"Mul")
    data = struct.pack(f"<{len(weights)}f", *weights)
    tensor = field(1, len(weights)) + field(2, 1) + field(8, b"w") + field(9, data)
    graph = field(1, node) + field(2, b"policy") + field(5, tensor)
    graph += field(11, vector(b"x")) + field(12, vector(b"y"))
    return field(1, 8) + field(7, graph) + field(8, field(2, 13))


# These two use the machine's own index, as installing Botfray does.


def test_hosted_bot_runs_an_onnx_model(alice, settings, tmp_path):
    settings.BOTFRAY_DATA = tmp_path / "data"
    before = """
        import numpy, onnxruntime
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = onnxruntime.InferenceSession("policy.onnx", options)
    """
    act = """
        (scores,) = model.run(None, {"x": numpy.array([1, 2, 3], numpy.float32)})
        print("scores", scores.tolist())
        return RESIGN
    """
    version = upload(alice, "onnxruntime", before, act, {"policy.onnx": onnx_model([2, 4, 8])})
    assert "scores [2.0, 8.0, 24.0]" in log_of(trial(version))
    assert version.entries.get().status == "active"


def test_hosted_bot_compiles_with_numba_and_caches_beside_itself(alice, settings, tmp_path):
    settings.BOTFRAY_DATA = tmp_path / "data"
    before = """
        import glob, numba
        @numba.njit(cache=True)
        def total(count):
            return sum([number * number for number in range(count)])
    """
    act = "print(total(1000), len(glob.glob('__pycache__/*.nbi'))); return RESIGN"
    version = upload(alice, "numba", before, act)
    assert log_of(trial(version)) == "332833500 1"
    assert version.entries.get().status == "active"
