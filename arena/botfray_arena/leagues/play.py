"""Plays a season: draws the ties that are due, queues their matches, and decides them.

Each step is worked out afresh from the database, so it is safe to repeat.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import combinations, count, islice
from statistics import fmean

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from botfray import games
from botfray.results import share_of_points
from botfray.rules.chance import derive_seed, fresh_seed
from botfray.rules.game import RANDOM_BOT
from botfray_arena.accounts.teams import members_by_account
from botfray_arena.bots.availability import is_online, last_seen, reachable_since
from botfray_arena.bots.house import house_version
from botfray_arena.errors import logging_failure
from botfray_arena.formats.config import BRACKETS, LeagueConfig
from botfray_arena.formats.ties import (
    decide_tie,
    is_contested,
    matches_wanted,
    rotated,
    went_by_seed,
)
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.leagues.announcing import announce_rounds
from botfray_arena.leagues.seasons import (
    awaits_workers,
    draw_season,
    draw_stage,
    finish_season,
    follow_trials,
)
from botfray_arena.leagues.standings import GroupTable, Standings
from botfray_arena.matches.queueing import MatchSpec, cancel_matches, queue_match
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Fixture, Match, Participant, Season, Tie, Version
from botfray_arena.site_games import has_rules
from botfray_arena.workers import worker_slots

# This many ties are enough for a cluster, and keep one tick of a large round robin short.
TIES_AT_ONCE = 64
# Long series are queued a part at a time for the same reason. The ties share this many matches.
MATCHES_AT_ONCE = 64
_LEAST_MATCHES_A_TIE = 4


def advance_seasons() -> None:
    """Advances each live season that has something to do. The tick calls this."""
    live = Season.objects.filter(status__in=Season.LIVE).select_related("league")
    for season in live.filter(starts_at__lte=timezone.now()):
        with logging_failure(f"advance season {season.pk}"):
            if not has_rules(season.config.game, season.config.variant):
                continue  # It waits until they are installed again.
            # Most ticks find nothing to do, and then take no lock.
            if _idle_ties(season) or not (season.league.is_paused or season.open_groups().exists()):
                advance_season(season)


@transaction.atomic
def advance_season(season: Season) -> None:
    """Takes a season as far as its results allow, from its draw to its end.

    During a pause results still count, but no round is drawn and no match starts.
    """
    league = season.league
    league.lock()
    # An edit may have moved the season, or opened its entry again, since it was read.
    current = league.seasons.filter(pk=season.pk).first()
    if current is None or not current.is_live or timezone.now() < current.starts_at:
        return
    season = current
    awaits_trials = follow_trials(season)
    if season.status == Season.Status.STARTING:
        is_early = timezone.now() < season.starts_at + season.config.no_show_wait
        # A long queue, or an outage of the workers, must not cost an entrant its last upload.
        if league.is_paused or (awaits_trials and (is_early or awaits_workers(season))):
            return
        draw_season(season)
    while season.status == Season.Status.RUNNING and _step(Standings(season, lazy=True)):
        pass
    wake_after_commit()


def _idle_ties(season: Season) -> list[int]:
    """Returns the ids of those of the first TIES_AT_ONCE due ties that wait for no match."""
    pending = [Match.Status.QUEUED, Match.Status.RUNNING, Match.Status.FAILED]
    is_busy = Exists(Fixture.objects.filter(tie=OuterRef("pk"), match__status__in=pending))
    due = Tie.objects.to_play().filter(due_at__lte=timezone.now()).exclude(reveal=Tie.Reveal.HELD)
    rows = due.annotate(is_busy=is_busy).values_list("round", "pk", "is_busy")
    # Asked a group at a time, the database reads only the first few of each.
    first = [
        row for group in season.open_groups() for row in rows.filter(group=group)[:TIES_AT_ONCE]
    ]
    return sorted(tie for _, tie, busy in sorted(first)[:TIES_AT_ONCE] if not busy)


def _matches_a_tie(season: Season) -> int:
    most = max(MATCHES_AT_ONCE, 2 * worker_slots())
    undecided = Tie.objects.filter(group__in=season.groups.all(), is_decided=False)
    return max(_LEAST_MATCHES_A_TIE, most // max(1, undecided[:most].count()))


def _step(standings: Standings) -> bool:
    """Plays the idle ties and draws what is due.

    It returns whether it drew or decided anything, in which case there may be more to do.
    """
    moved = False
    if idle := _idle_ties(standings.season):
        share = _matches_a_tie(standings.season)
        for pk in idle:
            # Each is read at its turn, since playing one tie can commit an entrant to another.
            tie = Tie.objects.get(pk=pk)
            Series(standings, standings.table_of(tie), tie).play(share)
            moved |= tie.is_decided or tie.reveal == Tie.Reveal.HELD
    if standings.season.league.is_paused:
        # A bracket's next pairings follow from its results, so a pause cannot hold them back.
        brackets = [table for table in standings.groups if table.stage.format in BRACKETS]
        return sum(_add_due_ties(standings, table) for table in brackets) > 0 or moved
    for division in standings.divisions:
        moved |= _extend(standings, division)
    if not moved:
        announce_rounds(standings.season)
        if not standings.season.open_groups().exists():
            finish_season(standings)
    return moved


def _extend(standings: Standings, division: int) -> bool:
    """Adds a division's next ties, or else its next stage, and returns whether any were due."""
    groups = standings.latest_groups(division)
    if sum(_add_due_ties(standings, table) for table in groups):
        return True
    if field := standings.qualifiers(groups):
        for table in groups:
            table.group.withdrawn = sorted(table.withdrawn)
            table.group.disqualified = sorted(table.disqualified)
            table.group.save(update_fields=["withdrawn", "disqualified"])
        draw_stage(standings.season, division, groups[0].group.stage + 1, field)
    return bool(field)


