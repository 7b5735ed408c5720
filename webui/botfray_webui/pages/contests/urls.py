"""The addresses under /contests/."""

from django.urls import path

from botfray_webui.pages.contests import organising, similarity, views

urlpatterns = [
    path("", views.contest_list, name="contests"),
    path("new/", organising.edit, name="new-contest"),
    path("<slug>/", views.overview, name="contest"),
    path("<slug>/ladder/", views.ladder, name="contest-ladder"),
    path("<slug>/teams/", views.team_list, name="contest-teams"),
    path("<slug>/take-part", views.take_part, name="contest-take-part"),
    path("<slug>/edit/", organising.edit, name="edit-contest"),
    path("<slug>/members/", organising.member_list, name="contest-members"),
    path("<slug>/roster/", organising.roster, name="contest-roster"),
    path("<slug>/grades/", organising.grade_list, name="contest-grades"),
    path("<slug>/similarity/", similarity.pair_list, name="contest-similarity"),
    path("<slug>/similarity/compare", similarity.compare, name="contest-compare"),
    path("<slug>/similarity/<int:first>/<int:second>/", similarity.pair, name="contest-pair"),
    path("<slug>/act", organising.act, name="contest-action"),
]
