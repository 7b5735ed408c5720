import re

import pytest
from django.test import Client

from botfray_arena.models import Participant, Tie
from botfray_webui.pages.leagues import rounds
from tests.rigs.arena import finish
from tests.rigs.leagues import make_league, play_out, queued, tick_leagues


def ties_on(page):
    return [int(each) for each in re.findall(r'href="/leagues/ties/(\d+)/"', page.text)]


@pytest.fixture
def address(alice, monkeypatch):
    monkeypatch.setattr(rounds, "TIES_A_PAGE", 6)
    league = make_league(alice, 6)
    tick_leagues()
    return f"{league.get_absolute_url()}seasons/1/rounds/"


def test_later_pages_show_every_tie_once(address):
    page, shown = Client().get(address), []
    assert "Rounds 1 to 2 of 5" in page.text
    while later := re.search(r'rel="next" href="(.*?)"', page.text):
        shown += ties_on(page)
        page = Client().get(address + later[1])
    assert "Round 5 of 5" in page.text
    assert shown + ties_on(page) == list(Tie.objects.order_by("pk").values_list("pk", flat=True))


def test_first_page_is_the_one_that_is_being_played(address):
    for match in queued():
        if match.fixture.tie.round < 4:
            finish(match)
    tick_leagues()
    assert "Rounds 3 to 4 of 5" in Client().get(address).text
    play_out()
    assert "Rounds 1 to 2 of 5" in Client().get(address).text


def test_round_that_does_not_exist_gives_the_nearest_and_a_word_gives_404(address):
    assert "Round 5 of 5" in Client().get(f"{address}?round=99").text
    assert "Rounds 1 to 2" in Client().get(f"{address}?round=0").text
    assert Client().get(f"{address}?round=x").status_code == 404


def test_result_in_a_round_robin_reads_neither_every_tie_nor_every_entrant(alice, monkeypatch):
    monkeypatch.setattr("botfray_arena.leagues.play.TIES_AT_ONCE", 2)
    make_league(alice, 12)
    tick_leagues()
    finish(queued()[0])
    read = []
    for model in (Tie, Participant):
        real = model.from_db
        monkeypatch.setattr(model, "from_db", lambda *row, real=real: read.append(1) or real(*row))
    tick_leagues()
    assert len(read) <= 6
    assert Tie.objects.filter(is_decided=True).count() == 1
    assert len(queued()) == 2
