"""What a real API server says to the overlays."""

import json
import re
import subprocess
from base64 import b64decode
from pathlib import Path

import pytest

from tests.rigs.commands import CHECKOUT, output_of, run
from tests.rigs.kubernetes import ApiServer
from tests.rigs.manifests import Overlay, containers_of, pod_of, runs_botfray
from tests.rigs.product_surface import known_variables

pytestmark = [
    pytest.mark.xdist_group("kubernetes"),
    pytest.mark.needs("kube-apiserver", "etcd", "kubectl"),
]

# Without the last flag, a breach of Pod Security is only a warning, and kubectl exits with 0.
STRICTLY = ("--dry-run=server", "--validate=strict", "--warnings-as-errors")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("cluster")) as server:
        output_of(server.kubectl("apply", "-f", Path(__file__).with_name("keda-schema.yaml")))
        output_of(server.kubectl("apply", "-f", CHECKOUT / "k8s/base/namespaces.yaml"))
        output_of(server.kubectl("wait", "--for=condition=Established", "crd", "--all"))
        yield server


@pytest.fixture(scope="module")
def secrets(cluster):
    """By namespace, as the manual's own commands make them."""
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/kubernetes.md").read_text(), re.S)
    script = "".join(block for block in blocks if "secrets.env" in block)
    (cluster.folder / "k8s").symlink_to(CHECKOUT / "k8s")
    subprocess.run(["sh", "-ec", script], cwd=cluster.folder, env=cluster.environment, check=True)
    found = json.loads(output_of(cluster.kubectl("get", "secrets", "-A", "-o", "json")))["items"]
    return {
        (each["metadata"]["namespace"], each["metadata"]["name"]): {
            key: b64decode(value).decode() for key, value in each["data"].items()
        }
        for each in found
    }


def refusal_of(cluster, *objects):
    done = cluster.kubectl("apply", "-f", "-", *STRICTLY, objects=objects)
    assert done.returncode != 0
    return done.stderr


def as_pod(workload):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": workload["metadata"]} | {
        "spec": pod_of(workload)
    }


def test_overlay_is_accepted_with_no_warning(cluster, overlay):
    folder = CHECKOUT / "k8s/overlays" / overlay.name
    accepted = output_of(cluster.kubectl("apply", "-k", folder, *STRICTLY))
    assert len(accepted.splitlines()) == len(overlay.objects)


def test_only_workers_are_outside_the_restricted_namespace(overlay):
    def level(workload):
        namespace = overlay.one("Namespace", workload["metadata"]["namespace"])
        return namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"]

    others = [each for each in overlay.workloads() if level(each) != "restricted"]
    assert [each["metadata"]["name"] for each in others] == ["worker"]


def test_breach_of_pod_security_is_refused(cluster):
    web = Overlay("production").one("Deployment", "web")
    del pod_of(web)["containers"][0]["securityContext"]["capabilities"]
    assert 'would violate PodSecurity "restricted' in refusal_of(cluster, web)
    assert 'forbidden: violates PodSecurity "restricted' in refusal_of(cluster, as_pod(web))


def test_misspelt_field_is_refused(cluster):
    overlay = Overlay("production")
    web, scaler = overlay.one("Deployment", "web"), overlay.one("ScaledObject", "worker")
    web["spec"]["replica"] = scaler["spec"]["minReplicas"] = 1
    assert 'unknown field "spec.replica"' in refusal_of(cluster, web)
    assert 'unknown field "spec.minReplicas"' in refusal_of(cluster, scaler)


def test_worker_departs_from_restricted_in_just_three_ways(cluster):
    worker = as_pod(Overlay("production").one("Deployment", "worker"))
    output_of(cluster.kubectl("apply", "-f", "-", *STRICTLY, objects=[worker]))

    worker["metadata"]["namespace"] = "botfray"
    refusal = refusal_of(cluster, worker)
    assert [word for word in ("seccomp", "AppArmor", "procMount") if word not in refusal] == []
    for setting in ("seccompProfile", "appArmorProfile", "procMount"):
        del worker["spec"]["containers"][0]["securityContext"][setting]
    output_of(cluster.kubectl("apply", "-f", "-", *STRICTLY, objects=[worker]))


def test_manual_makes_every_secret_that_is_referred_to(overlay, secrets):
    assert overlay.every("Secret") == []
    used = set(known_variables())
    for workload in overlay.workloads():
        namespace = workload["metadata"]["namespace"]
        for container in containers_of(workload):
            for source in container.get("envFrom", ()):
                assert "secretRef" not in source or secrets[namespace, source["secretRef"]["name"]]
            for variable in container.get("env", ()):
                if wanted := variable.get("valueFrom", {}).get("secretKeyRef"):
                    assert secrets[namespace, wanted["name"]][wanted["key"]]
                    used.add(wanted["key"])
    for login in overlay.every("TriggerAuthentication"):
        for wanted in login["spec"]["secretTargetRef"]:
            assert secrets[login["metadata"]["namespace"], wanted["name"]][wanted["key"]]
    if overlay.name == "self-contained":
        assert {key for secret in secrets.values() for key in secret} - used == set()


def test_manuals_addresses_are_those_of_the_services(secrets):
    overlay = Overlay("self-contained")
    worker = overlay.one("Deployment", "worker")
    settings = overlay.settings_of(worker, containers_of(worker)[0])
    settings |= secrets["botfray-workers", "botfray"]
    for name in ("DATABASE_URL", "REDIS_URL", "BOTFRAY_S3_ENDPOINT"):
        service, namespace, port = re.search(r"(\w+)\.(\w+)\.svc:(\d+)", settings[name]).groups()
        assert overlay.one("Service", service, namespace)["spec"]["ports"][0]["port"] == int(port)


def test_site_starts_with_those_settings_and_passes_djangos_checks(secrets, tmp_path):
    overlay = Overlay("self-contained")
    web = overlay.one("Deployment", "web")
    (container,) = filter(runs_botfray, pod_of(web)["containers"])
    settings = overlay.settings_of(web, container) | secrets["botfray", "botfray"]
    check = ("manage", "--data", tmp_path, "check", "--deploy", "--fail-level", "WARNING")
    assert "no issues" in output_of(run("botfray-server", *check, environment=settings))
