"""Drafts and practice matches, through the routes that the editor uses."""

import io
import zipfile

import pytest
from django.core.files.storage import default_storage

from botfray.starters import LANGUAGES
from botfray_arena.account_deletion import delete_account
from botfray_arena.accounts.teams import create_team
from botfray_arena.attempts.builds import claim_build, record_build
from botfray_arena.bots import drafts
from botfray_arena.bots.practice import delete_old_practice, tried_version
from botfray_arena.bots.statistics import recent_statistics
from botfray_arena.bots.submission import submit_version
from botfray_arena.contests.members import remove
from botfray_arena.files import open_stored_bundle, zip_bytes
from botfray_arena.models import Bot, Draft, Entry, Match, Version
from tests.rigs.arena import claim, enter, finish
from tests.rigs.bots import bot_source
from tests.rigs.contests import enrol, make_contest


class Editor:
    """One tab of the editor."""

    def __init__(self, client, url):
        self.client, self.url = client, url
        self.state = state = client.get(url).context["state"]
        self.files, self.revision = dict(state["files"]), state["revision"]

    def post(self, route, **body):
        return self.client.post(self.url + route, body, content_type="application/json")

    def save(self, changes=(), revision="a1"):
        files = self.files | dict(changes)
        answer = self.post("save", files=files, revision=revision, follows=[self.revision])
        if answer.status_code == 200:
            self.files, self.revision = files, revision
        return answer

    def attempt(self, opponent="greedy"):
        return self.post("try", revision=self.revision, opponent=opponent)

    def practise(self):
        return Match.objects.get(pk=self.attempt().json()["url"].split("/")[2])

    def submit(self, **more):
        fields = {"revision": self.revision, **more}
        return self.client.post(self.url + "submit", fields, follow=True)


def start(client, game="tactigonium", language="python", **more):
    return client.post("/start/", {"game": game, "language": language, **more})


@pytest.fixture
def editor(visitor, alice):
    client = visitor(alice)
    return Editor(client, start(client).url)


def contents(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def upload_files(owner, tmp_path, files, **options):
    (tmp_path / "upload.zip").write_bytes(zip_bytes(files))
    return submit_version(owner, tmp_path / "upload.zip", game="tactigonium", **options)


def stored_files(folder=""):
    folders, files = default_storage.listdir(folder)
    return {*files, *(name for each in folders for name in stored_files(f"{folder}{each}/"))}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_starter_can_be_uploaded_as_it_is_and_submitted_from_the_editor(
    language, visitor, alice
):
    client = visitor(alice)
    starter = io.BytesIO(client.get(f"/api/v1/starters/tech/{language}").getvalue())
    starter.name = "starter.zip"
    version = client.post("/api/v1/bots", {"file": starter}).json()
    assert (version["name"], version["runtime"]) == (f"alice/tech-{language}@1", language)
    assert version["mended"] == []
    tab = Editor(client, start(client, "tech", language).url)
    assert "Submitted alice/my-tech@1." in tab.submit().text


@pytest.mark.parametrize(("route", "word"), [("chess/python", "game"), ("tech/cobol", "language")])
def test_unknown_starter_is_refused_with_the_choices(route, word, visitor):
    answer = visitor().get(f"/api/v1/starters/{route}")
    assert answer.status_code == 404
    assert f"Unknown {word}" in answer.json()["detail"]


def test_what_was_saved_is_shown_downloaded_and_submitted(editor, alice):
    changes = {"bot.py": "# </script> é 😀\n" + bot_source(), "lib/notes.txt": "a\r\nb"}
    assert editor.save(changes).status_code == 200
    assert Editor(editor.client, editor.url).files == editor.files
    assert "# </script>" not in editor.client.get(editor.url).text
    expected = {path: text.encode() for path, text in editor.files.items()}
    assert contents(io.BytesIO(editor.client.get(editor.url + "download").getvalue())) == expected
    editor.submit()
    with open_stored_bundle(alice.account.bots.get().versions.get().bundle) as stored:
        assert contents(stored) == expected


def test_stale_tab_can_neither_save_nor_try_nor_submit(editor):
    stale = Editor(editor.client, editor.url)
    editor.save({"bot.py": "newer"})
    assert (stale.save({"bot.py": "older"}, "b2").json()["revision"]) == "a1"
    assert stale.attempt().status_code == 409
    assert "changed on another page" in stale.submit().text
    assert Draft.objects.get().files["bot.py"] == "newer"
    assert not Match.objects.exists()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"../out.py": ""}, "cannot be a file's name"),
        ({"/etc/x": ""}, "cannot be a file's name"),
        ({"a\nb": ""}, "cannot be a file's name"),
        ({"BOT.py": ""}, "letter case"),
        ({"bot.py": "\0"}, "not text"),
        ({"bot.py": "\ud800"}, "cannot read"),
        ({"bot.py": 5}, "cannot read"),
        ({"big.txt": "x" * drafts.MAX_BYTES}, drafts.LIMITS),
        ({f"{number}.py": "" for number in range(drafts.MAX_FILES)}, drafts.LIMITS),
    ],
)
def test_bad_save_names_its_cause_and_changes_nothing(editor, changes, words):
    answer = editor.save(changes)
    assert (answer.status_code, words in answer.json()["detail"]) == (400, True)
    assert Draft.objects.get().files == editor.files


