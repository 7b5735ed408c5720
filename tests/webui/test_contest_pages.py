"""The pages of contests and teams, as their people use them."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from botfray_arena.accounts.users import ensure_user
from botfray_arena.bots.drafts import UnconfirmedError, start_draft, submit_draft
from botfray_arena.bots.house import house_version
from botfray_arena.contests.announcements import announce
from botfray_arena.contests.deadlines import extend_deadline
from botfray_arena.contests.members import remove
from botfray_arena.leagues.actions import disqualify_entrant, reveal_round
from botfray_arena.leagues.editing import amend_league
from botfray_arena.matches.queueing import ladder_spec, queue_match
from botfray_arena.models import Contest, League, Version
from tests.rigs.accounts import PASSWORD
from tests.rigs.arena import finish
from tests.rigs.contests import (
    contest_league,
    enrol,
    grading_league,
    load_roster,
    make_contest,
    submit,
)
from tests.rigs.leagues import latest, play_out
from tests.rigs.pages import words_of


@pytest.fixture
def contest(alice, clock):
    return make_contest(alice, closes_at="2027-01-10 12:00")


def fields_of(page):
    """Returns what a browser would send of a page's Django form, as it is shown."""
    values = {field.name: field.value() for field in page.context["form"]}
    return {name: value for name, value in values.items() if value not in (None, False)}


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="(rows|seen)" value="(.*?)"', page.text))


def a_bot():
    return SimpleUploadedFile("mybot.py", b"pass")


def test_the_form_makes_a_contest_and_saving_it_untouched_changes_nothing(visitor, alice):
    client = visitor(alice)
    form = fields_of(client.get("/contests/new/")) | {"name": "Algorithms", "slug": "algo"}
    form |= {"variant": "tag-raid:standard", "visibility": "private", "timezone": "Europe/Paris"}
    refused = client.post("/contests/new/", form | {"joining": "open"})
    assert "Joining: Nobody can find a private contest" in words_of(refused)
    client.post("/contests/new/", form | {"closes_at": "2199-07-01T17:00", "bank": 9})
    before = Contest.objects.values().get()
    assert (before["closes_at"].hour, before["clock"]["bank"]) == (15, 9)
    shown = fields_of(client.get("/contests/algo/edit/"))
    assert client.post("/contests/algo/edit/", shown).status_code == 302
    assert Contest.objects.values().get() == before | {"revision": 2}
    stale = client.post("/contests/algo/edit/", shown | {"name": "Old"})
    assert ("edited the contest just before you" in stale.text, Contest.objects.get().name) == (
        True,
        "Algorithms",
    )
    assert client.post("/contests/algo/edit/", fields_of(stale)).status_code == 302


def test_what_an_organiser_writes_is_markdown_and_never_markup(visitor, alice):
    text = "# Aim\n**Win** <script>alert(1)</script> [here](javascript:alert(1))"
    contest = make_contest(
        alice, name="<i>x</i>", description=text, rules=text, visibility="public"
    )
    announce(alice, contest, text)
    page = visitor().get(contest.get_absolute_url()).text
    assert page.count("<h2>Aim</h2>\n<p><strong>Win</strong> &lt;script&gt;") == 3
    assert not re.search(r'<script>|<i>|href="javascript', page)


def test_a_roster_is_shown_first_and_imported_only_as_it_was_shown(visitor, alice, contest):
    client, address = visitor(alice), "/contests/algo/roster/"

    def preview(text):
        return client.post(address, {"file": SimpleUploadedFile("class.csv", text.encode())})

    assert "Row 3: 'b' is not an email address" in words_of(preview("email\na@example.org\nb"))
    page = preview("email,team\na@example.org,red\nb@example.org,red")
    assert ("This would invite 2" in words_of(page), contest.members.count()) == (True, 0)
    load_roster(alice, contest, "email\na@example.org")
    again = client.post(address, hidden_fields(page))
    assert ("changed after that preview" in again.text, contest.members.count()) == (True, 1)
    done = client.post(address, hidden_fields(again), follow=True)
    assert ("The roster is imported" in done.text, contest.teams.get().contest_members.count()) == (
        True,
        2,
    )


