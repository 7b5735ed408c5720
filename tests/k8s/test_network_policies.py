"""Who may reach whom, by Kubernetes' rules for policies. No network plugin enforces them here."""

from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from itertools import product

import pytest

from tests.rigs.manifests import Overlay, containers_of, labels_of, selects

pytestmark = [pytest.mark.xdist_group("kubernetes"), pytest.mark.needs("kubectl")]

ROLES = ("web", "worker", "beat", "gateway", "migrate")
_NAME = "kubernetes.io/metadata.name"


@dataclass(frozen=True)
class Pod:
    namespace_labels: dict
    labels: dict


def pods_of(overlay):
    ours = {
        each["metadata"]["name"]: Pod({_NAME: each["metadata"]["namespace"]}, labels_of(each))
        for each in overlay.workloads()
    }
    return ours | {
        "ingress": Pod({_NAME: "traefik", "botfray/ingress": "true"}, {}),
        "monitoring": Pod({_NAME: "keda", "botfray/monitoring": "true"}, {}),
        "stranger": Pod({_NAME: "default"}, ours["worker"].labels),
    }


def is_among(peer, rule, home):
    """`peer` is a pod, or an address outside the cluster."""
    if "ipBlock" in rule:
        block = rule["ipBlock"]
        return (
            isinstance(peer, str)
            and ip_address(peer) in ip_network(block["cidr"])
            and not any(ip_address(peer) in ip_network(each) for each in block.get("except", ()))
        )
    namespaces = rule.get("namespaceSelector", {"matchLabels": {_NAME: home}})
    return (
        isinstance(peer, Pod)
        and selects(namespaces, peer.namespace_labels)
        and selects(rule.get("podSelector", {}), peer.labels)
    )


def lets_pass(overlay, pod, direction, peer, port):
    home, side = pod.namespace_labels[_NAME], {"Ingress": "from", "Egress": "to"}[direction]
    policies = [
        each["spec"]
        for each in overlay.every("NetworkPolicy")
        if each["metadata"]["namespace"] == home
        and direction in each["spec"]["policyTypes"]
        and selects(each["spec"]["podSelector"], pod.labels)
    ]
    return not policies or any(
        ("ports" not in rule or port in [each["port"] for each in rule["ports"]])
        and (side not in rule or any(is_among(peer, each, home) for each in rule[side]))
        for policy in policies
        for rule in policy.get(direction.lower(), ())
    )


def test_just_the_needed_connections_are_open(overlay):
    pods = pods_of(overlay)
    listeners = [
        (workload["metadata"]["name"], port["containerPort"])
        for workload in overlay.workloads()
        for port in containers_of(workload)[0].get("ports", ())
    ]
    opened = {
        (caller, called, port)
        for caller, (called, port) in product(pods, listeners)
        if lets_pass(overlay, pods[caller], "Egress", pods[called], port)
        and lets_pass(overlay, pods[called], "Ingress", pods[caller], port)
    }
    needed = {
        ("ingress", "web", 8000),
        ("monitoring", "web", 8000),
        ("ingress", "gateway", 50051),
        ("worker", "gateway", 50052),
    }
    if overlay.name == "self-contained":
        services = [("postgres", 5432), ("redis", 6379), ("storage", 8333)]
        needed |= {(role, *service) for role, service in product(ROLES, services)}
        needed.add(("monitoring", "postgres", 5432))
    assert opened == needed


def test_libraries_are_on_just_where_workers_can_reach_an_index(overlay):
    can_reach = lets_pass(overlay, pods_of(overlay)["worker"], "Egress", "192.0.2.1", 443)
    for role in ("web", "worker"):
        workload = overlay.one("Deployment", role)
        settings = overlay.settings_of(workload, containers_of(workload)[0])
        assert (settings.get("BOTFRAY_LIBRARIES") != "false") == can_reach


@pytest.mark.parametrize("role", ROLES)
def test_role_reaches_managed_services_and_little_else(role):
    overlay = Overlay("production")

    def open_ports(address):
        ports = (22, 53, 80, 443, 587, 5432, 6379)
        pod = pods_of(overlay)[role]
        return {port for port in ports if lets_pass(overlay, pod, "Egress", address, port)}

    mail = {587} if role in ("web", "worker") else set()
    assert open_ports("192.0.2.1") == {53, 443, 5432, 6379} | mail


@pytest.mark.parametrize("role", ["worker", "web"])
def test_role_reaches_mail_servers_and_public_webhooks_or_login_providers(overlay, role):
    pod = pods_of(overlay)[role]
    for address, port in product(["192.0.2.1", "2001:db8::1"], [443, 465, 587]):
        assert lets_pass(overlay, pod, "Egress", address, port)
    assert not lets_pass(overlay, pod, "Egress", "169.254.0.1", 443)
    # Managed services may have private addresses.
    is_open = lets_pass(overlay, pod, "Egress", "10.0.0.1", 443)
    assert is_open == (overlay.name == "production")
