"""Puts versions on a ladder and takes them off."""

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.models import Entry, User


def require_room_on_ladder(owner: User, name: str, game: str, variant: str) -> None:
    others = Entry.objects.filter(
        bot__owner=owner,
        bot__game=game,
        variant=variant,
        status__in=[Entry.Status.ACTIVE, Entry.Status.TRIAL],
    ).exclude(Q(bot__name=name) | Q(status=Entry.Status.TRIAL, stays_off_ladder=True))
    names = sorted(set(others.values_list("bot__name", flat=True)))
    if not owner.is_staff and len(names) >= settings.BOTFRAY_ACTIVE_BOTS:
        raise QuotaError(
            f"You already have {len(names)} bots on the {game}:{variant} ladder "
            f"({', '.join(names)}), which is the limit. Retire one on its page first."
        )


def promote(entry: Entry) -> None:
    """Makes this the bot's one active version in its variant."""
    rivals = entry.bot.entries.filter(variant=entry.variant, status=Entry.Status.ACTIVE)
    for earlier in rivals.exclude(pk=entry.pk):
        take_off_ladder(earlier, Entry.Status.RETIRED)
    row = Entry.objects.filter(pk=entry.pk)
    # Only the bench wipes the slate. Retiring and coming back does not.
    row.filter(status=Entry.Status.BENCHED).update(faults_in_a_row=0)
    row.update(status=Entry.Status.ACTIVE, reason="", held_for_staff=False)


def take_off_ladder(entry: Entry, status: Entry.Status, reason: str = "") -> None:
    """Its queued matches are still played, or its owner could refuse an opponent."""
    Entry.objects.filter(pk=entry.pk).update(status=status, reason=reason)


@transaction.atomic
def activate_entry(user: User, entry: Entry) -> str:
    """Goes back to an earlier version, or brings a benched one back. Says what it did."""
    _lock_for(user, entry)
    if entry.status not in Entry.ACCEPTED:
        raise BotfrayError(f"{entry.version} has not passed a trial in {entry.variant}.")
    if entry.held_for_staff:
        if not user.is_staff:
            raise NotAllowedError(f"Only staff can bring {entry.version} back.")
        Entry.objects.filter(pk=entry.pk).update(aborted_attempts=0)
    require_room_on_ladder(entry.bot.owner, entry.bot.name, entry.bot.game, entry.variant)
    promote(entry)
    Entry.objects.filter(pk=entry.pk).update(activated_at=timezone.now())
    return f"{entry.version} is on the {entry.variant} ladder.{_overrule(_on_trial(entry))}"


@transaction.atomic
def retire_entry(user: User, entry: Entry) -> str:
    """Says what it did, which is nothing if that version has left the ladder meanwhile."""
    _lock_for(user, entry)
    if entry.status == Entry.Status.TRIAL:
        return _overrule(_on_trial(entry).filter(pk=entry.pk)).strip()
    if entry.status != Entry.Status.ACTIVE:
        active = entry.bot.entries.filter(variant=entry.variant, status=Entry.Status.ACTIVE).first()
        instead = (
            f" {active.version} is on it now, and stays until you retire it."
            if active
            else _overrule(_on_trial(entry))
        )
        return f"{entry.version} was off the {entry.variant} ladder already.{instead}"
    take_off_ladder(entry, Entry.Status.RETIRED)
    return f"{entry.version} is off the {entry.variant} ladder.{_overrule(_on_trial(entry))}"


def _on_trial(entry: Entry) -> QuerySet[Entry]:
    return entry.bot.entries.filter(variant=entry.variant, status=Entry.Status.TRIAL)


def _overrule(on_trial: QuerySet[Entry]) -> str:
    """An upload that passes its trial later must not undo what its owner has chosen since."""
    on_trial.update(stays_off_ladder=True)
    return "".join(
        f" {each.version} is on trial, and stays off the ladder until you make it active."
        for each in on_trial
    )


def _lock_for(user: User, entry: Entry) -> None:
    if not entry.bot.is_open_to(user):
        raise NotAllowedError(f"{entry.bot} is not your bot.")
    if entry.bot.is_house:
        raise NotAllowedError("The house bots stay on their ladders.")
    entry.bot.owner.lock()
    entry.refresh_from_db(fields=["status", "held_for_staff"])
