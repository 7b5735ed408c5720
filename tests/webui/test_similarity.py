"""The pages and the API of the report on similar code."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from botfray_arena import files
from botfray_arena.account_deletion import delete_account, erase_deleted_accounts
from botfray_arena.contests.similarity import ask_for_report, claim_report, fail_report
from botfray_arena.models import Contest, SimilarityReport
from botfray_workers.similarity import compare_next
from tests.rigs.class_bots import SAMPLES, encoded, on_starter, sample, small_class, upload
from tests.rigs.contests import enrol, make_contest
from tests.rigs.pages import words_of

pytestmark = pytest.mark.django_db

PAGE, API = "/contests/algo/similarity/", "/api/v1/contests/algo/similarity"


@pytest.fixture
def course(alice):
    return small_class(alice)


@pytest.fixture
def teacher(visitor, alice):
    return visitor(alice)


def report(contest):
    ask_for_report(contest.creator, contest)
    assert compare_next()


def pair_path(versions):
    return f"{PAGE}{versions['red'].pk}/{versions['blue'].pk}/"


def test_a_teacher_compares_and_reads_the_code(course, teacher):
    contest, versions = course
    assert f'href="{PAGE}"' in teacher.get("/contests/algo/").text
    assert "Compare the teams' code" in words_of(teacher.get(PAGE))
    for _ in range(2):
        waiting = teacher.post(f"{PAGE}compare", follow=True)
        assert "Waiting for a worker to compare the code of 4 teams" in words_of(waiting)
        assert "data-refresh" in waiting.text
    assert [compare_next(), compare_next()] == [True, False]

    done = teacher.get(PAGE)
    assert "data-refresh" not in done.text
    assert "have changed" not in done.text
    assert "Too little beyond the starter to compare: gold." in words_of(done)
    assert pair_path(versions) in done.text
    code = teacher.get(pair_path(versions))
    assert "<li>def think(turn, rounds=300):</li>" in code.text
    assert "blue parts/part2.py, lines 1 to" in words_of(code)
    assert "rows_from_middle" not in code.text

    upload(versions["blue"].uploader, contest, encoded(sample("paths")))
    assert "versions have changed since" in words_of(teacher.get(PAGE))
    report(contest)
    stale = words_of(teacher.get(pair_path(versions), follow=True))
    assert "That pair is not in the latest comparison." in stale
    assert "No two teams have more than a few lines" in stale


def test_the_api_asks_and_lists(course, teacher):
    assert teacher.get(API).status_code == teacher.get(f"{API}/pairs").status_code == 404
    asked = teacher.post(API)
    assert (asked.status_code, asked.json()["status"], asked.json()["teams"]) == (202, "queued", 4)
    assert teacher.get(f"{API}/pairs").json()["items"] == []
    compare_next()
    assert teacher.get(API).json()["notes"] == ["Too little beyond the starter to compare: gold."]
    (pair,) = teacher.get(f"{API}/pairs").json()["items"]
    assert [side["team"] for side in pair["sides"]] == ["red", "blue"]
    assert pair["url"].endswith(pair_path(course[1]))


def test_nobody_else_sees_it(course, visitor, bob, staff):
    contest, versions = course
    report(contest)

    def statuses(user):
        client, paths = visitor(user), (PAGE, pair_path(versions), API, f"{API}/pairs")
        answers = [*map(client.get, paths), *map(client.post, (f"{PAGE}compare", API))]
        return {answer.status_code for answer in answers}

    member = versions["red"].uploader
    assert (statuses(member), statuses(bob)) == ({403}, {404})
    assert statuses(None) == {302, 401, 404}
    assert "Similarity" not in visitor(member).get("/contests/algo/").text
    Contest.objects.update(visibility="public")
    assert statuses(bob) == {403}
    assert SimilarityReport.objects.get().status == "finished"
    assert visitor(staff).get(pair_path(versions)).status_code == 200


def test_a_refusal_and_a_failure_say_why(alice, teacher):
    make_contest(alice, "empty")
    refused = teacher.post("/contests/empty/similarity/compare", follow=True)
    assert "nothing to compare until two teams" in words_of(refused)
    ask_for_report(alice, small_class(alice)[0])
    claimed = claim_report()
    assert "Comparing the code of 4 teams" in words_of(teacher.get(PAGE))
    fail_report(claimed, "time")
    assert "its limit of time. You can try again. Compare again" in words_of(teacher.get(PAGE))


def test_source_and_paths_are_escaped_and_cut(course, teacher):
    contest, versions = course
    comments = f"# <script>{'x' * 400}\n" + "# More.\n" * 500
    code = SAMPLES["tree"][1].replace("def playout", f"{comments}def playout")
    copy = encoded(on_starter("python") | {"a&b'.py": code})
    versions["blue"] = upload(versions["blue"].uploader, contest, copy)
    report(contest)
    page = teacher.get(pair_path(versions)).text
    assert "<li># &lt;script&gt;xxx" in page
    assert "x…</li>" in page
    assert "a&amp;b&#x27;.py" in page
    assert "more lines." in page


@pytest.mark.parametrize("loss", ["account deleted", "file lost"])
def test_a_pair_whose_source_is_gone_says_so(course, teacher, loss):
    contest, versions = course
    report(contest)
    if loss == "file lost":
        files.delete_bundle(versions["blue"].bundle)
    else:
        delete_account(versions["blue"].uploader)
        erase_deleted_accounts()
        assert "source erased" in words_of(teacher.get(PAGE))
        assert "blue" not in words_of(teacher.get(PAGE))
    page = words_of(teacher.get(pair_path(versions)))
    assert "no longer stored" in page
    assert "playout" not in page


def test_queries_do_not_grow_with_the_class(course, teacher):
    contest, versions = course

    def counts():
        report(contest)
        found = []
        for path in (PAGE, PAGE, pair_path(versions), f"{API}/pairs", f"{API}/pairs"):
            with CaptureQueriesContext(connection) as queries:
                assert teacher.get(path).status_code == 200
            found.append(len(queries))
        # The first visit of each kind fills caches, and notes that the token was used.
        return found[1], found[2], found[4]

    few = counts()
    for user in enrol(contest, pink=["eve"], grey=["fay"], teal=["gus"]):
        upload(user, contest, encoded(sample("paths")))
    assert counts() == few
    assert len(SimilarityReport.objects.get().pairs) == 4
