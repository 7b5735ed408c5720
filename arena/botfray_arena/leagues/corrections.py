"""Voids a match or reverses a disqualification, and undoes what was built on it.

A correction undoes no more than it must. A tie that ends as before, without another match, keeps
the ties that follow it, and a stage that sends on the same field keeps the next stage.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.formats.stages import built_on, draw_groups, drawn_without
from botfray_arena.ladders.ledger import append_voiding
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.entrants import find_entrant, notify_owner, require_field_within_limits
from botfray_arena.leagues.permissions import lock_as_organiser, require_room_for_replay
from botfray_arena.leagues.play import Series, advance_season
from botfray_arena.leagues.seasons import reopen_season, revise_outcome
from botfray_arena.leagues.standings import Standings
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Entrant, Fixture, League, Match, Participant, Season, Tie, User


@dataclass
class Correction:
    """What a correction does. `notes` are worded to suit both a preview and the real thing."""

    notes: list[str] = field(default_factory=list)
    undone: list[int] = field(default_factory=list)  # the other matches that no longer count


@transaction.atomic
def preview(correct: Callable[[], Correction]) -> Correction:
    """Returns what a correction would do, by making it in a transaction that is rolled back."""
    correction = correct()
    transaction.set_rollback(True)
    return correction


@transaction.atomic
def void_match(user: User, league: League, match_id: int, reason: str = "") -> Correction:
    """Takes the result back, and plays the match again if its entrants are still there."""
    lock_as_organiser(user, league)
    fixture = Fixture.objects.filter(season__league=league, match=match_id).first()
    if fixture is None:
        raise BotfrayError(f"Match {match_id} is not a match of {league}.")
    season, tie = fixture.season, fixture.tie
    if tie is None or not fixture.counts:
        raise BotfrayError(f"Match {match_id} has been voided or cancelled already.")
    if why := why_not_replayable(season):
        raise BotfrayError(why)
    require_room_for_replay(user, season)
    _void(Match.objects.filter(pk=match_id))
    corrector = _Corrector(season)
    corrector.reopen([tie])
    everyone = corrector.standings.participants
    absent = Series(corrector.standings, corrector.standings.table_of(tie), tie).absent
    gone = [everyone[e] for e in tie.entrants if e in absent and everyone[e].is_gone]
    if tie.is_decided or tie.reveal == Tie.Reveal.HELD:
        why = " and ".join(f"{each.bot} is {each.status}" for each in gone)
        note = f"Match {match_id} is not played again: {why}, so the tie is forfeited."
    else:
        without = f", without {' or '.join(str(each.bot) for each in gone)}" if gone else ""
        note = f"Match {match_id} is played again{without}."
    return corrector.finish(user, "void", f"Voided match {match_id}.", [note], reason)


@transaction.atomic
def reinstate_entrant(user: User, league: League, name: str, reason: str = "") -> Correction:
    """Undoes a disqualification: the bot's results count again, and it plays what it forfeited."""
    lock_as_organiser(user, league)
    entrant = find_entrant(league, name)
    played = Participant.objects.filter(season__league=league, bot=entrant.bot)
    participant = played.exclude(former_status="").first()
    if participant is None and entrant.status != Entrant.Status.DISQUALIFIED:
        raise BotfrayError(f"{entrant.bot} is not disqualified.")
    has_withdrawn = Entrant.Status.WITHDRAWN in (entrant.status, entrant.former_status)
    text, notes = f"Reinstated {entrant.bot}.", _restore_entry(entrant)
    notify_owner(user, entrant, "was reinstated in")
    live = league.live_season()
    if live and entrant.status == Entrant.Status.ENTERED and not played.filter(season=live):
        notes.append(f"Season {live.number} began without it.")
    if participant is None:
        record(league, user, "reinstate", " ".join([text, *notes]), reason)
        return Correction(notes)
    season = participant.season
    participant.status, participant.former_status = participant.former_status, ""
    if has_withdrawn and season.is_live:
        participant.status = Participant.Status.WITHDRAWN
    participant.save(update_fields=["status", "former_status"])
    notes.append(f"Its results in season {season.number} count.")
    for group in season.groups.all():
        if participant.pk in group.disqualified:
            group.disqualified.remove(participant.pk)
            group.withdrawn += [participant.pk] if participant.is_gone else []
            group.save(update_fields=["withdrawn", "disqualified"])
    corrector = _Corrector(season)
    if why := why_not_replayable(season):
        notes.append(f"{why} So what it forfeited there stays forfeited.")
    else:
        require_room_for_replay(user, season)
        if owed := corrector.restore(participant):
            notes.append(f"Ties that it forfeited, and now plays: {owed}.")
    return corrector.finish(user, "reinstate", text, notes, reason)


def _restore_entry(entrant: Entrant) -> list[str]:
    """Gives the entrant the status that it had, if its place in the league is still free."""
    if entrant.status == Entrant.Status.DISQUALIFIED:
        entrant.status, entrant.former_status = entrant.former_status, ""
        entrant.save(update_fields=["status", "former_status"])
        try:
            require_field_within_limits(entrant.league)
        except NotAllowedError as error:
            entrant.status = Entrant.Status.WITHDRAWN
            entrant.save(update_fields=["status"])
            return [f"{entrant.bot} is now withdrawn from the seasons to come.", str(error)]
    return [f"{entrant.bot} counts as {entrant.status} again."]


