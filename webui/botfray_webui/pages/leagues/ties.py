"""How pages show a tie: its box, the name of its round, and the final that won a title."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import AnonymousUser

from botfray_arena.formats.brackets import RESET, Node, Section, fill
from botfray_arena.formats.config import BRACKETS, Format, Stage
from botfray_arena.formats.ties import Field, is_contested
from botfray_arena.formats.ties import Tie as PlainTie
from botfray_arena.leagues.play import match_points
from botfray_arena.leagues.standings import GroupTable, Standings
from botfray_arena.models import Bot, Fixture, Match, Season, Tie, User

_LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"]


@dataclass(frozen=True)
class Line:
    """An entrant's line in a tie's box."""

    name: str
    seed: int | None = None
    score: str = ""
    tone: str = ""  # "won", "lost", "struck" or "open"


@dataclass(frozen=True)
class TieBox:
    """A tie as a small box, with a line for each entrant."""

    label: str
    lines: list[Line]
    url: str = ""
    state: str = ""  # "running", "failed", "waiting", "held" or "decided"


def points_text(points: float) -> str:
    """Formats points, with a half as a fraction."""
    if points % 1 == 0.5:
        return f"{int(points) or ''}\u00bd"
    return f"{round(points, 2):g}"


class TieBoxes:
    """Makes the boxes of a season's ties, or of `only` those.

    It reads the matches of undecided ties once, so that their scores fill in match by match.
    """

    def __init__(self, standings: Standings, only: Sequence[Tie] | None = None) -> None:
        self._scores: dict[int | None, Counter[int]] = defaultdict(Counter)
        self._states: dict[int | None, str] = {}
        everyone = standings.season.participants.values_list("pk", "bot__owner__name", "bot__name")
        self._names = {entrant: f"{owner}/{name}" for entrant, owner, name in everyone}
        if only is None:
            fixtures = standings.season.fixtures.filter(tie__is_decided=False)
        else:
            fixtures = Fixture.objects.filter(tie__in=[tie for tie in only if not tie.is_decided])
        under_way = fixtures.select_related("match")
        for fixture in under_way.prefetch_related("match__seats"):
            if fixture.counts and fixture.match.is_finished and fixture.match.is_withheld:
                continue
            if fixture.counts and fixture.match.is_finished:
                self._scores[fixture.tie_id].update(match_points(fixture))
            elif fixture.counts and self._states.get(fixture.tie_id) != Match.Status.FAILED:
                state = "waiting" if fixture.match.is_paused else "running"
                is_failed = fixture.match.status == Match.Status.FAILED
                self._states[fixture.tie_id] = "failed" if is_failed else state

    def line(self, table: GroupTable, entrant: int) -> Line:
        """Returns an entrant's line, with no score yet."""
        name = self._names[entrant]
        if entrant in table.group.baselines:
            return Line(name)
        seed = table.group.field.index(entrant)
        if entrant in table.disqualified:
            return Line(name, seed + 1, "disqualified", "struck")
        return Line(name, seed + 1)

    def of_tie(self, table: GroupTable, tie: Tie, label: str = "") -> TieBox:
        lines, counted = [], table.counted(tie)
        for entrant in tie.entrants:
            line = self.line(table, entrant)
            is_disqualified = entrant in table.disqualified
            if counted.result and not is_disqualified:
                line = replace(
                    line, score=_score(tie, counted, entrant), tone=_tone(counted, entrant)
                )
            elif tie.pk in self._scores and not is_disqualified:
                line = replace(line, score=points_text(self._scores[tie.pk][entrant]))
            lines.append(line)
        state = "waiting" if tie.waiting_since else self._states.get(tie.pk, "")
        state = "held" if tie.reveal == Tie.Reveal.HELD else state
        return TieBox(label, lines, tie.get_absolute_url(), "decided" if tie.is_decided else state)


def _score(stored: Tie, counted: PlainTie, entrant: int) -> str:
    if entrant in stored.absent:
        return "withdrawn" if entrant in stored.left else "absent"
    if counted.is_bye:
        return "bye"
    is_walkover = counted.result and not is_contested(counted, counted.result.absent)
    return "w/o" if is_walkover else points_text(counted.score(entrant))


def _tone(tie: PlainTie, entrant: int) -> str:
    if tie.through:
        return "won" if entrant in tie.order[: tie.through] else "lost"
    return {1.0: "won", 0.0: "lost"}.get(tie.points(entrant), "")


