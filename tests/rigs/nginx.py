"""A real nginx on loopback, with deploy/nginx.conf and a certificate from a private authority."""

import os
import re
import ssl
import subprocess

from tests.rigs.certificates import Authority
from tests.rigs.deployment_files import DEPLOY, with_changes
from tests.rigs.waiting import free_port, wait_for


class Nginx:
    def __init__(self, folder):
        self.folder = folder
        self.authority = folder / "authority.pem"
        self.plain_port, self.port, self.site_port, self.gateway_port = _distinct_ports(4)
        self.url = f"https://localhost:{self.port}"

    def __enter__(self):
        Authority(self.folder).issue()
        self.trust = ssl.create_default_context(cafile=self.authority)
        (self.folder / "nginx.conf").write_text(self._configuration())
        self._process = subprocess.Popen(["nginx", "-p", self.folder, "-c", "nginx.conf"])
        wait_for(self._has_started, "nginx")
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()

    def _has_started(self):
        assert self._process.poll() is None, "nginx stopped as it started."
        return (self.folder / "nginx.pid").exists()

    def _configuration(self):
        """Only names, paths and addresses differ from the shipped file."""
        shipped = re.sub(r".*listen \[::\].*\n", "", (DEPLOY / "nginx.conf").read_text())
        changes = {
            "/etc/letsencrypt/live/bots.example.org": str(self.folder),
            "/var/www/html": str(self.folder),
            "bots.example.org": "localhost",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "127.0.0.1:8000": f"127.0.0.1:{self.site_port}",
            "127.0.0.1:50051": f"127.0.0.1:{self.gateway_port}",
        }
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        return "\n".join(
            [
                # Its workers would become nobody, who cannot enter the folder.
                "user root;" if os.geteuid() == 0 else "",
                "daemon off; pid nginx.pid; error_log stderr; events {}",
                "http { access_log off;",
                *(f"{kind}_temp_path {kind};" for kind in kinds),
                with_changes(shipped, changes),
                "}",
            ]
        )


def _distinct_ports(count):
    ports = set()
    while len(ports) < count:
        ports.add(free_port())
    return ports
