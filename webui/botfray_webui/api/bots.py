from datetime import datetime

from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.bots.statistics import recent_statistics
from botfray_arena.bots.versions import open_source, version_details, versions_of
from botfray_arena.models import Bot, Build, Entry, Version
from botfray_arena.paging import page_of
from botfray_arena.workers import describe_runtimes
from botfray_webui.api.callers import ANYONE, TOKEN
from botfray_webui.api.lists import Listing, Paging
from botfray_webui.api.openapi import Inline, sends_file
from botfray_webui.requests import signed_in, site_address, submit_upload

router = Router(tags=["bots"])


class BotOut(Schema):
    id: int
    name: str = Field(description="owner/name")
    owner: str
    game: str
    url: str


class VersionEntryOut(Schema):
    variant: str
    status: Inline[Entry.Status]
    summary: str
    trial: int | None = Field(description="The id of the trial match.")
    failing_match: int | None = Field(
        description="The id of a rejected version's trial, or of a benched one's last failure."
    )
    log: str = Field(description="For the owner: the end of what the bot printed in that match.")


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
    build: Inline[Build.Status] | None = Field(
        description="Null until it begins, or if there is none."
    )
    build_log: str = Field(description="For the owner.")
    entries: list[VersionEntryOut]
    mended: list[str] = Field(description="For the owner: what was repaired in the upload.")
    waiting_for: str = Field(description="What holds the trials up, if more than the queue.")


class ResultsOut(Schema):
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
    opponents: dict[str, ResultsOut]
    seats: dict[int, ResultsOut]
    faults: dict[str, int]
    ratings: dict[str, list[RatingPointOut]] = Field(description="By variant, oldest first.")


class RuntimeOut(Schema):
    id: str = Field(description="For `runtime` in bot.toml.")
    title: str
    version: str = Field(description="As a worker reports it.")
    libraries: str
    suffixes: list[str]
    entries: list[str]
    build: str
    run: str
    bridge: bool = Field(description="The bot speaks JSON lines, and not gRPC.")
    problem: str = Field(description="Why no worker can run it now.")


class Activity(Schema):
    active: bool


def _bot(request: HttpRequest, bot: Bot) -> BotOut:
    url = site_address(request) + bot.get_absolute_url()
    return BotOut(id=bot.pk, name=str(bot), owner=bot.owner.username, game=bot.game, url=url)


def version_out(request: HttpRequest, version: Version) -> VersionOut:
    details = version_details(request.user, version)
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
        online=details.is_online,
        build=details.build_status,
        build_log=details.build_log,
        entries=[
            VersionEntryOut(
                variant=each.entry.variant,
                status=Entry.Status(each.entry.status),
                summary=each.entry.summary,
                trial=each.entry.trial_id,
                failing_match=each.failing_match.pk if each.failing_match else None,
                log=each.log,
            )
            for each in details.entries
        ],
        mended=details.mended,
        waiting_for=details.waiting_for,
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
    """Sums up the bot's last 500 matches."""
    return recent_statistics(get_object_or_404(Bot, pk=bot_id))


@router.get(
    "versions/{int:version_id}/source",
    auth=ANYONE,
    url_name="source",
    openapi_extra=sends_file("application/zip"),
)
def get_source(request: HttpRequest, version_id: int) -> FileResponse:
    """Sends the version's files as a zip, to its owner and staff."""
    version = get_object_or_404(Version.objects.submitted().exclude(bundle=""), pk=version_id)
    name = f"{version.bot.name}-{version.number}.zip"
    return FileResponse(open_source(request.user, version), as_attachment=True, filename=name)


@router.get("bots/{int:bot_id}/versions", response=Listing[VersionOut], auth=ANYONE)
def list_versions(request: HttpRequest, bot_id: int, paging: Query[Paging]) -> object:
    versions = versions_of(get_object_or_404(Bot, pk=bot_id))
    page = page_of(versions, paging.cursor, paging.limit)
    return {"items": [version_out(request, version) for version in page.items], "next": page.next}


@router.get("versions/{int:version_id}", response=VersionOut, auth=ANYONE)
def get_version(request: HttpRequest, version_id: int) -> VersionOut:
    return version_out(request, get_object_or_404(Version.objects.submitted(), pk=version_id))


@router.put("versions/{int:version_id}/entries/{variant}", response=VersionOut, auth=TOKEN)
def set_entry(request: HttpRequest, version_id: int, variant: str, payload: Activity) -> VersionOut:
    """Makes this the bot's version on that ladder, or takes it off."""
    entry = get_object_or_404(
        get_object_or_404(Version.objects.submitted(), pk=version_id).entries, variant=variant
    )
    (activate_entry if payload.active else retire_entry)(signed_in(request), entry)
    return version_out(request, entry.version)


@router.get("runtimes", response=Listing[RuntimeOut])
def list_runtimes(request: HttpRequest) -> object:
    """Lists the languages that uploads may be in."""
    return {"items": describe_runtimes()}
