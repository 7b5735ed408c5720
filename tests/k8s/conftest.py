import pytest

from tests.rigs.manifests import OVERLAYS, Overlay


@pytest.fixture(params=OVERLAYS)
def overlay(request):
    return Overlay(request.param)
