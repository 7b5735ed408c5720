"""Puts versions on a ladder and takes them off."""

from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When, Window
from django.db.models.functions import Coalesce, RowNumber
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.accounts.staff import require_staff
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.events.notices import ladder_subject, settle_notices
from botfray_arena.events.outbox import publish
from botfray_arena.models import Account, Bot, Entry, Event, User


def require_own_bot(user: User, bot: Bot) -> None:
    """Raises NotAllowedError unless the user owns the bot, runs its contest, or is staff."""
    if not bot.is_open_to(user):
        raise NotAllowedError(f"{bot} is not your bot.")


def require_room_on_ladder(owner: Account, name: str, game: str, variant: str) -> None:
    """Raises QuotaError if the owner's other bots already fill their places on this ladder.

    A contest's team always has room, since its chosen bot takes the place of the one before.
    """
    if owner.is_contestant or owner.is_staff:
        return
    others = Entry.objects.filter(
        bot__owner__in=Account.objects.linked_to(owner),
        bot__game=game,
        variant=variant,
        status__in=[Entry.Status.ACTIVE, Entry.Status.TRIAL],
    ).exclude(Q(bot__owner=owner, bot__name=name) | Q(status="trial", stays_off_ladder=True))
    bots = set(others.values_list("bot__owner__name", "bot__name"))
    names = sorted(bot if whose == owner.name else f"{whose}/{bot}" for whose, bot in bots)
    if len(names) >= settings.BOTFRAY_ACTIVE_BOTS:
        raise QuotaError(
            f"You already have {len(names)} bots on the {game}:{variant} ladder "
            f"({', '.join(names)}), which is the limit. Retire one on its page first."
        )


def alternatives(entry: Entry) -> QuerySet[Entry]:
    """Returns the entries, this one too, of which only one can be on the ladder.

    They are those of its bot, or in a contest those of all its team's bots.
    """
    owner = entry.bot.owner
    same = Q(bot__owner=owner) if owner.is_contestant else Q(bot=entry.bot_id)
    return Entry.objects.filter(same, variant=entry.variant)


def require_not_frozen(owner: Account, at: datetime | None = None) -> None:
    """Raises if a contest's deadline for this team had passed `at` that time, by default now."""
    deadline = owner.deadline
    if owner.contest and deadline and deadline < (at or timezone.now()):
        raise BotfrayError(
            f"The deadline of {owner.contest} was {owner.contest.local_time(deadline)}, so the "
            f"versions of {owner.title} are frozen. Its organisers can give an extension."
        )


def current_entries(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    """Returns, of these entries, each bot's current one in each variant.

    That is the active one, or else the accepted one that its owner uploaded or chose last.
    """
    place = Window(
        RowNumber(),
        partition_by=[F("bot"), F("variant")],
        order_by=[
            Case(When(status=Entry.Status.ACTIVE, then=0), default=1).asc(),
            Coalesce("activated_at", "version__created_at").desc(),
            F("pk").desc(),
        ],
    )
    return entries.filter(status__in=Entry.ACCEPTED).annotate(place=place).filter(place=1)


def promote(entry: Entry) -> None:
    """Makes this the one active entry among its alternatives."""
    for earlier in alternatives(entry).filter(status=Entry.Status.ACTIVE).exclude(pk=entry.pk):
        take_off_ladder(earlier, Entry.Status.RETIRED)
    row = Entry.objects.filter(pk=entry.pk)
    # The run of faults starts again after a benching, but not after retiring and coming back.
    row.filter(status=Entry.Status.BENCHED).update(faults_in_a_row=0)
    row.update(status=Entry.Status.ACTIVE, reason="", held_for_staff=False)
    settle_notices(ladder_subject(entry))


def take_off_ladder(entry: Entry, status: Entry.Status, reason: str = "") -> None:
    """Gives the entry a status off the ladder.

    Its queued matches are still played, since otherwise its owner could refuse an opponent.
    """
    Entry.objects.filter(pk=entry.pk).update(status=status, reason=reason)


def tell_owner(kind: Event.Kind, entry: Entry, text: str, subject: str = "") -> None:
    """Publishes an event about an entry to the account that owns it."""
    version = entry.version
    data = {"version": str(version), "version_id": version.pk, "variant": entry.variant}
    publish(kind, text, version.get_absolute_url(), to=entry.bot.owner, subject=subject, data=data)


@transaction.atomic
def activate_entry(user: User, entry: Entry) -> str:
    """Puts a retired or benched version back on its ladder. Returns what it did, in words."""
    _authorise_and_lock(user, entry)
    if entry.status not in Entry.ACCEPTED:
        raise BotfrayError(f"{entry.version} has not passed a trial in {entry.variant}.")
    if entry.held_for_staff:
        require_staff(user, f"bring {entry.version} back")
        Entry.objects.filter(pk=entry.pk).update(aborted_attempts=0)
    require_room_on_ladder(entry.bot.owner, entry.bot.name, entry.bot.game, entry.variant)
    promote(entry)
    Entry.objects.filter(pk=entry.pk).update(activated_at=timezone.now())
    return f"{entry.version} is on the {entry.variant} ladder.{_keep_off_ladder(_on_trial(entry))}"


@transaction.atomic
def retire_entry(user: User, entry: Entry) -> str:
    """Takes a version off its ladder, if it is still on it. Returns what it did, in words."""
    _authorise_and_lock(user, entry)
    if entry.status == Entry.Status.TRIAL:
        return _keep_off_ladder(_on_trial(entry).filter(pk=entry.pk)).strip()
    if entry.status != Entry.Status.ACTIVE:
        active = alternatives(entry).filter(status=Entry.Status.ACTIVE).first()
        instead = (
            f" {active.version} is on it now, and stays until you retire it." if active else ""
        )
        if not (active or entry.bot.owner.is_contestant):
            instead = _keep_off_ladder(_on_trial(entry))
        return f"{entry.version} was off the {entry.variant} ladder already.{instead}"
    take_off_ladder(entry, Entry.Status.RETIRED)
    if entry.bot.owner.is_contestant:
        note = " It stays the team's chosen version until another takes its place."
    else:
        note = _keep_off_ladder(_on_trial(entry))
    return f"{entry.version} is off the {entry.variant} ladder.{note}"


def _on_trial(entry: Entry) -> QuerySet[Entry]:
    return alternatives(entry).filter(status=Entry.Status.TRIAL)


def _keep_off_ladder(on_trial: QuerySet[Entry]) -> str:
    """Keeps these entries off the ladder after their trials, and returns a note on each.

    An upload that passes its trial later must not undo what its owner has chosen since.
    """
    on_trial.update(stays_off_ladder=True)
    return "".join(
        f" {each.version} is on trial, and stays off the ladder until you make it active."
        for each in on_trial
    )


def _authorise_and_lock(user: User, entry: Entry) -> None:
    """Checks that the user may change the entry, locks its owner, and reads its status again."""
    require_own_bot(user, entry.bot)
    if not entry.bot.may_be_changed_by(user):
        raise NotAllowedError("The house bots stay on their ladders.")
    entry.bot.owner.lock()
    require_own_bot(user, entry.bot)
    require_not_frozen(entry.bot.owner)
    entry.refresh_from_db(fields=["status", "held_for_staff"])
