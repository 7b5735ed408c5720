import re

import pytest
from django.utils.text import slugify

from botfray_webui.pages.manual import TOPICS
from tests.rigs.bots import RANDOM, local_player, play
from tests.rigs.commands import CHECKOUT

PATTERNS = ["*.md", "docs/**/*.md", "engine/botfray/games/*/*.md", "plugins/**/*.md"]
PAGES = [page for pattern in PATTERNS for page in sorted(CHECKOUT.glob(pattern))]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.S)


def test_bot_in_the_readme_plays(tmp_path):
    assert play(local_player(tmp_path, python_blocks("README.md")[0]), RANDOM).faults == []


def test_rules_example_plays_a_match_out():
    names = {}
    exec(python_blocks("docs/bots.md")[0], names)
    assert min(names["state"].outcome.ranks) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in map(slugify, headings), (target, anchor)


def test_readme_and_site_list_every_page():
    pages = {page.stem for page in CHECKOUT.glob("docs/*.md")}
    assert set(re.findall(r"\(docs/([\w-]+)\.md", (CHECKOUT / "README.md").read_text())) == pages
    assert {stem for stems in TOPICS.values() for stem in stems} == pages


def test_reading_order_names_files_that_exist():
    rows = re.findall(r"^\| \d \| (.*?) \|", (CHECKOUT / "CONTRIBUTING.md").read_text(), re.M)
    assert len(rows) > 5
    for row in rows:
        names = re.findall(r"`(.*?)`", row)
        # A short name is relative to a folder above one of its row's whole paths.
        folders = {folder for name in names for folder in (CHECKOUT / name).parents}
        assert [name for name in names if not any((f / name).exists() for f in folders)] == []


def test_every_setting_is_documented():
    settings = (CHECKOUT / "webui/botfray_webui/settings.py").read_text()
    read = set(re.findall(r'env\.\w+\(\s*"(\w+)"', settings)) - {"BOTFRAY_ROLE"}
    documented = set(re.findall(r"`([A-Z0-9_]+)`", (CHECKOUT / "docs/operations.md").read_text()))
    assert read - documented == set()
