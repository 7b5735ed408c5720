"""Lists of matches: their totals, their pages, their advice, and the counts that link to them."""

import html
import re
from itertools import product

import pytest

from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.comparisons import start_comparison
from botfray_arena.bots.house import house_version
from botfray_arena.leagues.corrections import void_match
from botfray_arena.matches import records, search
from botfray_arena.models import Match
from botfray_arena.paging import PAGE_SIZE
from botfray_webui.pages import matches as list_page
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.contests import enrol, make_contest, submit
from tests.rigs.leagues import make_league, queued, tick_leagues
from tests.rigs.pages import words_of

BOT = "/bots/alice/mybot/"
OUTCOMES = ("win", "draw", "loss")


def listed(client, query):
    return [match.pk for match in client.get(f"/matches/?{query}").context["page"].items]


def linked_counts(client, address):
    """Returns each count in a bot's record, by its link's query, once its list is seen to agree."""
    found = re.findall(r'href="/matches/\?([^"]*)">(?:<strong>)?(\d+)<', client.get(address).text)
    counts = {html.unescape(query): int(count) for query, count in found}
    for query, count in counts.items():
        page = client.get(f"/matches/?{query}")
        assert (len(page.context["page"].items), page.context["total"]) == (count, count), query
    return {query.partition("record=yes")[2].lstrip("&"): count for query, count in counts.items()}


@pytest.fixture
def voided(alice, staff):
    """A rated league match of alice/mybot, which was voided."""
    enter(alice)
    league = make_league(staff, ["alice/mybot", "house/greedy"], rated=True, best_of=2)
    tick_leagues()
    match = finish(queued()[0], faulty=[0, 1])
    assert match.seats.first().elo_change
    void_match(staff, league, match.pk)
    return match


def test_each_count_of_a_bot_links_to_just_those_matches(visitor, voided, alice, greedy):
    old, new = alice.account.bots.get().versions.get(), enter(alice)
    finish(queue_rated(new, greedy))
    finish(queue_rated(new, greedy), ranks=(1, 1))
    finish(queue_rated(greedy, new), faulty=[1])
    finish(challenge(alice, new, greedy)[1])
    finish(challenge(alice, new, new)[0])
    queue_rated(new, greedy)
    for match in start_comparison(alice, new, old).matches():
        finish(match)
    assert linked_counts(visitor(), BOT) == {
        "": 4,
        "outcome=win": 1,
        "outcome=draw": 1,
        "outcome=loss": 2,
        "fault=any": 1,
        "fault=crash": 1,
        "opponent=house%2Fgreedy&outcome=win": 1,
        "opponent=house%2Fgreedy&outcome=draw": 1,
        "opponent=house%2Fgreedy&outcome=loss": 2,
    }


def test_counts_and_lists_agree_beyond_the_length_of_a_record(visitor, alice, greedy, monkeypatch):
    monkeypatch.setattr(records, "RECORD_MATCHES", 3)
    mine = enter(alice)
    for ranks in [(2, 1), (2, 1), (2, 1), (1, 2), (1, 2)]:
        finish(queue_rated(mine, greedy), ranks)
    counts = linked_counts(visitor(), BOT)
    assert (counts[""], counts["outcome=loss"]) == (3, 1)


def test_comparison_is_a_loss_only_for_the_version_that_lost(visitor, alice):
    old, new = enter(alice), enter(alice)
    match = start_comparison(alice, new, old).matches().first()
    finish(match, [1 if seat.version == new else 2 for seat in match.sides])
    found = {
        (bot, outcome)
        for bot, outcome in product(["mybot", "mybot@1", "mybot@2"], OUTCOMES)
        if listed(visitor(), f"kind=comparison&bot=alice/{bot}&outcome={outcome}")
    }
    assert found == {("mybot@2", "win"), ("mybot@1", "loss")}


def test_match_of_three_sides_has_one_outcome_for_each_bot(visitor, alice):
    mine = enter(alice, game="tactical-tech", variants=["three"])
    greedy, random = (house_version("tactical-tech", name) for name in ("greedy", "random"))
    middle = finish(queue_rated(greedy, mine, random, variant="three"), (1, 2, 3)).pk
    shared = finish(queue_rated(greedy, mine, random, variant="three"), (1, 1, 3)).pk
    around = finish(queue_rated(greedy, mine, greedy, variant="three"), (3, 2, 1)).pk
    client = visitor()

    def outcomes(query):
        return [listed(client, f"kind=ladder&{query}&outcome={each}") for each in OUTCOMES]

    assert outcomes("bot=alice/mybot") == [[], [shared], [around, middle]]
    assert outcomes("bot=house/greedy") == [[around, middle], [shared], []]
    assert outcomes("owner=alice&opponent=house/random") == [[shared, middle], [], []]
    assert listed(client, "outcome=draw") == listed(client, "result=draw") == [shared]
    assert linked_counts(client, BOT)["outcome=loss"] == 2
    assert linked_counts(client, greedy.bot.get_absolute_url())["outcome=win"] == 2
    # The API's first filter keeps the meaning that it was released with.
    by_result = client.get("/api/v1/matches?bot=alice/mybot&kind=ladder&result=draw").json()
    assert [each["id"] for each in by_result["items"]] == [around, shared, middle]
    by_outcome = client.get("/api/v1/matches?bot=alice/mybot&record=yes&outcome=draw").json()
    assert [each["id"] for each in by_outcome["items"]] == [shared]


@pytest.mark.parametrize(
    "query", ["record=yes", "record=yes&bot=house/greedy", "opponent=greedy&outcome=win"]
)
def test_filter_that_needs_a_bot_asks_for_one(visitor, query):
    for route in ("/matches/", "/api/v1/matches"):
        answer = visitor().get(f"{route}?{query}")
        assert (answer.status_code, "Name " in answer.text) == (400, True)


