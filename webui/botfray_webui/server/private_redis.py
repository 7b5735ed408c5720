"""The Redis that `up` starts for itself.

It is on a loopback port, with a password, and has no files. A unix socket would be deleted with
the rest of /tmp, and the data folder's path may be too long for one.
"""

import os
import secrets

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

_PATIENCE_SECONDS = 2


class PrivateRedis:
    # It reads its configuration from standard input, since any user can read a command line.
    command = ("redis-server", "/dev/stdin")

    def __init__(self, port: int) -> None:
        password = secrets.token_hex(24)
        self.url = f"redis://:{password}@127.0.0.1:{port}"
        # Nothing is saved: the database owns every match.
        self.configuration = (
            f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n'
            f"dbfilename botfray-keeps-nothing.rdb\ndir /\nlogfile {os.devnull}\n"
        )

    def answers(self) -> bool:
        """Returns whether Redis answers on a new connection, as a reconnecting role needs."""
        try:
            with redis.Redis.from_url(
                self.url,
                socket_timeout=_PATIENCE_SECONDS,
                socket_connect_timeout=_PATIENCE_SECONDS,
                retry=Retry(NoBackoff(), 0),
            ) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False
