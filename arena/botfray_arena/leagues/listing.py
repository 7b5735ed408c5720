"""Leagues with their latest season, for lists and pages."""

from django.db.models import OuterRef, Prefetch, QuerySet, Subquery

from botfray_arena.models import League, Season

SCHEDULED, PAUSED = "scheduled", "paused"


def leagues_with_seasons() -> QuerySet[League]:
    newest = Season.objects.filter(league=OuterRef("league")).order_by("-number").values("pk")[:1]
    latest = Season.objects.filter(pk=Subquery(newest)).select_related("champion__bot__owner")
    return League.objects.select_related("organiser").prefetch_related(
        Prefetch("seasons", latest, to_attr="latest")
    )


def latest_season(league: League) -> Season | None:
    seasons = getattr(league, "latest", None)
    if seasons is None:
        return league.seasons.order_by("number").last()
    return seasons[0] if seasons else None


def league_status(league: League) -> str:
    """Its latest season's, unless the league as a whole is cancelled, paused or yet to begin."""
    if league.is_cancelled:
        return Season.Status.CANCELLED
    if league.is_paused:
        return PAUSED
    season = latest_season(league)
    return season.status if season else SCHEDULED
