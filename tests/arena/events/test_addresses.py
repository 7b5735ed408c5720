"""The guard on webhooks' addresses, as a pure check: nothing here looks a name up or connects."""

import socket

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured

from botfray_arena.events import calls
from botfray_arena.events.addresses import (
    RefusedAddressError,
    Target,
    is_allowed,
    parse_target,
    require_allowed,
)

PUBLIC = ["93.184.216.34", "172.32.0.1", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:1"]
NOT_PUBLIC = {
    "loopback": ["127.0.0.1", "127.9.9.9", "::1"],
    "unspecified": ["0.0.0.0", "0.1.2.3", "::"],
    "private": ["10.0.0.1", "172.31.0.1", "192.168.0.1", "100.64.0.1", "fd00::1", "fec0::1"],
    "link-local": ["169.254.0.1", "fe80::1", "fe80::1%eth0"],
    "multicast": ["224.0.1.1", "255.255.255.255", "ff0e::1"],
    "reserved": ["240.0.0.1", "192.0.0.100", "198.18.0.1", "192.0.2.1", "2001:db8::1", "3fff::1"],
    "mapped": ["::ffff:127.0.0.1", "::ffff:10.0.0.1", "::10.0.0.1", "::ffff:0:10.0.0.1"],
    "NAT64": ["64:ff9b::7f00:1", "64:ff9b::a00:1", "64:ff9b:1::5db8:1"],
    "tunnels": ["2002:7f00:1::", "2002:5db8:1::", "192.88.99.1", "2001:0:5db8:1::1"],
}


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("The guard must not use the network.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket, "create_connection", refuse)


def test_public_addresses_are_allowed():
    assert [each for each in PUBLIC if not is_allowed(each)] == []


@pytest.mark.parametrize("kind", NOT_PUBLIC)
def test_other_addresses_are_refused(kind):
    assert [each for each in NOT_PUBLIC[kind] if is_allowed(each)] == []


def test_operator_allows_just_the_networks_that_are_listed(settings):
    settings.BOTFRAY_WEBHOOK_NETWORKS = ["10.1.0.0/16", " fd00::7", ""]
    assert all(map(is_allowed, ["10.1.2.3", "::ffff:10.1.2.3", "fd00::7", *PUBLIC]))
    assert not any(map(is_allowed, ["10.2.0.1", "fd00::8", "127.0.0.1"]))


@pytest.mark.parametrize("mistake", ["intranet", "10.1.2.3/16", "10.0.0.0/33"])
def test_mistake_in_the_setting_stops_a_role_as_it_starts(settings, mistake):
    settings.BOTFRAY_WEBHOOK_NETWORKS = ["10.1.0.0/16", mistake]
    with pytest.raises(ImproperlyConfigured, match=f"BOTFRAY_WEBHOOK_NETWORKS must .*{mistake}"):
        apps.get_app_config("workers").ready()


def test_one_private_address_among_public_ones_refuses_the_host():
    require_allowed(PUBLIC)
    with pytest.raises(RefusedAddressError):
        require_allowed([*PUBLIC, "10.0.0.1"])


def test_name_that_leads_to_a_private_address_is_not_called_or_tried_again(monkeypatch):
    monkeypatch.setattr(calls, "look_up", lambda host: [PUBLIC[0], "10.0.0.1"])
    outcome = calls.post("https://hooks.test/", "{}", {})
    assert (outcome.is_sent, outcome.is_final) == (False, True)
    assert "private" in outcome.words
    assert "10.0.0.1" not in outcome.words


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "[::1]", "[::ffff:7f00:1]", "2130706433", "0x7f.1", "LocalHost.", "a.localhost"],
)
def test_url_that_spells_out_a_local_address_is_refused(host):
    with pytest.raises(RefusedAddressError, match="private or local"):
        parse_target(f"http://{host}/")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hooks.test/path",
        "ftp://hooks.test/",
        "file:///hook",
        "https:///path",
        "https://user:password@hooks.test/",
        "https://@hooks.test/",
        "https://hooks.test\\.other.test/",
        "https://hooks.test/a b",
        "https://hooks.test/\r\nHeader: value",
        "https://hooks.test:0/",
        "https://hooks.test:65536/",
        "https://hooks..test/",
        "https://hööks.test/",
        "https://[fe80::1%25eth0]/",
        "https://[::1",
        "https://hooks.test/" + "a" * 2000,
    ],
    ids=lambda url: url[:40],
)
def test_malformed_url_is_refused(url):
    with pytest.raises(RefusedAddressError, match="An address"):
        parse_target(url)


def test_url_is_split_with_its_query_and_without_its_fragment():
    target = parse_target("HTTPS://Hooks.test/a?b=c#d")
    assert target == Target(True, "hooks.test", 443, "Hooks.test", "/a?b=c")
    target = parse_target("http://[2606:2800::1]:81")
    assert target == Target(False, "2606:2800::1", 81, "[2606:2800::1]:81", "/")
