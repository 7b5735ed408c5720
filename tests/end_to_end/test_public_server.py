"""docs/public-server.md: the systemd unit's command and settings, behind a real nginx."""

import json
import os
import re
import secrets
import socket
import subprocess
import time

import grpc
import httpx
import pytest

from botfray import games, wire
from botfray.bundles.limits import MEGABYTE
from botfray.referee.limits import Limits
from botfray.v1 import bot_pb2
from botfray_webui.middleware.guards import MAX_OTHER_BYTES, MAX_UPLOAD_BYTES, UPLOAD_PATHS
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.cable import Cable
from tests.rigs.commands import PROGRAMS, botfray, output_of, refusal_of
from tests.rigs.deployment_files import DEPLOY, unit_settings, unit_variables, with_changes
from tests.rigs.forms import csrf_field
from tests.rigs.nginx import Nginx
from tests.rigs.remote import HOLDS, connected
from tests.rigs.stack import NO_LADDERS
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("public")
needs_nginx = pytest.mark.needs("nginx")

PASSWORD = "a long pass phrase"


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    with Nginx(tmp_path_factory.mktemp("nginx")) as running:
        yield running


@pytest.fixture(scope="module")
def site(make_stack, proxy, tmp_path_factory):
    changes = {
        "--data /var/lib/botfray": "",
        "--port 8000": f"--port {proxy.site_port}",
        "--gateway-port 50051": f"--gateway-port {proxy.gateway_port}",
    }
    _program, _up, *flags = with_changes(unit_settings()["ExecStart"], changes).split()
    settings = {
        name: re.sub(r"bots\.example\.org(:443)?", f"localhost:{proxy.port}", value)
        for name, value in unit_variables().items()
    }
    settings["BOTFRAY_SECRET_KEY"] = secrets.token_hex(32)
    # So that a loaded machine cannot use up the grace of a bot that is cut off.
    settings["BOTFRAY_REMOTE_GRACE_SECONDS"] = "120"
    with make_stack(*flags, environment=settings | NO_LADDERS) as stack:
        stack.url = proxy.url
        stack.alice = stack.token("alice")
        yield stack
    assert "Traceback" not in stack.output


@pytest.fixture
def trusting_the_authority(proxy, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(proxy.authority))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def visitor(proxy, address="127.0.0.1"):
    transport = httpx.HTTPTransport(verify=proxy.trust, local_address=address)
    headers = {"Origin": proxy.url}
    return httpx.Client(base_url=proxy.url, transport=transport, headers=headers, timeout=60)


@needs_nginx
def test_newcomer_signs_up_and_submits_100_mb(site, proxy, trusting_the_authority, tmp_path):
    form = {"username": "nadia", "password1": PASSWORD, "password2": PASSWORD}
    with visitor(proxy) as client:
        assert client.post("/accounts/signup/", data=form).status_code == 403
        form |= csrf_field(client.get("/accounts/signup/"))
        elsewhere = {"Origin": "https://elsewhere.example.org"}
        assert client.post("/accounts/signup/", data=form, headers=elsewhere).status_code == 403
        welcome = client.post("/accounts/signup/", data=form, follow_redirects=True)
        assert welcome.url == f"{proxy.url}/bots/"
        assert "max-age" in welcome.headers["Strict-Transport-Security"]
        assert {cookie.name for cookie in client.cookies.jar if cookie.secure} >= {
            "csrftoken",
            "sessionid",
        }
        form = {"label": "laptop"} | csrf_field(client.get("/tokens/"))
        page = client.post("/tokens/", data=form, follow_redirects=True)
    token = re.search(r'id="secret">(.*?)<', page.text)[1]

    assert "as nadia" in output_of(botfray("login", "--server", proxy.url, input=token))
    checks_its_weights = f"assert os.path.getsize('weights.bin') == {100 * MEGABYTE}"
    folder = write_bot(tmp_path / "heavy", bot_source(before=checks_its_weights))
    (folder / "weights.bin").write_bytes(os.urandom(100 * MEGABYTE))
    done = botfray("submit", folder, "--game", "tactigonium", "--wait", "--json")
    version = json.loads(output_of(done))
    assert [entry["status"] for entry in version["entries"]] == ["active"]
    assert version["url"].startswith(f"{proxy.url}/")


