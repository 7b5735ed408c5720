"""What an author reads: My bots, a bot's page, and a challenge's."""

import re

import pytest
from django.urls import reverse

from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.entries import activate_entry
from botfray_arena.bots.house import house_version
from botfray_arena.ladders.fitting import refit
from botfray_arena.models import Entry, Match
from tests.rigs.arena import enter, finish, queue_rated, upload
from tests.rigs.pages import words_of

BOT = "/bots/alice/mybot/"


def cards(page):
    return [int(number) for number in re.findall(r'id="v(\d+)"', page.text)]


def test_my_bots_shows_each_rating_and_what_became_of_the_last_upload(visitor, alice, bob, greedy):
    client, version = visitor(alice), enter(alice)
    enter(bob, "theirs")
    assert "version 1 active unrated" in words_of(client.get("/bots/"))
    refit(finish(queue_rated(version, greedy)).ladder)
    rating = version.ratings.get()
    rated = f"version 1 active Elo {rating.elo:.0f} ±{rating.margin:.0f} · 1 match provisional"
    trial = upload(alice).entries.get().trial
    assert "version 2, is waiting for its trial" in words_of(client.get("/bots/"))
    finish(trial, faulty=[0])
    words = words_of(client.get("/bots/"))
    assert rated in words
    assert "Your last upload, version 2, was rejected in classic. The bot fell over." in words
    assert "theirs" not in words
    enter(alice)
    assert "rejected" not in words_of(client.get("/bots/"))


def test_my_bots_says_why_a_bot_is_off_a_ladder(visitor, alice):
    enter(alice, variants=["classic", "full-army"])
    enter(alice, variants=["classic"])
    words = words_of(visitor(alice).get("/bots/"))
    assert "classic · version 2 active" in words
    assert "full-army · version 1 retired unrated Version 2 does not enter full-army." in words


def test_each_page_with_a_live_elo_says_that_it_is_one(visitor, match):
    refit(match.ladder)
    rating = match.seats.all()[0].version.ratings.get()
    words = words_of(visitor().get(BOT))
    assert f"Elo {rating.elo:.0f} ±" in words
    assert f"This ranks the ladder. Live Elo, {rating.live_elo:.0f}, does not count." in words
    assert f"live Elo {rating.live_elo:.0f}" in words_of(visitor().get(match.get_absolute_url()))


def test_link_to_any_version_shows_it(visitor, alice):
    client, versions = visitor(), [enter(alice) for _ in range(7)]
    for version in versions:
        address = version.get_absolute_url()
        assert address.endswith(f"#v{version.number}")
        assert cards(client.get(address)) == sorted({7, 6, 5, version.number}, reverse=True)
    older = re.search(
        r'href="([^"]+)">Older versions', client.get(versions[0].get_absolute_url()).text
    )
    page = client.get(BOT + older[1])
    assert (cards(page), f'href="{BOT}">Newest versions' in page.text) == ([4, 3, 2], True)
    for number in ("99", "-1", "x", "²", "9" * 5000):
        assert cards(client.get(BOT, {"version": number})) == [7, 6, 5]


def test_retired_old_version_keeps_the_button_that_brings_it_back(visitor, alice):
    client, (first, *_) = visitor(alice), [enter(alice) for _ in range(5)]
    entry = first.entries.get()
    activate_entry(alice, entry)
    address = reverse("change-entry", args=[entry.pk])
    for page in (client.post(address, {"action": "retire"}, follow=True), client.get(BOT)):
        form = re.search(rf'action="{address}">.*?</form>', page.text, re.S)
        assert "Make active" in form[0]


def test_benched_card_has_the_failing_match_and_for_its_owner_the_traceback(
    visitor, alice, bob, greedy, settings
):
    settings.BOTFRAY_FAULTS_TO_BENCH = 2
    version = enter(alice)
    first, failing, later = (queue_rated(greedy, version) for _ in range(3))
    finish(first, faulty=[1], log="An earlier error")
    finish(failing, faulty=[1], log="<b>Traceback")
    finish(later, faulty=[0], log="The opponent's error")
    for _ in range(3):
        finish(upload(alice).entries.get().trial, faulty=[0])
    own, public = visitor(alice).get(BOT), visitor(bob).get(BOT)
    for page in (own, public):
        assert f'href="{failing.get_absolute_url()}">Last failing match' in page.text
    assert "&lt;b&gt;Traceback of seat 1" in own.text
    assert "Traceback" not in public.text
    for user, log in [(alice, "<b>Traceback of seat 1"), (bob, "")]:
        [entry] = visitor(user).get(f"/api/v1/versions/{version.pk}").json()["entries"]
        assert (entry["failing_match"], entry["log"]) == (failing.pk, log)


