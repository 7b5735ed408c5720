"""Gives the `slow` mark to the tests that `scripts/test --quick` leaves out."""

from fnmatch import fnmatch

import pytest

# A test that uses one of these starts a site, a browser or a server.
_FIXTURES = {"make_stack", "browser", "postgres", "object_store", "sandbox", "index"}
# These start many processes, or play or request very much.
_FILES = [
    "end_to_end/*",
    "k8s/*",
    "plugins/*",
    "releases/*",
    "workers/test_attempts.py",
    "workers/test_gateway.py",
    "workers/test_outgoing_tls.py",
    "workers/test_sandbox.py",
    "workers/test_stopping.py",
    "engine/cli/*",
    "engine/languages/*",
    "engine/games/test_contract.py",
    "engine/games/test_gestures.py",
    "engine/games/*/test_cheap_tricks.py",
    "engine/games/tag_raid/test_bots.py",
    "engine/games/tag_raid/test_evaluation.py",
    "engine/referee/test_clocks.py",
    "engine/referee/test_faults.py",
    "engine/referee/test_many_sides.py",
    "engine/referee/test_reuse.py",
    "engine/test_compiled.py",
    "engine/test_language_models.py",
    "*/test_documents.py",
    "*/test_similarity.py",
    "webui/test_contest_pages.py",
    "webui/test_sso.py",
    "arena/leagues/test_corrections.py",
    "arena/leagues/test_divisions.py",
    "arena/leagues/test_seasons.py",
    "arena/formats/test_properties.py",
    "arena/formats/test_swiss_lookahead.py",
    "webui/test_league*",
    "webui/test_load.py",
    "webui/test_routes.py",
    "webui/test_site_games.py",
    "webui/test_server_commands.py",
]


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out by scripts/test --quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        path = item.nodeid.partition("::")[0].removeprefix("tests/")
        is_listed = any(fnmatch(path, pattern) for pattern in _FILES)
        if is_listed or _FIXTURES & set(item.fixturenames) or item.get_closest_marker("needs"):
            item.add_marker(pytest.mark.slow)
