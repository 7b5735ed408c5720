"""The API of a user's choice of mail."""

from django.conf import settings
from django.http import HttpRequest
from ninja import Field, Router, Schema

from botfray_arena.events.mail_kinds import confirmed_address, switch_mail
from botfray_arena.models import Event, User
from botfray_webui.api.callers import TOKEN
from botfray_webui.requests import signed_in

router = Router(tags=["notifications"], auth=TOKEN)


class NotificationsIn(Schema):
    mail: dict[str, bool] = Field(description="The kinds to turn on or off. Others stay as set.")


class NotificationsOut(Schema):
    mail: dict[str, bool] = Field(description="Whether each kind of event is sent by mail.")
    site_sends_mail: bool
    address: str | None = Field(description="Where your mail goes. Null until one is confirmed.")


def _notifications(user: User) -> NotificationsOut:
    return NotificationsOut(
        mail={kind: kind in user.mail_kinds for kind in Event.Kind.values},
        site_sends_mail=bool(settings.BOTFRAY_EMAIL_URL),
        address=confirmed_address(user) or None,
    )


@router.get("notifications", response=NotificationsOut)
def get_notifications(request: HttpRequest) -> NotificationsOut:
    """Says which kinds of event you get by mail."""
    return _notifications(signed_in(request))


@router.patch("notifications", response=NotificationsOut)
def change_notifications(request: HttpRequest, payload: NotificationsIn) -> NotificationsOut:
    user = signed_in(request)
    switch_mail(user, payload.mail)
    return _notifications(user)
