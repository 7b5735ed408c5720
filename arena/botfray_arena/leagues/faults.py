"""The matches of a season that bots lost by a crash, a timeout or the like."""

from collections import Counter, defaultdict

from django.db.models import QuerySet

from botfray_arena.models import Bot, Season, Seat


def faulty_seats(season: Season) -> QuerySet[Seat]:
    seats = Seat.objects.filter(match__fixture__season=season, match__is_void=False)
    return seats.exclude(fault="").order_by("match", "number")


def faults_by_bot(season: Season) -> list[tuple[Bot, list[tuple[str, int]]]]:
    """Each bot with how often it had each kind of fault, the commonest first."""
    kinds: dict[Bot, Counter[str]] = defaultdict(Counter)
    for seat in faulty_seats(season).select_related("bot__owner"):
        kinds[seat.bot][seat.fault] += 1
    return [(bot, kinds[bot].most_common()) for bot in sorted(kinds, key=str)]
