"""A private S3-compatible server on loopback: SeaweedFS, or else moto's."""

import json
import shutil
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.rigs.commands import PROGRAMS
from tests.rigs.service import Service
from tests.rigs.waiting import free_port

KEY, SECRET = "botfray", "for-tests-only"


class ObjectStore:
    def __enter__(self):
        with ExitStack() as cleanup:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
            self.port, self._names = free_port(), count()
            moto = [PROGRAMS / "moto_server", "-H", "127.0.0.1", "-p", self.port]
            command = _seaweed(folder, self.port) if shutil.which("weed") else moto
            server = cleanup.enter_context(Service(command, folder / "log"))
            self.client = boto3.client(
                "s3",
                "us-east-1",
                endpoint_url=f"http://127.0.0.1:{self.port}",
                aws_access_key_id=KEY,
                aws_secret_access_key=SECRET,
                config=Config(retries={"total_max_attempts": 1}),
            )
            server.wait_until(self._answers, "the object store")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def new_bucket(self, port=None):
        """The settings for a bucket that does not exist yet. `port` is of a relay to this store."""
        return {
            "BOTFRAY_S3_BUCKET": f"site-{next(self._names)}",
            "BOTFRAY_S3_ENDPOINT": f"http://127.0.0.1:{port or self.port}",
            "BOTFRAY_SECRET_KEY": "0123456789abcdef" * 4,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def _answers(self):
        try:
            if not self.client.list_buckets().get("Buckets"):
                self.client.create_bucket(Bucket="probe")
            self.client.put_object(Bucket="probe", Key="probe", Body=bytes(5_000))
        except (BotoCoreError, ClientError):
            return False
        return True


def _seaweed(folder, port):
    user = {"name": KEY, "actions": ["Admin", "Read", "Write", "List"]}
    user["credentials"] = [{"accessKey": KEY, "secretKey": SECRET}]
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    ports = [f"-{part}.port" for part in ("master", "volume", "filer")]
    ports += [f"-{part}.port.grpc" for part in ("master", "volume", "filer", "s3")]
    return [
        *("weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-s3", f"-s3.port={port}", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"),
        *(f"-{part}.localSocket={folder}/{part}" for part in ("filer", "s3")),
        *("-master.telemetry=false", "-master.raftHashicorp", "-master.electionTimeout=1s"),
        *("-master.volumeSizeLimitMB=256", "-volume.max=200", "-volume.minFreeSpace=0"),
        *(f"{flag}={free_port()}" for flag in ports),
    ]
