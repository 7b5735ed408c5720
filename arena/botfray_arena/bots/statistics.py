"""Sums up a bot's recent results. Only its latest matches are read, so the cost has a bound."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser

from botfray_arena.models import Bot, Match, Seat, User
from botfray_arena.models.matches import is_visible_match

RECENT_MATCHES = 500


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
    """A bot's recent figures. `opponents` and `seats` count a match once for each opposing side."""

    matches: int = 0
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
    """Returns the figures of the bot's latest matches, without trials, comparisons or voided ones.

    `ratings` holds the live Elo after each rated match, by variant, oldest first.
    """
    latest = Seat.objects.filter(bot=bot, rank__isnull=False).order_by("-match_id")
    # A house bot's record is that of the open site.
    latest = latest.filter(is_visible_match(user, "match__"), match__contest=bot.owner.contest_id)
    # One comparison would push all else out of the window, and practice is private.
    latest = latest.exclude(match__kind__in=[Match.Kind.COMPARISON, Match.Kind.PRACTICE])
    rows = Seat.objects.filter(
        match__in=list(latest.values_list("match", flat=True)[:RECENT_MATCHES])
    )
    rows = rows.exclude(match__kind=Match.Kind.TRIAL).exclude(match__is_void=True)
    tables = defaultdict(list)
    for row in rows.order_by("match__finished_at", "number").values_list(
        *("match", "match__variant", "match__ladder__is_current", "number", "side", "bot", "rank"),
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
        for other in seats:
            if other.bot != bot.pk and other.number == other.side:
                name = f"{other.owner__name}/{other.bot__name}"
                for results in (statistics.opponents[name], statistics.seats[first.number]):
                    results.add(first.rank or 0, other.rank or 0)
    statistics.opponents = dict(
        sorted(statistics.opponents.items(), key=lambda item: -item[1].total)
    )
    statistics.seats, statistics.ratings = (
        dict(sorted(statistics.seats.items())),
        dict(statistics.ratings),
    )
    return statistics
