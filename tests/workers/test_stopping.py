"""A real worker that is told to stop, in each of the ways in which that happens."""

import signal
from contextlib import ExitStack, suppress

import psutil
import pytest
from celery import Celery
from django.db import connection
from django.db.models import Sum

from botfray_arena.bots.house import house_version
from botfray_arena.matches.waking import PLAY_TASK
from botfray_arena.models import Match, Worker
from tests.rigs.arena import queue_rated
from tests.rigs.commands import PROGRAMS, run
from tests.rigs.service import Service
from tests.rigs.stack import is_alive
from tests.rigs.waiting import free_port, wait_for

pytestmark = pytest.mark.django_db(transaction=True)

# billiard spawns by default on macOS.
SPAWNING = "import billiard; billiard.set_start_method('spawn')"
IMPATIENT = "import django; django.setup(); import botfray_workers.worker as w; w.STOP_SECONDS = 1"
SERVER = "from botfray_webui.server.main import main; main()"
# pydantic treats an interrupt like this while it builds a model.
STOPPED_WHILE_LOADING = """
import django, signal
def setup():
    try:
        signal.raise_signal(signal.SIGTERM)
    except BaseException as error:
        raise RuntimeError("Error building a validator") from error
    raise RuntimeError("The signal was ignored")
django.setup = setup
"""


@pytest.fixture
def start_worker(arena, tmp_path):
    """Gives a worker with two slots, of which one is playing its way through a long queue."""
    with ExitStack() as cleanup:

        def start(before="pass"):
            for _ in range(30):
                queue_rated(*(house_version("tactigonium", name) for name in ("greedy", "random")))
            port = free_port()
            redis = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
            cleanup.enter_context(Service(redis, tmp_path / "redis.log"))
            environment = {
                "DJANGO_SETTINGS_MODULE": "botfray_webui.settings",
                "BOTFRAY_DATA": str(tmp_path),
                "DATABASE_URL": database_url(),
                "REDIS_URL": f"redis://127.0.0.1:{port}",
            }
            code = f"{before}; {SERVER}"
            command = [PROGRAMS / "python", "-c", code, "worker", "--slots", 2]
            worker = cleanup.enter_context(Service(command, tmp_path / "worker.log", environment))
            worker.wait_until(Worker.objects.exists, "the worker")
            with Celery(broker=environment["REDIS_URL"], set_as_current=False) as sender:
                sender.send_task(PLAY_TASK, queue="botfray")
            worker.wait_until(lambda: bots_of(worker), "a match")
            return worker

        yield start


def database_url():
    used = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{used['NAME']}"
    return f"postgres://botfray@127.0.0.1:{used['PORT']}/{used['NAME']}"


def bots_of(worker):
    with suppress(psutil.NoSuchProcess):
        return [bot for process in worker.children() for bot in process.children()]


def attempts():
    return Match.objects.aggregate(all=Sum("attempt"))["all"]


def assert_stops_and_loses_nothing(worker, family, status=0):
    assert worker.process.wait(60) == status, worker.output
    wait_for(lambda: not any(map(is_alive, family)), "its processes to end", 10)
    assert set(Match.objects.values_list("status", "aborts")) <= {("queued", 0), ("finished", 0)}
    assert not Match.objects.exclude(seats__fault="").exists()
    assert not Worker.objects.exists()
    assert "Traceback" not in worker.output


def test_spawned_pool_is_one_worker_and_starts_no_match_after_ctrl_c(start_worker):
    worker = start_worker(SPAWNING)
    name, family = Worker.objects.get().name, worker.children()
    worker.process.send_signal(signal.SIGINT)
    wait_for(lambda: "Warm shutdown" in worker.output, "it to hear that")
    begun = attempts()
    assert_stops_and_loses_nothing(worker, family, status=1)
    assert attempts() <= begun + 1  # one claim may have been under way
    assert set(Match.objects.filter(attempt=1).values_list("worker", flat=True)) == {name}


def test_sigterm_to_every_process_stops_it_in_good_order(start_worker):
    worker = start_worker()
    family = worker.children(recursive=True)
    for process in (psutil.Process(worker.process.pid), *family):
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    assert_stops_and_loses_nothing(worker, family)
    assert "did not stop" not in worker.output


def test_frozen_pool_is_killed_at_the_deadline_and_its_match_handed_back(start_worker):
    worker = start_worker(IMPATIENT)
    family = worker.children(recursive=True)
    for process in worker.children():
        process.suspend()
    worker.process.terminate()
    assert_stops_and_loses_nothing(worker, family)
    assert "did not stop" in worker.output


@pytest.mark.parametrize("role", ["worker", "beat", "web --port 0", "gateway --port 0"])
def test_role_that_is_still_loading_stops_quietly(role, tmp_path):
    done = run("python", "-c", STOPPED_WHILE_LOADING + SERVER, *role.split(), "--data", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
