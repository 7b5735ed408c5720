"""Turns an upload into a bot's next version, within its owner's quotas."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from botfray.bundles.bundle import Bundle, open_bundle
from botfray.bundles.manifest import Manifest
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError
from botfray.libraries.provided import SiteLibraries
from botfray.libraries.requirements import (
    LIBRARIES_ARE_OFF,
    needs_installing,
    read_requirements,
    takes_libraries,
)
from botfray_arena.accounts.teams import lock_as_member, require_member
from botfray_arena.bots.entries import require_not_frozen, require_room_on_ladder
from botfray_arena.bots.trials import start_trial
from botfray_arena.errors import NotAllowedError, QuotaError, StorageDownError
from botfray_arena.files import ensure_bundle, store_bundle
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Account, Bot, User, Version
from botfray_arena.site_games import offered_game


def submit_version(
    user: User,
    upload: Path,
    *,
    owner: Account | None = None,
    label: str = "",
    name: str = "",
    game: str = "",
    sent_at: datetime | None = None,
) -> Version:
    """Checks and stores the upload, and queues its trials. A refusal changes nothing.

    `owner` is by default the user's own account. `sent_at` is when the upload arrived, which is
    what a deadline goes by, however long the site then takes over it.
    """
    owner, sent_at = owner or user.account, sent_at or timezone.now()
    require_member(user, owner)
    _require_may_upload(user, owner, sent_at)
    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        bundle = open_upload(
            owner, upload, Path(scratch, "files"), label=label, name=name, game=game
        )
        manifest = bundle.manifest
        # This is checked now, so that a refused upload is not stored, and again under the lock.
        _require_name_and_room(owner, manifest)
        fields = version_fields(bundle)
        archive = Path(scratch, "bundle.zip")
        bundle.write_zip(archive)
        digest, size = store_bundle(archive), archive.stat().st_size
        version = create_version(user, owner, manifest, sent_at, bundle=digest, size=size, **fields)
        # A deleted account may have had the very same files, and taken them with it just now.
        with suppress(StorageDownError):
            ensure_bundle(archive, digest)
    return version


def open_upload(
    owner: Account, upload: Path, scratch: Path, *, label: str = "", name: str = "", game: str = ""
) -> Bundle:
    """Opens an upload. In a contest it plays the contest's variant, whatever bot.toml lists."""
    if (contest := owner.contest) is None:
        return open_bundle(upload, scratch, label=label, name=name, game=game)
    bundle = open_bundle(upload, scratch, label=label, name=name, game=game or contest.game)
    if bundle.manifest.game != contest.game:
        raise BotfrayError(f"{contest} is for {contest.game}, and not {bundle.manifest.game}.")
    return replace(bundle, manifest=replace(bundle.manifest, variants=[contest.variant]))


def version_fields(bundle: Bundle) -> dict[str, object]:
    """Returns the `mended` and `requirements` of a bundle, as arguments for `create_version`.

    Raises `BotfrayError` if it asks for libraries in a way that this site does not allow.
    """
    if not takes_libraries(runtimes()[bundle.manifest.runtime]):
        return {"mended": bundle.mended, "requirements": None}
    wanted = read_requirements(bundle.folder)
    if not settings.BOTFRAY_LIBRARIES and needs_installing(wanted.lines, SiteLibraries.here()):
        raise BotfrayError(LIBRARIES_ARE_OFF)
    return {"mended": bundle.mended + wanted.remarks, "requirements": wanted.lines}


def create_version(
    user: User, owner: Account, manifest: Manifest, sent_at: datetime, **fields: object
) -> Version:
    """Makes and returns the bot's next version, and queues a trial in each of its variants."""
    with transaction.atomic():
        lock_as_member(user, owner)
        _require_may_upload(user, owner, sent_at)
        _require_name_and_room(owner, manifest)
        bot, _ = Bot.objects.get_or_create(owner=owner, name=manifest.name, game=manifest.game)
        version = add_version(bot, manifest, uploader=user, **fields)
        if owner.deadline and owner.deadline < version.created_at:
            version.created_at = sent_at
            version.save(update_fields=["created_at"])
        for variant in manifest.variants:
            start_trial(version, variant)
        wake_after_commit()
    return version


def add_version(bot: Bot, manifest: Manifest, **fields: object) -> Version:
    """Stores a version under the bot's next number. The caller holds its owner's lock."""
    return Version.objects.create(
        bot=bot,
        number=(bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        runtime=manifest.runtime,
        entry_point=manifest.entry,
        **fields,
    )


def _require_may_upload(user: User, owner: Account, sent_at: datetime) -> None:
    """Raises if the upload is late, a contest's rules are not accepted, or the quota is used up."""
    # The leagues that start at a deadline wait this long for the uploads that met it.
    grace = timedelta(seconds=settings.BOTFRAY_DEADLINE_GRACE_SECONDS)
    require_not_frozen(owner, max(sent_at, timezone.now() - grace))
    contest = owner.contest
    if (
        contest
        and contest.rules
        and owner.contest_members.filter(user=user, accepted_at=None).exists()
    ):
        raise NotAllowedError(
            f"Accept the rules of {contest} first, on its page: {contest.get_absolute_url()}"
        )
    today = Version.objects.submitted().filter(
        bot__owner__in=Account.objects.linked_to(owner),
        created_at__gt=timezone.now() - timedelta(1),
    )
    if not owner.is_staff and today.count() >= settings.BOTFRAY_UPLOADS_A_DAY:
        raise QuotaError(
            f"You have made {settings.BOTFRAY_UPLOADS_A_DAY} uploads in the last 24 hours"
            f"{_with_teams(owner)}, which is the limit. `botfray play` tests a bot on your own "
            "machine meanwhile."
        )


def _with_teams(owner: Account) -> str:
    is_alone = Account.objects.linked_to(owner).filter(user=None).count() == 0
    return "" if is_alone else ", with your teams and teammates"


def _require_name_and_room(owner: Account, manifest: Manifest) -> None:
    """Raises unless the game is offered, the name is free for it, and the owner has room."""
    offered_game(manifest.game)
    bot = owner.bots.filter(name=manifest.name).first()
    if bot is not None and bot.game != manifest.game:
        raise BotfrayError(f"{bot} plays {bot.game}. Give your {manifest.game} bot another name.")
    held = Bot.objects.filter(owner__in=Account.objects.linked_to(owner))
    if bot is None and not owner.is_staff and held.count() >= settings.BOTFRAY_BOTS_AN_OWNER:
        raise QuotaError(
            f"You have {settings.BOTFRAY_BOTS_AN_OWNER} bots{_with_teams(owner)}, which is the "
            "limit. Upload this as a new version of one of them, by giving it that bot's name."
        )
    for variant in manifest.variants:
        require_room_on_ladder(owner, manifest.name, manifest.game, variant)