def test_a_student_signs_up_on_a_closed_site_by_their_link_and_lands_in_their_team(
    visitor, staff, settings
):
    settings.BOTFRAY_REQUIRE_LOGIN, settings.BOTFRAY_SIGNUP = True, "closed"
    contest = make_contest(staff, rules="No copying.")
    load_roster(staff, contest, "email,team\na@example.org,red")
    client, link = visitor(), contest.members.get().join_path
    sign_up = re.search(r'href="(/accounts/signup/\?[^"]*)"', client.get(link).text)[1].replace(
        "&amp;", "&"
    )
    client.get(sign_up)
    page = client.post(sign_up, {"username": "ann", **PASSWORD}, follow=True)
    assert "Accept the rules, and join as ann" in words_of(page)
    assert "read the source and the logs" in page.text
    assert "You are a member of Algorithms" in client.post(link, follow=True).text
    assert (contest.teams.get().members.get().username, client.get(link).url) == (
        "ann",
        "/contests/algo/",
    )
    assert visitor().get(link).status_code == 404


def test_an_upload_never_misses_its_contest_unawares(visitor, alice, contest):
    [ann] = enrol(contest, red=["ann"])
    client, form = visitor(ann), {"game": "tactigonium"}
    assert client.post("/upload/", form | {"file": a_bot()}).status_code == 400
    client.post("/upload/", {"file": a_bot(), "owner": "contest:algo"})
    answer = client.post("/api/v1/bots", form | {"file": a_bot()}).json()
    assert (
        answer["mended"][-1]
        == "This upload is not entered in Algorithms. For that, add: --contest algo"
    )
    assert [str(each) for each in Version.objects.filter(uploader=ann).order_by("pk")] == [
        "algo.red/mybot@1",
        "ann/mybot@1",
    ]
    # A page from before she was removed must not put her work on the open site.
    remove(alice, contest, ann.contest_members.get().pk)
    late = client.post("/upload/", form | {"file": a_bot(), "owner": "contest:algo"})
    assert ("not a member of that" in late.text, Version.objects.filter(uploader=ann).count()) == (
        True,
        2,
    )


def test_a_draft_for_a_contest_is_submitted_there_until_the_deadline(visitor, contest, clock):
    [ann] = enrol(contest, red=["ann"])
    client = visitor(ann)
    client.post("/start/", {"game": "tech", "language": "python", "owner": "contest:algo"})
    draft = ann.drafts.get()
    sent = {"revision": draft.revision}
    assert client.post(f"/drafts/{draft.pk}/submit", sent).url == "/bots/algo.red/my-tactigonium/"
    clock.wait(days=10)
    sent["confirmed"] = Version.objects.get(uploader=ann).pk
    assert "are frozen" in client.post(f"/drafts/{draft.pk}/submit", sent, follow=True).text


def test_the_grading_form_is_filled_in_and_can_be_edited(visitor, alice, contest):
    client, address = visitor(alice), "/leagues/new/?contest=algo&grading"
    client.post(address, fields_of(client.get(address)) | {"s0-pass_marks": "90%, 55"})
    league = League.objects.get()
    stage = league.config.stages[0]
    assert (stage.baselines, stage.pass_marks, stage.best_of) == (
        ("house/random", "house/greedy"),
        (90, 55),
        10,
    )
    edit = f"/leagues/{league.pk}/edit/"
    assert client.post(edit, fields_of(client.get(edit))).status_code == 302
    assert (League.objects.get().rules, League.objects.get().next_start) == (
        league.rules,
        league.next_start,
    )
    assert "At the contest's deadline" in words_of(client.get(f"/leagues/{league.pk}/rules/"))


def test_a_secret_round_shows_on_no_page_and_a_stale_button_reveals_no_other(
    visitor, alice, contest
):
    users = enrol(contest, **{name: [f"u-{name}"] for name in "abcd"})
    for user in users:
        submit(user, contest)
    league = contest_league(contest, format="single_elimination", best_of=3, reveal_rounds=True)
    paths = [f"/leagues/{league.pk}/{tab}" for tab in ("", "seasons/1/rounds/", "log/")]
    paths += [f"/leagues/ties/{latest(league).fixtures.first().tie_id}/", "/bots/algo.a/mybot/"]
    paths += [
        f"/api/v1/leagues/{league.pk}/{each}" for each in ("ties", "standings", "results.csv")
    ]
    member = visitor(users[0])

    def read():
        pages = [words_of(member.get(path)) for path in [*paths, "/api/v1/matches"]]
        return [
            re.sub(r"Round 1 .* secret[^.]*|\d+\s\w+(, \d+\s\w+)? (ago|from now)", "", page)
            for page in pages
        ]

    before = read()
    play_out()
    assert read() == before
    organiser, button = visitor(alice), {"action": "reveal", "round": "1.1"}
    organiser.post(f"/leagues/{league.pk}/act", button)
    play_out()
    again = organiser.post(f"/leagues/{league.pk}/act", button, follow=True)
    assert ("has been revealed already" in again.text, latest(league).champion) == (True, None)
    assert read()[0] != before[0]


