"""Moto's server refuses a bucket whose region is missing or wrong, as Amazon does."""

import pytest
from django.core.files.storage import storages
from moto.server import ThreadedMotoServer

from botfray_webui.storage.bucket import ensure_bucket


@pytest.fixture(scope="module")
def moto():
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def configure(moto, settings, monkeypatch, tmp_path):
    def configure(name, region, endpoint=None):
        environment = {
            "AWS_ENDPOINT_URL": moto,  # takes Amazon's place when the site names no endpoint
            "AWS_ACCESS_KEY_ID": "botfray",
            "AWS_SECRET_ACCESS_KEY": "for-tests-only",
            "AWS_CONFIG_FILE": str(tmp_path / "none"),
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_DEFAULT_REGION": region,
        }
        for variable, value in environment.items():
            monkeypatch.setenv(variable, value)
        if not region:
            monkeypatch.delenv("AWS_DEFAULT_REGION")
        options = {"bucket_name": name, "endpoint_url": endpoint}
        files = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
        settings.BOTFRAY_S3_BUCKET, settings.STORAGES = name, settings.STORAGES | {"default": files}
        client = storages["default"].bucket.meta.client
        assert client.meta.endpoint_url == moto
        return client

    return configure


@pytest.mark.parametrize("has_endpoint", [False, True])
@pytest.mark.parametrize(
    ("region", "location"), [("", None), ("us-east-1", None), ("eu-west-2", "eu-west-2")]
)
def test_bucket_is_created_in_its_region(configure, moto, region, location, has_endpoint):
    name = f"site-{region}-{has_endpoint}".lower()
    client = configure(name, region, moto if has_endpoint else None)
    ensure_bucket()
    client.put_object(Bucket=name, Key="replay", Body=b"kept")
    ensure_bucket()
    assert client.get_bucket_location(Bucket=name)["LocationConstraint"] == location
    assert client.get_object(Bucket=name, Key="replay")["Body"].read() == b"kept"


def test_two_roles_may_create_the_bucket_at_once(configure):
    client = configure("raced", "eu-west-2")

    def overtake(**_):
        client.meta.events.unregister("before-call.s3.CreateBucket", overtake)
        ensure_bucket()

    client.meta.events.register("before-call.s3.CreateBucket", overtake)
    ensure_bucket()
    assert client.get_bucket_location(Bucket="raced")["LocationConstraint"] == "eu-west-2"
