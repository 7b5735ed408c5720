"""The addresses under /leagues/."""

from django.urls import path

from botfray_webui.pages.leagues import views

_SEASON = "<int:league_id>/seasons/<int:number>/"

urlpatterns = [
    path("", views.league_list, name="leagues"),
    path("new/", views.edit, name="new-league"),
    path("ties/<int:tie_id>/", views.tie, name="tie"),
    path("<int:league_id>/", views.season, name="league"),
    path("<int:league_id>/edit/", views.edit, name="edit-league"),
    path("<int:league_id>/act", views.act, name="league-action"),
    path("<int:league_id>/entrants/", views.entrants, name="league-entrants"),
    path("<int:league_id>/rules/", views.rules, name="league-rules"),
    path("<int:league_id>/log/", views.log, name="league-log"),
    path("<int:league_id>/seasons/", views.archive, name="league-archive"),
    path(_SEASON, views.season, name="season"),
    path(f"{_SEASON}rounds/", views.rounds, name="season-rounds"),
    path(f"{_SEASON}rules/", views.rules, name="season-rules"),
]
