"""The `needs` mark, for tests of programs that scripts/test cannot install everywhere.

A missing program fails its tests, unless scripts/test has said that it leaves them out, and has
named the program in BOTFRAY_TEST_WITHOUT.
"""

import os
import shutil

import pytest


def _needed_by(item):
    return {program for mark in item.iter_markers("needs") for program in mark.args}


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): runs these programs from the PATH")


def pytest_collection_modifyitems(config, items):
    without = set(os.environ.get("BOTFRAY_TEST_WITHOUT", "").split())
    if left_out := [item for item in items if _needed_by(item) & without]:
        items[:] = [item for item in items if item not in left_out]
        config.hook.pytest_deselected(items=left_out)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if missing := sorted(program for program in _needed_by(item) if not shutil.which(program)):
        pytest.fail(f"There is no {' or '.join(missing)} on the PATH. Use scripts/test.", False)
