"""No password goes to a server whose certificate is false."""

import socket
import ssl
import threading
from contextlib import suppress

import psycopg
import pytest
import redis
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from celery import Celery
from kombu.exceptions import OperationalError

from botfray_webui.storage.database import verifying_options
from botfray_workers.app import _configuration
from tests.rigs.certificates import Authority
from tests.rigs.commands import run
from tests.rigs.postgres import Postgres
from tests.rigs.service import Service
from tests.rigs.waiting import free_port

pytestmark = pytest.mark.xdist_group("outgoing-tls")


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """Each server here has its certificate, which is for localhost and not for 127.0.0.1."""
    made = Authority(tmp_path_factory.mktemp("authority"))
    made.pair = made.issue()
    return made


@pytest.fixture(scope="module")
def redis_port(authority):
    port, (certificate, key) = free_port(), authority.pair
    command = ["redis-server", "--bind", "127.0.0.1", "--port", 0, "--tls-port", port]
    command += ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    command += ["--requirepass", "secret", "--save", ""]
    with Service(command, authority.folder / "redis.log") as server:
        server.wait_until(lambda: "Ready to accept" in server.output, "Redis")
        yield port


@pytest.fixture(scope="module")
def postgres_port(authority):
    with Postgres(tls=authority.pair) as server:
        yield server.port


@pytest.fixture
def false_server(authority):
    """A TLS port that notes whether any client got past the handshake."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*authority.pair)
    trusted_by = []

    def serve():
        with suppress(OSError):
            while True:
                line, _ = listener.accept()
                with suppress(OSError), context.wrap_socket(line, server_side=True):
                    trusted_by.append(line)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], trusted_by
        listener.shutdown(socket.SHUT_RDWR)


def publish(settings, url):
    settings.REDIS_URL = url
    with Celery(set_as_current=False) as app:
        app.add_defaults(_configuration)
        app.send_task("anything", retry=False)


@pytest.mark.parametrize(
    ("host", "options", "complaint"),
    [
        ("localhost", "", "certificate verify failed"),
        ("localhost", "?ssl_check_hostname=false", "certificate verify failed"),
        ("127.0.0.1", "?ssl_ca_certs={}", "IP address mismatch"),
    ],
)
def test_redis_with_a_false_certificate_is_refused(
    settings, authority, redis_port, host, options, complaint
):
    url = f"rediss://:secret@{host}:{redis_port}/0{options.format(authority.certificate)}"
    with pytest.raises(OperationalError, match=complaint):
        publish(settings, url)


def test_redis_with_a_private_authority_is_trusted_once_that_is_named(
    settings, authority, redis_port, monkeypatch
):
    url = f"rediss://:secret@localhost:{redis_port}/1"
    publish(settings, f"{url}?ssl_ca_certs={authority.certificate}")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.certificate))
    publish(settings, url)
    with pytest.raises(OperationalError, match="IP address mismatch"):
        publish(settings, url.replace("localhost", "127.0.0.1"))
    assert redis.from_url(url).llen("botfray") == 2


def test_postgres_is_checked_whenever_tls_is_asked_for(authority, postgres_port, monkeypatch):
    def connect(host, **options):
        where = {"host": host, "hostaddr": "127.0.0.1", "port": postgres_port, "dbname": "postgres"}
        with psycopg.connect(user="botfray", **where, **options | verifying_options(options)) as it:
            return it.pgconn.ssl_in_use

    with pytest.raises(psycopg.OperationalError, match="certificate verify failed"):
        connect("localhost", sslmode="require")
    with pytest.raises(psycopg.OperationalError, match="does not match host name"):
        connect("127.0.0.1", sslrootcert=str(authority.certificate))
    assert connect("localhost", sslrootcert=str(authority.certificate))
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.certificate))
    assert connect("localhost", sslmode="require")
    assert connect("localhost", sslmode="verify-full")


def test_doctor_trusts_no_false_certificate_and_says_how_to_name_an_authority(
    redis_port, postgres_port, false_server, tmp_path
):
    port, trusted_by = false_server
    services = {
        "DATABASE_URL": f"postgres://botfray@localhost:{postgres_port}/postgres?sslmode=require",
        "BOTFRAY_S3_BUCKET": "site",
        "BOTFRAY_S3_ENDPOINT": f"https://localhost:{port}",
        "BOTFRAY_PRODUCTION": "false",
        "AWS_ACCESS_KEY_ID": "key",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "REDIS_URL": f"rediss://:secret@localhost:{redis_port}",
        "BOTFRAY_EMAIL_URL": f"smtp+ssl://user:secret@localhost:{port}",
    }
    done = run("botfray-server", "doctor", "--data", tmp_path, environment=services)
    failures = [line for line in done.stdout.splitlines() if "certificate verify failed" in line]
    ways = ["sslrootcert=", "AWS_CA_BUNDLE", "ssl_ca_certs=", "SSL_CERT_FILE"]
    assert len(failures) == len(ways), done.stdout
    assert all(way in line for way, line in zip(ways, failures, strict=True))
    assert trusted_by == []


def test_mail_password_is_not_sent_in_the_clear(tmp_path):
    logins = []

    def note(server, session, envelope, mechanism, login):
        logins.append(login)
        return AuthResult(success=True)

    # It is on loopback, at an address that the site does not take for its own machine.
    where = {"hostname": "127.0.0.2", "port": free_port(), "ready_timeout": 60}
    server = Controller(object(), **where, authenticator=note, auth_require_tls=False)
    server.start()
    try:
        mail = {"BOTFRAY_EMAIL_URL": f"smtp://user:secret@127.0.0.2:{server.port}"}
        done = run("botfray-server", "doctor", "--data", tmp_path, environment=mail)
    finally:
        server.stop()
    assert ("FAILED  mail: STARTTLS" in done.stdout, logins) == (True, [])
