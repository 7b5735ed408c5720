"""What a gateway says to clients that it must refuse, and TLS."""

import queue
import socket
import ssl

import grpc
import psutil
import pytest

from botfray import wire
from botfray.v1 import bot_pb2, relay_pb2
from botfray_arena.bots.remote import Streams
from botfray_workers.gateway.lobby import Lobby, RefusalError
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.certificates import Authority
from tests.rigs.commands import output_of, refusal_of, run
from tests.rigs.remote import connected
from tests.rigs.waiting import free_port, wait_for

pytestmark = pytest.mark.xdist_group("gateway")
Status = grpc.StatusCode


@pytest.fixture(scope="module")
def site(make_stack, tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("tls"))
    chain, key = authority.issue("IP:127.0.0.2")
    port = free_port()
    where = ["--gateway-host", "127.0.0.2", "--gateway-port", str(port)]
    settings = {
        "BOTFRAY_GATEWAY_URL": f"grpcs://127.0.0.2:{port}",
        "BOTFRAY_GATEWAY_CERTIFICATE": str(chain),
        "BOTFRAY_GATEWAY_KEY": str(key),
        "BOTFRAY_REMOTE_MATCHES": "2",
        "BOTFRAY_TICK_SECONDS": "3600",
    }
    with make_stack(*where, environment=settings) as stack:
        stack.authority, stack.certificate, stack.gateway_port = (
            authority,
            authority.certificate,
            port,
        )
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


def test_gateway_host_moves_only_the_port_for_bots(site):
    def listening(role):
        sockets = site.role(role).net_connections()
        found = (each.laddr for each in sockets if each.status == psutil.CONN_LISTEN)
        return {(ip.removeprefix("::ffff:"), port == site.gateway_port) for ip, port in found}

    assert listening("web") == {("127.0.0.1", False)}
    assert listening("gateway") == {("127.0.0.2", True), ("127.0.0.1", False)}


def test_renewed_certificate_is_served_once_it_is_whole_and_no_bot_is_dropped(site, dial):
    trust = ssl.create_default_context(cafile=site.certificate)
    trust.set_alpn_protocols(["h2"])

    def served():
        with (
            socket.create_connection(("127.0.0.2", site.gateway_port), 60) as plain,
            trust.wrap_socket(plain, server_hostname="127.0.0.2") as connection,
        ):
            return connection.getpeercert(binary_form=True)

    greeting = hello(site.alice, register(site, site.alice, "steady"))
    streams = [dial(greeting) for _ in range(2)]
    assert all(next(stream).welcome.resume_key for stream in streams)
    old, old_key = served(), (site.authority.folder / "privkey.pem").read_text()
    chain, key = site.authority.issue("IP:127.0.0.2")
    new_chain, new_key = chain.read_text(), key.read_text()
    cut_in_its_second_certificate = new_chain + site.certificate.read_text()[:200]
    for half_done in [
        (new_chain, old_key),
        (new_chain, ""),
        (new_chain[:200], new_key),
        (cut_in_its_second_certificate, new_key),
    ]:
        for file, text in zip((chain, key), half_done, strict=True):
            file.write_text(text)
        assert served() == old
    chain.unlink()
    assert served() == old
    assert site.output.count("the last pair stays") == 1
    chain.write_text(new_chain)
    assert served() == ssl.PEM_cert_to_DER_cert(new_chain) != old
    # Both streams are still there, so a third is one too many.
    assert ending(dial(greeting))[0] == Status.RESOURCE_EXHAUSTED


def test_unreadable_certificate_is_refused_in_one_line(tmp_path):
    missing = {"BOTFRAY_GATEWAY_CERTIFICATE": "nowhere.pem", "BOTFRAY_GATEWAY_KEY": "nowhere.key"}
    done = run("botfray-server", "gateway", "--data", tmp_path, "--port", 0, environment=missing)
    assert "must name a PEM certificate" in refusal_of(done)


def test_stream_that_has_dropped_in_a_match_invites_no_pairing_but_keeps_its_place():
    lobby, greeting = Lobby(most_streams=1, grace=30), bot_pb2.Hello(remote={"version_id": 1})
    session = lobby.join(greeting, "first connection")
    lobby.attach(1)
    lobby.changed.clear()
    lobby.drop(session, "first connection")
    assert (lobby.streams_of(1), lobby.changed) == (Streams(total=0, idle=0), {1})
    with pytest.raises(RefusalError):
        lobby.join(greeting, "another connection")
    greeting.remote.resume_key = session.key
    lobby.join(greeting, "second connection")
    assert lobby.streams_of(1) == Streams(total=1, idle=0)
