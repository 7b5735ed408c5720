import pytest


@pytest.fixture(autouse=True)
def _in_every_league_test(no_duty_fails):
    """Makes that fixture apply to each test here."""