def test_contest_pages_make_no_more_queries_for_more_teams(visitor, alice, contest, clock):
    [ann] = enrol(contest, first=["ann"])
    submit(ann, contest)
    league = grading_league(contest, schedule={}, baselines=["house/random"])
    play_out()
    tabs = ["", "ladder/", "teams/"]
    shared = [f"/contests/algo/{tab}" for tab in tabs] + [f"/leagues/{league.pk}/", "/contests/"]
    shared += ["/teams/algo.first/", "/bots/", "/bots/algo.first/mybot/", "/matches/?contest=algo"]
    shared += [f"/api/v1/contests/algo{each}" for each in ("", "/ladder", "/teams")]
    organising = [
        "/contests/algo/members/",
        "/contests/algo/grades/",
        "/api/v1/contests/algo/members",
    ]
    organising += ["/api/v1/contests/algo/grades.csv", "/api/v1/contests/algo/invitations.csv"]
    readers = [(visitor(ann), shared), (visitor(alice), shared + organising)]

    def counts():
        found = {}
        for number, (client, paths) in enumerate(readers):
            for path in paths:
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(path).status_code == 200
                found[number, path] = len(queries)
        return found

    counts()  # A token's first use is noted, which is one more query.
    before = counts()
    for user in enrol(contest, **{name: [f"{name}1", f"{name}2"] for name in "abc"}):
        submit(user, contest)
        announce(alice, contest, f"Welcome, {user}.")
    submit(ann, contest)
    load_roster(alice, contest, "email,team\nx@example.org,x\ny@example.org,y")
    visitor(alice).post(f"/api/v1/leagues/{league.pk}/start", {}, content_type="application/json")
    play_out()
    assert (latest(league).entrants().count(), counts()) == (4, before)


def test_somebody_invited_to_organise_sees_only_the_invitation_until_they_accept(
    visitor, alice, contest
):
    submit(alice, contest, name="secret")
    guest = visitor(ensure_user("guest"))
    visitor(alice).post("/teams/algo.organisers/act", {"action": "invite", "user": "guest"})
    page = guest.get("/teams/algo.organisers/").text
    assert ("You are invited" in page, "secret" in page) == (True, False)
    assert guest.get("/contests/algo/members/").status_code == 404
    guest.post("/teams/algo.organisers/act", {"action": "accept"})
    assert guest.get("/contests/algo/members/").status_code == 200


def test_a_public_contest_from_the_form_is_open_and_needs_a_deadline_to_come(visitor, alice, clock):
    client = visitor(alice)
    form = fields_of(client.get("/contests/new/")) | {"name": "Cup", "slug": "cup"}
    form |= {"variant": "tech:duel", "visibility": "public", "timezone": "Europe/Paris"}
    refused = client.post("/contests/new/", form | {"closes_at": "2027-01-01T12:30"})
    assert "In Europe/Paris, it is now 1 Jan 2027, 13:00." in words_of(refused)
    client.post("/contests/new/", form)
    assert Contest.objects.get().joining == "open"


@pytest.fixture
def grading(contest, clock):
    """A gauntlet that has graded blue, and then red after its extension."""
    for user in enrol(contest, red=["ann"], blue=["ben"]):
        submit(user, contest)
    league = grading_league(contest)
    extend_deadline(contest.creator, contest, "red", contest.closes_at + timedelta(days=1))
    for day in (10, 12):
        clock.set(f"2027-01-{day} 14:00")
        play_out()
    return league


