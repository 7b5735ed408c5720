"""The match that a version must get through, without a fault, to enter a variant."""

from datetime import timedelta

from django.utils import timezone

from botfray import games
from botfray.rules.game import RANDOM_BOT
from botfray_arena.bots.availability import why_unavailable
from botfray_arena.bots.entries import promote
from botfray_arena.bots.house import house_version
from botfray_arena.matches.queueing import Terms, queue_match
from botfray_arena.matches.waking import upload_problem, wake_after_commit, worker_slots
from botfray_arena.models import Entry, Match, Version


def start_trial(version: Version, variant: str) -> Entry:
    bot = version.bot
    rules = games.get(bot.game).variant(variant)
    opponents = [house_version(bot.game, RANDOM_BOT.name)] * (rules.side_counts[0] - 1)
    terms = Terms(Match.Kind.TRIAL, bot.game, variant, rules.ladder_options, requester=bot.owner)
    trial = queue_match(terms, [version, *opponents])
    wake_after_commit()
    return Entry.objects.create(version=version, bot=bot, variant=variant, trial=trial)


def judge_trial(trial: Match) -> None:
    entry = Entry.objects.select_related("bot__owner", "version").get(trial=trial)
    entry.bot.owner.lock()
    entry.refresh_from_db(fields=["status", "stays_off_ladder"])
    if entry.status == Entry.Status.DELETED:
        return
    faulty = [seat for seat in trial.seats.all() if seat.version == entry.version and seat.fault]
    if faulty:
        entry.status, entry.reason = Entry.Status.REJECTED, faulty[0].fault_detail
        entry.save(update_fields=["status", "reason"])
        return
    # Trials can finish out of order, and the later upload is the one that its owner wants.
    accepted = entry.bot.entries.filter(status__in=Entry.ACCEPTED)
    later = accepted.filter(variant=entry.variant, version__number__gt=entry.version.number)
    if entry.stays_off_ladder or later.exists():
        entry.status = Entry.Status.RETIRED
        entry.save(update_fields=["status"])
        return
    promote(entry)
    dropped = accepted.filter(version__number__lt=entry.version.number).exclude(
        variant__in=entry.version.entries.values("variant")
    )
    # What its owner chose after the upload stands.
    dropped = dropped.exclude(activated_at__gt=entry.version.created_at)
    dropped.filter(status=Entry.Status.ACTIVE).update(status=Entry.Status.RETIRED)


def waiting_for(version: Version) -> str:
    """What holds this version's trials up, if it is more than the queue."""
    trials = [e.trial for e in version.entries.all() if e.status == Entry.Status.TRIAL and e.trial]
    if any(trial.status == Match.Status.FAILED for trial in trials):
        return (
            "The site failed to play its trial, which is no fault of the bot. Staff can retry it."
        )
    if not trials:
        return ""
    # Not at once, since a site that has just started has had no word from its worker yet.
    if not worker_slots() and timezone.now() - version.created_at > timedelta(minutes=1):
        return "No worker is online. The trial is played as soon as one is."
    return (upload_problem() if version.is_upload else "") or why_unavailable(version)