def test_version_that_is_held_for_staff_links_to_an_aborted_match(visitor, alice, greedy):
    version = enter(alice)
    aborted, _ = queue_rated(version, greedy), finish(queue_rated(version, greedy), faulty=[0])
    Match.objects.filter(pk=aborted.pk).update(aborts=1)
    version.entries.update(status=Entry.Status.BENCHED, held_for_staff=True)
    assert f'href="{aborted.get_absolute_url()}">Last failing' in visitor(alice).get(BOT).text


@pytest.mark.parametrize(
    ("ranks", "headline", "counts"),
    [
        ([(1, 2), (2, 1)], "alice/mybot@1 beat {}.", "won 2, drew 0 and lost 0"),
        ([(1, 2), (1, 2)], "alice/mybot@1 and {} are level.", "won 1, drew 0 and lost 1"),
        ([(1, 1), (1, 2)], "{} beat alice/mybot@1.", "won 0, drew 1 and lost 1"),
    ],
)
def test_challenge_leads_to_a_page_of_its_matches_and_result(
    visitor, alice, greedy, ranks, headline, counts
):
    form = reverse("challenge", args=[greedy.entries.get(variant="classic").pk])
    address = visitor(alice).post(form, {"own": enter(alice).entries.get().pk}).url
    client, matches = visitor(), Match.objects.filter(kind="challenge").order_by("pk")
    for played, (match, outcome) in enumerate(zip(matches, ranks, strict=True)):
        page = client.get(address)
        assert f"Under way, with {played} of 2 played." in page.text
        assert "data-refresh" in page.text
        assert f'href="{match.get_absolute_url()}"' in page.text
        finish(match, outcome)
    page = client.get(address)
    assert headline.format(greedy) in page.text
    assert (counts in page.text, "data-refresh" in page.text) == (True, False)
    for linking in (matches[1], greedy, alice.account.bots.get()):
        assert f'href="{address}"' in client.get(linking.get_absolute_url()).text


def test_challenge_counts_only_the_opponents_own_side(visitor, alice):
    """house/random is the opponent here, and also fills the spare side."""
    own = enter(alice, game="tactical-tech", variants=["three"])
    matches = challenge(alice, own, house_version("tactical-tech", "random"), "three")
    # Each time the spare side wins, and the challenger is ahead of its opponent.
    for match, ranks in zip(matches, [(2, 3, 1), (3, 1, 2), (1, 2, 3)], strict=True):
        finish(match, ranks)
    assert "won 3, drew 0" in visitor().get(matches[0].challenge.get_absolute_url()).text


def test_challenge_names_no_winner_against_itself_or_with_a_match_missing(visitor, alice, greedy):
    own = enter(alice)
    [mirror], (first, second) = challenge(alice, own, own), challenge(alice, own, greedy)
    finish(mirror)
    finish(first)
    Match.objects.filter(pk=second.pk).update(status="failed")
    assert "played itself" in visitor().get(mirror.challenge.get_absolute_url()).text
    assert "could play only 1 of 2" in visitor().get(first.challenge.get_absolute_url()).text


@pytest.mark.parametrize(
    ("elo0", "elo1", "field"), [(5, 5, "elo1"), (-2000, 5, "elo0"), (0, 2000, "elo1")]
)
def test_comparison_form_refuses_a_gain_beside_its_field(visitor, alice, greedy, elo0, elo1, field):
    form = reverse("compare", args=[enter(alice).entries.get().pk])
    page = visitor(alice).post(form, {"old": greedy.pk, "elo0": elo0, "elo1": elo1})
    assert list(page.context["form"].errors) == [field]
    assert not re.search(r"elo\d", words_of(page))
