"""From a site's address and an empty environment to a rating, with the site's own client."""

import ast
import io
import json
import re
import shutil
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import httpx
import pytest
from packaging.utils import canonicalize_name

from botfray import compiled
from botfray.cli.start import COMPILING_TOOLS
from botfray_webui.client.wheels import ENGINE_DEPENDENCIES
from tests.rigs.commands import CHECKOUT, botfray, output_of, refusal_of, run
from tests.rigs.forms import csrf_field
from tests.rigs.plugins import Plugins
from tests.rigs.stack import NO_LADDERS, ONE_SLOT
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("client")
needs_the_build = pytest.mark.skipif(compiled.is_switched_off(), reason="BOTFRAY_COMPILED is off")


class Laptop:
    """An empty virtual environment and an empty home, with no compiler."""

    def __init__(self, folder, *flags):
        self.folder, self.programs = folder, folder / "venv/bin"
        output_of(run("python", "-m", "venv", *flags, folder / "venv"))
        self.environment = {"XDG_CONFIG_HOME": str(folder), "CC": str(folder / "missing")}

    def run(self, *command, **variables):
        options = {"programs": self.programs, "cwd": self.folder}
        return run(*command, environment=self.environment | variables, **options)

    def package(self):
        return next(self.folder.glob("venv/lib/*/site-packages/botfray"))


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """Pebbles, installed as editable with secrets beside it, and a game that is not offered."""
    installed = Plugins(tmp_path_factory.mktemp("plugins")).add_new_game("unoffered")
    project = shutil.copytree(CHECKOUT / "plugins/pebbles", installed.folder / "pebbles")
    for secret in ("secrets.txt", "botfray_pebbles/.env"):
        (project / secret).write_text("private words")
    return installed.install("--editable", project)


@pytest.fixture(scope="module")
def site(make_stack, plugins):
    with make_stack(
        *ONE_SLOT,
        environment=plugins.environment
        | {"BOTFRAY_GAMES": "pebbles", "BOTFRAY_LIBRARIES_MB": "777"},
    ) as it:
        yield it


@pytest.fixture(scope="module")
def laptop(site, tmp_path_factory):
    laptop = Laptop(tmp_path_factory.mktemp("laptop"))
    pasted = re.search(r"pip install \S+", httpx.get(site.url).text)[0]
    assert pasted == f"pip install {site.get('client')['url']}"
    output_of(laptop.run(*pasted.split()))
    return laptop


def sign_up_for_a_token(site, name):
    with httpx.Client(base_url=site.url, follow_redirects=True, timeout=60) as browser:
        password = dict.fromkeys(("password1", "password2"), "a long pass phrase")
        for path, fields in (
            ("/accounts/signup/", {"username": name, **password}),
            ("/tokens/", {"label": "laptop"}),
        ):
            page = browser.post(path, data=fields | csrf_field(browser.get(path)))
        return re.search(r'id="secret">([^<]+)', page.text)[1]


def test_from_the_sites_address_to_a_rating(site, laptop):
    # It knows its site, so no command needs --server.
    output_of(laptop.run("botfray", "login", "--token", sign_up_for_a_token(site, "alice")))
    output_of(laptop.run("botfray", "new", "mybot", "--game", "pebbles"))
    played = output_of(laptop.run("botfray", "play", "pebbles", "mybot", "greedy", "--json"))
    assert json.loads(played)["faults"] == []
    assert "would accept mybot" in output_of(laptop.run("botfray", "check", "mybot"))
    submitted = laptop.run("botfray", "submit", "mybot", "--wait")
    assert "On the ladder" in output_of(submitted)
    assert "out of date" not in submitted.stderr
    variant = next(iter(site.get("games")["items"][0]["variants"]))
    wait_for(
        lambda: (site.ladder_row("alice/mybot", "pebbles", variant) or {}).get("matches"), "Elo"
    )
    site.retire_uploads()


def test_check_asks_the_clients_site_for_its_libraries_before_any_login(laptop, tmp_path):
    source = (
        "from botfray.cli import check; from botfray.libraries.provided import SiteLibraries\n"
        "print(check._site_libraries(None).max_mb, SiteLibraries.here().max_mb)"
    )
    said = output_of(laptop.run("python", "-c", source, XDG_CONFIG_HOME=str(tmp_path)))
    assert said == "777 1024\n"


