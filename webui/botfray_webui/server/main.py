"""The `botfray-server` command. Django is set up inside each command, after its flags are read."""

import os
import signal
from enum import StrEnum
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from botfray.cli.app import make_app, run_app
from botfray.errors import BotfrayError, UsageError
from botfray_arena.startup import long_lived_objects
from botfray_webui.server.bootstrap import prepare_database, start_django
from botfray_webui.server.listening import GATEWAY_PORT, claim_port
from botfray_webui.storage.data_folder import data_folder, holding_folder

app = make_app("Run a Botfray site: all of it on this machine, or one role of a cluster.")

Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", envvar="BOTFRAY_DATA", help="The database and the files go here."),
]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]
Slots = Annotated[int, typer.Option(min=1, help="Matches at a time.")]
TrustUploads = Annotated[
    bool,
    typer.Option("--trust-uploads", help="Where no sandbox starts, run uploads without one."),
]

DEFAULT_SLOTS = min(os.cpu_count() or 1, 4)


class WatchedRole(StrEnum):
    WORKER = "worker"
    BEAT = "beat"
    GATEWAY = "gateway"


class Broker(StrEnum):
    AUTO = "auto"
    REDIS = "redis"
    FILESYSTEM = "filesystem"


@app.command()
def up(
    data: Data = None,
    port: Port = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Let the house bots play at once.")] = False,
    host: Host = "127.0.0.1",
    public_url: Annotated[
        str, typer.Option(metavar="URL", envvar="BOTFRAY_PUBLIC_URL", help="What users type.")
    ] = "",
    slots: Slots = DEFAULT_SLOTS,
    broker: Annotated[Broker, typer.Option(help="auto is Redis if it is installed.")] = Broker.AUTO,
    trust_uploads: TrustUploads = False,
    gateway_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="For remote bots. By default 50051, if free."),
    ] = None,
    gateway_host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="For the gateway alone. By default, --host.")
    ] = "",
) -> None:
    """Run the site, a worker, beat, the gateway and the broker, until Ctrl-C."""
    from botfray_webui.server.up import Plan, run_everything

    _check_exposure(host, public_url)
    _export(DEMO=demo, TRUST_UPLOADS=trust_uploads, PUBLIC_URL=public_url)
    # A shell starts a background job with Ctrl-C ignored, and the roles would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    folder = start_django(data, "up")
    if gateway_host:
        _check_gateway_exposure(gateway_host)
    run_everything(Plan(folder, host, port, slots, broker, gateway_host or host, gateway_port))


@app.command()
def user(
    name: str,
    staff: Annotated[bool, typer.Option("--staff", help="With the rights of an admin.")] = False,
    data: Data = None,
) -> None:
    """Make a user, if there is none of that name, and print a new API token for it."""
    prepare_database(start_django(data, "user"))
    from botfray_arena.accounts.tokens import issue_token
    from botfray_arena.accounts.users import ensure_user

    print(issue_token(ensure_user(name, staff=staff), "From botfray-server user"))