def test_crash_in_a_teams_second_seat_is_tagged_on_its_side(visitor, alice):
    mine = enter(alice, game="tech", variants=["teams"])
    finish(queue_rated(house_version("tech", "greedy"), mine, variant="teams"), faulty=[3])
    words = words_of(visitor().get("/matches/?kind=ladder"))
    assert re.search(r"house/greedy@\d \+\d+ v alice/mybot@1 \u2212\d+ crash ", words)


def test_voided_match_is_nowhere_rated(visitor, voided):
    tie = voided.fixture.tie.get_absolute_url()
    for address in (BOT, "/matches/", "/ladders/tactigonium/classic/", tie):
        page = visitor().get(address).text
        assert f">#{voided.pk}<" in page
        assert 'class="change' not in page, address
    found = visitor().get(f"/api/v1/matches/{voided.pk}").json()
    assert (found["rated"], [each["elo_change"] for each in found["players"]]) == (
        False,
        [None] * 2,
    )
    assert not any(listed(visitor(), f"kind=league&outcome={each}") for each in OUTCOMES)


@pytest.mark.parametrize("query", ["kind=ladder", "kind=ladder&bot=alice/mybot"])
def test_older_and_newer_walk_the_same_pages(visitor, alice, greedy, query, monkeypatch):
    mine, client = enter(alice), visitor()
    wanted = [queue_rated(mine, greedy).pk for _ in range(2 * PAGE_SIZE + 1)][::-1]

    def walk(address, way):
        pages = []
        while True:
            page = client.get(address)
            pages.append([match.pk for match in page.context["page"].items])
            assert "101 matches" in words_of(page)
            if not (link := re.search(f'href="([^"]*)">{way}<', page.text)):
                return pages, address
            address = html.unescape(link[1])

    down, last = walk(f"/matches/?{query}", "Older")
    assert down == [wanted[:PAGE_SIZE], wanted[PAGE_SIZE:-1], wanted[-1:]]
    assert walk(last, "Newer")[0] == down[::-1]
    for module in (search, list_page):
        monkeypatch.setattr(module, "MOST_COUNTED", 60)
    page = client.get(last)
    assert (page.context["total"], "More than 60 matches" in page.text) == (61, True)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("bot=alice/mybto", "Bot: There is no bot “alice/mybto”. Did you mean alice/mybot?"),
        ("bot=alcie/mybot@1", "Did you mean alice/mybot@1?"),
        ("opponent=rivl", "Opponent: There is no bot “rivl”. Did you mean rival?"),
        ("bot=<b>", "There is no bot “<b>”. Filter"),
        ("bot=alice/mybot@7", "alice/mybot has no version 7."),
        ("bot=alice/mybot&version=7", "alice/mybot has no version 7."),
        ("bot=alice/mybot&game=tech", "alice/mybot plays Tactigonium, not Tech."),
        ("owner=alicia", "No bot belongs to “alicia”."),
        ("owner=alise", "Did you mean alice?"),
        ("game=tech&variant=classic", "Variant: Tech has teams, duel."),
        ("league=9", "There is no league 9."),
        ("contest=none", "There is no contest “none”."),
        ("since=2027-02-01&until=2027-01-01", "From: 2027-02-01 is after 2027-01-01."),
    ],
)
def test_empty_list_says_what_is_wrong(visitor, match, query, words):
    assert words in words_of(visitor().get(f"/matches/?{query}"))


def test_suggestion_keeps_the_other_filters_and_a_sound_search_gets_none(visitor, match):
    page = visitor().get("/matches/?bot=alice/mybto&kind=ladder")
    address = html.unescape(re.search(r'Did you mean <a href="([^"]*)"', page.text)[1])
    assert visitor().get(address).context["page"].items == [match]
    assert visitor().get("/matches/?bot=alice/mybot&fault=any").context["advice"] == []


def test_no_name_of_a_private_contest_is_suggested_to_an_outsider(visitor, alice, bob, staff):
    contest = make_contest(staff, "secret-class")
    enrol(contest, crimson=["alice"])
    bot = submit(alice, contest, name="stealth").bot
    assert Match.objects.filter(contest=contest).exists()
    near = [f"bot={bot}x", "opponent=stealthy", f"owner={bot.owner.name}x", "contest=secret-clas"]
    for query in near:
        assert "Did you mean" in visitor(alice).get(f"/matches/?{query}").text
        assert "Did you mean" not in visitor(bob).get(f"/matches/?{query}").text
    assert "There is no bot" in visitor(bob).get(f"/matches/?bot={bot}@9&game=tech").text
    assert "There is no bot" in visitor(bob).get(f"/matches/?bot={bot}&record=yes").text


def test_removing_any_one_filter_leaves_a_list_that_works(visitor, match):
    query = "game=tactigonium&bot=house/greedy&record=yes&outcome=win&opponent=alice/mybot"
    chosen = visitor().get(f"/matches/?{query}").context["chosen"]
    assert [visitor().get(address).status_code for *_, address in chosen] == [200] * 5


@pytest.mark.parametrize("kind", Match.UNLISTED_KINDS)
def test_unlisted_match_is_in_no_search_and_no_record(visitor, match, alice, kind):
    Match.objects.filter(pk=match.pk).update(kind=kind, requester=alice)
    for query in ("", "bot=alice/mybot", "owner=alice&outcome=win", "opponent=bob/rival"):
        assert match.pk not in listed(visitor(alice), query)
    assert linked_counts(visitor(alice), BOT) == {}
