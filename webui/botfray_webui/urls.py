from django.contrib import admin
from django.urls import include, path

from botfray_webui.api.root import api
from botfray_webui.pages import (
    accounts,
    bots,
    challenges,
    comparisons,
    home,
    ladders,
    manual,
    matches,
    queue,
    runtimes,
    staff,
)

urlpatterns = [
    path("", home.home, name="home"),
    path("ladders/", ladders.ladder_list, name="ladders"),
    path("ladders/<game>/<variant>/", ladders.ladder, name="ladder"),
    path("upload/", bots.upload, name="upload"),
    path("runtimes/", runtimes.runtime_list, name="runtimes"),
    path("bots/", bots.my_bots, name="my-bots"),
    path("bots/<owner>/<name>/", bots.bot, name="bot"),
    path("bots/<owner>/<name>/<game>/", bots.bot, name="bot"),
    path("entries/<int:entry_id>/", bots.change_entry, name="change-entry"),
    path("entries/<int:entry_id>/challenge", challenges.challenge_entry, name="challenge"),
    path("entries/<int:entry_id>/compare", comparisons.compare_entry, name="compare"),
    path("comparisons/<int:comparison_id>/", comparisons.comparison, name="comparison"),
    path("comparisons/<int:comparison_id>/stop", comparisons.stop, name="stop-comparison"),
    path("games/<game_id>/", manual.game, name="game"),
    path("docs/", manual.contents, name="manual"),
    path("docs/<path:name>", manual.page, name="manual-page"),
    path("queue/", queue.queue, name="queue"),
    path("staff/", staff.staff, name="staff"),
    path("matches/", matches.match_list, name="matches"),
    path("matches/<int:match_id>/", matches.match, name="match"),
    path("matches/<int:match_id>/chunks/<int:index>", matches.chunk, name="chunk"),
    path("leagues/", include("botfray_webui.pages.leagues.urls")),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke", accounts.revoke, name="revoke-token"),
    path("notices/<int:notice_id>/dismiss", accounts.dismiss, name="dismiss-notice"),
    path("accounts/password/reset/", accounts.forgot_password),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
]
