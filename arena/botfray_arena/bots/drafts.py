"""Drafts: the files of a bot that its owner edits on the site, and then submits."""

import json
import re
import secrets
import tempfile
import unicodedata
import zipfile
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from itertools import count
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from botfray.bundles.manifest import MANIFEST, MAX_NAME_LENGTH, as_bot_name
from botfray.bundles.recipe import RECIPE
from botfray.bundles.runtimes import runtime_id, runtimes
from botfray.documents import decode_text
from botfray.errors import BotfrayError
from botfray.starters import starter_files
from botfray_arena.accounts.teams import (
    acting_account,
    chosen_entry,
    require_member,
)
from botfray_arena.accounts.users import lock_undeleted
from botfray_arena.bots.submission import open_upload, submit_version
from botfray_arena.errors import NotAllowedError, NotFoundError, QuotaError, StaleEditError
from botfray_arena.files import open_stored_bundle, zip_bytes
from botfray_arena.models import Account, Bot, Draft, User, Version
from botfray_arena.site_games import offered_game

MAX_DRAFTS = 20
MAX_FILES = 100
MAX_BYTES = 500_000
MAX_PATH_LENGTH = 200
LIMITS = f"{MAX_FILES} files and {MAX_BYTES // 1000} kB"

# PostgreSQL stores neither of these.
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_NAME_LINE = re.compile(r"""^[ \t]*["']?name["']?[ \t]*=.*$""", re.IGNORECASE | re.MULTILINE)


class UnconfirmedError(BotfrayError):
    """Submitting would follow `latest`, and may not be what the draft's owner means to do."""

    def __init__(self, message: str, latest: Version) -> None:
        super().__init__(f"Nothing was submitted. {message}")
        self.latest = latest


def drafts_of(user: User) -> list[Draft]:
    """Returns the user's drafts without their files, the last one saved first."""
    return list(
        user.drafts.select_related("version", "team", "contest")
        .defer("files", "binary_files")
        .order_by("-saved_at")
    )


def own_draft(user: User, draft_id: int) -> Draft:
    if draft := user.drafts.filter(pk=draft_id).first():
        return draft
    raise NotFoundError("There is no such draft. It may have been deleted.")


def account_of(draft: Draft) -> Account:
    """Returns the account whose bot a draft becomes, or raises if its owner has left that."""
    if draft.contest:
        return acting_account(draft.owner, contest=draft.contest.slug)
    return acting_account(draft.owner, team=draft.team.name if draft.team else "")


def start_draft(
    user: User, game: str, language: str, name: str = "", owner: Account | None = None
) -> Draft:
    """Returns a new draft that holds a starter. With no `name`, it gets one that is free.

    It is submitted for `owner`, by default the user. A contest's game takes the place of `game`.
    """
    owner = owner or user.account
    require_member(user, owner)
    rules = offered_game(owner.contest.game if owner.contest else game)
    language = runtime_id(language)
    taken = {
        *owner.bots.values_list("name", flat=True),
        *user.drafts.values_list("name", flat=True),
    }
    stem = f"my-{rules.id}"[: MAX_NAME_LENGTH - 4].strip("-")
    free = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    name = as_bot_name(name) if name.strip() else next(each for each in free if each not in taken)
    # Submitting the starter under a name in use would replace that bot on the ladder.
    if name in taken:
        raise BotfrayError(f"You have a bot or a draft named {name} already. Pick another name.")
    files = starter_files(rules, language, name)
    entry = next((each for each in runtimes()[language].entries if each in files), MANIFEST)
    return _create(user, owner, name=name, game=rules.id, files=files, entry=entry)


def open_in_editor(user: User, version: Version) -> tuple[Draft, bool]:
    """Returns the draft of one of the user's uploads, and whether it was made just now."""
    if not (version.bot.owner.has_member(user) and version.is_upload):
        raise NotAllowedError("Only its owner can edit a bot, and only one that was uploaded.")
    if draft := user.drafts.filter(version=version).order_by("saved_at").last():
        return draft, False
    with open_stored_bundle(version.bundle) as stored, zipfile.ZipFile(stored) as archive:
        # The recipe is the site's own note on the files, and the next upload gets a new one.
        members = [each for each in archive.infolist() if each.filename != RECIPE]
        if len(members) > MAX_FILES or sum(each.file_size for each in members) > MAX_BYTES:
            raise BotfrayError(
                f"{version} is too large for the editor, which holds {LIMITS}. "
                "Download its source, and upload it again when you have changed it."
            )
        contents = {each.filename: archive.read(each) for each in members}
    _name_the_bot(contents, version.bot)
    files, binary_files = {}, {}
    for path, data in contents.items():
        text = data.decode(errors="surrogateescape")
        if _NOT_TEXT.search(text):
            binary_files[path] = b64encode(data).decode()
        else:
            files[path] = text
    facts = {"name": version.bot.name, "game": version.bot.game, "entry": version.entry_point}
    made = _create(
        user, version.bot.owner, files=files, binary_files=binary_files, version=version, **facts
    )
    return made, True


def _name_the_bot(contents: dict[str, bytes], bot: Bot) -> None:
    """Makes bot.toml name this bot, whose name may have come from the upload's form or file."""
    names = (MANIFEST, f"{MANIFEST}.txt")
    path = min((each for each in contents if each.casefold() in names), default=MANIFEST, key=len)
    line = f"name = {json.dumps(bot.name, ensure_ascii=False)}"
    text = decode_text(contents.get(path, f'game = "{bot.game}"\n'.encode()))
    text, replaced = _NAME_LINE.subn(line, text, count=1)
    contents[path] = (text if replaced else f"{line}\n{text}").encode()


