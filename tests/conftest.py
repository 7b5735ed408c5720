import gc
import logging
import os
import shutil
from datetime import UTC, datetime, timedelta
from importlib.metadata import EntryPoint

import pytest
import time_machine
from django.conf import settings as django_settings
from django.core.cache import caches
from playwright.sync_api import expect, sync_playwright

from botfray import registry
from botfray.sandbox.probe import find_sandbox
from botfray_arena.accounts.users import ensure_user
from botfray_arena.ladders import fitting
from tests.rigs.commands import output_of
from tests.rigs.object_store import ObjectStore
from tests.rigs.opening_rows import open_arena
from tests.rigs.postgres import Postgres
from tests.rigs.stack import Site, Stack

pytest_plugins = ["tests.rigs.needed_programs", "tests.rigs.package_index", "tests.rigs.slow_tests"]
# It holds for the whole process. It only stops a hang, so it allows for a very busy machine.
expect.set_options(timeout=180_000)
# At the default of 700, a tenth of this process's time goes on collecting garbage.
gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def object_store():
    # It is never idle, so it must not outlive the few tests that use it.
    with ObjectStore() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if django_settings.ON_POSTGRES:
        django_settings.DATABASES["default"]["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture
def arena(db, settings, tmp_path, request):
    """A database with its ladders and house bots. A test that uses it is marked django_db."""
    # Otherwise its rows would have today's date, and the test's result would depend on the day.
    if "clock" in request.fixturenames:
        request.getfixturevalue("clock")
    settings.MEDIA_ROOT = tmp_path / "files"
    caches["memory"].clear()
    fitting._cached_fits.clear()
    open_arena()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "db" in item.fixturenames and not item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.django_db)
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.one_database)


def pytest_collection_finish():
    # What is loaded by now lives as long as the run, and every full collection would walk it.
    gc.freeze()


@pytest.fixture
def alice(arena):
    return ensure_user("alice")


@pytest.fixture
def bob(arena):
    return ensure_user("bob")


@pytest.fixture
def staff(arena):
    return ensure_user("root", staff=True)


@pytest.fixture
def no_duty_fails(caplog):
    """The tick logs a league's error and goes on, which must not hide one from a test."""
    yield
    assert [r.exc_text for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture
def install(monkeypatch):
    """Makes these the installed games, from now on."""

    def set_games(*installed):
        by_id = {game.id: game for game in installed}
        points = [EntryPoint(name, "stand_in:GAME", registry.GROUP) for name in by_id]
        monkeypatch.setattr(registry, "_entry_points", lambda: points)
        monkeypatch.setattr(registry, "_scan", lambda: (list(installed), []))
        monkeypatch.setattr(registry, "_load_game", lambda point, name: by_id.get(name))

    return set_games


@pytest.fixture
def clock():
    """Stops the time at a fixed moment, until the test moves it."""

    class Clock:
        @property
        def now(self):
            return datetime.now(UTC)

        @now.setter
        def now(self, moment):
            traveller.move_to(moment)

        def set(self, text):
            self.now = datetime.fromisoformat(text).replace(tzinfo=UTC)

        def wait(self, **length):
            self.now += timedelta(**length)

    with time_machine.travel(datetime(2027, 1, 1, 12, tzinfo=UTC), tick=False) as traveller:
        yield Clock()


@pytest.fixture(scope="session")
def sandbox():
    return find_sandbox()


@pytest.fixture(scope="session")
def make_stack(request, tmp_path_factory):
    """Makes a whole site, on this run's kind of database. Use it in a `with` block.

    Migrating takes seconds, so unless `is_empty`, its database is a copy of one that is migrated.
    """
    postgres = request.getfixturevalue("postgres") if django_settings.ON_POSTGRES else None
    model = Site(tmp_path_factory.mktemp("model"))
    if postgres:
        model.environment["DATABASE_URL"] = postgres.new_database()
    output_of(model.server_command("manage", "migrate"))

    def make(*arguments, environment=None, is_empty=False):
        site = Stack(tmp_path_factory.mktemp("site"), arguments, environment)
        if postgres:
            template = [] if is_empty else [model.environment["DATABASE_URL"]]
            site.environment["DATABASE_URL"] = postgres.new_database(*template)
        elif not is_empty:
            site.data.mkdir(mode=0o700)
            shutil.copy(model.data / "botfray.sqlite3", site.data)
        return site

    return make


@pytest.fixture(scope="module")
def browser():
    # For a module at a time: Django refuses queries while Playwright's event loop exists.
    installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    program = os.environ.get("BOTFRAY_TEST_BROWSER") or installed
    assert program, "Install chromium, or set BOTFRAY_TEST_BROWSER."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A fresh browser tab. The test fails if the tab logs an error."""
    errors = []
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
        yield tab
    # A page that keeps itself up to date may outlive the site that its test stopped.
    assert [error for error in errors if "net::ERR_CONNECTION" not in error] == []
