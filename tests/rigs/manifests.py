"""The objects of k8s/, as kustomize renders them."""

import subprocess
from functools import cache

import yaml

from tests.rigs.commands import CHECKOUT
from tests.rigs.kubernetes import kubectl_path

OVERLAYS = sorted(folder.name for folder in (CHECKOUT / "k8s" / "overlays").iterdir())


@cache
def _text_of(overlay):
    command = [kubectl_path(), "kustomize", CHECKOUT / "k8s" / "overlays" / overlay]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


class Overlay:
    """A fresh copy, which a test may spoil."""

    def __init__(self, name):
        self.name = name
        self.objects = list(yaml.safe_load_all(_text_of(name)))

    def every(self, *kinds):
        return [each for each in self.objects if each["kind"] in kinds]

    def one(self, kind, name, namespace=None):
        (found,) = (
            each
            for each in self.every(kind)
            if each["metadata"]["name"] == name
            and namespace in (None, each["metadata"].get("namespace"))
        )
        return found

    def workloads(self):
        return self.every("Deployment", "StatefulSet", "Job")

    def settings_of(self, workload, container):
        """The variables that it gets from config maps."""
        namespace, settings = workload["metadata"]["namespace"], {}
        for source in container.get("envFrom", ()):
            if "configMapRef" in source:
                settings |= self.one("ConfigMap", source["configMapRef"]["name"], namespace)["data"]
        return settings


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def labels_of(workload):
    return workload["spec"]["template"]["metadata"]["labels"]


def containers_of(workload):
    return [*pod_of(workload)["containers"], *pod_of(workload).get("initContainers", ())]


def runs_botfray(container):
    return "/botfray-" in container["image"]


def selects(selector, labels):
    expressions = selector.get("matchExpressions", ())
    assert {each["operator"] for each in expressions} <= {"In"}
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(each["key"]) in each["values"] for each in expressions
    )
