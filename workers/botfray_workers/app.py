"""The Celery app. Its configuration comes from Django's settings."""

import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from celery import Celery, signals
from django.conf import settings


def _configuration() -> dict[str, Any]:
    return {
        "imports": ["botfray_workers.tasks"],
        "task_default_queue": "botfray",
        "task_ignore_result": True,
        # Messages are acknowledged early, since leases recover lost work. A worker that holds an
        # unacknowledged message can exit when Redis restarts.
        "worker_prefetch_multiplier": 1,
        # The next setting concerns only late acknowledgement, but Celery warns unless it is set.
        "worker_cancel_long_running_tasks_on_connection_loss": True,
        "worker_enable_remote_control": False,
        "worker_max_tasks_per_child": 200,
        "worker_proc_alive_timeout": 60,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        **(_redis(settings.REDIS_URL) if settings.REDIS_URL else _folder(settings.BOTFRAY_DATA)),
    }


def _redis(url: str) -> dict[str, Any]:
    """Returns Celery's settings for a Redis broker."""
    # kombu would accept any certificate. A URL's own `ssl_` options replace these, and redis-py
    # then makes both checks unless they say otherwise.
    checks = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return {
        "broker_url": url,
        "broker_use_ssl": checks if urlsplit(url).scheme == "rediss" else False,
        "worker_disable_prefetch": True,
        # Without time-outs, a publish can hang for ever.
        "broker_transport_options": {
            "socket_timeout": 5,
            "socket_connect_timeout": 2,
            "max_retries": 0,
        },
    }


def _folder(data: Path) -> dict[str, Any]:
    """Returns Celery's settings for a broker of files in the data folder, which needs no server."""
    messages, control = data / "broker" / "messages", data / "broker" / "control"
    for folder in (messages, control):
        folder.mkdir(parents=True, exist_ok=True)
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "botfray_workers.folder_broker:Transport",
        # Prefetching is unlimited, since this transport sleeps for up to two seconds when it has no
        # room.
        "worker_prefetch_multiplier": 0,
        "broker_transport_options": {
            "data_folder_in": str(messages),
            "data_folder_out": str(messages),
            "control_folder": str(control),
            "polling_interval": 0.05,
        },
    }


app = Celery("botfray")
app.add_defaults(_configuration)
# arena sends its messages through the default app, from any thread.
app.set_default()
# With a receiver here, Celery leaves logging as Django set it up.
signals.setup_logging.connect(lambda **_: None, weak=False)
