"""The object store's bucket."""

from django.conf import settings
from django.core.files.storage import storages

from botfray.errors import BotfrayError


def ensure_bucket() -> None:
    if not settings.BOTFRAY_S3_BUCKET:
        return
    from botocore.exceptions import BotoCoreError, ClientError

    bucket = storages["default"].bucket  # type: ignore[attr-defined]
    try:
        try:
            bucket.meta.client.head_bucket(Bucket=bucket.name)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] != 404:
                raise
            bucket.create()
    except (BotoCoreError, ClientError) as error:
        raise BotfrayError(f"Cannot use the bucket {bucket.name}: {error}") from None
