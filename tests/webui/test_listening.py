"""The choice of a port for a role that will listen on it a moment later."""

import socket

import pytest

from botfray_webui.server.listening import claim_port


def test_a_chosen_port_is_not_chosen_again_before_its_role_listens():
    # Of so many ports that are merely free, several are the same.
    ports = [claim_port("127.0.0.1", 0) for _ in range(500)]
    assert len(set(ports)) == len(ports)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_chosen_port_can_be_checked_again_and_listened_on(host):
    port = claim_port(host, 0)
    assert claim_port(host, port) == port
    with socket.create_server(("127.0.0.1", port)), socket.create_connection((host, port)) as link:
        assert link.getpeername()[1] == port
