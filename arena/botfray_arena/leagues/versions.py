"""Which version of a bot plays a season, and whether it is there to play."""

from dataclasses import dataclass
from datetime import datetime

from botfray_arena.bots.availability import is_online, missing_runtimes
from botfray_arena.formats.charter import Charter
from botfray_arena.models import Bot, Entry, Match, Participant, Season, Version


def is_available(version: Version | None) -> bool:
    """Could it take a seat now? A tie waits for one that could not, until the no-show deadline."""
    if version is None or version.is_erased:
        return False
    # A runtime that the workers lack is the site's fault, so those matches just wait in the queue.
    return not version.is_remote or is_online(version)


@dataclass(frozen=True)
class Choice:
    version: Version | None
    awaits_trial: bool  # a later upload is still on trial


def choose_version(bot: Bot, charter: Charter, deadline: datetime) -> Choice:
    """Of those uploaded by the deadline, the one on the ladder, or else the last one accepted."""
    entries = bot.entries.filter(variant=charter.variant).select_related("version")
    if not bot.is_house:
        entries = entries.filter(version__created_at__lte=deadline)
    if not charter.allow_remote:
        entries = entries.exclude(version__runtime=Version.REMOTE_RUNTIME)
    accepted = [entry for entry in entries if entry.status in Entry.ACCEPTED]
    newest = max((entry.version.number for entry in accepted), default=0)
    best = max(
        accepted,
        key=lambda entry: (entry.status == Entry.Status.ACTIVE, entry.version.number),
        default=None,
    )
    on_trial = any(e.status == Entry.Status.TRIAL and e.version.number > newest for e in entries)
    return Choice(best.version if best else None, on_trial)


def awaits_workers(season: Season) -> bool:
    """Whether an upload that was in time for the season needs only a worker to finish its trial."""
    waiting = season.participants.filter(awaits_trial=True, status=Participant.Status.PLAYING)
    trials = Entry.objects.filter(
        bot__in=waiting.values("bot"),
        variant=season.charter.variant,
        version__created_at__lte=season.closed_at,
        trial__status__in=[Match.Status.QUEUED, Match.Status.RUNNING],
    )
    unplayable = [Version.REMOTE_RUNTIME, *missing_runtimes()]
    return trials.exclude(version__runtime__in=unplayable).exists()
