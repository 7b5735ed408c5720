from datetime import datetime
from functools import partial

from django.conf import settings
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from botfray.libraries.provided import SiteLibraries
from botfray_arena.accounts.teams import acting_account
from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.bots.overview import forfeits_of, overview_of_bots
from botfray_arena.bots.statistics import recent_statistics
from botfray_arena.bots.versions import open_source_zip, version_details, versions_of
from botfray_arena.models import Account, Bot, Build, Contest, Entry, Version
from botfray_arena.paging import page_of
from botfray_arena.workers import describe_runtimes
from botfray_webui.api.callers import ANYONE, TOKEN
from botfray_webui.api.lists import Listing, Paging, listing, slice_of
from botfray_webui.api.openapi import Inline, sends_file
from botfray_webui.requests import signed_in, site_address, submit_upload

router = Router(tags=["bots"])


class BotOut(Schema):
    id: int
    name: str = Field(description="owner/name")
    owner: str
    game: str
    url: str
    contest: str | None = Field(description="The slug of its contest.")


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
    uploader: str | None = Field(description="The user who uploaded it.")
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
    overall: ResultsOut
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


class StatusOut(Schema):
    version: str = Field(description="owner/name@number")
    url: str
    game: str
    variant: str
    contest: str | None
    status: Inline[Entry.Status]
    summary: str
    elo: float | None = Field(description="Null until it is rated, or while its ladder is hidden.")
    matches: int = Field(description="How many are rated.")
    passed: str = Field(description="The strongest house bot that it has passed.")
    forfeits: int = Field(description="Its ladder, league and challenge matches lost by a fault.")
    last_forfeit: int | None = Field(description="The id of the latest of those.")


class Activity(Schema):
    active: bool


def _bot(request: HttpRequest, bot: Bot) -> BotOut:
    url = site_address(request) + bot.get_absolute_url()
    owner, contest = bot.owner.name, bot.owner.contest.slug if bot.owner.contest else None
    return BotOut(id=bot.pk, name=str(bot), owner=owner, game=bot.game, url=url, contest=contest)


def _visible_bot(request: HttpRequest, bot_id: int) -> Bot:
    return get_object_or_404(Bot.objects.visible_to(request.user), pk=bot_id)


def _visible_version(request: HttpRequest, version_id: int) -> Version:
    return get_object_or_404(Version.objects.visible_to(request.user), pk=version_id)


def version_out(request: HttpRequest, version: Version, is_open: bool | None = None) -> VersionOut:
    details = version_details(request.user, version, is_open)
    return VersionOut(
        id=version.pk,
        name=str(version),
        bot=str(version.bot),
        bot_id=version.bot_id,
        number=version.number,
        game=version.bot.game,
        url=site_address(request) + version.get_absolute_url(),
        created_at=version.created_at,
        uploader=version.uploader.username if version.uploader else None,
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
    request: HttpRequest, paging: Query[Paging], game: str = "", owner: str = "", contest: str = ""
) -> object:
    wanted = {"game": game, "owner__name__iexact": owner, "owner__contest__slug": contest}
    bots = Bot.objects.visible_to(request.user).filter(
        **{key: value for key, value in wanted.items() if value}
    )
    return listing(bots.select_related("owner__contest"), paging, partial(_bot, request))


@router.post("bots", response={201: VersionOut}, auth=TOKEN)
def upload_bot(
    request: HttpRequest,
    file: File[UploadedFile],
    name: Form[str] = "",
    game: Form[str] = "",
    team: Form[str] = "",
    contest: Form[str] = "",
) -> object:
    """Uploads a zip, a tar or one source file, as a new bot or as the next version of one.

    It is your own, unless you name a `team` of yours or the slug of a `contest`.
    """
    owner = acting_account(signed_in(request), team=team, contest=contest)
    answer = version_out(request, submit_upload(request, file, owner, name=name, game=game))
    if owner.contest_id is None:
        # Forgetting the flag must not cost somebody their entry unawares.
        joined = Contest.objects.involving(request.user).filter(game=answer.game)
        answer.mended += [
            f"This upload is not entered in {each}. For that, add: --contest {each.slug}"
            for each in joined
            if not each.is_closed
        ]
    return Status(201, answer)