def bracket_headings(stage: Stage, nodes: Sequence[Node]) -> dict[str, str]:
    """Maps the key of each node of a bracket to its round's name, such as "Semi-finals"."""
    is_double = stage.format == Format.DOUBLE_ELIMINATION
    depth = max((node.column for node in nodes if node.section == Section.WINNERS), default=0)
    # Byes can empty a column of the losers' bracket.
    lower = sorted({node.column for node in nodes if node.section == Section.LOSERS})

    def heading(node: Node) -> str:
        if node.key == RESET:
            return "Reset final" if node.tie else "Reset, if needed"
        if node.section == Section.FINAL:
            return "Grand final"
        if node.section == Section.THIRD_PLACE:
            return "Third place"
        if node.section == Section.LOSERS:
            is_last = node.column == lower[-1]
            return "Losers' final" if is_last else f"Losers' round {lower.index(node.column) + 1}"
        to_go = depth - node.column
        name = _LAST_ROUNDS[to_go] if to_go < len(_LAST_ROUNDS) else f"Round {node.column}"
        return f"Winners' {name.lower()}" if is_double else name

    return {node.key: heading(node) for node in nodes}


def round_names(stage: Stage, field: Field, ties: Sequence[PlainTie]) -> dict[str, str]:
    """Maps the key of each tie of a group to its round's name, such as "Round 2"."""
    if stage.format in BRACKETS:
        return bracket_headings(stage, fill(stage, field, ties))
    heats = Counter(tie.round for tie in ties)
    return {
        tie.key: "Final" if stage.is_knockout and heats[tie.round] == 1 else f"Round {tie.round}"
        for tie in ties
    }


def round_title(tie: Tie) -> str:
    """Returns the name of a tie's round, after that of its stage unless it is a final knockout."""
    group = tie.group
    stages = group.season.config.stages
    stage = stages[group.stage - 1]
    # Outside a knockout a round has only a number, so the group's other ties need not be read.
    drawn = group.ties.order_by("pk") if stage.is_knockout else [tie]
    name = round_names(stage, group.field, [each.plain() for each in drawn])[tie.key]
    if stage.is_knockout and group.stage == len(stages):
        return name
    return f"{stage.title}, {name.lower()}"


@dataclass(frozen=True)
class Final:
    """The knockout tie in which a season was won."""

    tie: Tie
    beaten: list[Bot]
    margin: str
    last_match: Match | None


@dataclass(frozen=True)
class Title:
    """A season that has a champion."""

    season: Season
    final: Final | None  # None if a table decided it, or if the title was passed on


def latest_titles(user: User | AnonymousUser, count: int) -> list[Title]:
    """Returns the titles that were won most recently, in any league that the user sees."""
    won = Season.objects.visible_to(user).filter(
        champion__isnull=False, status=Season.Status.FINISHED
    )
    seasons = won.select_related("league__contest", "champion__bot__owner").order_by("-finished_at")
    return [Title(season, _final(season)) for season in seasons[:count]]


def title_of(season: Season) -> Title | None:
    return Title(season, _final(season)) if season.champion else None


def _final(season: Season) -> Final | None:
    stages = season.config.stages
    if season.champion is None or not stages[-1].is_knockout:
        return None
    ties = Tie.objects.filter(group__season=season, group__division=1, group__stage=len(stages))
    bots = {each.pk: each.bot for each in season.participants.select_related("bot__owner")}
    last_round = ties.filter(round=ties.order_by("-round").values("round")[:1], is_decided=True)
    for tie in last_round.exclude(key__startswith=Section.THIRD_PLACE):
        winner, *others = tie.plain().order
        if bots[winner].pk == season.champion.bot_id and others:
            played = Match.objects.filter(fixture__tie=tie, status=Match.Status.FINISHED)
            last = played.filter(is_void=False).order_by("fixture__number").last()
            return Final(tie, [bots[each] for each in others], _margin(tie), last)
    return None


@dataclass(frozen=True)
class TieScore:
    """How a knockout tie stands."""

    tie: Tie
    scores: list[tuple[Bot, str]]  # from the best
    champion: Bot | None  # if it won the season in this tie


def series_of(user: User | AnonymousUser, tie: Tie) -> TieScore | None:
    """Returns a knockout tie's stored result, or until then its score in the matches on show."""
    if not tie.through:
        return None
    season = tie.group.season
    entrants = season.participants.filter(pk__in=tie.entrants).select_related("bot__owner")
    bots = {each.pk: each.bot for each in entrants}
    if tie.is_decided:
        plain = tie.plain()
        scores = [(bots[each], _score(tie, plain, each)) for each in plain.order]
        final = _final(season)
        return TieScore(tie, scores, scores[0][0] if final and final.tie == tie else None)
    shown = Match.objects.visible_to(user).filter(status=Match.Status.FINISHED, is_void=False)
    points = Counter[int]()
    for fixture in tie.fixtures.filter(match__in=shown).prefetch_related("match__seats"):
        points.update(match_points(fixture))
    order = sorted(tie.entrants, key=lambda each: -points[each])
    return TieScore(tie, [(bots[each], points_text(points[each])) for each in order], None)


def _margin(tie: Tie) -> str:
    if tie.decided_by == Tie.Decider.FORFEIT:
        return "by a walkover"
    plain = tie.plain()
    scores = [points_text(plain.score(each)) for each in plain.order]
    by_seed = ", as the higher seed," if tie.decided_by == Tie.Decider.SEED else ""
    return "\u2013".join(scores) + by_seed
