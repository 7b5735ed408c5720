"""The admin's pages for users, bots, matches and ladders.

Results and ratings are read-only here, and change only through arena's functions.
"""

from typing import Any

from allauth.account.decorators import secure_admin_login
from allauth.socialaccount.admin import SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest

from botfray_arena import models
from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.matches.queueing import cancel_ladder_matches, retry_matches
from botfray_webui.requests import refusals_as_messages, signed_in

# The site's own login page limits attempts, and the admin's does not.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.register(models.User, UserAdmin)
# Providers come from the settings, and no token is stored.
admin.site.unregister([SocialApp, SocialToken])


class ReadOnly(admin.ModelAdmin[Any]):
    """A model's admin that lets any member of staff look, and nobody add, change or delete."""

    show_full_result_count = False

    # Staff status is enough here, as it is on the site. Only editing users takes more.
    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(models.Contest)
class ContestAdmin(ReadOnly):
    list_display = ["slug", "name", "creator", "visibility", "closes_at"]
    list_filter = ["visibility"]
    search_fields = ["slug", "name", "creator__username"]


@admin.register(models.Bot)
class BotAdmin(ReadOnly):
    list_display = ["name", "owner", "game", "created_at"]
    list_filter = ["game"]
    search_fields = ["name", "owner__name"]


@admin.register(models.Version)
class VersionAdmin(ReadOnly):
    list_display = ["__str__", "runtime", "size", "created_at"]
    list_select_related = ["bot__owner"]
    search_fields = ["bot__name", "bot__owner__name"]


@admin.register(models.Entry)
class EntryAdmin(ReadOnly):
    list_display = ["version", "variant", "status", "aborted_attempts", "held_for_staff", "reason"]
    list_filter = ["status", "held_for_staff", "bot__game"]
    list_select_related = ["version__bot__owner"]
    actions = ["activate", "retire"]

    @admin.action(description="Put on the ladder")
    def activate(self, request: HttpRequest, entries: QuerySet[models.Entry]) -> None:
        for entry in entries:
            with refusals_as_messages(request):
                self.message_user(request, activate_entry(signed_in(request), entry))

    @admin.action(description="Take off the ladder")
    def retire(self, request: HttpRequest, entries: QuerySet[models.Entry]) -> None:
        for entry in entries:
            with refusals_as_messages(request):
                self.message_user(request, retire_entry(signed_in(request), entry))


@admin.register(models.Match)
class MatchAdmin(ReadOnly):
    list_display = ["id", "kind", "game", "variant", "status", "aborts", "worker", "error"]
    list_filter = ["status", "kind"]
    exclude = ["seed"]
    actions = ["retry", "cancel"]

    @admin.action(description="Retry failed matches")
    def retry(self, request: HttpRequest, matches: QuerySet[models.Match]) -> None:
        self.message_user(request, f"Queued {retry_matches(signed_in(request), matches)} again.")

    @admin.action(description="Cancel unfinished ladder matches")
    def cancel(self, request: HttpRequest, matches: QuerySet[models.Match]) -> None:
        cancelled = cancel_ladder_matches(signed_in(request), matches)
        self.message_user(request, f"Cancelled {cancelled}.")


@admin.register(models.Ladder)
class LadderAdmin(ReadOnly):
    list_display = ["game", "variant", "epoch", "rules_version", "is_current", "ledger_length"]


@admin.register(models.LedgerEntry)
class LedgerEntryAdmin(ReadOnly):
    list_display = ["ladder", "sequence", "match", "is_voiding", "sides"]


@admin.register(models.Worker)
class WorkerAdmin(ReadOnly):
    list_display = ["name", "slots", "seen_at", "upload_problem"]
