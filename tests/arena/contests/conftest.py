import pytest

from botfray_arena.accounts.users import ensure_user
from tests.rigs.contests import make_contest

CLOSES_AT = "2027-01-10 12:00"


@pytest.fixture(autouse=True)
def _strict_ticks(no_duty_fails):
    pass


@pytest.fixture
def teacher(arena, clock):
    return ensure_user("teacher")


@pytest.fixture
def contest(teacher):
    """A private contest for teams of two, whose deadline is nine days from now."""
    return make_contest(teacher, closes_at=CLOSES_AT, team_size=2)
