"""Finds a version by its name, and says what a user may see of it."""

from dataclasses import dataclass
from typing import IO

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from botfray.errors import BotfrayError
from botfray_arena.bots.availability import is_online
from botfray_arena.bots.benching import last_failing_match
from botfray_arena.bots.trials import waiting_for
from botfray_arena.errors import NotAllowedError
from botfray_arena.files import open_stored_bundle
from botfray_arena.matches.privacy import journals_for
from botfray_arena.models import Bot, Build, Entry, Match, User, Version


@dataclass(frozen=True)
class EntryDetails:
    entry: Entry
    failing_match: Match | None  # the trial of a rejected version, or a benched one's last failure
    log: str  # the end of what it printed in that match, which is where its traceback is


@dataclass(frozen=True)
class VersionDetails:
    """What one user may know of a version. Only its owner and staff get the logs and `mended`."""

    version: Version
    entries: list[EntryDetails]
    is_online: bool | None  # None unless the version is remote
    waiting_for: str
    build_status: Build.Status | None  # None until a build begins
    build_log: str  # private, since a compiler quotes the source
    mended: list[str]


def version_named(user: User, name: str, game: str, variant: str) -> Version:
    """Returns the version that a name means, or raises BotfrayError.

    `owner/name@3` is that version, and `owner/name` is the one that is on the variant's ladder.
    """
    path, _, number = name.strip().partition("@")
    owner, _, bot = path.partition("/")
    versions = (
        Version.objects.visible_to(user)
        .select_related("bot__owner")
        .filter(bot__owner__name__iexact=owner[:200], bot__name=bot.lower(), bot__game=game)
    )
    if number:
        found = versions.filter(number=number[:9] if number.isdecimal() else 0).first()
    else:
        found = versions.filter(
            entries__variant=variant, entries__status=Entry.Status.ACTIVE
        ).first()
    if found is None:
        raise BotfrayError(f"There is no {name!r} in {game}:{variant}. Write a bot as owner/name.")
    return found


def find_bot(name: str, game: str, contest_id: int | None) -> Bot:
    """Returns the bot named "owner/name": the house's, or one of that contest or the open site."""
    owner, _, bot_name = name.strip().partition("/")
    if "@" in bot_name:
        raise BotfrayError(f"Leave the version off {name!r}. Versions freeze when entry closes.")
    found = []
    if name.strip().isprintable():
        named = Bot.objects.filter(owner__name__iexact=owner[:200], name=bot_name.lower())
        here = named.filter(Q(owner__contest=contest_id) | Q(is_house=True))
        found = list(here.select_related("owner"))
    if not found:
        where = " in this contest" if contest_id else ""
        raise BotfrayError(f"There is no bot {name[:100]!r}{where}. Name one as owner/name.")
    bot = next((bot for bot in found if bot.game == game), found[0])
    if bot.game != game:
        raise BotfrayError(f"{bot} plays {bot.game}, not {game}.")
    return bot


def versions_of(bot: Bot) -> QuerySet[Version]:
    """Returns the bot's versions, prefetching the rows that `version_details` reads."""
    return bot.versions.select_related("uploader").prefetch_related("entries__trial", "build")


def version_details(
    user: User | AnonymousUser, version: Version, is_open: bool | None = None
) -> VersionDetails:
    """Returns what the bot's page and the API show of a version to this user.

    For many versions of one bot, pass what its `is_open_to` says, so that it is asked only once.
    """
    is_open = version.bot.is_open_to(user) if is_open is None else is_open
    build = version.build if hasattr(version, "build") else None
    return VersionDetails(
        version=version,
        entries=[_entry_details(user, entry, is_open) for entry in version.entries.all()],
        is_online=is_online(version) if version.is_remote else None,
        waiting_for=waiting_for(version),
        build_status=Build.Status(build.status) if build else None,
        build_log=build.log if build and is_open else "",
        mended=version.mended if is_open else [],
    )


def open_source_zip(user: User | AnonymousUser, version: Version) -> IO[bytes]:
    """Opens the zip of an uploaded version's files, for whoever its bot is open to."""
    if not version.bot.is_open_to(user):
        raise NotAllowedError("A bot's source is private to its owner.")
    return open_stored_bundle(version.bundle)


def _entry_details(user: User | AnonymousUser, entry: Entry, is_open: bool) -> EntryDetails:
    match = None
    if entry.status == Entry.Status.REJECTED:
        match = entry.trial
    elif entry.status == Entry.Status.BENCHED:
        match = last_failing_match(entry)
    # A hidden ladder withholds the match, but its owner still needs the traceback.
    is_hidden = match and match.is_withheld and not Match.objects.visible_to(user).contains(match)
    shown = None if is_hidden else match
    if match is None or not is_open:
        return EntryDetails(entry, shown, "")
    journals = journals_for(user, match)
    own = [seat for seat in match.seats.all() if seat.version_id == entry.version_id]
    faulty = [seat.number for seat in own if seat.fault and seat.number in journals]
    return EntryDetails(entry, shown, journals[faulty[0]].tail() if faulty else "")
