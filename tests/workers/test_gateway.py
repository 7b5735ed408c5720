"""What a gateway says to clients that it must refuse, and TLS."""

import queue
import subprocess

import grpc
import pytest

from botfray import wire
from botfray.v1 import bot_pb2, relay_pb2
from botfray_arena.bots.remote import Streams
from botfray_workers.gateway.lobby import Lobby, RefusalError
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of, refusal_of, run
from tests.rigs.remote import connected
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("gateway")
Status = grpc.StatusCode


@pytest.fixture(scope="module")
def site(make_stack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    settings = {
        "BOTFRAY_GATEWAY_CERTIFICATE": str(folder / "certificate.pem"),
        "BOTFRAY_GATEWAY_KEY": str(folder / "key.pem"),
        "BOTFRAY_REMOTE_MATCHES": "2",
        "BOTFRAY_TICK_SECONDS": "3600",
    }
    with make_stack(environment=settings) as stack:
        stack.certificate = folder / "certificate.pem"
        stack.alice = stack.token("alice", "--staff")
        yield stack
    assert "Traceback" not in stack.output


@pytest.fixture
def dial(site):
    """Sends one message, and gives the stream of answers."""
    outboxes = []
    credentials = grpc.ssl_channel_credentials(site.certificate.read_bytes())
    target = site.get("gateway")["url"].removeprefix("grpcs://")
    with grpc.secure_channel(target, credentials) as channel:

        def open_stream(message):
            outboxes.append(queue.SimpleQueue())
            outboxes[-1].put(message)
            play = channel.stream_stream(f"/{wire.SERVICE}/Play")
            call = play(iter(outboxes[-1].get, None), timeout=120)
            return map(bot_pb2.PlayResponse.FromString, call)

        yield open_stream
    for outbox in outboxes:
        outbox.put(None)


def register(site, token, name):
    wanted = {"name": name, "game": "tactigonium"}
    return site.request("POST", "bots/remote", token, json=wanted).json()["id"]


def hello(token, version, protocol=1, **remote):
    fields = {"protocol_version": protocol, "token": token}
    greeting = bot_pb2.Hello(**fields, remote={"version_id": version, **remote})
    return bot_pb2.PlayRequest(hello=greeting).SerializeToString()


def ending(stream):
    with pytest.raises(grpc.RpcError) as caught:
        list(stream)
    return caught.value.code(), caught.value.details()


def manage(site, code):
    setup = "from botfray_arena.models import *; from django.utils.timezone import now"
    return output_of(site.server_command("manage", "shell", "-v", "0", "-c", f"{setup}; {code}"))


def test_each_refusal_has_a_status_that_says_why(site, dial):
    version, bob = register(site, site.alice, "mine"), site.token("bob", "--staff")
    for message, status, words in [
        (hello("bf_wrong\0", version), Status.UNAUTHENTICATED, "wrong or revoked"),
        (hello(site.alice, version, protocol=2), Status.FAILED_PRECONDITION, "protocol 2"),
        (hello(bob, version), Status.PERMISSION_DENIED, "not a remote bot of bob's"),
        (hello(site.alice, 2**64 - 1), Status.PERMISSION_DENIED, "not a remote bot"),
        (hello(site.alice, version, resume_key="old"), Status.NOT_FOUND, "nothing to resume"),
        (b"\xff\xff", Status.INVALID_ARGUMENT, "must be a Hello"),
    ]:
        code, details = ending(dial(message))
        assert (code, words in details) == (status, True), details


def test_bot_gets_no_more_streams_than_the_limit(site, dial):
    greeting = hello(site.alice, register(site, site.alice, "greedy-for-seats"))
    streams = [dial(greeting) for _ in range(2)]
    assert all(next(stream).welcome.resume_key for stream in streams)
    assert ending(dial(greeting))[0] == Status.RESOURCE_EXHAUSTED


def test_revoking_a_token_ends_its_streams(site, dial):
    token = site.token("carol")
    greeting = hello(token, register(site, token, "leaked"))
    stream = dial(greeting)
    next(stream)
    manage(site, "ApiToken.objects.filter(user__username='carol').update(revoked_at=now())")
    assert ending(stream)[0] == ending(dial(greeting))[0] == Status.UNAUTHENTICATED


def test_relay_takes_only_the_sites_own_workers(site):
    summons = relay_pb2.AttachRequest(summons={"key": "a guess", "version_id": 1})
    with grpc.insecure_channel(manage(site, "print(Gateway.objects.get())").strip()) as channel:
        attach = channel.stream_stream(f"/{wire.RELAY_SERVICE}/Attach")
        assert ending(attach(iter([summons.SerializeToString()])))[0] == Status.UNAUTHENTICATED


def test_connect_trusts_a_private_certificate_only_when_told_to(site, tmp_path):
    folder = write_bot(tmp_path / "secure", bot_source())
    distrustful = site.botfray(site.alice, "connect", folder, "--game", "tactigonium")
    assert "CERTIFICATE_VERIFY_FAILED" in refusal_of(distrustful)
    with connected(site, folder, "--ca", site.certificate) as process:
        wait_for(lambda: "Online" in process.said(), "it to be online")
    assert "through grpcs://" in process.said()


def test_unreadable_certificate_is_refused_in_one_line(tmp_path):
    missing = {"BOTFRAY_GATEWAY_CERTIFICATE": "nowhere.pem", "BOTFRAY_GATEWAY_KEY": "nowhere.key"}
    done = run("botfray-server", "gateway", "--data", tmp_path, "--port", 0, environment=missing)
    assert "must name a PEM certificate" in refusal_of(done)


def test_stream_that_has_dropped_in_a_match_invites_no_pairing_but_keeps_its_place():
    lobby, greeting = Lobby(most_streams=1, grace=30), bot_pb2.Hello(remote={"version_id": 1})
    session = lobby.join(greeting, "first line")
    lobby.attach(1)
    lobby.changed.clear()
    lobby.drop(session, "first line")
    assert (lobby.streams_of(1), lobby.changed) == (Streams(total=0, idle=0), {1})
    with pytest.raises(RefusalError):
        lobby.join(greeting, "another line")
    greeting.remote.resume_key = session.key
    lobby.join(greeting, "second line")
    assert lobby.streams_of(1) == Streams(total=1, idle=0)
