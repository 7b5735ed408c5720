"""Runs every role on one machine, for `botfray-server up`."""

import os
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError
from botfray_webui.server.bootstrap import ADMIN, first_admin_password, prepare_database
from botfray_webui.server.listening import GATEWAY_PORT, claim_port, local_url
from botfray_webui.server.private_redis import PrivateRedis
from botfray_webui.server.supervisor import Supervisor
from botfray_webui.storage.data_folder import holding_folder

WORKER_NICENESS = 10
_START_SECONDS = 120


@dataclass(frozen=True)
class Plan:
    """What the flags of `up` ask for."""

    folder: Path
    host: str
    port: int
    slots: int
    broker: str  # "auto", "redis" or "filesystem"
    gateway_host: str
    gateway_port: int | None = None


def run_everything(plan: Plan) -> None:
    with ExitStack() as cleanup:
        runtimes()  # so that a mistake in the operator's table is said once, here
        cleanup.enter_context(holding_folder(plan.folder))
        port = claim_port(plan.host, plan.port)
        gateway_port = _gateway_port(plan, port)
        prepare_database(plan.folder)
        password = first_admin_password(plan.folder)
        address = local_url(plan.host, port)
        environment = _environment_of_roles(address)
        redis = _private_redis(plan.broker, environment, taken=(port, gateway_port))
        supervisor = Supervisor(environment)
        cleanup.callback(_stop, supervisor)
        try:
            if redis is not None:
                supervisor.start(
                    "broker", redis.command, stdin=redis.configuration, answers=redis.answers
                )
                _wait_until(redis.answers, supervisor)
            ourselves = [sys.executable, "-P", "-m", "botfray_webui"]
            supervisor.start("site", [*ourselves, "web", "--host", plan.host, "--port", str(port)])
            # Matches would take every core from a class that is waiting for its pages.
            worker = [*ourselves, "worker", "--slots", str(plan.slots)]
            supervisor.start("worker", worker, niceness=WORKER_NICENESS)
            supervisor.start("beat", [*ourselves, "beat"])
            where = ["--host", plan.gateway_host, "--port", str(gateway_port)]
            supervisor.start("gateway", [*ourselves, "gateway", *where])
            _wait_until(lambda: _answers(address), supervisor)
            _wait_until(lambda: _listens(plan.gateway_host, gateway_port), supervisor)
            _announce(plan, address, password, "Redis" if "REDIS_URL" in environment else "files")
            while True:
                time.sleep(0.25)
                supervisor.kill_the_silent()
                supervisor.restart_the_dead()
        except KeyboardInterrupt:
            return


def _environment_of_roles(address: str) -> dict[str, str]:
    from botfray_arena.events.site import LOCAL_URL_VARIABLE

    # With no public address, the links in mail and webhooks lead here.
    return {**os.environ, LOCAL_URL_VARIABLE: address}


def _gateway_port(plan: Plan, site_port: int) -> int:
    """Returns the gateway's port. Any free one will do, since `botfray connect` asks for it."""
    if plan.gateway_port is not None:
        if plan.gateway_port == site_port:
            raise BotfrayError(f"The site has port {site_port}. Pick another with --gateway-port.")
        return claim_port(plan.gateway_host, plan.gateway_port, "--gateway-port")
    with suppress(BotfrayError):
        if plan.port not in (0, GATEWAY_PORT):
            return claim_port(plan.gateway_host, GATEWAY_PORT)
    return _free_port(plan.gateway_host, taken=[site_port])


def _free_port(host: str, taken: Collection[int]) -> int:
    while (port := claim_port(host, 0)) in taken:
        pass
    return port


def _listens(host: str, port: int) -> bool:
    try:
        socket.create_connection((urlsplit(local_url(host, port)).hostname, port), 1).close()
    except OSError:
        return False
    return True


def _private_redis(
    broker: str, environment: dict[str, str], taken: Collection[int]
) -> PrivateRedis | None:
    """Returns the Redis to start, if one is needed, and sets REDIS_URL in `environment` to suit."""
    given = environment.pop("REDIS_URL", "")
    if broker == "filesystem":
        return None
    if given:
        environment["REDIS_URL"] = given
        return None
    if shutil.which("redis-server") is None:
        if broker == "redis":
            raise BotfrayError(
                "There is no redis-server on PATH. Install it, or leave --broker out."
            )
        return None
    redis = PrivateRedis(_free_port("127.0.0.1", taken))
    environment["REDIS_URL"] = redis.url
    return redis


def _answers(address: str) -> bool:
    try:
        headers = {"Host": "localhost"}
        return httpx.get(
            f"{address}/readyz", headers=headers, trust_env=False, verify=False
        ).is_success
    except httpx.HTTPError:
        return False


def _wait_until(is_ready: Callable[[], bool], supervisor: Supervisor) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not is_ready():
        if stopped := supervisor.stopped_roles():
            raise BotfrayError(f"The {stopped[0]} stopped as it started. Its own words are above.")
        if time.monotonic() > deadline:
            raise BotfrayError(f"Botfray did not come up within {_START_SECONDS} s.")
        time.sleep(0.1)


def _announce(plan: Plan, address: str, password: str | None, broker: str) -> None:
    from django.conf import settings
    from django.db import connections

    connections.close_all()
    lines = [f"Botfray is running at {settings.BOTFRAY_PUBLIC_URL or address}"]
    if password:
        lines.append(f"  Admin login: {ADMIN} / {password}")
    lines += [
        f"  Data: {plan.folder}",
        f"  Matches at a time: {plan.slots}. Broker: {broker}.",
        "Press Ctrl-C to stop.",
    ]
    print("\n".join(lines), flush=True)


def _stop(supervisor: Supervisor) -> None:
    from django.conf import settings

    # A second Ctrl-C must not leave half of it running.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    supervisor.stop(last="broker", grace=settings.BOTFRAY_STOP_GRACE_SECONDS)
