import pytest
from django.db import connection, transaction

from botfray.errors import BotfrayError
from botfray_webui.storage.database import using_the_database
from tests.rigs.commands import PROGRAMS, output_of, refusal_of, run
from tests.rigs.waiting import free_port

NO_DATABASE = {"DATABASE_URL": "sqlite:////no/such/folder/site"}


def test_doctor_passes_on_a_sound_machine(tmp_path):
    report = output_of(run("botfray-server", "doctor", "--data", tmp_path))
    assert "ok      sandbox: a bot played a whole match in it." in report


def test_doctor_says_how_to_mend_each_missing_service(tmp_path):
    nothing = f"127.0.0.1:{free_port()}"
    broken = {
        "PATH": str(PROGRAMS),
        "DATABASE_URL": f"postgres://botfray@{nothing}/botfray",
        "REDIS_URL": f"redis://{nothing}",
        "BOTFRAY_EMAIL_URL": f"smtp://{nothing}",
    }
    done = run("botfray-server", "doctor", "--data", tmp_path, environment=broken)
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    cures = ["correct DATABASE_URL", "correct REDIS_URL", "Install bubblewrap", "BOTFRAY_EMAIL_URL"]
    assert all(cure in line for cure, line in zip(cures, failures, strict=True))
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize(
    ("arguments", "environment", "status", "words"),
    [
        (["up", "--host", "0.0.0.0"], {}, 2, "give its --public-url"),
        (["up", "--public-url", "bots.example.org"], {}, 2, "must look like https://"),
        (["up", "--gateway-host", "192.0.2.1"], {}, 2, "would take API tokens in the clear"),
        (["up", "--port", "99999"], {}, 2, "--port"),
        (["up", "--broker", "redis", "--port", "0"], {"PATH": ""}, 1, "no redis-server"),
        (["user", "a/b"], {}, 2, "A user name has"),
        (["user", "a"], {"BOTFRAY_SIGNUP": "maybe"}, 1, "BOTFRAY_SIGNUP must be"),
        (["web", "--port", "0"], {"BOTFRAY_PRODUCTION": "true"}, 1, "BOTFRAY_SECRET_KEY must be"),
        (["worker"], {"BOTFRAY_S3_BUCKET": "b", "BOTFRAY_SECRET_KEY": "short"}, 1, "_KEY must be"),
        (["manage", "rebuild_ratings"], {}, 1, "Check DATABASE_URL and --data"),
        (["user", "a"], NO_DATABASE, 1, "Check DATABASE_URL and --data"),
        (["backup", "/tmp/unwritten"], NO_DATABASE, 1, "Check DATABASE_URL and --data"),
        (["alive", "worker"], {}, 1, "The worker has been silent for two minutes."),
    ],
)
def test_bad_input_gets_one_line(arguments, environment, status, words, tmp_path):
    done = run("botfray-server", *arguments, "--data", tmp_path, environment=environment)
    assert words in refusal_of(done, status)


def test_djangos_deployment_checks_pass(tmp_path):
    check = ["manage", "check", "--deploy", "--fail-level", "WARNING", "--data", tmp_path]
    public = {"BOTFRAY_PUBLIC_URL": "https://bots.example.org"}
    assert "no issues" in output_of(run("botfray-server", *check, environment=public))


def test_data_folder_that_is_a_file_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot keep data" in refusal_of(
        run("botfray-server", "up", "--data", tmp_path / "file")
    )


@pytest.mark.parametrize(
    ("statement", "blames_the_settings"),
    [
        ("SELECT 1 FROM no_such_table", True),
        ("UPDATE arena_user SET username = 'twins'", False),
        ("SELECT no_such_function()", False),
    ],
)
def test_only_a_missing_table_among_failed_queries_blames_the_settings(
    alice, statement, blames_the_settings
):
    with (
        pytest.raises(BotfrayError) as raised,
        using_the_database(),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        cursor.execute(statement)
    assert ("Check DATABASE_URL" in str(raised.value)) == blames_the_settings


def test_file_that_is_no_database_blames_the_settings(tmp_path):
    (tmp_path / "botfray.sqlite3").write_text("This is not a database. " * 100)
    done = run("botfray-server", "manage", "rebuild_ratings", "--data", tmp_path)
    assert "Check DATABASE_URL and --data" in refusal_of(done)