def test_the_form_asks_before_a_new_deadline_replaces_the_marks(visitor, alice, contest, grading):
    client, address = visitor(alice), "/contests/algo/edit/"
    form = fields_of(client.get(address))
    assert client.post(address, form | {"closes_at": "2027-01-10T12:05"}).status_code == 302
    form = fields_of(client.get(address)) | {"closes_at": "2027-01-20T12:00"}
    assert "new marks replace the old" in words_of(client.post(address, form))
    assert Contest.objects.get().is_closed
    client.post(address, form | {"regrade": "on"})
    assert not Contest.objects.get().is_closed


def test_the_grading_opens_on_the_class_unless_one_was_graded_alone(visitor, grading):
    address = grading.get_absolute_url()
    page = visitor(ensure_user("ben")).get(address, follow=True)
    assert page.context["season"].number == 1
    assert "Graded alone, after an extension: red." in words_of(page)
    assert visitor(ensure_user("ann")).get(address).context["season"].number == 2


def test_only_organisers_read_why_a_team_was_disqualified(visitor, alice, grading):
    disqualify_entrant(alice, grading, "algo.blue/mybot", "Copied from red")
    for address in (f"/leagues/{grading.pk}/log/", f"/api/v1/leagues/{grading.pk}/audit"):
        seen = visitor(ensure_user("ann")).get(address).text
        assert ("Disqualified algo.blue" in seen, "Copied" in seen) == (True, False)
        assert "Copied from red" in visitor(alice).get(address).text


def test_a_stranger_is_led_to_a_final_while_it_is_played(visitor, alice, clock):
    contest = make_contest(alice, name="Winter", visibility="public", closes_at="2027-01-10 12:00")
    for user in enrol(contest, red=["ann"], blue=["ben"]):
        submit(user, contest)
    settings = {"format": "single_elimination", "schedule": {"deadline": True}}
    final = contest_league(contest, name="Final", reveal_rounds=True, **settings)
    clock.set("2027-01-10 14:00")
    assert "Winter" not in visitor().get("/").text
    play_out()
    for address in ("/", "/contests/", "/contests/algo/"):
        link = f'on now</span> <a href="{final.get_absolute_url()}">'
        assert link in visitor().get(address).text
    reveal_round(alice, final, 1)
    home = words_of(visitor().get("/"))
    assert ("on now" in home, "Winter \u00b7 Tactigonium" in home) == (False, True)


def test_a_students_pages_lead_to_their_commands_their_draft_and_their_crashes(visitor, alice):
    contest = make_contest(alice, game="tech", variant="duel")
    [ann] = enrol(contest, red=["ann"])
    client, version = visitor(ann), submit(ann, contest)
    for page in ("start", "upload"):
        words = words_of(client.get(f"/{page}/?owner=contest:algo"))
        assert "botfray play tech:duel mybot greedy" in words
        assert "botfray submit mybot --contest algo --wait" in words
    assert "algo" not in words_of(visitor().get("/start/?owner=contest:algo"))
    draft = start_draft(ann, "tech", "python", owner=version.bot.owner)
    assert f'href="{draft.get_absolute_url()}">Go on editing' in client.get("/contests/algo/").text
    with pytest.raises(UnconfirmedError, match=r"would replace algo\.red/mybot@1"):
        submit_draft(ann, draft.pk, draft.revision)
    spec = ladder_spec("ladder", "tech", "duel", contest, ladder=contest.ladders.get())
    matches = [queue_match(spec, [version, house_version("tech", "random")]) for _ in range(3)]
    for match, faulty in zip(matches, ([0], [0], [1]), strict=True):
        finish(match, faulty=faulty)
    for address in ("/contests/algo/", version.bot.get_absolute_url()):
        page = client.get(address)
        assert "It has lost 2 matches by a fault" in words_of(page)
        assert f'href="{matches[1].get_absolute_url()}">See the latest' in page.text
    [row] = client.get("/api/v1/me/bots").json()["items"]
    assert (row["matches"], row["forfeits"], row["last_forfeit"]) == (3, 2, matches[1].pk)


def test_students_read_the_pass_marks_that_their_grades_go_by(visitor, alice, grading):
    client, address = visitor(ensure_user("ben")), f"/leagues/{grading.pk}/seasons/1/rules/"
    assert "The grades go by" not in client.get(address).text
    amend_league(alice, grading, {"pass_marks": [63, 50]})
    assert "The grades go by the new ones: 63%; 50%." in words_of(client.get(address))