def _add_due_ties(standings: Standings, table: GroupTable) -> int:
    """Stores the ties that are due in a group, and returns how many there were."""
    group, pace = table.group, timedelta(minutes=table.stage.minutes_a_round)
    due = table.due_ties
    available: set[int] = set()
    # Only a rated tie commits its entrants, so an unrated league need not ask who is online.
    if due and standings.season.config.counts_on_ladder:
        drawn = {entrant for tie in due for entrant in tie.entrants} - table.gone
        available = {each for each in drawn if is_available(standings.participants[each].version)}
    made = Tie.objects.bulk_create(
        Tie(
            group=group,
            key=tie.key,
            round=tie.round,
            entrants=list(tie.entrants),
            through=tie.through,
            committed=committed_entrants(standings, tie.entrants, available),
            seed=str(_seed_of(standings.season, table, tie.round)),
            due_at=group.started_at + (tie.round - 1) * pace,
        )
        for tie in due
    )
    return len(made)


def _seed_of(season: Season, table: GroupTable, number: int) -> int:
    """Returns the seed of a new tie in this round. A gauntlet gives every entrant the same."""
    if table.stage.is_gauntlet:
        return derive_seed(int(season.seed), f"stage {table.group.stage} baseline {number}")
    return fresh_seed()


class Series:
    """The matches of one undecided tie, as they stood when it was read."""

    def __init__(self, standings: Standings, table: GroupTable, tie: Tie) -> None:
        self.standings, self.table, self.tie = standings, table, tie
        fixtures = tie.fixtures.select_related("match").prefetch_related("match__seats")
        counted = [fixture for fixture in fixtures if fixture.counts]
        self.is_under_way = not all(fixture.match.is_finished for fixture in counted)
        self._played = [match_points(each) for each in counted if each.match.is_finished]
        self._taken = {fixture.number for fixture in counted}
        self._owed = {fixture.number for fixture in fixtures} - self._taken

    @property
    def absent(self) -> set[int]:
        """The entrants who forfeit the tie: no-shows, and those who have left.

        A withdrawn entrant still plays a rated tie to which it is committed. A disqualified one
        never plays.
        """
        forfeiting = self.standings.gone.difference(self.tie.committed) | self.table.disqualified
        return forfeiting.union(self.tie.absent)

    def wanted(self) -> int:
        """Returns how many more matches are sure to be needed, counting any that were voided."""
        plain, absent = self.tie.plain(), self.absent
        owed = len(self._owed) if is_contested(plain, absent) else 0
        return max(owed, matches_wanted(self.table.stage, plain, self._played, absent))

    def play(self, most: int) -> None:
        """Queues up to `most` matches, or decides the tie, unless it has to wait."""
        if self.is_under_way or (self.wanted() and self._waits_for_an_entrant()):
            return
        if wanted := self.wanted():
            self._queue(min(wanted, most))
        else:
            self.conclude()

    def conclude(self) -> None:
        """Decides a tie that needs no more matches, or holds it until its round is revealed."""
        if self._played and self._is_unrevealed:
            self.tie.reveal = Tie.Reveal.HELD
            self.tie.save()
        else:
            self._decide()

    @property
    def _is_unrevealed(self) -> bool:
        return self.standings.season.config.reveal_rounds and self.tie.reveal != Tie.Reveal.REVEALED

    def _decide(self) -> None:
        """Stores the tie's result, and how it came about."""
        tie, stage, played = self.tie, self.table.stage, self._played
        gone = self.standings.gone
        field, plain = self.table.group.field, tie.plain()
        if not (self._owed or matches_wanted(stage, plain, played, tie.absent)):
            # One who left after playing every match has forfeited nothing, unless it would go on.
            missed = {each for each in gone if any(each not in points for points in played)}
            as_played = replace(plain, result=decide_tie(plain, field, played, tie.absent, missed))
            if gone.isdisjoint(as_played.order[: tie.through]):
                gone = missed
        result = decide_tie(plain, field, played, tie.absent, gone)
        tie.scores, tie.ranks = list(result.scores), list(result.ranks)
        tie.absent, tie.left = sorted(result.absent), sorted(result.absent & gone)
        tie.is_decided, tie.waiting_since = True, None
        tie.extra_matches = max(0, len(played) - stage.series_length(len(tie.entrants)))
        if len(tie.entrants) == 1:
            tie.decided_by = Tie.Decider.BYE
        elif not is_contested(tie.plain(), result.absent):
            tie.decided_by = Tie.Decider.FORFEIT
        else:
            by_seed = went_by_seed(tie.plain())
            tie.decided_by = Tie.Decider.SEED if by_seed else Tie.Decider.PLAY
        tie.save()

    def _versions(self) -> dict[int, Version | None]:
        everyone, absent = self.standings.some_participants(self.tie.entrants), self.absent
        return {each: everyone[each].version for each in self.tie.entrants if each not in absent}

    def _waits_for_an_entrant(self) -> bool:
        """Returns whether the tie must wait for an entrant who is not available.

        Once the no-show deadline has passed, it marks those who have not come as absent.
        """
        tie, season = self.tie, self.standings.season
        missing = {
            each: version for each, version in self._versions().items() if not is_available(version)
        }
        if not missing:
            return False
        # Time spent paused does not count towards the no-show deadline.
        if season.league.is_paused:
            return True
        # Nor does an outage of the gateway: the wait begins again when it is back.
        remote = [version for version in missing.values() if version and version.is_remote]
        reachable = reachable_since() if remote else None
        since = max(filter(None, [tie.waiting_since or timezone.now(), reachable]))
        if since != tie.waiting_since:
            tie.waiting_since = since
            tie.save(update_fields=["waiting_since"])
        if remote and reachable is None:
            return True
        # A remote bot that was online after the wait began gets a whole wait from when it left.
        if timezone.now() < max(since, last_seen(remote) or since) + season.config.no_show_wait:
            return True
        # A committed entrant is not marked absent: its matches are queued, and it loses them.
        tie.absent = [*tie.absent, *(each for each in missing if each not in tie.committed)]
        return False

    def _queue(self, matches: int) -> None:
        tie, season = self.tie, self.standings.season
        seated = {each: version for each, version in self._versions().items() if version}
        is_gauntlet = self.table.stage.is_gauntlet
        # One entrant's replay holds the seed of everyone else's match.
        is_withheld = self._is_unrevealed or (is_gauntlet and season.withholds_seeds)
        # The baseline takes every other side, at a table that needs more than two.
        spare = tie.entrants[-1] if is_gauntlet else None
        for number in islice((n for n in count() if n not in self._taken), matches):
            if _queue_fixture(season, tie, number, seated, spare, is_withheld).ladder:
                self._commit(seated.keys() - tie.committed)
        tie.waiting_since = None
        tie.save()

    def _commit(self, latecomers: set[int]) -> None:
        """Commits entrants who missed the draw, and have now come, to their open rated ties."""
        if not latecomers:
            return
        others = self.table.group.ties.filter(is_decided=False).exclude(pk=self.tie.pk)
        for tie in [self.tie, *(each for each in others if latecomers & set(each.entrants))]:
            if own := committed_entrants(self.standings, tie.entrants, latecomers):
                tie.committed = sorted({*tie.committed, *own})
                tie.save(update_fields=["committed"])


