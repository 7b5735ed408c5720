import logging
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone


@pytest.fixture(autouse=True)
def _no_duty_fails(caplog):
    """The tick logs a league's error and goes on, which must not hide one from a test."""
    yield
    assert [r.exc_text for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = datetime(2027, 1, 1, 12, tzinfo=UTC)

        def set(self, text):
            self.now = datetime.fromisoformat(text).replace(tzinfo=UTC)

        def wait(self, **length):
            self.now += timedelta(**length)

    fake = Clock()
    monkeypatch.setattr(timezone, "now", lambda: fake.now)
    return fake
