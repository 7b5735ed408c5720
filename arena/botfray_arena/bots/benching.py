"""Takes bots off a ladder when their matches keep going wrong. Only ladder matches count."""

from django.conf import settings
from django.db.models import F, QuerySet

from botfray.referee.faults import FaultKind
from botfray_arena.bots.entries import take_off_ladder, tell_owner
from botfray_arena.events.notices import ladder_subject
from botfray_arena.models import Entry, Event, Match

# An outage aborts the attempts of innocent bots too, so it takes many, and a real share of all.
ABORTS_TO_BENCH = 10
MATCHES_AN_EXCUSED_ABORT = 20


def count_ladder_match(match: Match) -> None:
    """Counts a finished ladder match for its bots, and benches any that keeps forfeiting."""
    if not any(seat.fault for seat in match.seats.all()):
        entries = Entry.objects.filter(pk__in=_entries_in(match).values("pk"))
        entries.update(ladder_matches=F("ladder_matches") + 1, faults_in_a_row=0)
        return
    for entry in _entries_in(match):
        faults = [s for s in match.seats.all() if s.version_id == entry.version_id and s.fault]
        # A remote bot that is offline is not paired anyway, and need not be brought back.
        if faults and faults[0].fault == FaultKind.NO_SHOW.value and faults[0].version.is_remote:
            continue
        entry.ladder_matches += 1
        entry.faults_in_a_row = entry.faults_in_a_row + 1 if faults else 0
        entry.save(update_fields=["ladder_matches", "faults_in_a_row"])
        if faults and entry.faults_in_a_row >= settings.BOTFRAY_FAULTS_TO_BENCH:
            times = f"It forfeited {entry.faults_in_a_row} matches in a row."
            _bench(entry, f"{times} The last time: {faults[0].fault_detail}")


def count_aborted_attempt(match: Match) -> None:
    """Counts an abort against each bot in the match, and benches one that is present at too many.

    Otherwise a losing bot could go on breaking the platform to get a second try.
    """
    # A match counts once, since whatever broke its first attempt may well break the next.
    if match.kind != Match.Kind.LADDER or match.aborts:
        return
    for entry in _entries_in(match):
        entry.aborted_attempts += 1
        excused = entry.ladder_matches // MATCHES_AN_EXCUSED_ABORT
        entry.held_for_staff = entry.aborted_attempts - excused >= ABORTS_TO_BENCH
        entry.save(update_fields=["aborted_attempts", "held_for_staff"])
        if entry.held_for_staff:
            count = entry.aborted_attempts
            _bench(entry, f"It was present at {count} aborted attempts, which staff must look at.")


def last_failing_match(entry: Entry) -> Match | None:
    """Returns a benched version's latest ladder match that went wrong in the same way."""
    played = Match.objects.filter(kind=Match.Kind.LADDER, variant=entry.variant).with_players()
    if entry.held_for_staff:
        return played.filter(seats__version=entry.version_id, aborts__gt=0).order_by("pk").last()
    forfeited = played.filter(seats__version=entry.version_id, seats__fault__gt="")
    return forfeited.order_by("finished_at", "pk").last()


def _entries_in(match: Match) -> QuerySet[Entry]:
    """Returns the entries of the match's bots, apart from the house's, and locks them."""
    versions = [seat.version_id for seat in match.seats.all() if not seat.version.bot.is_house]
    entries = Entry.objects.filter(version__in=versions, variant=match.variant)
    # The order is fixed, so that two results that share bots cannot deadlock.
    return entries.select_for_update(no_key=True).order_by("pk")


def _bench(entry: Entry, reason: str) -> None:
    if entry.status == Entry.Status.ACTIVE:
        take_off_ladder(entry, Entry.Status.BENCHED, reason)
        text = f"{entry.version} is benched in {entry.bot.game}:{entry.variant}. {reason}"
        tell_owner(Event.Kind.BENCHED, entry, text, ladder_subject(entry))
