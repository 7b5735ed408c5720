"""The compose file, the Dockerfile and the systemd unit name only what the product has."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from botfray.bundles.runtimes import runtimes
from tests.rigs.commands import CHECKOUT, output_of
from tests.rigs.deployment_files import (
    dockerfile_instructions,
    image_entry_point,
    unit_settings,
    unit_variables,
)
from tests.rigs.product_surface import known_variables, parse_server_command

needs_compose = pytest.mark.needs("docker-compose")

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
# Those in .env that are for Compose's own services.
PASSWORDS = {"POSTGRES_PASSWORD", "STORAGE_PASSWORD"}


def compose_config(folder):
    command = ["docker-compose", "-f", CHECKOUT / "compose.yaml", "--project-directory", folder]
    return subprocess.run(
        [*command, "config", "--format", "json"],
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    """As Docker Compose reads them, with the .env file that the manual's command makes."""
    folder = tmp_path_factory.mktemp("compose")
    manual = (CHECKOUT / "docs/kubernetes.md").read_text()
    subprocess.run(
        ["sh", "-ec", re.search(r".*> \.env\)$", manual, re.M)[0]], cwd=folder, check=True
    )
    assert (folder / ".env").stat().st_mode & 0o077 == 0
    return json.loads(output_of(compose_config(folder)))["services"]


@pytest.fixture(scope="module")
def roles(services):
    ours = {name: service for name, service in services.items() if "build" in service}
    assert set(ours) == {"migrate", "web", "worker", "beat", "gateway"}
    return ours


@needs_compose
def test_compose_refuses_to_start_with_no_secrets(tmp_path):
    (tmp_path / ".env").touch()
    done = compose_config(tmp_path)
    assert (done.returncode != 0, "put it in .env" in done.stderr) == (True, True)


@needs_compose
def test_compose_commands_parse_and_publish_their_ports_on_loopback(services, roles):
    targets = {line.split()[-1] for line in dockerfile_instructions("FROM")}
    for name, service in services.items():
        published = {(port["host_ip"], port["target"]) for port in service.get("ports", ())}
        flags = parse_server_command(service["command"]) if name in roles else {}
        assert published == ({("127.0.0.1", flags["port"])} if "port" in flags else set())
        assert flags.get("relay_host", name) == name
    assert {role["build"]["target"] for role in roles.values()} <= targets


@needs_compose
def test_compose_variables_are_read_and_lead_to_its_services(services, roles):
    for role in roles.values():
        assert set(role["environment"]) - known_variables() == PASSWORDS
    settings = roles["worker"]["environment"]
    database, broker, store = (
        urlsplit(settings[name]) for name in ("DATABASE_URL", "REDIS_URL", "BOTFRAY_S3_ENDPOINT")
    )
    assert services[database.hostname]["environment"] == {
        "POSTGRES_USER": database.username,
        "POSTGRES_PASSWORD": database.password,
    }
    assert services[broker.hostname]["command"][0] == "redis-server"
    assert f"-s3.port={store.port}" in services[store.hostname]["command"]
    assert services[store.hostname]["environment"].items() <= settings.items()


@needs_compose
def test_compose_passes_on_any_setting_but_its_own_services_and_only_if_given(roles, tmp_path):
    fixed = {"BOTFRAY_PRODUCTION", "BOTFRAY_STOP_GRACE_SECONDS", "DATABASE_URL", "REDIS_URL"}
    fixed |= {name for name in known_variables() if name.startswith(("AWS_", "BOTFRAY_S3_"))}
    given = dict.fromkeys(known_variables() - fixed | PASSWORDS, "x")
    assert "BOTFRAY_EMAIL_URL" in given.keys() - roles["worker"]["environment"].keys()
    (tmp_path / ".env").write_text("".join(f"{name}=x\n" for name in given))
    services = json.loads(output_of(compose_config(tmp_path)))["services"]
    for name in roles:
        assert given.items() <= services[name]["environment"].items()


@needs_compose
def test_compose_health_checks_ask_their_own_role(roles, arena, client):
    for name in ("worker", "beat", "gateway"):
        _, program, *arguments = roles[name]["healthcheck"]["test"]
        assert (program, parse_server_command(arguments)["role"]) == ("botfray-server", name)
    probed = urlsplit(re.search(r"http://[^']+", roles["web"]["healthcheck"]["test"][-1])[0])
    assert probed.port == parse_server_command(roles["web"]["command"])["port"]
    assert client.get(probed.path).status_code == 200


def test_image_installs_real_extras_and_starts_a_real_command():
    (extras,) = re.findall(r'"\.\[(.*)\]"', " ".join(dockerfile_instructions("RUN")))
    assert {"postgres", "s3"} <= set(extras.split(",")) <= set(PROJECT["optional-dependencies"])
    assert image_entry_point()[-1] in PROJECT["scripts"]
    variables = set(re.findall(r"(BOTFRAY_\w+)=", " ".join(dockerfile_instructions("ENV"))))
    assert variables - known_variables() == set()
    usual_ports = [str(parse_server_command([role])["port"]) for role in ("web", "gateway")]
    assert {*dockerfile_instructions("EXPOSE")} == {" ".join(usual_ports)}


def test_worker_image_has_the_programs_of_every_runtime():
    packages = {"node": "nodejs", "c++": "g++", "go": "golang-go", "rustc": "cargo"}
    packages |= dict.fromkeys(["java", "javac"], "default-jdk-headless")
    (installed,) = re.findall(r'LANGUAGES="(.*?)"', " ".join(dockerfile_instructions("ARG")))
    programs = {program for runtime in runtimes().values() for program in runtime.programs}
    assert {packages.get(each, each) for each in programs} == set(installed.split())


def test_unit_runs_a_real_command_on_loopback_in_its_own_folder():
    unit = unit_settings()
    program, *arguments = unit["ExecStart"].split()
    flags = parse_server_command(arguments)
    assert Path(program).name in PROJECT["scripts"]
    assert (flags["host"], str(flags["data"])) == (
        "127.0.0.1",
        f"/var/lib/{unit['StateDirectory']}",
    )
    assert set(unit_variables()) - known_variables() == set()


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ("wroker", "wroker"),
        ("web --prot 1", "No such option"),
        ("manage perpare", "perpare"),
        ("manage migrate --chekc", "unrecognized"),
    ],
)
def test_these_checks_notice_a_mistake(mistake, complaint):
    with pytest.raises(Exception, match=complaint):
        parse_server_command(mistake.split())
