"""Prepares the object store's bucket."""

from contextlib import suppress

from django.conf import settings
from django.core.files.storage import storages

from botfray.errors import BotfrayError

_DEFAULT_REGIONS = ("us-east-1", "aws-global")


def ensure_bucket() -> None:
    """Makes the bucket if one is set and does not exist.

    Raises BotfrayError if it cannot be used.
    """
    if not settings.BOTFRAY_S3_BUCKET:
        return
    from botocore.exceptions import BotoCoreError, ClientError

    bucket = storages["default"].bucket  # type: ignore[attr-defined]
    client = bucket.meta.client
    # Amazon needs the region named, except for its default one, which it refuses to be told.
    region = client.meta.region_name
    place = {"CreateBucketConfiguration": {"LocationConstraint": region}}
    try:
        try:
            client.head_bucket(Bucket=bucket.name)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] != 404:
                raise
            # Another role that is starting may have been quicker.
            with suppress(client.exceptions.BucketAlreadyOwnedByYou):
                bucket.create(**({} if region in _DEFAULT_REGIONS else place))
    except (BotoCoreError, ClientError) as error:
        raise BotfrayError(f"Cannot use the bucket {bucket.name}: {error}") from None
