"""A real Kubernetes API server and its etcd, on loopback. It has no nodes, so no pod ever runs."""

import json
import os
import secrets
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import yaml

from tests.rigs.waiting import free_port, wait_for


def kubectl_path():
    """The one beside the API server, if there is one, since their versions must be close."""
    server = shutil.which("kube-apiserver")
    return (server and shutil.which("kubectl", path=Path(server).parent)) or shutil.which("kubectl")


class ApiServer:
    def __init__(self, folder):
        self.folder = folder
        self._token = secrets.token_hex()
        self._processes = []

    def __enter__(self):
        with ExitStack() as self._cleanup:
            self._start_api_server(self._start_etcd())
            wait_for(self._is_ready, "the API server")
            self._write_kubeconfig()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    @property
    def environment(self):
        """In which `kubectl` is ours, and knows no cluster but this one."""
        return os.environ | {
            "KUBECONFIG": str(self.folder / "kubeconfig"),
            "KUBECACHEDIR": str(self.folder / "cache"),
            "PATH": os.pathsep.join([str(Path(kubectl_path()).parent), os.environ["PATH"]]),
        }

    def kubectl(self, *arguments, objects=()):
        return subprocess.run(
            ["kubectl", *arguments],
            env=self.environment,
            input=yaml.safe_dump_all(objects),
            capture_output=True,
            text=True,
        )

    def _spawn(self, *command):
        with (self.folder / f"{command[0]}.log").open("w") as log:
            process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        self._processes.append(process)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)

    def _start_etcd(self):
        clients = f"http://127.0.0.1:{free_port()}"
        self._spawn(
            *("etcd", "--data-dir=etcd", "--unsafe-no-fsync"),
            *(f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"),
            "--listen-peer-urls=http://127.0.0.1:0",
        )
        return clients

    def _start_api_server(self, etcd):
        make_key = "openssl ecparam -genkey -name prime256v1 -noout -out accounts.key"
        subprocess.run(make_key.split(), cwd=self.folder, check=True)
        (self.folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        port = free_port()
        self.url = f"https://127.0.0.1:{port}"
        self._spawn(
            *("kube-apiserver", f"--etcd-servers={etcd}", "--cert-dir=."),
            *("--bind-address=127.0.0.1", f"--secure-port={port}"),
            *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
            *("--token-auth-file=tokens.csv", "--authorization-mode=RBAC"),
            f"--service-account-issuer={self.url}",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.96.0.0/16",
            # No controller runs to make each namespace's default account.
            "--disable-admission-plugins=ServiceAccount",
        )

    def _is_ready(self):
        for process in self._processes:
            assert process.poll() is None, (self.folder / f"{process.args[0]}.log").read_text()
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            return httpx.get(f"{self.url}/readyz", headers=headers, verify=False).is_success
        except httpx.TransportError:
            return False

    def _write_kubeconfig(self):
        cluster = {"server": self.url, "certificate-authority": "apiserver.crt"}
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": self._token}}],
        }
        (self.folder / "kubeconfig").write_text(json.dumps(config))