def test_logged_out_tab_is_told_so(editor):
    editor.client.logout()
    assert editor.save().status_code == 401


def test_new_draft_never_takes_the_name_of_a_bot_or_a_draft(editor, alice):
    enter(alice, "my-tactigonium-2")
    start(editor.client)
    assert sorted(each.name for each in alice.drafts.all()) == [
        "my-tactigonium",
        "my-tactigonium-3",
    ]
    assert "already" in start(editor.client, name="My Tactigonium 2").text


def test_drafts_are_limited(editor, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_DRAFTS", 1)
    assert "which is the limit" in start(editor.client).text


def test_upload_opens_whole_and_is_submitted_under_its_own_name(visitor, alice, tmp_path):
    files = {
        "bot.py": bot_source().encode(),
        "Bot.toml": 'Name = "other"\r\n'.encode("utf-16"),
        ".gitignore": b"*.bin",
        "weights.bin": bytes(range(256)),
        "book.txt": b"one\r\ntwo",
    }
    version, client = upload_files(alice, tmp_path, files, name="chosen"), visitor(alice)
    tab = Editor(client, client.post(f"/versions/{version.pk}/edit").url)
    assert tab.files["weights.bin"] is None
    tab.save({"bot.py": "# changed\n" + bot_source()})
    assert client.post(f"/versions/{version.pk}/edit").url == tab.url
    assert "Submitted alice/chosen@2." in tab.submit().text
    with open_stored_bundle(version.bot.versions.get(number=2).bundle) as stored:
        kept = contents(stored)
    assert all(kept[name] == files[name] for name in ("weights.bin", "book.txt", ".gitignore"))


def test_upload_with_no_manifest_stays_the_same_bot_however_its_files_move(
    visitor, alice, tmp_path
):
    version = upload_files(alice, tmp_path, {"champ.py": bot_source().encode()})
    client = visitor(alice)
    tab = Editor(client, client.post(f"/versions/{version.pk}/edit").url)
    tab.save({"src/bot.py": tab.files.pop("champ.py")})
    assert f"Submitted {version.bot}@2." in tab.submit().text


def test_draft_replaces_a_later_upload_only_when_that_very_one_is_confirmed(editor, alice):
    first = enter(alice, "my-tactigonium")
    page = editor.submit()
    assert f"would replace {first}" in page.text
    assert f'name="confirmed" value="{first.pk}"' in page.text
    second = enter(alice, "my-tactigonium")
    assert f"would replace {second}" in editor.submit(confirmed=first.pk).text
    assert "Submitted alice/my-tactigonium@3." in editor.submit(confirmed=second.pk).text


def test_draft_is_submitted_again_without_a_question_only_if_it_has_changed(editor):
    editor.submit()
    assert "is the same as alice/my-tactigonium@1" in editor.submit().text
    editor.save({"notes.txt": ""})
    assert "Submitted alice/my-tactigonium@2." in editor.submit().text


def test_large_upload_is_not_opened(visitor, alice, tmp_path):
    files = {"bot.py": bot_source().encode(), "weights.bin": bytes(drafts.MAX_BYTES)}
    version = upload_files(alice, tmp_path, files)
    assert "too large" in visitor(alice).post(f"/versions/{version.pk}/edit", follow=True).text
    assert not Draft.objects.exists()


def test_practice_shows_its_owner_the_log_and_only_in_this_sites_frames(editor):
    match = editor.practise()
    assert "Waiting for a worker" in editor.client.get(match.get_absolute_url()).text
    own = match.seats.get(bot__is_house=False).number
    finish(match, faulty=[own], log="<b>my words</b>")
    page = editor.client.get(match.get_absolute_url())
    assert f"&lt;b&gt;my words&lt;/b&gt; of seat {own}" in page.text
    assert "The bot fell over." in page.text
    assert "frame-ancestors 'self'" in page["Content-Security-Policy"]
    assert match.get_absolute_url() in editor.client.get(editor.url).text


def test_failed_build_shows_its_cause_and_its_log(editor):
    match = claim(editor.practise())
    claim_build(tried_version(match), match)
    record_build(tried_version(match), match, log="line 3: oops", problem="Too slow.", product="")
    page = editor.client.get(match.get_absolute_url()).text
    assert "Too slow." in page
    assert "line 3: oops" in page


def test_practice_leaves_no_trace_that_others_can_see(editor, visitor, alice, greedy, settings):
    finished, running = finish(editor.practise()), claim(editor.practise())
    version, stranger = tried_version(finished), visitor()
    for path in (
        *("/", "/queue/", "/matches/", "/matches/?owner=alice", "/matches/?bot=house/greedy"),
        *(greedy.bot.get_absolute_url(), "/api/v1/bots", "/api/v1/matches"),
    ):
        assert "(draft)" not in stranger.get(path).text, path
    for path in (
        *(f"/api/v1/bots/{version.bot_id}", f"/api/v1/versions/{version.pk}"),
        *(version.bot.get_absolute_url(), running.get_absolute_url()),
    ):
        assert stranger.get(path).status_code == 404, path
    assert stranger.get("/api/v1/queue").json()["running"] == []
    assert recent_statistics(alice, greedy.bot).matches == 0
    assert not Entry.objects.filter(bot__owner=alice.account).exists()
    # Nor does it use up the quotas for uploads.
    settings.BOTFRAY_UPLOADS_A_DAY = settings.BOTFRAY_BOTS_AN_OWNER = 1
    assert "Submitted alice/my-tactigonium@1." in editor.submit().text


def test_drafts_of_two_games_can_both_be_tried_and_the_later_try_wins(editor):
    first = editor.practise()
    second = Editor(editor.client, start(editor.client, "tech").url).practise()
    first.refresh_from_db()
    assert (first.status, second.status, second.game) == ("cancelled", "queued", "tech")


def test_refused_try_names_its_cause_and_uses_no_quota(editor):
    assert "Choose from: " in editor.attempt("nobody").json()["detail"]
    editor.save({"bot.toml": "variants = ['nonsense']"})
    assert "nonsense" in editor.attempt().json()["detail"]
    assert not Match.objects.exists()


def test_practice_gets_the_libraries_that_an_upload_would(editor):
    editor.save({"requirements.txt": "More_Itertools>=10"})
    assert tried_version(editor.practise()).requirements == ["more-itertools>=10"]
    editor.save({"requirements.txt": "--index-url x"}, "a2")
    assert "requirements.txt, line 1" in editor.attempt().json()["detail"]


def test_practice_has_a_daily_quota(editor, settings):
    settings.BOTFRAY_PRACTICE_A_DAY = 2
    assert [editor.attempt().status_code for _ in range(3)] == [200, 200, 429]
    assert Match.objects.filter(status="queued").count() == 1


def test_old_practice_is_deleted_and_the_same_files_stay_for_a_real_version(editor, clock):
    editor.submit()
    before = stored_files()
    finish(editor.practise())
    editor.practise()
    practice = Match.objects.filter(kind="practice")
    practice.update(created_at=clock.now)
    clock.wait(hours=23)
    delete_old_practice()
    assert practice.count() == 2
    clock.wait(hours=2)
    for _ in range(3):
        delete_old_practice()
    assert not practice.exists()
    assert not Version.objects.filter(bot__name=Bot.DRAFT).exists()
    assert stored_files() == before
    assert editor.client.get(editor.url).status_code == 200


def test_deleting_the_account_deletes_its_drafts_and_cancels_their_matches(editor, alice):
    match = editor.practise()
    delete_account(alice)
    match.refresh_from_db()
    assert (Draft.objects.count(), match.status) == (0, "cancelled")


def test_a_restored_draft_is_still_for_its_team_or_contest(visitor, alice, bob):
    contest = make_contest(bob)
    enrol(contest, red=["alice"])
    for owner in (alice.account, create_team(alice, "Owls"), contest.teams.get()):
        draft = drafts.start_draft(alice, "tactigonium", "python", owner=owner)
        editor = Editor(visitor(alice), draft.get_absolute_url())
        draft.delete()
        sent = {key: editor.state[key] for key in ("game", "name", "team", "contest")}
        editor.post("restore", files=editor.files, **sent)
        assert drafts.account_of(alice.drafts.get()) == owner
        alice.drafts.all().delete()
    remove(bob, contest, contest.members.get().pk)
    assert "Copy your code" in editor.post("restore", files=editor.files, **sent).json()["detail"]
