"""Plays one tie: queues its matches, waits for who is missing, and decides it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice

from django.utils import timezone

from botfray import games
from botfray.results import share_of_points
from botfray.rules.chance import derive_seed
from botfray.rules.game import RANDOM_BOT
from botfray_arena.bots.availability import last_seen, reachable_since
from botfray_arena.bots.house import house_version
from botfray_arena.formats import series
from botfray_arena.formats.charter import Charter
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_arena.leagues.versions import is_available
from botfray_arena.matches.queueing import Terms, cancel_matches, queue_match
from botfray_arena.models import Fixture, Match, Participant, Season, Tie, Version


class Series:
    """The matches of an open tie, as they stand."""

    def __init__(self, tables: Tables, table: GroupTable, tie: Tie) -> None:
        self.tables, self.table, self.tie = tables, table, tie
        fixtures = tie.fixtures.select_related("match").prefetch_related("match__seats")
        counted = [fixture for fixture in fixtures if fixture.counts]
        self.is_under_way = not all(fixture.match.is_finished for fixture in counted)
        self._played = [match_points(each) for each in counted if each.match.is_finished]
        self._taken = {fixture.number for fixture in counted}
        self._owed = {fixture.number for fixture in fixtures} - self._taken

    @property
    def absent(self) -> set[int]:
        """Withdrawing is no way out of a rated tie, but a disqualification stops any."""
        forfeiting = self.tables.gone.difference(self.tie.committed) | self.table.disqualified
        return forfeiting.union(self.tie.absent)

    def wanted(self) -> int:
        """How many more matches are sure to be needed. One that was voided always is."""
        plain, absent = self.tie.plain(), self.absent
        owed = len(self._owed) if series.is_contested(plain, absent) else 0
        return max(owed, series.matches_wanted(self.table.stage, plain, self._played, absent))

    def play(self, most: int) -> None:
        """Queues up to `most` matches, or decides the tie, unless it has to wait."""
        if self.is_under_way or (self.wanted() and self._waits_for_an_entrant()):
            return
        if wanted := self.wanted():
            self._queue(min(wanted, most))
        else:
            self.decide()

    def decide(self) -> None:
        tie, stage, played = self.tie, self.table.stage, self._played
        gone = self.tables.gone
        field, plain = self.table.group.field, tie.plain()
        if not (self._owed or series.matches_wanted(stage, plain, played, tie.absent)):
            # One who left after playing every match has forfeited nothing, unless it would go on.
            missed = {each for each in gone if any(each not in points for points in played)}
            as_played = replace(
                plain, result=series.decide(plain, field, played, tie.absent, missed)
            )
            if gone.isdisjoint(as_played.order[: tie.through]):
                gone = missed
        result = series.decide(plain, field, played, tie.absent, gone)
        tie.scores, tie.ranks = list(result.scores), list(result.ranks)
        tie.absent, tie.left = sorted(result.absent), sorted(result.absent & gone)
        tie.is_decided, tie.waiting_since = True, None
        tie.extra_matches = max(0, len(played) - stage.series_length(len(tie.entrants)))
        if len(tie.entrants) == 1:
            tie.decided_by = Tie.Decider.BYE
        elif not series.is_contested(tie.plain(), result.absent):
            tie.decided_by = Tie.Decider.FORFEIT
        else:
            by_seed = series.went_by_seed(tie.plain())
            tie.decided_by = Tie.Decider.SEED if by_seed else Tie.Decider.PLAY
        tie.save()

    def _versions(self) -> dict[int, Version | None]:
        everyone, absent = self.tables.participants, self.absent
        return {each: everyone[each].version for each in self.tie.entrants if each not in absent}

    def _waits_for_an_entrant(self) -> bool:
        """Once the wait is over, marks those who have not come as absent."""
        tie, season = self.tie, self.tables.season
        missing = {
            each: version for each, version in self._versions().items() if not is_available(version)
        }
        if not missing:
            return False
        # Nobody is a no-show for the time that the league stands still.
        if season.league.is_paused:
            return True
        # Nor for the time that the gateway is down: the wait begins again when it is back.
        remote = [version for version in missing.values() if version and version.is_remote]
        reachable = reachable_since() if remote else None
        since = max(filter(None, [tie.waiting_since or timezone.now(), reachable]))
        if since != tie.waiting_since:
            tie.waiting_since = since
            tie.save(update_fields=["waiting_since"])
        if remote and reachable is None:
            return True
        # One that was there while the tie waited for another, or for the tick, gets a whole wait.
        if timezone.now() < max(since, last_seen(remote) or since) + season.charter.no_show_wait:
            return True
        # The matches of one who is committed are queued all the same, and it loses them there.
        tie.absent = [*tie.absent, *(each for each in missing if each not in tie.committed)]
        return False

    def _queue(self, matches: int) -> None:
        tie, season = self.tie, self.tables.season
        seated = {each: version for each, version in self._versions().items() if version}
        for number in islice((n for n in count() if n not in self._taken), matches):
            if _queue_fixture(season, tie, number, seated).ladder:
                self._commit(seated.keys() - tie.committed)
        tie.waiting_since = None
        tie.save()

    def _commit(self, latecomers: set[int]) -> None:
        """Those who were away at the draw are there now, so all their rated ties bind them."""
        for tie in self.table.stored if latecomers else ():
            own = committed_entrants(self.tables, tie.entrants, latecomers)
            if own and not tie.is_decided:
                tie.committed = sorted({*tie.committed, *own})
                tie.save(update_fields=["committed"])


def committed_entrants(
    tables: Tables, entrants: Sequence[int], available: Collection[int]
) -> list[int]:
    """Those of a rated tie who are there to see it, and so must play it."""
    versions = [tables.participants[each].version for each in entrants]
    if not _is_rated(tables.season.charter, [version for version in versions if version]):
        return []
    return [each for each in entrants if each in available]


def match_points(fixture: Fixture) -> dict[int, float]:
    """Among the entrants alone. If every one of them forfeited, nobody scores."""
    sides = zip(fixture.seating, fixture.match.sides, strict=True)
    seats = {entrant: seat for entrant, seat in sides if entrant is not None}
    if all(seat.fault for seat in seats.values()):
        return dict.fromkeys(seats, 0.0)
    ranks = [seat.rank or 0 for seat in seats.values()]
    return {each: share_of_points(ranks, range(len(ranks)), n) for n, each in enumerate(seats)}


def stop_matches_of(participant: Participant) -> None:
    """For one who has left. The others at its tables play those matches again without it."""
    unplayed = participant.season.fixtures.exclude(match__status=Match.Status.FINISHED)
    is_withdrawn = participant.status == Participant.Status.WITHDRAWN
    theirs = [
        fixture.match_id
        for fixture in unplayed.select_related("tie")
        if participant.pk in fixture.seating
        and not (is_withdrawn and fixture.tie and participant.pk in fixture.tie.committed)
    ]
    cancel_matches(Match.objects.filter(pk__in=theirs))


def _queue_fixture(season: Season, tie: Tie, number: int, seated: Mapping[int, Version]) -> Match:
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
    terms = Terms(
        Match.Kind.LEAGUE,
        charter.game,
        charter.variant,
        charter.options,
        charter.limits,
        season.pack,
        current_ladder(charter.game, charter.variant) if _is_rated(charter, sides) else None,
        season.league.organiser,
    )
    match = queue_match(terms, sides, seed, is_paused=season.league.is_paused)
    Fixture.objects.create(match=match, season=season, tie=tie, number=number, seating=seating)
    return match


def _is_rated(charter: Charter, sides: Sequence[Version]) -> bool:
    if not charter.counts_on_ladder:
        return False
    variant = games.get(charter.game).variant(charter.variant)
    holders = {version if version.bot.is_house else version.bot.owner_id for version in sides}
    return len(holders) == len(sides) and not (
        variant.teams and any(version.is_remote for version in sides)
    )
