"""Who won a season, and the final in which they did."""

from dataclasses import dataclass

from botfray_arena.formats.brackets import Section
from botfray_arena.models import Bot, Match, Season, Tie
from botfray_webui.pages.leagues.cards import points_text


@dataclass(frozen=True)
class Final:
    tie: Tie
    beaten: list[Bot]
    margin: str
    last_match: Match | None


@dataclass(frozen=True)
class Title:
    season: Season
    final: Final | None  # None if a table decided it, or if the title was passed on


def latest_titles(count: int) -> list[Title]:
    won = Season.objects.filter(champion__isnull=False, status=Season.Status.FINISHED)
    seasons = won.select_related("league", "champion__bot__owner").order_by("-finished_at")
    return [Title(season, _final(season)) for season in seasons[:count]]


def title_of(season: Season) -> Title | None:
    return Title(season, _final(season)) if season.champion else None


def _final(season: Season) -> Final | None:
    stages = season.charter.stages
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


def _margin(tie: Tie) -> str:
    if tie.decided_by == Tie.Decider.FORFEIT:
        return "by a walkover"
    plain = tie.plain()
    scores = [points_text(plain.score(each)) for each in plain.order]
    by_seed = ", as the higher seed," if tie.decided_by == Tie.Decider.SEED else ""
    return "\u2013".join(scores) + by_seed