def test_client_brings_no_server_and_nothing_private(laptop):
    listed = json.loads(output_of(laptop.run("pip", "list", "--format", "json")))
    names = {each["name"].lower() for each in listed}
    assert {"botfray", "botfray-pebbles"} <= names
    assert not names & {"django", "celery", "redis", "uvicorn", "botfray-unoffered"}
    assert not (laptop.programs / "botfray-server").exists()
    packages = laptop.package().parent
    assert not list(packages.glob("botfray_[aw]*"))
    files = [path for path in packages.glob("botfray_pebbles*/**/*") if path.is_file()]
    assert not [path for path in files if b"private words" in path.read_bytes()]
    assert not (packages / "secrets.txt").exists()
    assert "No broken requirements" in output_of(laptop.run("pip", "check"))


def test_no_wheel_names_the_engine_or_a_plug_in_without_its_address(site):
    waiting, seen = [site.get("client")["url"]], 0
    while waiting:
        wheel = zipfile.ZipFile(io.BytesIO(httpx.get(waiting.pop(), timeout=60).content))
        metadata = wheel.read(next(n for n in wheel.namelist() if n.endswith("/METADATA"))).decode()
        for requirement in re.findall(r"Requires-Dist: (botfray.*)", metadata):
            waiting.append(requirement.split(" @ ")[1])
            assert waiting[-1].startswith(site.url)
        seen += 1
    assert seen == 2


def test_client_requires_all_that_the_engine_imports():
    imported = set()
    for path in (CHECKOUT / "engine/botfray").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    homes = packages_distributions()
    needed = {canonicalize_name(name) for module in imported for name in homes.get(module, ())}
    on_request = {"pettingzoo", "gymnasium", "setuptools", "mypy"}
    assert needed - on_request - {"botfray"} <= ENGINE_DEPENDENCIES
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    assert list(COMPILING_TOOLS) == project["build-system"]["requires"]


@needs_the_build
def test_client_has_the_compiled_rules_where_they_fit_and_can_compile_them_elsewhere(
    laptop, tmp_path
):
    assert "compiled with mypyc" in output_of(laptop.run("botfray", "--version"))
    library = next((laptop.package() / compiled.FOLDER).glob("rules*"))
    library.rename(library.with_name("rules__mypyc.cpython-399-other.so"))
    said = output_of(laptop.run("botfray", "--version"))
    assert "another system" in said
    assert "`botfray compile`" in said

    tools = re.findall('"(.*?)"', refusal_of(laptop.run("botfray", "compile")))
    output_of(laptop.run("pip", "install", *tools))
    assert "could not be compiled" in laptop.run("botfray", "compile").stderr
    # Optimising takes most of the time, and installing the checkout has shown that it works.
    compiler = tmp_path / "cc"
    compiler.write_text('#!/bin/sh\nexec cc "$@" -O0 -g0\n')
    compiler.chmod(0o755)
    # With an empty cache, or it would only copy the build that installing the checkout made.
    output_of(laptop.run("botfray", "compile", CC=str(compiler), XDG_CACHE_HOME=str(tmp_path)))
    assert "compiled with mypyc" in output_of(laptop.run("botfray", "--version"))


def test_outdated_client_prints_the_command_that_updates_it(site, make_stack, tmp_path):
    laptop = Laptop(tmp_path, "--without-pip")
    laptop.environment["VIRTUAL_ENV"] = str(laptop.programs.parent)
    output_of(
        run("uv", "pip", "install", site.get("client")["url"], environment=laptop.environment)
    )
    output_of(laptop.run("botfray", "login", "--token", site.token("bob")))
    newer = Plugins(tmp_path).add_new_game("fresh")
    with make_stack(*ONE_SLOT, environment=newer.environment | NO_LADDERS) as other:
        login = {"BOTFRAY_SERVER": other.url, "BOTFRAY_TOKEN": other.token("alice")}
        starter = tmp_path / "starter.zip"
        starter.write_bytes(other.request("GET", "starters/fresh/python").content)
        refused = laptop.run("botfray", "submit", starter, **login)
        assert "Unknown game 'fresh'" in refused.stderr
        command = re.search(r"out of date.*Run: (.*)", refused.stderr)[1]
        assert command == f"uv pip install {other.get('client')['url']}"
        output_of(run(*command.split(), environment=laptop.environment))
        # The login for the first site does not draw this one's token to it.
        said = output_of(laptop.run("botfray", "login", "--token", login["BOTFRAY_TOKEN"]))
        assert other.url in said
        done = laptop.run("botfray", "submit", starter, "--wait")
        assert "On the ladder" in output_of(done)
        assert "out of date" not in done.stderr
        # A checkout of the same release is not outdated.
        assert botfray("login", environment=login | laptop.environment).stderr == ""
