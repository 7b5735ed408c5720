"""Plays one tie: queues its matches, waits for who is missing, and decides it."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import count, islice

from django.utils import timezone

from botfray import games
from botfray.results import share_of_points
from botfray.rules.chance import derive_seed
from botfray.rules.game import RANDOM_BOT
from botfray_arena.bots.house import house_version
from botfray_arena.formats import series
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_arena.leagues.versions import is_available
from botfray_arena.matches.queueing import Terms, cancel_matches, queue_match
from botfray_arena.models import Fixture, Match, Season, Tie, Version

# A paused league's queued matches are not to be claimed before this.
NEVER = datetime(9000, 1, 1, tzinfo=UTC)


def play_tie(tables: Tables, table: GroupTable, tie: Tie, most: int) -> None:
    """For a tie with no match queued, running or failed. Queues up to `most`, or decides it."""
    fixtures = tie.fixtures.select_related("match").prefetch_related("match__seats")
    counted = [fixture for fixture in fixtures if fixture.counts]
    if not all(fixture.match.is_finished for fixture in counted):
        return
    played = [match_points(fixture) for fixture in counted]
    versions = {each: tables.participants[each].version for each in tie.entrants}

    def wanted() -> int:
        return series.matches_wanted(table.stage, tie.plain(), played, {*tie.absent, *tables.gone})

    def present() -> list[int]:
        return [each for each in tie.entrants if each not in tie.absent and each not in tables.gone]

    missing = [each for each in present() if not is_available(versions[each])]
    if missing and wanted():
        if tie.waiting_since is None:
            tie.waiting_since = timezone.now()
            tie.save(update_fields=["waiting_since"])
        if timezone.now() < tie.waiting_since + tables.season.charter.no_show_wait:
            return
        tie.absent = [*tie.absent, *missing]
    tie.waiting_since = None
    if wanted():
        taken = {fixture.number for fixture in counted}
        seated = {each: version for each in present() if (version := versions[each])}
        for number in islice((n for n in count() if n not in taken), min(wanted(), most)):
            _queue(tables.season, tie, number, seated)
    else:
        # One who left after the last match was played has forfeited nothing.
        is_played_out = not series.matches_wanted(table.stage, tie.plain(), played, tie.absent)
        gone = set() if is_played_out and not tie.through else tables.gone
        result = series.decide(tie.plain(), table.group.field, played, tie.absent, gone)
        tie.scores, tie.ranks = list(result.scores), list(result.ranks)
        tie.absent, tie.is_decided = sorted(result.absent), True
    tie.save()


def match_points(fixture: Fixture) -> dict[int, float]:
    """Among the entrants alone. If every one of them forfeited, nobody scores."""
    sides = zip(fixture.seating, fixture.match.sides, strict=True)
    seats = {entrant: seat for entrant, seat in sides if entrant is not None}
    if all(seat.fault for seat in seats.values()):
        return dict.fromkeys(seats, 0.0)
    ranks = [seat.rank or 0 for seat in seats.values()]
    return {each: share_of_points(ranks, range(len(ranks)), n) for n, each in enumerate(seats)}


def stop_matches_of(season: Season, participant: int) -> None:
    """For one who has left. The others at its tables play those matches again without it."""
    unplayed = season.fixtures.exclude(match__status=Match.Status.FINISHED)
    theirs = [fixture.match_id for fixture in unplayed if participant in fixture.seating]
    cancel_matches(Match.objects.filter(pk__in=theirs))


def _queue(season: Season, tie: Tie, number: int, seated: Mapping[int, Version]) -> None:
    charter = season.charter
    variant = games.get(charter.game).variant(charter.variant)
    size = min(sides for sides in variant.side_counts if sides >= len(seated))
    table: list[int | None] = [*seated, *[None] * (size - len(seated))]
    seating = series.seating(table, number)
    sides = [
        house_version(charter.game, RANDOM_BOT.name) if each is None else seated[each]
        for each in seating
    ]
    has_remote = any(version.is_remote for version in sides)
    # A remote bot could carry what it saw into the next match of the same seed.
    seed = None if has_remote else derive_seed(int(tie.seed), f"turn {number // size}")
    is_rated = charter.rated and _has_distinct_owners(sides) and not (has_remote and variant.teams)
    terms = Terms(
        Match.Kind.LEAGUE,
        charter.game,
        charter.variant,
        charter.options,
        charter.limits,
        season.pack,
        current_ladder(charter.game, charter.variant) if is_rated else None,
        season.league.organiser,
    )
    match = queue_match(terms, sides, seed)
    Fixture.objects.create(match=match, season=season, tie=tie, number=number, seating=seating)


def _has_distinct_owners(sides: Sequence[Version]) -> bool:
    holders = {version if version.bot.is_house else version.bot.owner_id for version in sides}
    return len(holders) == len(sides)
