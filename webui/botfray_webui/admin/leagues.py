"""Leagues in Django admin. They change only through arena's verbs, which keep the audit log."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from botfray_arena import models
from botfray_arena.leagues.actions import LEAGUE_ACTIONS
from botfray_webui.admin.core import ReadOnly
from botfray_webui.requests import refusals_as_messages, signed_in


@admin.register(models.League)
class LeagueAdmin(ReadOnly):
    list_display = ["name", "game", "organiser", "next_start", "is_paused", "is_cancelled"]
    list_filter = ["game", "is_paused", "is_cancelled"]
    search_fields = ["name", "organiser__username"]
    actions = ["pause", "resume", "cancel"]

    @admin.action(description="Pause")
    def pause(self, request: HttpRequest, leagues: QuerySet[models.League]) -> None:
        _act(request, leagues, "pause")

    @admin.action(description="Resume")
    def resume(self, request: HttpRequest, leagues: QuerySet[models.League]) -> None:
        _act(request, leagues, "resume")

    @admin.action(description="Cancel for good")
    def cancel(self, request: HttpRequest, leagues: QuerySet[models.League]) -> None:
        _act(request, leagues, "cancel")


def _act(request: HttpRequest, leagues: QuerySet[models.League], action: str) -> None:
    for league in leagues:
        with refusals_as_messages(request):
            LEAGUE_ACTIONS[action](signed_in(request), league, "")


@admin.register(models.Season)
class SeasonAdmin(ReadOnly):
    list_display = ["league", "number", "status", "starts_at", "finished_at", "champion"]
    list_filter = ["status"]
    list_select_related = ["league", "champion__bot__owner"]
    exclude = ["seed"]


@admin.register(models.Entrant)
class EntrantAdmin(ReadOnly):
    list_display = ["league", "bot", "status", "entered_at"]
    list_filter = ["status"]
    list_select_related = ["league", "bot__owner"]


@admin.register(models.AuditEntry)
class AuditEntryAdmin(ReadOnly):
    list_display = ["created_at", "league", "user", "text", "reason"]
    list_filter = ["action"]
    list_select_related = ["league", "user"]
