"""A package index on loopback, whose wheels are written on the spot."""

import io
import json
import tarfile
import threading
import zipfile
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class PackageIndex:
    """Set `status` to make it answer every request with that. `asked` has the paths requested."""

    def __init__(self):
        self.files, self.asked, self.status, self.gives_sizes = {}, [], 200, True
        index = self

        class Handler(BaseHTTPRequestHandler):
            def do_HEAD(self):
                index.asked.append(self.path)
                kind, body = index._find(self.path)
                self.send_response(404 if index.status == 200 and not body else index.status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                return body

            def do_GET(self):
                self.wfile.write(self.do_HEAD())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server.server_port}"
        self.url = f"{self.address}/simple"

    def add(self, name, version="1.0", *, needs=(), files=None, tag="py3-none-any"):
        """Adds a wheel whose one module has a `VERSION`. Returns the wheel's name."""
        info, content = f"{name}-{version}.dist-info", io.BytesIO()
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        members = {
            f"{name}.py": f"VERSION = {version!r}\n",
            **(files or {}),
            f"{info}/METADATA": "\n".join([*lines, *(f"Requires-Dist: {each}" for each in needs)]),
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        }
        members[f"{info}/RECORD"] = "".join(f"{each},,\n" for each in [*members, f"{info}/RECORD"])
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as wheel:
            for path, text in members.items():
                wheel.writestr(path, text)
        self.files[file := f"{name}-{version}-{tag}.whl"] = content.getvalue()
        return file

    def add_source(self, name, setup):
        """Adds a source distribution whose setup.py is `setup`."""
        content, member = io.BytesIO(), tarfile.TarInfo(f"{name}-1.0/setup.py")
        member.size = len(setup)
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            archive.addfile(member, io.BytesIO(setup.encode()))
        self.files[f"{name}-1.0.tar.gz"] = content.getvalue()

    def _find(self, path):
        folder, _, name = path.strip("/").partition("/")
        if folder != "simple":
            return "application/octet-stream", self.files.get(name, b"")
        listed = [
            {
                "filename": file,
                "url": f"/files/{file}",
                "hashes": {"sha256": sha256(data).hexdigest()},
            }
            | ({"size": len(data)} if self.gives_sizes else {})
            for file, data in self.files.items()
            if file.partition("-")[0] == name.replace("-", "_")
        ]
        page = {"meta": {"api-version": "1.1"}, "name": name, "files": listed}
        return "application/vnd.pypi.simple.v1+json", json.dumps(page).encode() if listed else b""


@pytest.fixture
def index(monkeypatch, settings, tmp_path):
    """An index that both the site and the `botfray` command use, with empty caches."""
    served = PackageIndex()
    threading.Thread(target=served.server.serve_forever, args=[0.01], daemon=True).start()
    settings.BOTFRAY_PACKAGE_INDEX, settings.BOTFRAY_DATA = served.url, tmp_path / "data"
    monkeypatch.setenv("BOTFRAY_PACKAGE_INDEX", served.url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    yield served
    served.server.shutdown()
    served.server.server_close()
