"""Sums up a bot's recent results. Only its latest matches are read, so the cost has a bound."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser

from botfray_arena.matches.records import record_of
from botfray_arena.models import Bot, Seat, User


@dataclass
class Results:
    """Counts of wins, draws and losses."""

    won: int = 0
    drawn: int = 0
    lost: int = 0

    def add(self, rank: int, other: int) -> None:
        self.won += rank < other
        self.drawn += rank == other
        self.lost += rank > other

    @property
    def by_outcome(self) -> dict[str, int]:
        return {"win": self.won, "draw": self.drawn, "loss": self.lost}

    @property
    def total(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def percent(self) -> float:
        return 100 * (self.won + self.drawn / 2) / self.total


@dataclass(frozen=True)
class RatingPoint:
    match: int
    version: int
    live_elo: float


@dataclass
class BotStatistics:
    """A bot's recent figures. Results are counted as `matches.records` says."""

    matches: int = 0
    faulty_matches: int = 0
    overall: Results = field(default_factory=Results)
    decisions: int = 0
    seconds: float = 0.0
    opponents: dict[str, Results] = field(default_factory=lambda: defaultdict(Results))
    seats: dict[int, Results] = field(default_factory=lambda: defaultdict(Results))
    faults: Counter[str] = field(default_factory=Counter)
    ratings: dict[str, list[RatingPoint]] = field(default_factory=lambda: defaultdict(list))

    @property
    def seconds_a_match(self) -> float:
        return self.seconds / max(1, self.matches)

    @property
    def milliseconds_a_decision(self) -> float:
        return 1000 * self.seconds / max(1, self.decisions)


def recent_statistics(user: User | AnonymousUser, bot: Bot) -> BotStatistics:
    """Returns the figures of the matches in the bot's record.

    `ratings` holds the live Elo after each rated match, by variant, oldest first.
    """
    rows = Seat.objects.filter(match__in=record_of(user, bot))
    tables = defaultdict(list)
    for row in rows.order_by("match__finished_at", "number").values_list(
        *("match", "match__variant", "match__ladder__is_current", "number", "bot", "rank"),
        *(
            "bot__name",
            "owner__name",
            "version__number",
            "fault",
            "decisions",
            "charged",
            "live_elo",
        ),
        named=True,
    ):
        tables[row.match].append(row)
    statistics = BotStatistics(matches=len(tables))
    for seats in tables.values():
        own = [seat for seat in seats if seat.bot == bot.pk]
        first = own[0]
        statistics.decisions += sum(seat.decisions for seat in own)
        statistics.seconds += sum(seat.charged for seat in own)
        statistics.faults.update({seat.fault for seat in own if seat.fault})
        if first.live_elo is not None and first.match__ladder__is_current:
            point = RatingPoint(first.match, first.version__number, first.live_elo)
            statistics.ratings[first.match__variant].append(point)
        statistics.faulty_matches += any(seat.fault for seat in own)
        best: dict[str, int] = {}
        for other in sorted(seats, key=lambda seat: seat.rank or 0):
            if other.bot != bot.pk:
                best.setdefault(f"{other.owner__name}/{other.bot__name}", other.rank or 0)
        rank = min(seat.rank or 0 for seat in own)
        for results in (statistics.overall, statistics.seats[first.number]):
            results.add(rank, min(best.values()))
        for name, theirs in best.items():
            statistics.opponents[name].add(rank, theirs)
    statistics.opponents = dict(
        sorted(statistics.opponents.items(), key=lambda item: -item[1].total)
    )
    statistics.seats, statistics.ratings = (
        dict(sorted(statistics.seats.items())),
        dict(statistics.ratings),
    )
    return statistics
