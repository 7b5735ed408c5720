"""A PgBouncer on loopback, with the settings that the manual gives."""

import os
import socket
from contextlib import contextmanager, suppress

from tests.rigs.manual import example
from tests.rigs.service import Service
from tests.rigs.waiting import free_port


@contextmanager
def pgbouncer(postgres, url, folder):
    """Yields the address of the database at `url`, by way of the pool."""
    port, config, users = free_port(), folder / "pgbouncer.ini", folder / "users.txt"
    advised = example("operations.md", "ini")
    users.write_text('"botfray" ""\n')
    config.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n{advised}"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {users}\nlog_connections = 0\nlog_disconnections = 0\n"
    )

    def answers():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    # It refuses to run as root, and reads its files before it changes user.
    as_user = ["--user", "nobody"] if os.geteuid() == 0 else []
    with Service(["pgbouncer", *as_user, config], folder / "pgbouncer.log") as server:
        server.wait_until(answers, "PgBouncer")
        yield url.replace(f":{postgres.port}/", f":{port}/")