@router.get("me/bots", response=Listing[StatusOut], auth=TOKEN)
def list_own_bots(request: HttpRequest, paging: Query[Paging]) -> object:
    """Says how your bots and your teams' stand on each ladder, and how their last uploads went."""
    user = signed_in(request)
    entries = [
        (overview.bot, entry, rating)
        for overview in overview_of_bots(user, Account.objects.of(user))
        for entry, rating in (*overview.ladders, *((each, None) for each in overview.unaccepted))
    ]
    found, rows = forfeits_of(user, (entry.version_id for _, entry, _ in entries)), []
    for bot, entry, rating in entries:
        forfeits = found.get((entry.version_id, entry.variant))
        rows.append(
            StatusOut(
                version=str(entry.version),
                url=site_address(request) + entry.version.get_absolute_url(),
                game=bot.game,
                variant=entry.variant,
                contest=bot.owner.contest.slug if bot.owner.contest else None,
                status=Entry.Status(entry.status),
                summary=entry.summary,
                elo=rating.elo if rating and rating.matches else None,
                matches=rating.matches if rating else 0,
                passed=rating.passed if rating else "",
                forfeits=forfeits.count if forfeits else 0,
                last_forfeit=forfeits.last_match if forfeits else None,
            )
        )
    return slice_of(rows, paging)


@router.get("bots/{int:bot_id}", response=BotOut)
def get_bot(request: HttpRequest, bot_id: int) -> BotOut:
    return _bot(request, _visible_bot(request, bot_id))


@router.get("bots/{int:bot_id}/record", response=RecordOut)
def get_record(request: HttpRequest, bot_id: int) -> object:
    """Sums up the bot's last 500 ladder, league and challenge matches, without voided ones."""
    return recent_statistics(request.user, _visible_bot(request, bot_id))


@router.get(
    "versions/{int:version_id}/source",
    auth=ANYONE,
    url_name="source",
    openapi_extra=sends_file("application/zip"),
)
def get_source(request: HttpRequest, version_id: int) -> FileResponse:
    """Sends the version's files as a zip, to its owners, its contest's organisers and staff."""
    version = get_object_or_404(
        Version.objects.visible_to(request.user).exclude(bundle=""), pk=version_id
    )
    name = f"{version.bot.name}-{version.number}.zip"
    return FileResponse(open_source_zip(request.user, version), as_attachment=True, filename=name)


@router.get("bots/{int:bot_id}/versions", response=Listing[VersionOut], auth=ANYONE)
def list_versions(request: HttpRequest, bot_id: int, paging: Query[Paging]) -> object:
    bot = _visible_bot(request, bot_id)
    page, is_open = (
        page_of(versions_of(bot), paging.cursor, paging.limit),
        bot.is_open_to(request.user),
    )
    return {
        "items": [version_out(request, each, is_open) for each in page.items],
        "next": page.next,
    }


@router.get("versions/{int:version_id}", response=VersionOut, auth=ANYONE)
def get_version(request: HttpRequest, version_id: int) -> VersionOut:
    return version_out(request, _visible_version(request, version_id))


@router.put("versions/{int:version_id}/entries/{variant}", response=VersionOut, auth=TOKEN)
def set_entry(request: HttpRequest, version_id: int, variant: str, payload: Activity) -> VersionOut:
    """Makes this the bot's version on that ladder, or takes it off."""
    entry = get_object_or_404(_visible_version(request, version_id).entries, variant=variant)
    (activate_entry if payload.active else retire_entry)(signed_in(request), entry)
    return version_out(request, entry.version)


@router.get("runtimes", response=Listing[RuntimeOut])
def list_runtimes(request: HttpRequest) -> object:
    """Lists the languages that uploads may be in."""
    return {"items": describe_runtimes()}


@router.get("libraries", response=SiteLibraries)
def show_libraries(request: HttpRequest) -> SiteLibraries:
    """Says whether the site installs libraries, for which Python, and which every bot has."""
    return SiteLibraries.here(
        installs=settings.BOTFRAY_LIBRARIES, max_mb=settings.BOTFRAY_LIBRARIES_MB
    )