def is_available(version: Version | None) -> bool:
    """Returns whether a version could take a seat now.

    A tie waits for one that could not, until the no-show deadline.
    """
    if version is None or version.is_erased:
        return False
    # A runtime that the workers lack is the site's fault, so those matches just wait in the queue.
    return not version.is_remote or is_online(version)


def committed_entrants(
    standings: Standings, entrants: Sequence[int], available: Collection[int]
) -> list[int]:
    """Returns the entrants who must play a tie even if they withdraw.

    These are the available entrants of a rated tie, whose owners could otherwise see the pairing
    and avoid it.
    """
    if not standings.season.config.counts_on_ladder:
        return []
    versions = [each.version for each in standings.some_participants(entrants).values()]
    if not _is_rated(standings.season.config, [version for version in versions if version]):
        return []
    return [each for each in entrants if each in available]


def match_points(fixture: Fixture) -> dict[int, float]:
    """Returns each entrant's points from one match, ignoring any bot in a spare seat.

    If every entrant forfeited, nobody scores. A baseline on several sides gets their mean.
    """
    sides = zip(fixture.seating, fixture.match.sides, strict=True)
    seats = [(entrant, seat) for entrant, seat in sides if entrant is not None]
    if all(seat.fault for _, seat in seats):
        return {entrant: 0.0 for entrant, _ in seats}
    ranks, shares = [seat.rank or 0 for _, seat in seats], defaultdict(list)
    for side, (entrant, _) in enumerate(seats):
        shares[entrant].append(share_of_points(ranks, range(len(ranks)), side))
    return {entrant: fmean(each) for entrant, each in shares.items()}


