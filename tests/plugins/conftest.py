import pytest

from tests.rigs.plugins import Plugins


@pytest.fixture
def plugins(tmp_path):
    return Plugins(tmp_path / "plugins")
