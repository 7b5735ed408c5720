import re

import pytest

from tests.rigs.bots import RANDOM, local_player, play
from tests.rigs.commands import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.S)


def test_bot_in_the_readme_plays(tmp_path):
    assert play(local_player(tmp_path, python_blocks("README.md")[0]), RANDOM).faults == []


def test_rules_example_plays_a_match_out():
    names = {}
    exec(python_blocks("docs/bots.md")[0], names)
    assert min(names["state"].outcome.ranks) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_documented():
    settings = (CHECKOUT / "webui/botfray_webui/settings.py").read_text()
    read = set(re.findall(r'env\.\w+\(\s*"(\w+)"', settings)) - {"BOTFRAY_ROLE"}
    documented = set(re.findall(r"`([A-Z0-9_]+)`", (CHECKOUT / "docs/operations.md").read_text()))
    assert read - documented == set()
