"""Passes a person's turns and replies between the site and the worker, through the database."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError, MatchAbortedError
from botfray.human.screen import Reply, ending_json
from botfray.referee.faults import Fault, FaultKind
from botfray.replays.step import Moves
from botfray.rules.outcome import Outcome
from botfray_arena.attempts.claims import held
from botfray_arena.errors import NotFoundError
from botfray_arena.human.starting import Person, human_match_capacity, resign
from botfray_arena.models import HumanChunk, HumanSeat, Match, Worker

_SEEN_EVERY = timedelta(seconds=10)

# The site calls these.


def seat_of(person: Person, match_id: int) -> HumanSeat:
    seats = HumanSeat.objects.filter(match__in=person.matches().filter(pk=match_id))
    if (seat := seats.select_related("match").first()) is None:
        raise NotFoundError("You have no seat in that match.")
    return seat


def seat_state(seat: HumanSeat, after: int, known_turn: str) -> dict[str, Any]:
    """Returns what the page needs, when it has `after` steps and the turn with that id."""
    match, turn = seat.match, _open_turn(seat)
    # The steps are read after the seat, so that no turn or ending comes without its position.
    steps = [
        step
        for chunk in seat.chunks.filter(end__gt=after).order_by("pk").only("steps", "end", "seat")
        for step in chunk.steps[max(0, after - chunk.end + len(chunk.steps)) :]
    ]
    passed = (timezone.now() - seat.asked_at).total_seconds() if turn else 0
    patience = settings.BOTFRAY_HUMAN_IDLE_SECONDS
    return {
        "steps": steps,
        "turn": {"id": known_turn} if turn and turn["id"] == known_turn else turn,
        "hint": seat.hint if turn else None,
        "clock": {"left": seat.time_left - passed, "patience": patience - passed},
        "waiting": _why_waiting(seat) if match.status == Match.Status.QUEUED else "",
        "ending": _ending(seat),
    }


def send_reply(seat: HumanSeat, reply: Reply) -> None:
    """Leaves a reply for the worker. Of two answers to one turn, the second is refused."""
    if reply.kind == "resign":
        resign(Match.objects.filter(pk=seat.pk).unfinished())
        return
    reply.check(_open_turn(seat))
    answered = seat.answered if reply.kind == "hint" else reply.turn
    unchanged = HumanSeat.objects.filter(pk=seat.pk, answered=seat.answered)
    if not unchanged.update(reply=asdict(reply), answered=answered):
        raise BotfrayError("That turn is over.")


def _open_turn(seat: HumanSeat) -> dict[str, Any] | None:
    is_current = seat.match.status == Match.Status.RUNNING and seat.attempt == seat.match.attempt
    is_open = seat.turn and seat.turn["id"] != seat.answered and not seat.has_resigned
    return seat.turn if is_current and is_open else None


def _why_waiting(seat: HumanSeat) -> str:
    if seat.seen_at < (now := timezone.now()) - _SEEN_EVERY:
        HumanSeat.objects.filter(pk=seat.pk).update(seen_at=now)
    if not Worker.objects.online().exists():
        return "No worker is online. The match goes on as soon as one is."
    others = Match.objects.filter(kind=Match.Kind.HUMAN).unfinished().exclude(pk=seat.pk)
    ahead = (
        others.exclude(status=Match.Status.QUEUED, pk__gt=seat.pk).count() - human_match_capacity()
    )
    if ahead >= 0:
        return f"Every board is in use. You are number {ahead + 1} in the queue."
    return "Starting…" if seat.match.attempt == 0 else "The match was interrupted, and will go on."


def _ending(seat: HumanSeat) -> dict[str, Any] | None:
    match = seat.match
    if match.status == Match.Status.CANCELLED:
        return {"text": "The match was cancelled."}
    if match.status == Match.Status.FAILED:
        return {"text": "The site could not finish this match."}
    if not match.is_finished:
        return None
    seats = list(match.seats.all())
    ranks, scores = tuple(it.rank or 0 for it in seats), tuple(it.score or 0 for it in seats)
    faults = [Fault(it.number, FaultKind(it.fault), it.fault_detail) for it in seats if it.fault]
    sides = [it.side for it in seats]
    return ending_json(sides, seat.number, Outcome(ranks, scores, match.reason), faults)


# The worker calls these.


def earlier_moves(match: Match) -> list[Moves]:
    """Returns the steps of earlier attempts, from the opening position on."""
    chunks = HumanChunk.objects.filter(seat=match.pk).order_by("pk")
    return [Moves(*step) for moves in chunks.values_list("moves", flat=True) for step in moves]


def store_turn(
    match: Match,
    steps: list[dict[str, Any]],
    moves: Sequence[Moves],
    turn: dict[str, Any] | None,
    time_left: float | None,
) -> None:
    """Stores new steps, and the turn that follows them. Raises if the attempt is over."""
    with transaction.atomic():
        if not held(match).select_for_update(no_key=True).first():
            raise MatchAbortedError("The match was called off.")
        if moves:
            ends = HumanChunk.objects.filter(seat=match.pk).order_by("pk")
            end = (ends.values_list("end", flat=True).last() or 0) + len(steps)
            HumanChunk.objects.create(seat_id=match.pk, steps=steps, end=end, moves=moves)
        clock = {} if time_left is None else {"time_left": time_left, "asked_at": timezone.now()}
        _seat(match).update(attempt=match.attempt, turn=turn, hint=None, **clock)


def store_hint(match: Match, hint: dict[str, Any]) -> None:
    _seat(match).filter(attempt=match.attempt).update(hint=hint)


def latest_reply(match: Match) -> Reply | None:
    reply, has_resigned = _seat(match).values_list("reply", "has_resigned").get()
    return Reply("resign") if has_resigned else Reply(**reply) if reply else None


def _seat(match: Match) -> QuerySet[HumanSeat]:
    return HumanSeat.objects.filter(pk=match.pk)
