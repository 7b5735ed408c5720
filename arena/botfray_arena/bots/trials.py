"""Trials: a version must play a match without a fault before it enters a variant's ladder."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from botfray import games
from botfray.rules.game import RANDOM_BOT
from botfray_arena.bots.availability import INDEX_IS_DOWN, why_unavailable
from botfray_arena.bots.entries import alternatives, promote, take_off_ladder, tell_owner
from botfray_arena.bots.house import house_version
from botfray_arena.events.notices import ladder_subject, settle_notices, trial_subject
from botfray_arena.matches.queueing import ladder_spec, queue_match
from botfray_arena.models import Account, Entry, Event, Match, Version
from botfray_arena.workers import playable, upload_problem, worker_slots


def start_trial(version: Version, variant: str) -> Entry:
    """Enters the version in a variant, and queues its trial. The caller wakes the workers."""
    bot = version.bot
    rules = games.get(bot.game).variant(variant)
    opponents = [house_version(bot.game, RANDOM_BOT.name)] * (rules.side_counts[0] - 1)
    spec = ladder_spec(
        Match.Kind.TRIAL, bot.game, variant, bot.owner.contest, requester=version.uploader
    )
    entry = Entry.objects.create(
        version=version,
        bot=bot,
        variant=variant,
        trial=queue_match(spec, [version, *opponents]),
        # A baseline is private until its organisers make it active.
        stays_off_ladder=bot.owner.kind == Account.Kind.ORGANISERS,
    )
    # Word of the last upload's failure would now seem to be about this one.
    settle_notices(trial_subject(entry))
    return entry


def judge_trial(trial: Match) -> None:
    """Rejects the version if it had a fault in its trial, and otherwise accepts it.

    It goes on the ladder unless its owner has since uploaded or chosen another version.
    """
    entry = Entry.objects.select_related("bot__owner", "version").get(trial=trial)
    entry.bot.owner.lock()
    entry.refresh_from_db(fields=["status", "stays_off_ladder"])
    if entry.status == Entry.Status.DELETED:
        return
    faulty = [seat for seat in trial.seats.all() if seat.version == entry.version and seat.fault]
    if faulty:
        reject_entry(entry, faulty[0].fault_detail)
        return
    settle_notices(trial_subject(entry))
    text = f"{entry.version} passed its trial in {entry.bot.game}:{entry.variant}."
    tell_owner(Event.Kind.TRIAL_PASSED, entry, text)
    # Trials can finish out of order, and the later upload is the one that its owner wants.
    if entry.stays_off_ladder or _is_superseded(entry):
        entry.status = Entry.Status.RETIRED
        entry.save(update_fields=["status"])
        return
    promote(entry)
    _leave_dropped_variants(entry)


def reject_entry(entry: Entry, reason: str) -> None:
    """Marks a version as having failed its trial or its build, and tells its owner."""
    entry.status, entry.reason = Entry.Status.REJECTED, reason
    entry.save(update_fields=["status", "reason"])
    text = f"{entry.version} failed its trial in {entry.bot.game}:{entry.variant}. {reason}"
    subject = "" if _is_superseded(entry) else trial_subject(entry)
    tell_owner(Event.Kind.TRIAL_FAILED, entry, text, subject)


def _is_superseded(entry: Entry) -> bool:
    accepted = alternatives(entry).filter(status__in=Entry.ACCEPTED)
    return accepted.filter(version__gt=entry.version_id).exists()


def _leave_dropped_variants(entry: Entry) -> None:
    """Takes the bot off the ladders that its new version does not enter, and tells its owner.

    The new entry and the old ones each say so too, for the bot's page and `botfray submit`.
    """
    bot, new = entry.bot, entry.version
    dropped = bot.entries.filter(version__number__lt=new.number, status=Entry.Status.ACTIVE)
    dropped = dropped.exclude(variant__in=new.entries.values("variant"))
    # What its owner chose after the upload stands.
    dropped = dropped.exclude(activated_at__gt=new.created_at)
    remarks = []
    for old in dropped.select_related("version").order_by("pk"):
        why = f"Version {new.number} does not enter {old.variant}"
        take_off_ladder(old, Entry.Status.RETIRED, f"{why}.")
        remarks.append(f"{why}, so version {old.version.number} was taken off that ladder.")
        text = f"{bot} has left the {bot.game}:{old.variant} ladder. {why}."
        tell_owner(Event.Kind.BENCHED, old, text, ladder_subject(old))
    if remarks:
        Entry.objects.filter(pk=entry.pk).update(reason=" ".join(remarks))


def waiting_for(version: Version) -> str:
    """Returns what holds up the version's trials, in words. It is empty if only the queue does."""
    trials = [e.trial for e in version.entries.all() if e.status == Entry.Status.TRIAL and e.trial]
    if any(trial.status == Match.Status.FAILED for trial in trials):
        return (
            "The site failed to play its trial, which is no fault of the bot. Staff can retry it."
        )
    return why_waiting(version, trials) if trials else ""


def why_waiting(version: Version, matches: Iterable[Match]) -> str:
    """Returns why no worker plays a new version's matches. It is empty if all are only busy."""
    if any(each.status == Match.Status.QUEUED and each.error == INDEX_IS_DOWN for each in matches):
        return INDEX_IS_DOWN
    # This waits a minute, since a site that has just started has not heard from its worker yet.
    if not worker_slots() and timezone.now() - version.created_at > timedelta(minutes=1):
        return "No worker is online. The match is played as soon as one is."
    if worker_slots() and not playable([version.bot.game]):
        return "No worker has its game installed. The site's operator can mend that."
    return (upload_problem() if version.is_upload else "") or why_unavailable(version)