def restore_draft(
    user: User, owner: Account, game: str, name: str, files: Mapping[str, str]
) -> Draft:
    """Makes a draft of the files that a page still has, after their own draft was deleted."""
    require_member(user, owner)
    _require_storable(files, {})
    return _create(
        user, owner, name=as_bot_name(name), game=offered_game(game).id, files=dict(files)
    )


@transaction.atomic
def _create(user: User, account: Account, **fields: object) -> Draft:
    lock_undeleted(user)
    if user.drafts.count() >= MAX_DRAFTS:
        raise QuotaError(f"You have {MAX_DRAFTS} drafts, which is the limit. Delete one first.")
    fields["team"] = None if account.user_id or account.contest_id else account
    fields["contest"] = account.contest
    return Draft.objects.create(owner=user, revision=secrets.token_hex(8), **fields)


def save_draft(
    user: User,
    draft_id: int,
    files: Mapping[str, str | None],
    *,
    revision: str,
    follows: Collection[str],
) -> None:
    """Replaces the draft's files. None stands for a binary file that stays as it is.

    `follows` holds the revisions that the sender has read or sent itself. If the draft is at
    another, some other page has saved it since, and this raises `StaleEditError`.
    """
    draft = own_draft(user, draft_id)
    texts = {path: text for path, text in files.items() if text is not None}
    kept = {path: data for path, data in draft.binary_files.items() if files.get(path, "") is None}
    _require_storable(texts, kept)
    unchanged = user.drafts.filter(pk=draft_id, revision__in=follows)
    if not unchanged.update(
        files=texts, binary_files=kept, revision=revision, saved_at=timezone.now()
    ):
        raise StaleEditError("This draft was changed on another page.")


def _require_storable(texts: Mapping[str, str], binary_files: Mapping[str, str]) -> None:
    if len(texts) + len(binary_files) > MAX_FILES:
        raise BotfrayError(f"The draft is past the editor's limit of {LIMITS}.")
    folded = set()
    for path in (*binary_files, *texts):
        # What an upload refuses is refused at once, since the draft can be downloaded as a zip.
        if (
            len(path) > MAX_PATH_LENGTH
            or not path.isprintable()
            or re.search(r"[\\:]", path)
            or {"", ".", ".."} & set(path.split("/"))
        ):
            raise BotfrayError(
                f"{path[:80]!r} cannot be a file's name. Write one like search.py or src/board.py."
            )
        if (key := unicodedata.normalize("NFC", path).casefold()) in folded:
            raise BotfrayError(f"Two files are named {path}, if letter case is ignored.")
        folded.add(key)
    for path, text in texts.items():
        if _NOT_TEXT.search(text):
            raise BotfrayError(f"{path} has a character that is not text, such as NUL.")
    size = sum(len(text.encode()) for text in texts.values())
    if size + sum(len(b64decode(data)) for data in binary_files.values()) > MAX_BYTES:
        raise BotfrayError(f"The draft is past the editor's limit of {LIMITS}.")


def delete_draft(user: User, draft_id: int) -> None:
    own_draft(user, draft_id).delete()


def submit_draft(user: User, draft_id: int, revision: str, confirmed: str = "") -> Version:
    """Submits the draft as its bot's next version, as an upload of the same files would be.

    Raises `UnconfirmedError` if the bot's latest version has the same files, or is not the one that
    the draft came from, unless `confirmed` is that version's id.
    """
    draft = own_draft(user, draft_id)
    owner = account_of(draft)
    with as_upload(draft, revision) as upload:
        bundle = open_upload(owner, upload, upload.with_name("files"), game=draft.game)
        named = {"bot__name": bundle.manifest.name, "bot__game": draft.game}
        latest = Version.objects.filter(bot__owner=owner, **named).order_by("number").last()
        if latest is None and owner.is_contestant:
            # A team plays with one bot, so its first version of another replaces the chosen one.
            chosen = chosen_entry(owner)
            latest = chosen.version if chosen else None
        if latest and str(latest.pk) != confirmed:
            bundle.write_zip(stored := upload.with_name("stored"))
            if sha256(stored.read_bytes()).hexdigest() == latest.bundle:
                raise UnconfirmedError(f"This draft is the same as {latest}.", latest)
            if latest.pk != draft.version_id:
                raise UnconfirmedError(
                    f"This draft would replace {latest}, and was not made from that.", latest
                )
        version = submit_version(user, upload, owner=owner, game=draft.game)
    user.drafts.filter(pk=draft_id).update(version=version, name=version.bot.name)
    return version


def zip_of(draft: Draft) -> bytes:
    contents = {path: text.encode() for path, text in draft.files.items()}
    return zip_bytes(contents | {path: b64decode(d) for path, d in draft.binary_files.items()})


@contextmanager
def as_upload(draft: Draft, revision: str) -> Iterator[Path]:
    """Yields the draft as a zip. Raises unless it is still at the revision that its owner saw."""
    if draft.revision != revision:
        raise StaleEditError(
            "Nothing was done, because this draft was changed on another page. Look it over first."
        )
    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        upload = Path(scratch, f"{draft.name}.zip")
        upload.write_bytes(zip_of(draft))
        yield upload
