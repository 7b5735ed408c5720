"""The manifests name only what the product has, and agree with each other."""

import re

import pytest
from django.db import connection

from botfray import wire
from botfray_arena.models import Match
from tests.rigs.deployment_files import dockerfile_instructions
from tests.rigs.manifests import Overlay, containers_of, labels_of, pod_of, runs_botfray, selects
from tests.rigs.product_surface import known_variables, parse_server_command

pytestmark = [pytest.mark.xdist_group("kubernetes"), pytest.mark.needs("kubectl")]


def our_containers(overlay):
    found = [
        (workload, container)
        for workload in overlay.workloads()
        for container in filter(runs_botfray, containers_of(workload))
    ]
    roles = {container["args"][0] for _, container in found}
    assert roles == {"web", "worker", "beat", "gateway", "manage"}
    return found


def probes_of(container):
    return [value for name, value in container.items() if name.endswith("Probe")]


def ports_of(container):
    return {port["name"]: port["containerPort"] for port in container.get("ports", ())}


def test_commands_parse_and_listen_on_the_declared_ports(overlay):
    for _, container in our_containers(overlay):
        assert "command" not in container
        flags = parse_server_command(container["args"])
        listening = {value for name, value in flags.items() if name.endswith("port")}
        assert listening == set(ports_of(container).values())
        assert flags.get("host", "0.0.0.0") == "0.0.0.0"


def test_variables_are_ones_that_something_reads(overlay):
    for workload, container in our_containers(overlay):
        settings = set(overlay.settings_of(workload, container))
        assert "BOTFRAY_PRODUCTION" in settings
        assert settings - known_variables() == set()
        in_arguments = set(re.findall(r"\$\((\w+)\)", " ".join(container["args"])))
        assert {
            each["name"] for each in container.get("env", ())
        } - known_variables() == in_arguments


def test_images_are_the_dockerfiles_and_run_as_its_user(overlay):
    targets = {line.split()[-1] for line in dockerfile_instructions("FROM")}
    for workload, container in our_containers(overlay):
        target = re.search(r"/botfray-(\w+):", container["image"])[1]
        assert target in targets
        assert (target == "worker") == (container["args"][0] == "worker")
        context = pod_of(workload)["securityContext"]
        assert {f"{context['runAsUser']}:{context['runAsGroup']}"} == {
            *dockerfile_instructions("USER")
        }
        (data,) = re.findall(r"BOTFRAY_DATA=(\S+)", " ".join(dockerfile_instructions("ENV")))
        assert {mount["mountPath"] for mount in container["volumeMounts"]} == {data, "/tmp"}


def test_probes_ask_their_own_role_and_get_an_answer(overlay, arena, client):
    for workload, container in our_containers(overlay):
        assert container["args"][0] == "manage" or "livenessProbe" in container
        for probe in probes_of(container):
            if "exec" in probe:
                program, *arguments = probe["exec"]["command"]
                assert (program, arguments[0]) == ("botfray-server", "alive")
                assert parse_server_command(arguments)["role"] == workload["metadata"]["name"]
                continue
            assert (probe.get("httpGet") or probe["tcpSocket"])["port"] in ports_of(container)
            if "httpGet" in probe:
                # The kubelet sends the pod's address as the host.
                answer = client.get(probe["httpGet"]["path"], headers={"Host": "10.1.2.3:8000"})
                assert answer.status_code == 200


def test_every_container_has_requests_and_a_limit_on_memory(overlay):
    for workload in overlay.workloads():
        for container in containers_of(workload):
            assert {"cpu", "memory"} <= set(container["resources"]["requests"])
            assert "memory" in container["resources"]["limits"]


def test_services_and_budgets_each_select_one_workload(overlay):
    def selected_by(chooser, selector):
        (workload,) = (
            each
            for each in overlay.workloads()
            if each["metadata"]["namespace"] == chooser["metadata"]["namespace"]
            and selects(selector, labels_of(each))
        )
        assert workload["metadata"]["name"] == chooser["metadata"]["name"]
        return workload

    for service in overlay.every("Service"):
        workload = selected_by(service, {"matchLabels": service["spec"]["selector"]})
        for port in service["spec"]["ports"]:
            assert ports_of(containers_of(workload)[0])[port["targetPort"]] == port["port"]
    for budget in overlay.every("PodDisruptionBudget"):
        selected_by(budget, budget["spec"]["selector"])


def test_ingress_serves_the_addresses_that_the_site_gives_out(overlay):
    ingress, web = overlay.one("Ingress", "botfray")["spec"], overlay.one("Deployment", "web")
    settings, (rule,) = overlay.settings_of(web, containers_of(web)[0]), ingress["rules"]
    assert ingress["tls"][0]["hosts"] == [rule["host"]]
    assert settings["BOTFRAY_PUBLIC_URL"] == f"https://{rule['host']}"
    assert settings["BOTFRAY_GATEWAY_URL"] == f"grpcs://{rule['host']}:443"
    routes = {path["path"]: path["backend"]["service"] for path in rule["http"]["paths"]}
    assert {path: to["name"] for path, to in routes.items()} == {
        "/": "web",
        f"/{wire.SERVICE}": "gateway",
    }
    for to in routes.values():
        assert overlay.one("Service", to["name"])["spec"]["ports"][0]["name"] == to["port"]["name"]


def test_stopping_worker_has_time_left_to_hand_its_matches_back(overlay):
    worker = overlay.one("Deployment", "worker")
    grace = overlay.settings_of(worker, containers_of(worker)[0])["BOTFRAY_STOP_GRACE_SECONDS"]
    assert pod_of(worker)["terminationGracePeriodSeconds"] >= float(grace) + 30


def test_autoscaler_aims_for_a_match_a_slot_and_keeps_one_worker():
    overlay = Overlay("production")
    scaler = overlay.one("ScaledObject", "worker", "botfray-workers")["spec"]
    worker = overlay.one("Deployment", scaler["scaleTargetRef"]["name"], "botfray-workers")
    (trigger,) = scaler["triggers"]
    slots = parse_server_command(containers_of(worker)[0]["args"])["slots"]
    assert int(trigger["metadata"]["targetQueryValue"]) == slots
    assert scaler["minReplicaCount"] >= 1
    assert "replicas" not in worker["spec"]
    overlay.one("TriggerAuthentication", trigger["authenticationRef"]["name"], "botfray-workers")


def test_autoscalers_query_counts_unfinished_matches_but_not_the_ladders_filler(arena):
    for kind in Match.Kind:
        for status in Match.Status:
            Match.objects.create(kind=kind, status=status, limits={})
    (trigger,) = Overlay("production").one("ScaledObject", "worker")["spec"]["triggers"]
    with connection.cursor() as cursor:
        cursor.execute(trigger["metadata"]["query"])
        assert cursor.fetchall() == [(2 * (len(Match.Kind) - 1),)]