def stop_matches_of(participant: Participant) -> None:
    """Cancels the unfinished matches of a participant who has left, unless it is committed.

    The others in its heats play those matches again without it.
    """
    unplayed = participant.season.fixtures.exclude(match__status=Match.Status.FINISHED)
    is_withdrawn = participant.status == Participant.Status.WITHDRAWN
    theirs = [
        fixture.match_id
        for fixture in unplayed.select_related("tie")
        if participant.pk in fixture.seating
        and not (is_withdrawn and fixture.tie and participant.pk in fixture.tie.committed)
    ]
    cancel_matches(Match.objects.filter(pk__in=theirs))


def _queue_fixture(
    season: Season,
    tie: Tie,
    number: int,
    seated: Mapping[int, Version],
    spare: int | None,
    is_withheld: bool,
) -> Match:
    """Queues match `number` of a tie, with the seats rotated.

    Any spare seat goes to the participant `spare`, or else to the random house bot.
    """
    config = season.config
    variant = games.get(config.game).variant(config.variant)
    size = min(sides for sides in variant.side_counts if sides >= len(seated))
    table: list[int | None] = [*seated, *[spare] * (size - len(seated))]
    seating = rotated(table, number)
    sides = [
        house_version(config.game, RANDOM_BOT.name) if each is None else seated[each]
        for each in seating
    ]
    has_remote = any(version.is_remote for version in sides)
    # A remote bot could carry what it saw into the next match of the same seed.
    seed = None if has_remote else derive_seed(int(tie.seed), f"turn {number // size}")
    spec = MatchSpec(
        Match.Kind.LEAGUE,
        config.game,
        config.variant,
        config.options,
        config.limits,
        season.pack,
        current_ladder(config.game, config.variant) if _is_rated(config, sides) else None,
        season.league.organiser,
        season.league.contest,
        is_withheld,
    )
    match = queue_match(spec, sides, seed, is_paused=season.league.is_paused)
    Fixture.objects.create(match=match, season=season, tie=tie, number=number, seating=seating)
    return match


def _is_rated(config: LeagueConfig, sides: Sequence[Version]) -> bool:
    """Returns whether a match between these versions counts on the ladder."""
    if not config.counts_on_ladder:
        return False
    variant = games.get(config.game).variant(config.variant)
    holders = {version if version.bot.is_house else version.bot.owner_id for version in sides}
    members = members_by_account(version.bot.rated_owner_id for version in sides).values()
    return (
        len(holders) == len(sides)
        and not any(one & other for one, other in combinations(members, 2))
        and not (variant.teams and any(version.is_remote for version in sides))
    )