@needs_nginx
@pytest.mark.parametrize(
    ("path", "most"),
    [("/tokens/", MAX_OTHER_BYTES), *((p, MAX_UPLOAD_BYTES) for p in UPLOAD_PATHS)],
)
def test_nginx_takes_just_the_bodies_that_the_site_takes(proxy, path, most):
    def answer_to(length):
        with (
            socket.create_connection(("127.0.0.1", proxy.port), 60) as plain,
            proxy.trust.wrap_socket(plain, server_hostname="localhost") as line,
        ):
            headers = f"Host: localhost\r\nContent-Length: {length}\r\nExpect: 100-continue"
            line.sendall(f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
            return int(line.recv(100).split()[1])

    assert (answer_to(most), answer_to(most + 1)) == (100, 413)


@needs_nginx
def test_command_refuses_an_authority_that_it_was_not_told_to_trust(site, tmp_path):
    elsewhere = {"XDG_CONFIG_HOME": str(tmp_path)}
    done = botfray("login", "--server", site.url, input=site.alice, environment=elsewhere)
    assert "certificate" in refusal_of(done).lower()


@needs_nginx
def test_remote_bot_is_watched_live_and_survives_a_silence_longer_than_its_clock(
    site, proxy, trusting_the_authority, tmp_path
):
    assert site.get("gateway")["url"] == f"grpcs://localhost:{proxy.port}"
    folder = write_bot(tmp_path / "gpu", bot_source(HOLDS))
    (folder / "hold").touch()
    with (
        Cable(proxy.port) as cable,
        connected(site, folder, "--gateway", f"grpcs://localhost:{cable.port}") as process,
        visitor(proxy) as client,
    ):
        wait_for(lambda: (folder / "held").exists() or process.poll(), "the third decision")
        (trial,) = site.get("matches", bot="alice/gpu", status="running")["items"]
        with client.stream("GET", f"/api/v1/matches/{trial['id']}/live", timeout=60) as stream:
            lines = stream.iter_lines()
            # The match cannot end yet, so a proxy that buffered would deliver nothing.
            assert json.loads(next(lines).removeprefix("data: "))
            # nginx goes on answering the gateway's pings, so only the bot can notice.
            cable.is_unplugged = True
            cable.mute()
            (folder / "hold").unlink()
            limits = Limits.default_for(games.get("tactigonium"))
            time.sleep(limits.bank + 3 * limits.increment + 1)
            cable.is_unplugged = False
            assert "event: end" in list(lines)
    played = site.get(f"matches/{trial['id']}")
    assert (played["status"], played["faults"]) == ("finished", [])
    assert "Reconnected" in process.said()


@needs_nginx
def test_visitor_plays_a_seat_while_another_follows_it_live(site, proxy, browser):
    errors = []

    def tab_of(context):
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
        return tab

    # Chromium cannot be given the test's authority.
    with (
        browser.new_context(ignore_https_errors=True) as one,
        browser.new_context(ignore_https_errors=True) as other,
    ):
        player, spectator = tab_of(one), tab_of(other)
        player.goto(f"{proxy.url}/play/?game=tech&variant=duel")
        player.get_by_role("button", name="Play", exact=True).click()
        player.locator("[data-due]").wait_for()
        spectator.goto(player.url)
        spectator.locator("#viewer[data-live]").wait_for()
        assert "/matches/" in spectator.url
        player.get_by_text("All actions, in words").click()
        player.get_by_role("button", name="Play this action").click()
        # The match cannot end without the player, so this came through the open stream.
        spectator.locator(".viewer-moves li").first.wait_for()
        while player.locator("[data-due], [data-ended]").get_attribute("data-due"):
            player.get_by_role("button", name="Play this action").click()
        spectator.get_by_role("link", name="Download").wait_for()
        assert site.get(f"matches/{player.url.split('/')[-2]}")["faults"] == []
    assert errors == []


@needs_nginx
def test_gateways_refusal_reaches_the_bot(site, proxy):
    hello = bot_pb2.Hello(
        protocol_version=wire.PROTOCOL_VERSION, token="wrong", remote=bot_pb2.Remote(version_id=1)
    )
    requests = iter([bot_pb2.PlayRequest(hello=hello).SerializeToString()])
    trust = grpc.ssl_channel_credentials(proxy.authority.read_bytes())
    with grpc.secure_channel(f"localhost:{proxy.port}", trust) as channel:
        call = channel.stream_stream(f"/{wire.SERVICE}/Play")(requests, timeout=60)
        assert call.code() == grpc.StatusCode.UNAUTHENTICATED
        assert "token is wrong" in call.details()


@needs_nginx
def test_limits_go_by_the_clients_own_address_whatever_it_claims(site, proxy):
    # Guesses at a reset link are limited like logins, but are cheap, and reach their limit sooner.
    def guess(client, form, claimed):
        headers = {"X-Forwarded-For": f"192.0.2.{claimed}"}
        return client.post("/accounts/password/reset/key/1-a/", data=form, headers=headers)

    with visitor(proxy, "127.0.0.2") as eager, visitor(proxy, "127.0.0.3") as neighbour:
        form = csrf_field(eager.get("/accounts/login/"))
        assert any(guess(eager, form, claimed).status_code == 429 for claimed in range(50))
        assert guess(neighbour, csrf_field(neighbour.get("/accounts/login/")), 1).status_code == 200


@needs_nginx
def test_plain_http_serves_only_certbots_challenge(proxy):
    challenges = proxy.folder / ".well-known" / "acme-challenge"
    challenges.mkdir(parents=True)
    (challenges / "asked").write_text("answered")
    plain = f"http://localhost:{proxy.plain_port}"
    assert httpx.get(f"{plain}/.well-known/acme-challenge/asked").text == "answered"
    moved = httpx.get(f"{plain}/ladders/?a=1")
    assert moved.headers["Location"] == "https://localhost/ladders/?a=1"


@needs_nginx
def test_metrics_are_not_public_though_the_proxy_is_on_loopback(site, proxy):
    with visitor(proxy) as client:
        assert client.get("/metrics").status_code in (401, 403)


@pytest.mark.needs("systemd-analyze")
def test_systemd_has_no_complaint_about_the_unit(tmp_path):
    def complaints(text):
        (tmp_path / "botfray.service").write_text(text)
        command = ["systemd-analyze", "verify", "--man=no", tmp_path / "botfray.service"]
        said = subprocess.run(command, capture_output=True, text=True).stderr
        # It also reads this machine's own units.
        return [line for line in said.splitlines() if "botfray" in line]

    shipped = (DEPLOY / "botfray.service").read_text()
    unit = with_changes(shipped, {"/opt/botfray/venv/bin": str(PROGRAMS)})
    assert complaints(unit) == []
    assert complaints(with_changes(unit, {"ProtectSystem": "ProtectSistem"})) != []