def why_not_replayable(season: Season) -> str:
    """Returns why no match of this season can be played again, or "" if one can."""
    if season.status == Season.Status.CANCELLED:
        return f"Season {season.number} was cancelled."
    others = season.league.seasons.exclude(pk=season.pk)
    if others.filter(status__in=Season.LIVE).exclude(team=None).exists():
        return "A team with an extension is being graded. Try again when that is over."
    if others.filter(number__gt=season.number, team=None).exists():
        return f"Season {season.number} is in the archive: a later one has begun."
    return ""


def _void(matches: QuerySet[Match]) -> list[int]:
    """Cancels or voids the matches, and returns the ids of those that counted until now."""
    counted = matches.filter(is_void=False).exclude(status=Match.Status.CANCELLED)
    ids = list(counted.values_list("pk", flat=True))
    # Cancelling comes first, so that no result can arrive after the finished ones are read.
    cancel_matches(matches)
    for match in matches.filter(status=Match.Status.FINISHED, is_void=False):
        Match.objects.filter(pk=match.pk).update(is_void=True)
        append_voiding(match)
    return ids


class _Corrector:
    """Applies one correction to a season, and keeps track of what it undoes."""

    def __init__(self, season: Season) -> None:
        self.season, self.standings = season, Standings(season)
        self._undone: list[int] = []
        self._redrawn: list[str] = []

    def reopen(self, ties: Iterable[Tie]) -> int:
        """Clears the results of these ties, and returns how many of them now need matches.

        The others are decided again at once.
        """
        reopened = 0
        for tie in ties:
            # Reopening an earlier tie may have deleted this one.
            if not Tie.objects.filter(pk=tie.pk).exists():
                continue
            table, before = self.standings.table_of(tie), tie.plain()
            tie.is_decided, tie.decided_by, tie.extra_matches = False, "", 0
            if tie.ranks:
                # An entrant that has left is not made to play a rated tie a second time.
                tie.committed = [each for each in tie.committed if each not in self.standings.gone]
            tie.scores, tie.ranks, tie.absent, tie.left = [], [], [], []
            tie.reveal = "" if tie.reveal == Tie.Reveal.HELD else tie.reveal
            tie.save()
            series = Series(self.standings, table, tie)
            if series.is_under_way or series.wanted():
                reopened += 1
            else:
                series.conclude()
            if before.result and tie.plain().order != before.order:
                keys = built_on(table.stage, table.group.field, table.ties, before)
                self._undo(table.group.ties.filter(key__in=keys))
        self._undo_outdated_stages()
        return reopened

    def restore(self, participant: Participant) -> int:
        """Reopens the ties that a reinstated participant forfeited, and counts those to play.

        Rounds that were drawn without it are undone, and their ties are not counted.
        """
        entrant, forfeited = participant.pk, []
        for table in self.standings.groups:
            if participant.is_gone or entrant not in table.group.field:
                continue
            own = [tie for tie in table.stored if entrant in tie.entrants]
            forfeited += [t for t in own if entrant in t.left or t.reveal == Tie.Reveal.HELD]
            # A no-show is not undone, so the matches that were played without it then stand.
            owed = [
                t for t in own if entrant in t.left or not (t.is_decided or entrant in t.absent)
            ]
            fixtures = Fixture.objects.filter(tie__in=owed)
            others = [each.match_id for each in fixtures if entrant not in each.seating]
            self._undone += _void(Match.objects.filter(pk__in=others))
            if missed := drawn_without(table.stage, table.ties, entrant):
                self._redrawn.append("The rounds that were drawn without it are drawn again.")
                self._undo(table.group.ties.filter(key__in=missed))
        return self.reopen(forfeited)

    def finish(
        self, user: User, action: str, text: str, notes: list[str], reason: str
    ) -> Correction:
        """Logs the correction, and lets the season go on from it."""
        season, league = self.season, self.season.league
        notes = [*notes, *self._redrawn]
        if self._undone:
            notes.append(f"Other matches that are undone with it: {len(self._undone)}.")
        is_finished = season.status == Season.Status.FINISHED
        if is_finished and not why_not_replayable(season) and not Standings(season).is_played_out():
            reopen_season(season)
            state = "goes on" if season.is_grading else "has no champion until it ends again"
            notes.append(f"Season {season.number} {state}.")
        record(league, user, action, " ".join([text, *notes]), reason)
        if season.status == Season.Status.FINISHED:
            champion = season.champion
            revise_outcome(season)
            if season.champion != champion:
                notes.append(f"The title goes to {season.champion or 'nobody'}.")
        advance_season(season)
        return Correction(notes, sorted(self._undone))

    def _undo(self, ties: QuerySet[Tie]) -> None:
        """Deletes the ties, and voids their matches."""
        self._undone += _void(Match.objects.filter(fixture__tie__in=ties))
        ties.delete()

    def _undo_outdated_stages(self) -> None:
        """Deletes the stages whose groups no longer follow from the results of the stage before."""
        standings, stages = Standings(self.season), self.season.config.stages
        for division in standings.divisions:
            for number in range(1, standings.latest_groups(division)[0].group.stage):
                groups = [table.at_next_draw() for table in standings.stage(division, number)]
                drawn = [table.group.field for table in standings.stage(division, number + 1)]
                if draw_groups(stages[number], standings.qualifiers(groups)) != drawn:
                    later = self.season.groups.filter(division=division, stage__gt=number)
                    self._undo(Tie.objects.filter(group__in=later))
                    later.delete()
                    self._redrawn.append(f"Stage {number + 1} is drawn again.")
                    break
