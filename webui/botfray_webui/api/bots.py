from datetime import datetime

from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from botfray_arena.bots.availability import is_online
from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.bots.record import recent_record
from botfray_arena.bots.trials import waiting_for
from botfray_arena.errors import NotAllowedError
from botfray_arena.files import open_stored_bundle
from botfray_arena.matches.privacy import build_log_for, trial_log_for
from botfray_arena.models import Bot, Build, Entry, Version
from botfray_webui.api.callers import ANYONE, TOKEN
from botfray_webui.api.lists import Listing, Paging
from botfray_webui.pages.requests import signed_in, site_address
from botfray_webui.paging import page_of
from botfray_webui.uploads import submit_upload

router = Router(tags=["bots"])


class BotOut(Schema):
    id: int
    name: str = Field(description="owner/name")
    owner: str
    game: str
    url: str


class EntryOut(Schema):
    variant: str
    status: Entry.Status
    summary: str
    trial: int | None = Field(description="The id of the trial match.")
    log: str = Field(description="For the owner: the end of what a rejected bot printed.")


class VersionOut(Schema):
    id: int
    name: str = Field(description="owner/name@number")
    bot: str
    bot_id: int
    number: int
    game: str
    url: str
    created_at: datetime
    runtime: str
    remote: bool
    online: bool | None = Field(description="Whether a remote bot is connected. Null for others.")
    build: Build.Status | None = Field(description="Null until it begins, or if there is none.")
    build_log: str = Field(description="For the owner.")
    entries: list[EntryOut]
    mended: list[str] = Field(description="For the owner: what was repaired in the upload.")
    waiting_for: str = Field(description="What holds the trials up, if more than the queue.")


class TallyOut(Schema):
    won: int
    drawn: int
    lost: int


class RatingPointOut(Schema):
    match: int
    version: int
    live_elo: float


class RecordOut(Schema):
    matches: int
    milliseconds_a_decision: float
    seconds_a_match: float
    opponents: dict[str, TallyOut]
    seats: dict[int, TallyOut]
    faults: dict[str, int]
    ratings: dict[str, list[RatingPointOut]] = Field(description="By variant, oldest first.")


class Activity(Schema):
    active: bool


def _bot(request: HttpRequest, bot: Bot) -> BotOut:
    url = site_address(request) + bot.get_absolute_url()
    return BotOut(id=bot.pk, name=str(bot), owner=bot.owner.username, game=bot.game, url=url)


def version_out(request: HttpRequest, version: Version) -> VersionOut:
    return VersionOut(
        id=version.pk,
        name=str(version),
        bot=str(version.bot),
        bot_id=version.bot_id,
        number=version.number,
        game=version.bot.game,
        url=site_address(request) + version.get_absolute_url(),
        created_at=version.created_at,
        runtime=version.runtime,
        remote=version.is_remote,
        online=is_online(version) if version.is_remote else None,
        build=Build.Status(version.build.status) if hasattr(version, "build") else None,
        build_log=build_log_for(request.user, version),
        entries=[
            EntryOut(
                variant=entry.variant,
                status=Entry.Status(entry.status),
                summary=entry.summary,
                trial=entry.trial_id,
                log=trial_log_for(request.user, entry),
            )
            for entry in version.entries.all()
        ],
        mended=version.mended if version.bot.is_open_to(request.user) else [],
        waiting_for=waiting_for(version),
    )


@router.get("bots", response=Listing[BotOut])
def list_bots(
    request: HttpRequest, paging: Query[Paging], game: str = "", owner: str = ""
) -> object:
    wanted = {"game": game, "owner__username__iexact": owner}
    bots = Bot.objects.filter(**{key: value for key, value in wanted.items() if value})
    page = page_of(bots.select_related("owner"), paging.cursor, paging.limit)
    return {"items": [_bot(request, bot) for bot in page.items], "next": page.next}


@router.post("bots", response={201: VersionOut}, auth=TOKEN)
def upload_bot(
    request: HttpRequest, file: File[UploadedFile], name: Form[str] = "", game: Form[str] = ""
) -> object:
    """Uploads a zip, a tar or one source file, as a new bot or as the next version of one."""
    version = submit_upload(signed_in(request), file, name=name, game=game)
    return Status(201, version_out(request, version))


@router.get("bots/{int:bot_id}", response=BotOut)
def get_bot(request: HttpRequest, bot_id: int) -> BotOut:
    return _bot(request, get_object_or_404(Bot, pk=bot_id))


@router.get("bots/{int:bot_id}/record", response=RecordOut)
def get_record(request: HttpRequest, bot_id: int) -> object:
    """Figures from the bot's last 500 matches."""
    return recent_record(get_object_or_404(Bot, pk=bot_id))


@router.get("versions/{int:version_id}/source", auth=ANYONE, url_name="source")
def get_source(request: HttpRequest, version_id: int) -> FileResponse:
    """The bot's files as a zip, for its owner and staff."""
    version = get_object_or_404(Version.objects.exclude(bundle=""), pk=version_id)
    if not version.bot.is_open_to(request.user):
        raise NotAllowedError("A bot's source is private to its owner.")
    name = f"{version.bot.name}-{version.number}.zip"
    return FileResponse(open_stored_bundle(version.bundle), as_attachment=True, filename=name)


@router.get("bots/{int:bot_id}/versions", response=Listing[VersionOut], auth=ANYONE)
def list_versions(request: HttpRequest, bot_id: int, paging: Query[Paging]) -> object:
    versions = get_object_or_404(Bot, pk=bot_id).versions.prefetch_related(
        "entries__trial", "build"
    )
    page = page_of(versions, paging.cursor, paging.limit)
    return {"items": [version_out(request, version) for version in page.items], "next": page.next}


@router.get("versions/{int:version_id}", response=VersionOut, auth=ANYONE)
def get_version(request: HttpRequest, version_id: int) -> VersionOut:
    return version_out(request, get_object_or_404(Version, pk=version_id))


@router.put("versions/{int:version_id}/entries/{variant}", response=VersionOut, auth=TOKEN)
def set_entry(request: HttpRequest, version_id: int, variant: str, payload: Activity) -> VersionOut:
    """Makes this the bot's version on that ladder, or takes it off."""
    entry = get_object_or_404(get_object_or_404(Version, pk=version_id).entries, variant=variant)
    (activate_entry if payload.active else retire_entry)(signed_in(request), entry)
    return version_out(request, entry.version)