@app.command()
def web(data: Data = None, host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve the site and the API."""
    import uvicorn

    port = claim_port(host, port)
    _start_role(data, "web")
    from django.conf import settings

    # Django would load every view at the first request, and keep that visitor waiting.
    with long_lived_objects():
        import_module(settings.ROOT_URLCONF)
    uvicorn.run(
        "botfray_webui.asgi:application",
        host=host,
        port=port,
        forwarded_allow_ips=settings.BOTFRAY_TRUSTED_PROXIES,
        loop="asyncio",
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=5,
    )


@app.command()
def worker(
    data: Data = None, slots: Slots = DEFAULT_SLOTS, trust_uploads: TrustUploads = False
) -> None:
    """Play matches."""
    _export(TRUST_UPLOADS=trust_uploads)
    _start_role(data, "worker")
    from botfray_workers.worker import run_worker

    raise typer.Exit(run_worker(slots))


@app.command()
def beat(data: Data = None) -> None:
    """Run the periodic duties, which queue matches and recover lost ones."""
    _start_role(data, "beat")
    from botfray_workers.beat import run_beat

    run_beat()


@app.command()
def gateway(
    data: Data = None,
    host: Host = "127.0.0.1",
    port: Port = GATEWAY_PORT,
    relay_host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="This machine's address, as workers reach it.")
    ] = "127.0.0.1",
    relay_port: Port = 0,
) -> None:
    """Hold the connections of remote bots, and relay their matches."""
    port, relay_port = claim_port(host, port), claim_port(relay_host, relay_port, "--relay-port")
    _start_role(data, "gateway")
    from botfray_workers.gateway.server import run_gateway

    run_gateway(host, port, relay_host, relay_port)


@app.command()
def alive(role: WatchedRole, data: Data = None) -> None:
    """A probe: fail if that role, on this machine, has been silent for two minutes."""
    from botfray_workers.heartbeat import has_recent_heartbeat

    if not has_recent_heartbeat(data.expanduser() if data else data_folder(), role):
        raise BotfrayError(f"The {role} has been silent for two minutes. Look at its log.")


@app.command()
def backup(file: Path, data: Data = None) -> None:
    """Write the database and every stored file to one archive. The site may be running."""
    start_django(data, "backup")
    from botfray_webui.backups.writing import write_backup

    print(f"Wrote {write_backup(file)} to {file}.")


@app.command()
def restore(
    file: Path,
    replace: Annotated[
        bool, typer.Option("--replace", help="Erase the site that is here.")
    ] = False,
    data: Data = None,
) -> None:
    """Load a backup into the database and the storage that are set now. Stop the site first."""
    folder = start_django(data, "restore")
    from botfray_webui.backups.restoring import restore_backup

    with holding_folder(folder):
        contents = restore_backup(file, replace=replace)
        prepare_database(folder)
    print(f"Restored {contents}.")


@app.command()
def doctor(data: Data = None) -> None:
    """Try the sandbox and the services, and say how to mend what is missing."""
    start_django(data, "doctor")
    from botfray_webui.server.doctor import examine

    raise typer.Exit(0 if examine() else 1)


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def manage(context: typer.Context, data: Data = None) -> None:
    """Run one of Django's management commands, such as changepassword."""
    start_django(data, "manage")
    from django.core.management import execute_from_command_line

    from botfray_webui.storage.database import using_the_database

    with using_the_database("A new site needs `manage prepare` first."):
        execute_from_command_line(["botfray-server manage", *context.args])


def _start_role(data: Path | None, role: str) -> None:
    # Until its server takes the signal over, a role has nothing to tidy. It does not unwind, since
    # a library that is being imported may swallow the exception, or turn it into another.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    start_django(data, role)


def _export(**flags: bool | str) -> None:
    """Puts flags in the environment, from which the settings of every role read them."""
    os.environ.update({f"BOTFRAY_{name}": str(value) for name, value in flags.items() if value})


def _check_exposure(host: str, public_url: str) -> None:
    try:
        parts = urlsplit(public_url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/")
    except ValueError:
        is_valid = False
    if public_url and not is_valid:
        raise UsageError(
            f"--public-url must look like https://bots.example.org, not {public_url!r}."
        )
    if not (_is_loopback(host) or public_url):
        raise UsageError(f"--host {host} opens the site to others, so give its --public-url too.")


def _check_gateway_exposure(host: str) -> None:
    from django.conf import settings

    # With an address of its own, it is behind a proxy, or the operator has chosen grpc://.
    if not (
        _is_loopback(host) or settings.BOTFRAY_GATEWAY_CERTIFICATE or settings.BOTFRAY_GATEWAY_URL
    ):
        raise UsageError(
            f"--gateway-host {host} would take API tokens in the clear. Set "
            "BOTFRAY_GATEWAY_CERTIFICATE and BOTFRAY_GATEWAY_KEY, or name a proxy that has TLS in "
            "BOTFRAY_GATEWAY_URL."
        )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def main() -> None:
    run_app(app)
