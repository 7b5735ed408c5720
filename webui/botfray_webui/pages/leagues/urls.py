from django.urls import path

from botfray_webui.pages.leagues import editing, viewing

_SEASON = "<int:league_id>/seasons/<int:number>/"

urlpatterns = [
    path("", viewing.league_list, name="leagues"),
    path("new/", editing.edit, name="new-league"),
    path("ties/<int:tie_id>/", viewing.tie, name="tie"),
    path("<int:league_id>/", viewing.season, name="league"),
    path("<int:league_id>/edit/", editing.edit, name="edit-league"),
    path("<int:league_id>/act", editing.act, name="league-action"),
    path("<int:league_id>/entrants/", viewing.entrants, name="league-entrants"),
    path("<int:league_id>/rules/", viewing.rules, name="league-rules"),
    path("<int:league_id>/log/", viewing.log, name="league-log"),
    path("<int:league_id>/seasons/", viewing.archive, name="league-archive"),
    path(_SEASON, viewing.season, name="season"),
    path(f"{_SEASON}rounds/", viewing.season, {"tab": "rounds"}, name="season-rounds"),
    path(f"{_SEASON}rules/", viewing.rules, name="season-rules"),
]
