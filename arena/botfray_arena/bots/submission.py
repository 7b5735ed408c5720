"""Takes in an upload."""

import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from botfray.bundles.bundle import open_bundle
from botfray.bundles.manifest import Manifest
from botfray.errors import BotfrayError
from botfray_arena.bots.entries import require_room_on_ladder
from botfray_arena.bots.trials import start_trial
from botfray_arena.errors import NotAllowedError, QuotaError, StorageDownError
from botfray_arena.files import ensure_bundle, store_bundle
from botfray_arena.models import Bot, User, Version


def submit_version(
    owner: User, upload: Path, *, label: str = "", name: str = "", game: str = ""
) -> Version:
    """Checks and stores the upload, and queues its trials. A refusal changes nothing."""
    _require_upload_quota(owner)
    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        bundle = open_bundle(upload, Path(scratch, "files"), label=label, name=name, game=game)
        manifest = bundle.manifest
        # Once now, so that a refused upload is not stored, and again under the lock.
        _require_place(owner, manifest)
        archive = Path(scratch, "bundle.zip")
        bundle.write_zip(archive)
        digest, size = store_bundle(archive), archive.stat().st_size
        version = create_version(owner, manifest, bundle=digest, size=size, mended=bundle.mended)
        # A deleted account may have had the very same files, and taken them with it just now.
        with suppress(StorageDownError):
            ensure_bundle(archive, digest)
    return version


def create_version(owner: User, manifest: Manifest, **fields: object) -> Version:
    """The bot's next version, with its trials queued."""
    with transaction.atomic():
        owner.lock()
        if User.objects.filter(pk=owner.pk).exclude(deleted_at=None).exists():
            raise NotAllowedError("Your account was deleted.")
        _require_upload_quota(owner)
        _require_place(owner, manifest)
        bot, _ = Bot.objects.get_or_create(owner=owner, name=manifest.name, game=manifest.game)
        version = Version.objects.create(
            bot=bot,
            number=(bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
            runtime=manifest.runtime,
            entry_point=manifest.entry,
            **fields,
        )
        for variant in manifest.variants:
            start_trial(version, variant)
    return version


def _require_upload_quota(owner: User) -> None:
    today = Version.objects.filter(bot__owner=owner, created_at__gt=timezone.now() - timedelta(1))
    if not owner.is_staff and today.count() >= settings.BOTFRAY_UPLOADS_A_DAY:
        raise QuotaError(
            f"You have made {settings.BOTFRAY_UPLOADS_A_DAY} uploads in the last 24 hours, which "
            "is the limit. `botfray play` tests a bot on your own machine meanwhile."
        )


def _require_place(owner: User, manifest: Manifest) -> None:
    bot = owner.bots.filter(name=manifest.name).first()
    if bot is not None and bot.game != manifest.game:
        raise BotfrayError(f"{bot} plays {bot.game}. Give your {manifest.game} bot another name.")
    if bot is None and not owner.is_staff and owner.bots.count() >= settings.BOTFRAY_BOTS_AN_OWNER:
        raise QuotaError(
            f"You have {settings.BOTFRAY_BOTS_AN_OWNER} bots, which is the limit. "
            "Upload this as a new version of one of them, by giving it that bot's name."
        )
    for variant in manifest.variants:
        require_room_on_ladder(owner, manifest.name, manifest.game, variant)
